"""Random worlds and models against policy iteration in rational arithmetic, a hair below γ = 1."""

from collections import defaultdict
from decimal import Decimal, localcontext
from fractions import Fraction
from random import Random

import numpy as np
import pytest

import gridrl
from gridrl import progress
from gridrl.exact.improvement import solve_steps
from gridrl.exact.optimum import pays_for_ever
from tests.helpers import (
    GOAL,
    PIT,
    any_mdp,
    any_world,
    numbered_mdp,
    outcomes_of,
    winding_maze,
    world_of,
)


def rational(listed):
    return [(Fraction(p).limit_denominator(1000), Fraction(str(r)), t) for p, r, t in listed]


def rational_values(outcomes, choices, gamma):
    size = len(outcomes)
    rows = [[Fraction(s == t) for t in range(size)] + [Fraction(0)] for s in range(size)]
    for s, action in enumerate(choices):
        for chance, reward, target in rational(outcomes[s][action]):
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


def rational_optimum(outcomes, gamma):
    choices = list(map(min, outcomes))
    while True:
        V = rational_values(outcomes, choices, gamma)
        Q = [
            {a: sum(p * (r + gamma * V[t]) for p, r, t in rational(each[a])) for a in each}
            for each in outcomes
        ]
        if all(max(q.values()) == value for q, value in zip(Q, V, strict=False)):
            return V
        choices = [max(q, key=q.get) for q in Q]


def limit(values):
    floats = np.array(values[:-1], float)
    return np.where(abs(floats) > 1e25, np.copysign(np.inf, floats), floats)


def assert_exact_values(world, outcomes, seed):
    gamma = min(Fraction(world.gamma), 1 - Fraction(1, 10**50))
    best, fixed = gridrl.solve(world), gridrl.evaluate(world, "random", seed=seed)
    choices = fixed.by_state.policy.argmax(axis=1)
    optimum = limit(rational_optimum(outcomes, gamma))
    for result, expected in (
        (fixed, limit(rational_values(outcomes, choices, gamma))),
        (best, optimum),
        (gridrl.evaluate(world, best.policy), optimum),
        (gridrl.policy_iteration(world, "random", seed=seed), optimum),
    ):
        model = result.world.model
        assert result.world.places.by_state(result.values) == pytest.approx(expected, 1e-7, 1e-7), (
            seed
        )
        mean = sum(p * v for p, v in zip(model.start.tolist(), expected.tolist(), strict=True) if p)
        assert result.start_value == pytest.approx(mean, 1e-7, 1e-7, nan_ok=True), seed
        assert not (result.by_state.arrows | (result.by_state.policy > 0))[~model.allowed].any()


@pytest.mark.parametrize("first", range(0, 240, 60))
def test_exact_answers_on_random_worlds(first):
    for seed in range(first, first + 60):
        world = any_world(seed, side=3)
        assert_exact_values(world, outcomes_of(world), seed)


@pytest.mark.parametrize("first", range(0, 240, 60))
def test_exact_answers_on_random_models(first):
    for seed in range(first, first + 60):
        assert_exact_values(*any_mdp(seed), seed)


def lopsided_mdp(seed, rewards, gamma):
    """Half of its rewards are 0, so it has many free loops."""
    draw = Random(seed)
    size = draw.randint(1, 6)
    odds = [[1], [1], [1], [0.5, 0.5], [0.25, 0.75], [0.1, 0.9], [0.2, 0.3, 0.5]]

    def outcome(probability):
        return probability, draw.choice([0, draw.choice(rewards)]), draw.randrange(size + 1)

    outcomes = [
        {a: [outcome(p) for p in draw.choice(odds)] for a in range(draw.randint(1, 3))}
        for _ in range(size)
    ]
    rows = [
        (s, a, s_next, p, r)
        for s, by_action in enumerate(outcomes)
        for a, listed in by_action.items()
        for p, r, s_next in listed
    ]
    return numbered_mdp(rows, [1] + [0] * (size - 1), gamma), outcomes


