"""What Planning says and draws is true: its ties, its zeros, and its small print."""

import re

import numpy as np
import pytest

import gridrl
from gridrl.charts import curves
from gridrl.exact.operators import greedy_on
from gridrl.worlds.presets import PRESETS
from tests.ui.apps import opened, settings_for, text_of

SMALL = [name for name, preset in PRESETS.items() if preset.world.model.n_states <= 200]


@pytest.mark.parametrize("name", SMALL)
def test_converged_sweeps_keep_the_true_ties_and_early_sweeps_are_greedy(name):
    world = gridrl.preset(name)
    best = gridrl.solve(world).by_state.arrows
    for in_place in (False, True):
        plan = gridrl.value_iteration(world, in_place=in_place)
        assert np.array_equal(plan.by_state.arrows, best)
        early = gridrl.value_iteration(world, in_place=in_place, max_sweeps=5, tolerance=0).by_state
        assert np.array_equal(early.arrows, greedy_on(world.model, early.values))


def test_policy_iteration_by_sweeps_keeps_the_gamblers_ties():
    world = gridrl.preset("gambler")
    plan = gridrl.policy_iteration(world, in_place=True)
    assert (plan.arrows >= gridrl.solve(world).arrows).all()


@pytest.mark.parametrize("method", [gridrl.value_iteration, gridrl.policy_iteration])
@pytest.mark.parametrize("name", ["student", "aima", "cliff"])
def test_convergence_draws_every_error_and_zero_lowest(name, method):
    plan = method(gridrl.preset(name))
    series = curves.convergence(plan).data["series"]
    drawn = series["mean"][series.entry == "True error"].to_numpy()
    assert len(drawn) == np.isfinite(plan.errors).sum()
    assert drawn[-1] == drawn.min()


@pytest.mark.parametrize("name", ["aima", "blocking-maze", "car-rental"])
def test_the_headline_and_the_footnote(name):
    app = opened("planning", settings_for("planning", name))
    assert "within" not in text_of(app)
    assert ("from the start" in text_of(app)) == (name != "car-rental")
    assert not re.search(r"(^|\. )[a-z]", app.main.caption[-1].value.replace("\\", ""))


@pytest.mark.parametrize(("cell", "said"), [(50, True), (3, False)])
def test_a_backup_says_when_it_leaves_actions_out(cell, said):
    app = opened("planning", settings_for("planning", "gambler", tab="backup", cell=cell))
    assert ("9 of 50 actions" in text_of(app)) == said
    assert ("best of the others" in text_of(app)) == said
