"""Policies that number their actions in the caller's order."""

from itertools import permutations

import numpy as np
import pytest

import gridrl
from gridrl.errors import GridRLError

ORDER = ("left", "down", "right", "up")
LAKE = gridrl.preset("frozen-lake")
BEST = np.array([0, 3, 3, 3, 0, 0, 0, 0, 3, 1, 0, 0, 0, 2, 1, 0])
CHANCES = np.eye(4)[BEST]


@pytest.mark.parametrize(
    "table",
    [BEST, BEST.tolist(), BEST.reshape(4, 4), BEST * 1.0, CHANCES, CHANCES.reshape(4, 4, 4)],
)
def test_frozen_lakes_best_policy_earns_the_optimum(table):
    assert round(gridrl.evaluate(LAKE, table, actions=ORDER).start_value, 3) == 0.542


@pytest.mark.parametrize("order", list(permutations(ORDER)))
def test_every_order_means_the_same_policy(order):
    world = gridrl.preset("aima")
    chances = np.random.default_rng(0).dirichlet([1] * 4, world.shape)
    theirs = chances[..., [world.actions.index(name) for name in order]]
    for mine, given in [(chances, theirs), ("up", "up"), (["↑→↓←"] * 3,) * 2]:
        np.testing.assert_allclose(
            gridrl.evaluate(world, given, actions=order).policy, gridrl.evaluate(world, mine).policy
        )


@pytest.mark.parametrize("table", [BEST, BEST.reshape(4, 4), CHANCES])
def test_the_numbering_is_never_guessed(table):
    for use in (gridrl.evaluate, gridrl.evaluate_by_sweeps, gridrl.policy_iteration):
        with pytest.raises(GridRLError, match="numbers the actions"):
            use(LAKE, table)
    with pytest.raises(GridRLError, match="numbers the actions"):
        gridrl.train(LAKE, "td_prediction", policy=table)


@pytest.mark.parametrize("number", [-1, 4, 0.5, np.nan])
def test_a_bad_number_matters_only_where_the_agent_can_stand(number):
    table = BEST.astype(float)
    table[5] = number  # a hole
    assert gridrl.evaluate(LAKE, table, actions=ORDER).start_value > 0.54
    table[6] = number
    with pytest.raises(GridRLError, match=r"at \[1, 2\].*0 to 3"):
        gridrl.evaluate(LAKE, table, actions=ORDER)


@pytest.mark.parametrize("order", [ORDER[:3], ("up",) * 4, set(ORDER), "ldru", 4, range(4)])
def test_a_bad_order_is_refused(order):
    with pytest.raises(GridRLError, match="actions must list"):
        gridrl.evaluate(LAKE, BEST, actions=order)