@pytest.mark.parametrize("gamma", [1, 0.999_999_99, 0.9999])
@pytest.mark.parametrize(
    "rewards", [[-1000, -100, -1, -1, -0.01, 1], [-1e6, -1e6, -1, -0.01, 0.01, 1, 1e6]]
)
def test_exact_answers_with_rewards_of_very_unlike_sizes(rewards, gamma):
    for seed in range(120):
        assert_exact_values(*lopsided_mdp(seed, rewards, gamma), seed)


def test_a_huge_range_of_rewards_is_solved_rightly_or_refused():
    refused = 0
    for seed in range(200):
        try:
            assert_exact_values(*lopsided_mdp(seed, [-1e6, -1, -1e-6, 1e-6, 1e6], 1), seed)
        except gridrl.GridRLError as error:
            assert "rounding hides" in str(error)
            refused += 1
    assert 0 < refused < 20


@pytest.mark.parametrize("method", [gridrl.solve, gridrl.policy_iteration])
def test_waiting_for_ever_beats_paying_to_leave(method):
    rows = [("s", "quit", "end", 1, -1), ("s", "wait", "s", 1, 0), ("s", "crash", "end", 1, -100)]
    best = method(gridrl.MDP(rows, gamma=1))
    assert best.start_value == 0
    assert best.by_state.arrows.tolist() == [[False, True, False]]

    cells = {"P": {"reward": -1, "to": "end"}, "C": {"reward": -100, "to": "start"}}
    assert method(gridrl.World(["PSC"], cells, step_reward=0, gamma=1)).start_value == 0


@pytest.mark.parametrize("method", [gridrl.solve, gridrl.policy_iteration])
@pytest.mark.parametrize("small", [0.05, 1e-6])
def test_a_small_reward_on_no_loop_is_not_refused(method, small):
    world = gridrl.MDP([("a", "go", "b", 1, small), ("b", "go", "end", 1, 1e6)], gamma=1)
    assert method(world).values[0] == 1e6 + small


def safe_states(world):
    """Those with a way never to end, found by striking out the others."""
    outcomes = outcomes_of(world)
    safe = set(range(len(outcomes)))
    while True:
        staying = {
            s
            for s in safe
            if any(all(t in safe for _, _, t in listed) for listed in outcomes[s].values())
        }
        if staying == safe:
            return sorted(safe)
        safe = staying


@pytest.mark.parametrize("noise", [0.001, 0.2])
def test_pits_that_can_be_avoided_for_ever_cost_nothing(noise):
    for seed in range(30):
        draw = Random(seed)
        side = draw.randint(5, 9)
        symbols = "S" + "".join(draw.choices(".P", [5, 1], k=side * side - 1))
        rows = [symbols[first : first + side] for first in range(0, side * side, side)]
        world = world_of(" ".join(rows), gamma=1, noise=noise, step_reward=0)
        for method in gridrl.solve, gridrl.policy_iteration:
            values = method(world).by_state.values[safe_states(world)]
            assert values == pytest.approx(0, abs=1e-12), seed


def test_a_prize_at_long_odds_is_certain_if_trying_again_is_free():
    rows = []
    for s in range(8):
        rows.append((s, "try", s + 1, 0.001, int(s == 7)))
        rows.append((s, "try", 0, 0.999, 0))
        rows.append((s, "quit", None, 1, 0.5))
    assert gridrl.solve(gridrl.MDP(rows, 0, gamma=1)).start_value == pytest.approx(1)


def test_policy_iteration_recovers_from_a_policy_that_takes_an_age():
    rows = []
    for s in range(250):
        for action, onward in ("back", 0.1), ("on", 0.9):
            rows.append((s, action, s + 1, onward, -1))
            rows.append((s, action, max(s - 1, 0), 1 - onward, -1))
    plan = gridrl.policy_iteration(gridrl.MDP(rows, 0, gamma=1), "back")
    # The drift is 0.8 a step, and bouncing off the first state saves 0.1 / 0.8² steps.
    assert plan.start_value == pytest.approx(-(250 / 0.8 - 0.1 / 0.8**2))


