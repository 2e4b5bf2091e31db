"""MDPs that are no grids: `solve` beside the fastest method of QuantEcon's DiscreteDP"""

from functools import partial
from random import random

import gymnasium
import numpy as np
from quantecon.markov import DiscreteDP
from scipy import sparse

import gridrl
from gridrl.exact.optimum import optimum
from tests.benchmarks.timing import fresh_seed, interleaved, timed


def forest(size, fire=0.1, gamma=0.96):
    """pymdptoolbox's example: wait for the trees to grow, or cut them."""
    states, shape = np.arange(size), (size, size)
    to_first = sparse.csr_array((np.ones(size), (states, 0 * states)), shape)
    older = sparse.csr_array((np.ones(size), (states, np.minimum(states + 1, size - 1))), shape)
    R = np.column_stack([4.0 * (states == size - 1), (states > 0) + 1.0 * (states == size - 1)])
    return gridrl.MDP.from_arrays([fire * to_first + (1 - fire) * older, to_first], R, gamma)


def first_answer(size, actions):
    """From fresh dense arrays to the answer, as a user's first call goes."""
    draw = np.random.default_rng(fresh_seed())
    P = draw.dirichlet(np.ones(size), (size, actions))
    R = draw.normal(size=(size, actions))

    def ours():
        return gridrl.solve(gridrl.MDP.from_arrays(P, R, 0.95, first="state")).values

    def theirs():
        return DiscreteDP(R, P, 0.95).solve().v

    assert np.allclose(ours(), theirs())
    mine, other, ratio = interleaved(lambda: timed(ours)[0], lambda: timed(theirs)[0], repeats=15)
    label = f"arrays, {size} x {actions}"
    print(
        f"{label:18} {1e3 * mine:6.1f} ms against {1e3 * other:6.1f} ms (with set-up) {ratio:4.1f}x"
    )


def discrete_dp(world):
    """In state-action pairs, with one more state for the end. A full matrix is given as one."""
    model = world.model
    if not (model.can_end or hasattr(model, "pairs")):  # car rental shares its odds
        s, a = np.nonzero(model.allowed)
        P = model.probabilities[model.next_states[a, s]]
        return DiscreteDP(model.rewards[a, s], P, world.gamma, s, a)
    source, target, probability, reward = model.listed()
    pairs, pair = np.unique(np.append(source, model.allowed.size), return_inverse=True)
    probability = np.append(probability, 1)
    P = sparse.csr_matrix((probability, (pair, np.append(target, model.terminal))))
    R = np.bincount(pair, probability * np.append(reward, 0))
    P = P.toarray() if P.nnz > np.prod(P.shape) / 4 else P
    return DiscreteDP(R, P, world.gamma, *np.divmod(pairs, len(world.actions)))


def solved_afresh(world):
    optimum.cache_clear()
    return gridrl.solve(world)


def measure(label, world):
    dp, limits = discrete_dp(world), {"epsilon": 1e-8, "max_iter": 10**5}
    methods = {
        "policy iteration": dp.policy_iteration,
        "modified policy iteration": partial(dp.modified_policy_iteration, **limits),
        "value iteration": partial(dp.value_iteration, **limits),
    }
    best = {name: min(timed(method)[0] for _ in range(2)) for name, method in methods.items()}
    ours = partial(solved_afresh, world)
    assert np.allclose(
        ours().by_state.values, dp.policy_iteration().v[: world.model.n_states], atol=1e-6
    )
    for name in dict.fromkeys([min(best, key=best.get), "policy iteration"]):
        mine, other, ratio = interleaved(
            lambda: timed(ours)[0], lambda name=name: timed(methods[name])[0], repeats=9
        )
        print(
            f"{label:18} {1e3 * mine:6.1f} ms against {1e3 * other:6.1f} ms ({name}) {ratio:4.1f}x"
        )


def main():
    measure("Taxi", gridrl.from_gymnasium(gymnasium.make("Taxi-v4")))
    measure("rainy Taxi", gridrl.from_gymnasium(gymnasium.make("Taxi-v4", is_rainy=True)))
    for gamma in (0.9, 0.99):
        measure(f"forest, gamma {gamma}", forest(10_000, gamma=gamma))
    measure("car rental", gridrl.preset("car-rental").replace(cost=1 + 2 * random()))
    for size, actions in (50, 4), (150, 20), (400, 8), (900, 3):
        first_answer(size, actions)
