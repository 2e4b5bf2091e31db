"""An answer is explained, in words and in its figure."""

import pytest

from gridrl.course import seen
from gridrl.course.course_file import read_course
from gridrl.course.idle_keys import idle_keys
from tests.course.marking import Desk, work
from tests.ui.apps import button, opened, settings_of, text_of

COURSE = """
[gambler]
title = "Bold play"
page = "planning"
preset = "gambler"
explanation = 'Win twice in a row: $0.4^2$'
question = { text = "How likely?", ask = "value", cell = 25 }

[alike]
title = "Alike"
page = "planning"
like = "gambler"
question = { text = "And now?", ask = "value", cell = 50 }

[seek]
title = "Seek"
page = "planning"
preset = "recycling-robot"
control = "gamma"
solution = 0.5
explanation = "The future counts for little"
question = { text = "Find it", ask = "action", cell = "low", wanted = "wait" }

[cliff]
title = "Cliff"
page = "compare"
preset = "cliff"
view = { seeds = 2 }
training = { episodes = 200 }
entries = [{ algorithm = "sarsa", alpha = 0.5 }, { algorithm = "q_learning", alpha = 0.5 }]
question = { text = "Which?", ask = "highest", measure = "late_return" }

[idle]
title = "No question"
page = "planning"
explanation = "Nothing to explain"

[off-policy]
chapter = "Sheet 1"
homework = true
title = "Off-policy"
page = "td"
explanation = "Its target is greedy"
why = "See chapter 6"
question = { text = "Which?", ask = "choice", choices = ["SARSA", "Q"], correct = [2] }
"""


@pytest.fixture
def course(tmp_path, monkeypatch):
    path = tmp_path / "course.toml"
    path.write_text(COURSE, encoding="utf-8")
    monkeypatch.setenv("GRIDRL_COURSE", str(path))
    return read_course(path)


def answered(lesson):
    app = opened(lesson.page, query={"lesson": lesson.name})
    assert not lesson.explanation or lesson.explanation[:9] not in text_of(app)
    button(app, "Show the answer").click().run()
    assert not app.error and not app.exception
    return app


def test_the_explanation_replaces_generated_words_only_for_its_own_question(course):
    app = answered(course["gambler"])
    assert "Win twice" in text_of(app) and "The answer is 0.16." in text_of(app)
    assert "optimal policy is" not in text_of(app)

    settings = settings_of(app)
    assert "Win twice" in text_of(opened("planning", settings))
    settings.exercise.question.cell = 50
    edited = text_of(opened("planning", settings))
    assert "Win twice" not in edited and "optimal policy is 0.4." in edited


def test_a_found_setting_is_explained(course):
    assert "The future counts for little" in text_of(answered(course["seek"]))


def test_a_value_is_drawn_among_the_values_that_it_follows_from(course):
    drawing = course["gambler"].posed().answer_drawing
    assert "values" in drawing.tables
    assert sorted(drawing.tags) == [(25, "", "0.16"), (50, "", "0.4")]
    assert not course["gambler"].posed().drawing.tables


def test_a_comparison_draws_each_route_and_leaves_a_short_verdict(course):
    app = answered(course["cliff"])
    first, second = app.get("vega_lite_chart")
    assert "SARSA: mean" in first.proto.spec and "Q-learning: mean" in second.proto.spec
    assert "The learner with the highest return late in training is" in text_of(app)
    assert "averages" not in app.session_state["session"].practice.verdict


def test_an_explanation_is_not_copied_and_needs_a_question(course):
    assert not course["alike"].explanation
    [message] = idle_keys(course["idle"], course)
    assert "explanation" in message


def test_a_sheet_explains_in_its_feedback_and_not_in_its_record(course, tmp_path):
    lesson = course["off-policy"]
    assert not idle_keys(lesson, course)
    assert "greedy" not in str(seen.record_of(lesson, {}))
    desk = Desk(tmp_path, COURSE)
    desk.mark({"a.json": work("17")})
    assert "Its target is greedy\nSee chapter 6" in desk.feedback("17")
