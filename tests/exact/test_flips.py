"""Policy flips among ties and infinite values, and the work that they take."""

import numpy as np
import pytest
from pytest import approx

import gridrl
from gridrl import progress
from gridrl.exact.improvement import solve_steps

AIMA = gridrl.preset("aima")


def flips_within(evaluations, world, *arguments, **options):
    """Fails as soon as the search has done the work of this many exact evaluations."""
    left = evaluations * solve_steps(world.model)

    def spend(steps, share):
        nonlocal left
        left -= steps
        assert left >= 0

    with progress.watching(spend):
        return gridrl.policy_flips(world, *arguments, **options)


def open_world(side, **rules):
    rows = ["S".ljust(side, "."), *["." * side] * (side - 2), "G".rjust(side, ".")]
    return gridrl.World(rows, {"G": {"reward": 1, "to": "end"}}, **rules)


def test_a_step_reward_that_crosses_zero_adds_one_flip():
    # Russell and Norvig's eight, and then at 0 it starts to pay never to end.
    expected = [-1.6497, -1.5643, -0.7311, -0.4526, -0.0850, -0.0448, -0.0274, -0.0221, 0]
    found = flips_within(1500, AIMA, "step_reward", -2, 1)
    assert found.complete and found.points == approx(expected, abs=6e-5)


def test_a_large_open_world_flips_only_where_staying_pays_as_much_as_the_goal():
    world = open_world(64, gamma=0.99, noise=0.2)
    found = flips_within(150, world, "step_reward", -2, 1)
    assert found.complete and found.points == approx([1 - 0.99], abs=1e-5)


def test_noise_flips_nothing_where_waiting_is_free_and_the_pit_can_be_avoided():
    found = flips_within(500, AIMA.replace(step_reward=0), "noise", 0, 1)
    assert found.complete and found.points == []


@pytest.mark.parametrize("name", ["aima", "berkeley-bridge", "frozen-lake"])
@pytest.mark.parametrize(("rule", "low"), [("noise", 0), ("step_reward", -1)])
def test_at_gamma_one_each_intervals_policy_earns_the_optimum_throughout(name, rule, low):
    world = gridrl.preset(name).replace(gamma=1, step_reward=0)
    found = flips_within(5000, world, rule, low, 1)
    assert found.complete
    for value in np.random.default_rng(1).uniform(low, 1, 25):
        there = world.replace(**{rule: value})
        policy = found.intervals[np.searchsorted(found.points, value)].optimum.policy
        earned, best = gridrl.evaluate(there, policy).values, gridrl.solve(there).values
        assert earned == approx(best, abs=1e-6, nan_ok=True), value
