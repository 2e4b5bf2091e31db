"""Sweeps update groups of states at once. They must equal the book's loop over single states."""

import numpy as np
import pytest

import gridrl
from tests.helpers import any_world


def plain_sweeps(model, combine, in_place, sweeps):
    V, gamma = [0.0] * (model.n_states + 1), model.world.gamma
    for _ in range(sweeps):
        source = V if in_place else V.copy()
        for s in range(model.n_states):
            q = [
                sum(p * (r + gamma * source[s_next]) for p, _, r, s_next in model.transitions(s, a))
                for a in range(model.world.moves)
            ]
            V[s] = combine(s, q)
        yield V[:-1]


@pytest.mark.parametrize("in_place", [True, False])
@pytest.mark.parametrize("seed", range(40))
def test_sweeps_equal_a_loop_over_states(seed, in_place):
    world = any_world(seed, side=6)
    model = world.model
    pi = np.random.default_rng(seed).dirichlet(np.ones(world.moves), model.n_states)
    policy = np.nan_to_num(model.to_grid(pi))
    options = {"in_place": in_place, "tolerance": 0, "max_sweeps": 4}
    for plan, combine in [
        (gridrl.value_iteration(world, **options), lambda s, q: max(q)),
        (gridrl.evaluate_by_sweeps(world, policy, **options), lambda s, q: pi[s] @ q),
    ]:
        expected = list(plain_sweeps(model, combine, in_place, 4))
        np.testing.assert_allclose(plan.state_history[1:], expected[: plan.iterations], atol=1e-12)
        np.testing.assert_allclose(plan.state_history[-1], expected[-1], atol=1e-12)
