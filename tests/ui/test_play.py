"""Play's luck and its words."""

import re

import pytest

import gridrl
from gridrl.course.course_file import course
from gridrl.ui import device, show
from gridrl.ui.panels.environment import telling
from gridrl.worlds.presets import PRESETS
from gridrl.worlds.walking import drive
from tests.ui.apps import button, opened, send, settings_for, settings_of, text_of


def test_start_again_has_new_luck_and_a_link_goes_on_with_it():
    app = opened("environment", settings_for("environment", "bandit"))
    first = settings_of(send(app, "move", "3")).environment.walk
    button(app, "Start again").click().run()
    second = settings_of(send(app, "move", "3")).environment.walk
    assert first != second
    assert "You pulled arm 3" in text_of(app)

    reopened = opened("environment", settings_of(app))
    assert text_of(send(reopened, "move", "3")) == text_of(send(app, "move", "3"))


def test_a_game_is_told_alike_after_a_reload():
    app = send(opened("environment", settings_for("environment", "blackjack")), "move", "stick")
    assert re.search(r"The dealer .* A new game has begun, at \*\*sum \d+", text_of(app))
    assert text_of(opened("environment", settings_of(app))) == text_of(app)


def test_the_blindfold_tells_no_card_and_no_mean():
    def told(world, actions):
        moves, state = drive(world, actions, 0)
        return telling.sentence(world, telling.Drive(moves, state, 0, True, blindfolded=True))

    assert "dealer" not in told(gridrl.preset("blackjack"), [0])
    bandit = gridrl.preset("bandit")
    for actions in ([], [0], [0, 0]):
        assert told(bandit.replace(means="1, 2"), actions) == told(
            bandit.replace(means="1, -7"), actions
        )


@pytest.mark.parametrize("preset", PRESETS)
def test_the_opening_rules_are_brief(preset):
    assert len(gridrl.preset(preset).describe_briefly()) < (170 if preset == "car-rental" else 110)


def test_no_lesson_says_click_or_press_on_a_touch_screen():
    assert device.for_touch(gridrl.preset("aima").layout.prompt) == "Tap the arrows."
    for lesson in course().values():
        assert not re.search(r"(?i)\b(click|press|arrow keys)\b", device.for_touch(lesson.attempt))


def test_users_names_keep_their_clicks():
    sentence = f"It is **{show.plain('Click the ad. Click the link, click a box')}**."
    assert device.for_touch(f"{sentence} Click any state.") == f"{sentence} Tap any state."
