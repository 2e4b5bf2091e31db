"""Sweeps update groups of states at once. They must equal the book's loop over single states."""

import numpy as np
import pytest

import gridrl
from tests.helpers import any_mdp, any_world, outcomes_of


def plain_sweeps(outcomes, gamma, combine, in_place, sweeps):
    V = [0.0] * (len(outcomes) + 1)
    for _ in range(sweeps):
        source = V if in_place else V.copy()
        for s, by_action in enumerate(outcomes):
            q = [
                sum(p * (r + gamma * source[s_next]) for p, r, s_next in listed)
                for listed in by_action.values()
            ]
            V[s] = combine(s, q)
        yield V[:-1]


@pytest.mark.parametrize("in_place", [True, False])
@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("bare", [False, True])
def test_sweeps_equal_a_loop_over_states(bare, seed, in_place):
    world = any_world(seed, side=6)
    world, outcomes = any_mdp(seed) if bare else (world, outcomes_of(world))
    model = world.model
    pi = np.random.default_rng(seed).exponential(size=model.allowed.shape) * model.allowed
    pi /= pi.sum(axis=1, keepdims=True)
    policy = np.nan_to_num(world.places.view(pi))
    options = {"in_place": in_place, "tolerance": 0, "max_sweeps": 4}
    for plan, combine in [
        (gridrl.value_iteration(world, **options), lambda s, q: max(q)),
        (
            gridrl.evaluate_by_sweeps(world, policy, **options),
            lambda s, q: pi[s, list(outcomes[s])] @ q,
        ),
    ]:
        expected = list(plain_sweeps(outcomes, world.gamma, combine, in_place, 4))
        np.testing.assert_allclose(plan.state_history[1:], expected[: plan.iterations], atol=1e-12)
        np.testing.assert_allclose(plan.state_history[-1], expected[-1], atol=1e-12)
