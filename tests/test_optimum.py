"""Random worlds against policy iteration in rational arithmetic, a hair below γ = 1."""

from fractions import Fraction

import numpy as np
import pytest

import gridrl
from gridrl.model import model_of
from tests.helpers import any_world


def rational_values(model, choices, gamma):
    size = model.end
    rows = [[Fraction(s == t) for t in range(size)] + [Fraction(0)] for s in range(size)]
    for s, action in enumerate(choices):
        for chance, reward, target in rational_row(model, s, action):
            rows[s][size] += chance * reward
            if target < size:
                rows[s][target] -= gamma * chance
    for s in range(size):
        rows[s] = [x / rows[s][s] for x in rows[s]]
        for other in set(range(size)) - {s}:
            rows[other] = [
                x - rows[other][s] * y for x, y in zip(rows[other], rows[s], strict=True)
            ]
    return [row[size] for row in rows] + [0]


def rational_row(model, state, action):
    return [
        (Fraction(row.probability).limit_denominator(1000), Fraction(row.reward), row.next_state)
        for row in model.transitions(state, action)
    ]


def rational_optimum(model, gamma):
    choices, actions = [0] * model.end, range(model.world.moves)
    while True:
        V = rational_values(model, choices, gamma)
        q = [
            [sum(p * (r + gamma * V[t]) for p, r, t in rational_row(model, s, a)) for a in actions]
            for s in range(model.end)
        ]
        if all(max(row) == value for row, value in zip(q, V, strict=False)):
            return V
        choices = [row.index(max(row)) for row in q]


def limit(values):
    floats = np.array(values[:-1], float)
    return np.where(abs(floats) > 1e15, np.copysign(np.inf, floats), floats)


@pytest.mark.parametrize("first", range(0, 240, 60))
def test_exact_answers_on_random_worlds(first):
    for seed in range(first, first + 60):
        world = any_world(seed, side=3)
        model, gamma = model_of(world), min(Fraction(world.gamma), 1 - Fraction(1, 10**30))
        best, fixed = gridrl.solve(world), gridrl.evaluate(world, "random", seed=seed)
        choices = model.from_grid(fixed.policy).argmax(axis=1)
        optimum = limit(rational_optimum(model, gamma))
        for result, expected in (
            (fixed, limit(rational_values(model, choices, gamma))),
            (best, optimum),
            (gridrl.evaluate(world, best.policy), optimum),
            (gridrl.policy_iteration(world, "random", seed=seed), optimum),
        ):
            assert model.from_grid(result.values) == pytest.approx(expected, 1e-7, 1e-7), seed


def test_the_sparse_solve_agrees_with_sweeps():
    world = gridrl.random_world(20, 17, seed=1, noise=0.3, gamma=0.9, step_reward=-0.1)
    assert gridrl.value_iteration(world, tolerance=1e-12).errors[-1] < 1e-10
