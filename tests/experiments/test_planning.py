import numpy as np
import pytest
from pytest import approx

import gridrl
from gridrl.experiments.remarks import trapped_sentence
from tests.helpers import world_of

AIMA = gridrl.preset("aima")


def test_an_ending_pays_once():
    assert gridrl.solve(world_of("SG", gamma=0.9)).start_value == approx(1)


def test_a_policy_that_never_ends_is_minus_infinity_and_its_cells_are_named():
    result = gridrl.evaluate(AIMA, "down")
    assert result.start_value == -np.inf
    assert "(1, 1), (2, 1), (3, 1) and (4, 1)" in trapped_sentence(AIMA, result.by_state.policy)


def test_policy_iteration_recovers_from_it():
    plan = gridrl.policy_iteration(AIMA, "down")
    assert plan.history[0, 2, 0] == -np.inf
    assert plan.converged and plan.start_value == approx(0.7453, abs=1e-4)
    assert not gridrl.policy_iteration(AIMA, "down", max_rounds=2).converged


def test_the_optimal_policy_really_arrives():
    lake = gridrl.preset("frozen-lake-8x8").replace(gamma=1)
    assert gridrl.evaluate(lake, gridrl.solve(lake).policy).start_value == approx(1)


def test_never_ending_can_be_best():
    assert gridrl.solve(world_of("S.P#G", gamma=1)).start_value == 0


def test_a_huge_loss_still_beats_paying_a_little_for_ever():
    pit = {"P": {"reward": -1e6, "to": "end"}}
    world = world_of("S.P", cells=pit, gamma=1, step_reward=-1e-5, noise=0.2)
    assert gridrl.solve(world).start_value == approx(-1e6)


def test_tied_actions_stop_and_both_show():
    plan = gridrl.policy_iteration(world_of("S. .G", gamma=0.9), "up")
    assert plan.converged and plan.arrows[0, 0].tolist() == [False, True, True, False]


def test_gamma_zero():
    assert gridrl.value_iteration(AIMA.replace(gamma=0)).values[0, 2] == approx(0.792)


def test_sweeps_report_their_true_error_and_the_cap():
    world = world_of("S", step_reward=1, gamma=0.99)
    assert gridrl.solve(world).start_value == approx(100)
    loose = gridrl.value_iteration(world, tolerance=0.1)
    assert (
        loose.converged
        and loose.errors[-1] == approx(100 - loose.start_value)
        and loose.errors[-1] > 9
    )
    capped = gridrl.value_iteration(world, max_sweeps=10)
    assert not capped.converged and capped.iterations == 10 and len(capped.history) == 11


@pytest.mark.parametrize(
    ("in_place", "row"), [(False, [0, -1, -1, -1]), (True, [0, -1, -1.25, -1.3125])]
)
def test_in_place_and_two_arrays(in_place, row):
    plan = gridrl.evaluate_by_sweeps(gridrl.preset("corners"), in_place=in_place)
    assert plan.history[1, 0] == approx(row)
    assert plan.errors[-1] < 1e-4


def test_the_starts_action_values():
    assert gridrl.solve(AIMA).q[2, 0] == approx([0.7453, 0.6709, 0.7003, 0.7109], abs=5e-5)


def test_a_policy_that_takes_an_age_to_end_is_still_exact():
    # Walking away from the goal, cell k takes t(k) = (1 + 0.9 t(k − 1)) / 0.1 steps to pass.
    world = world_of("S" + "." * 39 + "G", moves=2, noise=0.1, slip="any", gamma=1, step_reward=-1)
    steps = sum((9 ** (k + 1) - 1) / 0.8 for k in range(40))
    assert gridrl.evaluate(world, "left").start_value == approx(-steps, rel=1e-9)
    assert gridrl.evaluate(world.replace(step_reward=0), "left").start_value == approx(1)


def test_the_best_soft_policy_on_the_cliff():
    assert gridrl.best_soft_value(gridrl.preset("cliff"), 0.1) == approx(-20.71, abs=0.005)


def test_a_policy_can_be_rows_of_arrows():
    assert gridrl.evaluate(AIMA, ["→→→G", "↑#↑P", "↑←←←"]).start_value == approx(0.7453, abs=1e-4)
    with pytest.raises(gridrl.GridRLError, match=r"at \[2, 3\]"):
        gridrl.evaluate(AIMA, ["→→→G", "↑#↑P", "↑←←?"])


