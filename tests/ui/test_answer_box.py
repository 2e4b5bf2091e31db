"""Check my answer, on each page that has it."""

import pytest

import gridrl
from tests.ui.apps import opened, settings_for, text_of
from tests.ui.test_paused_frames import pause

AIMA = gridrl.preset("aima")


def answered(app, scope, text, **others):
    for name, value in {"answer": text, **others}.items():
        app.session_state[f"{scope}.check.{name}"] = value
    app.session_state[f"{scope}.check"] = True
    assert not app.run().exception
    return " ".join([text_of(app), *(box.value for box in app.success)])


def test_against_the_exact_answer_and_a_sweep():
    app = opened("planning")
    assert "Correct" in answered(app, "iterate", str(gridrl.solve(AIMA).values))
    third = str(gridrl.value_iteration(AIMA, max_sweeps=3).values)
    pause(app, 2)
    assert "one too many" in answered(app, "iterate", third)
    assert "3 rows of 4" in answered(app, "iterate", "1 2")


def test_against_your_policy():
    app = opened("planning", settings_for("planning", tab="paint"))
    assert "Correct" in answered(app, "policy", str(gridrl.evaluate(AIMA, "up").q), of="q")


@pytest.mark.parametrize("page", ["monte_carlo", "td"])
def test_against_a_run(page):
    assert "cells are wrong" in answered(opened(page), page, "vvvv\nv#vv\nvvvv", of="policy")


def test_a_capped_plan_is_marked_against_its_last_frame():
    app = opened("planning", settings_for("planning", max_sweeps=2))
    second = str(gridrl.value_iteration(AIMA, max_sweeps=2).values)
    assert "against sweep 2" in answered(app, "iterate", second) and app.success


def boxes(app):
    return {
        box.label: box for box in [*app.text_input, *app.selectbox] if ".check." in str(box.key)
    }


def opened_on(preset, kind):
    settings = settings_for("planning")
    settings.world = gridrl.preset(preset)
    app = opened("planning", settings)
    answered(app, "iterate", "", of=kind)
    return app


def rerun(app):
    app.session_state["iterate.check"] = True  # the fold stays open
    assert not app.run().exception


@pytest.mark.parametrize(
    ("kind", "right"),
    [
        ("values", {"cool": "3.5", "warm": "V = 2,5"}),
        (
            "q",
            {"cool, slow": "2.75", "cool, fast": "3.5", "warm, slow": "2.5", "warm, fast": "-10"},
        ),
        ("policy", {"cool": "fast", "warm": "slow"}),
    ],
)
def test_each_entry_has_a_labelled_box(kind, right):
    app = opened_on("racing-car", kind)
    assert [label.replace("\\", "") for label in boxes(app)] == list(right)
    first, *others = zip(boxes(app), right.values(), strict=True)
    boxes(app)[first[0]].set_value(first[1])
    rerun(app)
    assert (
        not app.success and not app.warning
    )  # no verdict on half an answer, until it is asked for
    app.button(key="iterate.check.go").click()
    rerun(app)
    assert "wrong" in app.warning[0].value
    for label, text in others:
        boxes(app)[label].set_value(text)
    rerun(app)
    assert "Correct" in app.success[0].value


def test_a_grid_has_a_box_on_each_state_and_a_large_world_has_none():
    assert len(boxes(opened_on("aima", "values"))) == 9
    assert len(boxes(opened_on("aima", "q"))) == 36
    assert not boxes(opened_on("gambler", "values"))


def test_a_wide_worlds_policy_is_typed_as_its_menus_would_be_too_narrow():
    app = opened_on("random-walk", "policy")
    assert [box.type for box in boxes(app).values()] == ["text_input"] * 5
    for box in boxes(app).values():
        box.set_value("right")
    rerun(app)
    assert "Correct" in app.success[0].value
