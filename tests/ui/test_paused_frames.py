"""Share and Check my answer hold the frame on screen, and name it."""

import json

import pytest
from numpy.testing import assert_allclose

import gridrl
from gridrl.charts.grid.spec import MARK_BIT
from gridrl.ui import content
from gridrl.worlds.grid.cells import DIRECTIONS
from tests.ui.apps import opened, send, settings_for, text_of
from tests.ui.test_one_story import (
    View,
    assert_grid_draws,
    assert_snippet_gives_the_tables,
    numbers_of,
)


@pytest.fixture
def contents(monkeypatch):
    """Every content that the app has asked for."""
    made = []

    def shown(*parts, real=content.Shown):
        made.append(real(*parts))
        return made[-1]

    monkeypatch.setattr(content, "Shown", shown)
    return made


def player_of(app):
    shown = (json.loads(part.proto.json or "{}") for part in app.get("bidi_component"))
    return next(data for data in shown if "captions" in data)


def pause(app, frame, fold="iterate.check"):
    app.session_state["share"] = True
    app.session_state[fold] = True
    send(app, "frame", [player_of(app)["identity"], frame])
    assert not app.exception


@pytest.mark.parametrize(
    ("preset", "plan", "frame", "name"),
    [
        ("aima", {}, 0, "sweep 0"),
        ("aima", {"in_place": True}, 2, "sweep 2"),
        ("aima", {"method": "evaluation"}, 2, "sweep 2"),
        ("aima", {"method": "evaluation", "max_sweeps": 3}, 3, "sweep 3"),
        ("aima", {"method": "policy_iteration", "policy": "left"}, 0, "round 1"),
        ("aima", {"method": "policy_iteration", "by_sweeps": True, "max_sweeps": 3}, 1, "round 2"),
    ],
)
def test_an_earlier_frame_of_a_plan(contents, preset, plan, frame, name):
    app = opened("planning", settings_for("planning", preset, **plan))
    whole = View(app, contents[-1])
    pause(app, frame)
    held = View(app, contents[-1])

    for words in (f"**Files:** {name}", f"Python:** {name}", f"Marked against **{name}**"):
        assert words in text_of(app)
    assert f"After **{name}**" in whole.shown.earlier[frame]
    assert held.shown.snippet in [code.value for code in app.code]
    assert_snippet_gives_the_tables(held, "Values", "Q", "Policy")
    assert_grid_draws(whole, 0, held.tables["Values"], frame)
    policy = held.tables["Policy"]
    bits = [1 << list(DIRECTIONS).index(action) for action in gridrl.preset(preset).actions]
    drawn = whole.cells(0, policy, "m", frame).astype(int) & ~MARK_BIT
    has_choice = gridrl.preset(preset).model.has_choice
    assert_allclose(drawn[has_choice], ((numbers_of(policy) > 0) @ bits)[has_choice])

    app.session_state["iterate.check"] = True
    app.text_area(key="iterate.check.answer").set_value(held.csv["Values"]).run()
    assert f"against {name} of" in app.success[0].value.replace("\\", "")


def test_a_frame_of_another_plan_is_forgotten_and_every_sweep_can_be_marked():
    app = opened("planning", settings_for("planning"))
    pause(app, 2)
    assert not app.main.number_input  # the player has a frame for each sweep

    app.session_state["iterate.check"] = True
    app.selectbox(key="planning.method").set_value("evaluation").run()
    assert "Marked against **the exact values**" in text_of(app)
    assert app.main.number_input[0].label == "After sweep"  # here it skips some
    app.session_state["iterate.check"] = True
    app.main.number_input[0].set_value(200).run()
    assert "Marked against **sweep 200**" in text_of(app)
