"""Check my answer, on each page that has it."""

import pytest

import gridrl
from tests.ui.apps import opened, settings_for, text_of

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
    assert "one too many" in answered(app, "iterate", third, sweep=2)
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
