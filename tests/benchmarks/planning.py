"""Planning: beside QuantEcon's sparse DiscreteDP, both warm"""

import numpy as np
from quantecon.markov import DiscreteDP
from scipy import sparse

import gridrl
from gridrl.exact.optimum import optimise
from tests.benchmarks.timing import interleaved, lake, lake_rows, timed, winding_maze

TOLERANCE = 1e-8


def discrete_dp(world):
    """The same states as ours, and one more for the end."""
    table, size, moves = world.table(), world.model.n_states, world.moves
    pair = np.append(table.state * moves + table.action, size * moves)
    chance = np.append(table.probability, 1)
    P = sparse.csr_matrix((chance, (pair, np.append(table.next_state, size))))
    R = np.bincount(pair, chance * np.append(table.reward, 0))
    return DiscreteDP(R, P, world.gamma, *np.divmod(np.arange(size * moves + 1), moves))


def measure(label, world, ours, theirs):
    plan, answer = ours(), theirs()
    assert np.allclose(plan.by_state.values, answer.v[:-1], atol=1e-5)
    mine, other, ratio = interleaved(lambda: timed(ours)[0], lambda: timed(theirs)[0])
    print(
        f"{label:42} {1e3 * mine:6.1f} ms ({plan.iterations} iterations) against "
        f"{1e3 * other:6.1f} ms ({answer.num_iter})  {ratio:4.1f}x"
    )


def measure_lake(side):
    world = lake(lake_rows(side))
    dp, zeros = discrete_dp(world), np.zeros(world.model.n_states + 1)
    epsilon = (
        TOLERANCE * 2 * world.gamma / (1 - world.gamma)
    )  # its rule for the same largest change
    measure(
        f"{side}x{side} value iteration",
        world,
        lambda: gridrl.value_iteration(world, tolerance=TOLERANCE, max_sweeps=10**5),
        lambda: dp.value_iteration(zeros, epsilon, max_iter=10**5),
    )
    for start, policy in (("each one's default", "uniform"), ("ours from always up", "up")):
        measure(
            f"{side}x{side} policy iteration, {start}",
            world,
            lambda policy=policy: gridrl.policy_iteration(world, policy),
            lambda: dp.policy_iteration(max_iter=250),
        )


def measure_solve(label, world):
    """Against whichever of its methods is fastest here."""
    dp, model = discrete_dp(world), world.model
    methods = {
        "modified policy iteration": lambda: dp.modified_policy_iteration(
            epsilon=TOLERANCE, max_iter=10**5
        ),
        "value iteration": lambda: dp.value_iteration(epsilon=TOLERANCE, max_iter=10**5),
    }
    name = min(methods, key=lambda name: min(timed(methods[name])[0] for _ in range(2)))
    assert np.allclose(optimise(model).exact.values, methods[name]().v[:-1], atol=1e-6)
    mine, other, ratio = interleaved(
        lambda: timed(lambda: optimise(model))[0], lambda: timed(methods[name])[0]
    )
    print(
        f"solve, {label:22} {1e3 * mine:6.1f} ms against {1e3 * other:6.1f} ms ({name})  "
        f"{ratio:4.1f}x"
    )


def main():
    for side in (30, 64):
        measure_lake(side)
        for _ in range(3):
            measure_solve(f"{side}x{side} lake", lake(lake_rows(side)))
    for holes in (0.005, 0.02, 0.02):
        measure_solve(f"50x50 lake, {holes:.1%} holes", lake(lake_rows(50, holes)))
    for side in (33, 63):
        for noise in (0, 0.2):
            maze = winding_maze(side).replace(step_reward=-0.04, gamma=0.99, noise=noise)
            measure_solve(f"{side}x{side} maze, noise {noise}", maze)
