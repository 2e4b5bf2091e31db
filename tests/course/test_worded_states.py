"""A question words its states, and still reads the answers that name them by their keys."""

from unittest.mock import Mock

from gridrl.settings.exercises import Question
from gridrl.settings.whole import Settings
from tests.course.asking import posed


def small_gambler():
    settings = Settings.fresh("gambler")
    settings.world = settings.world.replace(goal=4)
    return settings


def test_a_question_says_what_the_number_is():
    asked = posed(Question(page="planning", ask="value", cell=2), small_gambler())
    assert "The value of capital 2" in asked.key.solution


def test_boxes_show_words_and_store_keys():
    asked = posed(Question(page="planning", ask="q_table"), small_gambler())
    answer = "1, 1\t0.16\n2, 1\t0.352\n2, 2\t0.4\n3, 1\t0.64"
    inputs = Mock()
    stored = []
    asked.form.draw(inputs, answer, stored.append)
    _, texts, store_box = inputs.boxes.call_args.args
    box = next(iter(texts))
    assert box.label == "capital 1, 1"
    store_box(box, "0.16")
    assert stored == [answer]
    assert asked.mark(answer).correct


def test_a_menu_of_states_shows_words_and_stores_keys():
    question = Question(page="environment", ask="landings", cell=(20, 10, False), action="hit")
    asked = posed(question, Settings.fresh("blackjack"))
    inputs = Mock()
    stored = []
    asked.form.draw(inputs, "(21, 10, False)", stored.append)
    _, chosen, store_chosen = inputs.places.call_args.args
    assert chosen == ["sum 21 against a 10"]
    store_chosen(chosen)
    assert stored == ["(21, 10, False)"]
    assert asked.mark(stored[0]).correct