def test_the_eight_flips_of_the_step_reward():
    found = gridrl.policy_flips(AIMA, "step_reward", -2, 0)
    expected = [-1.6497, -1.5643, -0.7311, -0.4526, -0.0850, -0.0448, -0.0274, -0.0221]
    assert found.complete and found.points == approx(expected, abs=6e-5)
    assert not gridrl.policy_flips(AIMA, "step_reward", -2, 0, max_flips=3).complete


def test_a_flip_in_gamma_is_where_the_two_routes_are_equal():
    world = world_of(
        "GS.B", cells={"G": {"reward": 1, "to": "end"}, "B": {"reward": 4, "to": "end"}}
    )
    assert gridrl.policy_flips(world, "gamma", 0, 0.9).points == approx([0.25], abs=1e-5)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("cliff", []), ("windy", []), ("corners", []), ("aima", [0.163, 0.642, 0.941, 0.994])],
)
def test_the_flips_in_gamma(name, expected):
    found = gridrl.policy_flips(gridrl.preset(name), "gamma", 0, 1)
    assert found.complete and found.points == approx(expected, abs=1e-3)


def test_a_policy_that_is_best_only_briefly_is_found():
    # Going right gains −(γ − 0.51)(γ − 0.515) over going left.
    cells = {
        "G": {"reward": 0.51 * 0.515, "to": "end"},
        "a": {"reward": 0},
        "b": {"reward": 0.51 + 0.515, "to": (0, 6)},
        "P": {"reward": -1, "to": "end"},
    }
    world = world_of("GSab#P.P", cells=cells, moves=2)
    assert gridrl.policy_flips(world, "gamma", 0.4, 0.9).points[:2] == approx([0.51, 0.515], 1e-4)


@pytest.mark.parametrize("name", ["aima", "berkeley-bridge", "frozen-lake"])
@pytest.mark.parametrize(("rule", "low"), [("gamma", 0), ("noise", 0), ("step_reward", -2)])
def test_flips_agree_with_a_scan(name, rule, low):
    world, high = gridrl.preset(name), 0 if low else 1
    found = gridrl.policy_flips(world, rule, low, high, max_flips=1000)
    for value in np.random.default_rng(0).uniform(low, high, 40):
        interval = found.intervals[np.searchsorted(found.points, value)]
        arrows = gridrl.solve(world.replace(**{rule: value})).arrows
        assert np.array_equal(interval.optimum.arrows, arrows), value


def book_policy_iteration(world, theta, most):
    """Section 4.3's box, from each state's first action. Returns V and each round's sweeps."""
    states, counts = world.nonterminal, []
    V, pi = dict.fromkeys([*states, None], 0.0), dict.fromkeys(states, 0)

    def q(s, a):
        return sum(p * (r + world.gamma * V[to]) for p, _, r, to in world.transitions(s, a))

    while True:
        delta, sweeps = np.inf, 0
        while delta > theta and sweeps < most:
            before, sweeps = dict(V), sweeps + 1
            for s in states:
                V[s] = q(s, pi[s])
            delta = max(abs(V[s] - before[s]) for s in states)
        counts.append(sweeps)
        old = dict(pi)
        for s in states:
            best = max(range(len(world.actions)), key=lambda a, s=s: q(s, a))
            pi[s] = best if q(s, best) > q(s, pi[s]) + 1e-13 else pi[s]
        if pi == old and delta <= theta:
            return [V[s] for s in states], counts


@pytest.mark.parametrize(("theta", "most"), [(1e-2, 2000), (1e-6, 2000), (1e-4, 3), (1e-4, 1)])
@pytest.mark.parametrize("name", ["berkeley-book", "berkeley-discount", "racing-car"])
def test_policy_iteration_by_sweeps_is_the_books_box(name, theta, most):
    world = gridrl.preset(name)
    sweeping = {"tolerance": theta, "max_sweeps": most, "in_place": True}
    plan = gridrl.policy_iteration(world, world.actions[0], **sweeping)
    values, counts = book_policy_iteration(world, theta, most)
    assert plan.sweeps == counts and plan.by_state.values == pytest.approx(values)
    assert plan.converged and plan.errors[-1] < 20 * theta