def test_a_loop_with_no_choice_is_not_refused():
    rows = [("a", "go", "a", 0.5, 1e-6), ("a", "go", "b", 0.5, 0), ("b", "go", None, 1, 1e6)]
    assert gridrl.solve(gridrl.MDP(rows, "a", gamma=1)).start_value == pytest.approx(1e6)


def test_flips_survive_a_probe_a_rounding_away_from_zero():
    world = world_of("S.. ..P", gamma=1, noise=0.2)
    found = gridrl.policy_flips(world, "step_reward", -1, 1)
    assert found.complete
    assert found.points[-1] == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("noise", [0.001, 0.005, 0.2])
def test_arrows_in_a_loop_whose_corners_are_seldom_visited(noise):
    cells = {"G": GOAL, "P": PIT, "M": {"reward": 0.25}}
    world = world_of(".PG MM. S..", cells=cells, gamma=1, step_reward=-0.125, noise=noise)
    assert gridrl.solve(world).arrows[2, 0].tolist() == [True, False, False, False]


def test_a_fair_bet_is_not_made_infinite_by_rounding():
    rows = [("s", "bet", "s", 0.1, 3), ("s", "bet", "s", 0.3, -1), ("s", "bet", "s", 0.6, 0)]
    assert gridrl.solve(gridrl.MDP(rows, gamma=1)).start_value == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("method", [gridrl.solve, gridrl.policy_iteration])
def test_a_gamma_too_near_to_one_is_refused(method):
    with pytest.raises(gridrl.GridRLError, match="Use 1 itself"):
        method(gridrl.preset("aima").replace(gamma=1 - 1e-12))


def test_flips_reach_gamma_one_from_nearby():
    assert gridrl.policy_flips(gridrl.preset("aima"), "gamma", 0.9999, 1).complete


def test_a_long_chain_does_not_take_a_round_for_each_state():
    last = 1999
    rows = [(s, "stop", "end", 1, 0) for s in range(last + 1)]
    rows += [(s, "go", s + 1, 1, -0.5) for s in range(last)]
    rows += [(last, "go", "end", 1, 2000)]
    world = gridrl.MDP(rows, gamma=1)
    budget = 150 * solve_steps(world.model)
    best = progress.within_budget(budget, lambda: gridrl.solve(world))
    assert best.values[0] == 2000 - 0.5 * last


def test_the_sparse_solve_agrees_with_sweeps():
    world = gridrl.random_world(20, 17, seed=1, noise=0.3, gamma=0.9, step_reward=-0.1)
    assert gridrl.value_iteration(world, tolerance=1e-12).errors[-1] < 1e-10


def precise_arrows(world, policy, digits):
    """The actions that are greedy on a policy's values, by elimination in long decimals."""
    model, outcomes = world.model, outcomes_of(world)
    with localcontext(prec=digits):

        def exact(number):
            fraction = Fraction(number).limit_denominator(10**6)
            return Decimal(fraction.numerator) / fraction.denominator

        def transitions(s, a):
            return [(exact(p), exact(r), t) for p, r, t in outcomes[s][a]]

        gamma, rows, constants = exact(world.gamma), [], []
        for s, action in enumerate(world.places.by_state(policy).argmax(axis=1)):
            row, constant = defaultdict(Decimal), Decimal(0)
            for p, r, t in transitions(s, action):
                row[t] += gamma * p
                constant += p * r
            while (first := min(row, default=s)) < s:
                weight = row.pop(first)
                constant += weight * constants[first]
                for t, p in rows[first].items():
                    row[t] += weight * p
            leaving = 1 - row.pop(s, Decimal(0))
            rows.append({t: p / leaving for t, p in row.items()})
            constants.append(constant / leaving)
        V = [Decimal(0)] * (model.n_states + 1)
        for s in reversed(range(model.n_states)):
            V[s] = constants[s] + sum(p * V[t] for t, p in rows[s].items())
        arrows, tie = [], Decimal(10) ** (20 - digits)
        for s in range(model.n_states):
            q = [
                sum(p * (r + gamma * V[t]) for p, r, t in transitions(s, a))
                for a in range(world.moves)
            ]
            arrows.append([max(q) - value < tie for value in q])
    return world.places.view(np.array(arrows))


def assert_exact_arrows(world, digits=200):
    for result in gridrl.solve(world), gridrl.policy_iteration(world):
        assert np.array_equal(result.arrows, precise_arrows(world, result.policy, digits))


@pytest.mark.parametrize("gamma", [0.01, 0.1, 0.5])
@pytest.mark.parametrize("name", ["cliff", "windy", "corners", "aima", "dyna-maze"])
def test_arrows_at_a_small_gamma(name, gamma):
    assert_exact_arrows(gridrl.preset(name).replace(gamma=gamma))


@pytest.mark.parametrize(
    ("side", "gamma", "step", "noise"),
    [(33, 0.95, -0.04, 0), (33, 0.1, 0, 0.2), (33, 0.1, -0.04, 0.2), (63, 0.5, -0.04, 0)],
)
def test_arrows_in_a_winding_maze(side, gamma, step, noise):
    world = winding_maze(side, gamma=gamma, step_reward=step, noise=noise)
    assert_exact_arrows(world, digits=800)
    assert gridrl.policy_iteration(world).iterations < 10


@pytest.mark.parametrize("gamma", [0.01, 0.1, 0.5])
def test_arrows_on_random_worlds(gamma):
    for seed in range(200, 260):
        assert_exact_arrows(any_world(seed).replace(gamma=gamma))


def test_a_distant_penalty_is_put_off():
    world = world_of("S" + "." * 62 + "P", gamma=0.001, step_reward=-0.04, noise=0.2, slip="any")
    assert_exact_arrows(world, digits=400)


def test_sweeps_leave_the_cliffs_start_at_a_small_gamma():
    plan = gridrl.value_iteration(gridrl.preset("cliff").replace(gamma=0.1), tolerance=0)
    assert plan.arrows[3, 0].tolist() == [True, False, False, False]


def test_a_reward_that_lasts_for_an_age_is_refused_at_gamma_one():
    world = world_of("S" + "." * 39 + "G", moves=2, noise=0.1, slip="any", step_reward=1)
    for method in gridrl.solve, gridrl.policy_iteration:
        with pytest.raises(gridrl.GridRLError, match="γ below 1"):
            method(world.replace(gamma=1))
    assert gridrl.solve(world).start_value == pytest.approx(20)
    assert not pays_for_ever(world.model)
    assert pays_for_ever(world.replace(noise=0).model)


@pytest.mark.parametrize("seed", range(36))
def test_shortcuts_on_large_mdps_give_what_the_books_rounds_do(seed, monkeypatch):
    """Certain, thin and full tables, with or without an end, and often with a hub."""
    draw, size = np.random.default_rng(seed), 120
    outcomes, gamma = [1, 3, size][seed % 3], [0.2, 0.9, 0.99, 0.9999, 1][seed // 3 % 5]
    monkeypatch.setattr("gridrl.exact.optimum.PLAIN_ROUNDS", 0)
    P = np.zeros((3, size, size))
    for row in P.reshape(-1, size):
        row[draw.choice(size, outcomes, replace=False)] = draw.dirichlet(np.ones(outcomes))
    if seed % 5 == 1:
        P = 0.75 * P + 0.25 * np.eye(size)[0]
    R = draw.integers(-3, 2 if seed % 2 else 0, (size, 3))
    rows = gridrl.MDP.from_arrays(P, R).rows.named()
    last = size - 10 * (seed // 3 % 2)
    world = gridrl.MDP([row for row in rows if row[0] < last], gamma=gamma)
    best, rounds = gridrl.solve(world).by_state, gridrl.policy_iteration(world).by_state
    np.testing.assert_allclose(best.values, rounds.values, rtol=1e-9, atol=1e-11)
    assert best.arrows.tolist() == rounds.arrows.tolist()
