"""Every public function on a world that is no grid: the racing car of Berkeley's CS188."""

from typing import NamedTuple

import numpy as np
import pytest
from pytest import approx

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.experiments import tables
from tests.helpers import numbered_mdp

COOL, WARM, OVERHEATED = range(3)
BEST = [3.5, 2.5]
RULES = ["epsilon_greedy", "softmax", "ucb"]


class Car(NamedTuple):
    """The numbers of its actions. With two for fast, each state lacks the other's."""

    slow: int
    fast_when_cool: int
    fast_when_warm: int

    @property
    def world(self):
        outcomes = [
            (COOL, self.slow, COOL, 1, 1),
            (COOL, self.fast_when_cool, COOL, 0.5, 2),
            (COOL, self.fast_when_cool, WARM, 0.5, 2),
            (WARM, self.slow, COOL, 0.5, 1),
            (WARM, self.slow, WARM, 0.5, 1),
            (WARM, self.fast_when_warm, OVERHEATED, 1, -10),
        ]
        return numbered_mdp(outcomes, [1, 0], 0.5)

    def table(self, cool, warm, lacking=np.nan):
        """(state, action), from each state's numbers for slow and fast."""
        table = np.full((2, max(self) + 1), lacking, float)
        table[COOL, [self.slow, self.fast_when_cool]] = cool
        table[WARM, [self.slow, self.fast_when_warm]] = warm
        return table

    @property
    def q(self):
        return self.table([1 + 3.5 / 2, 3.5], [2.5, -10])

    @property
    def policy(self):
        return self.table([0, 1], [1, 0], 0)

    @property
    def always_slow(self):
        return self.table([1, 0], [1, 0], 0)

    @property
    def episode(self):
        steps = [(COOL, self.fast_when_cool, 2, WARM), (WARM, self.slow, 1, WARM)]
        steps.append((WARM, self.fast_when_warm, -10, None))
        return [(s, f"a{a}", r, s_next) for s, a, r, s_next in steps]


@pytest.fixture(
    params=[Car(0, 1, 1), Car(0, 1, 2), Car(1, 2, 0), Car(2, 0, 1)],
    ids=["alike", "different", "cool lacks the first", "warm lacks the first"],
)
def car(request):
    return request.param


def test_the_optimum(car):
    for result in (
        gridrl.solve(car.world),
        gridrl.policy_iteration(car.world),
        gridrl.policy_iteration(car.world, "random", seed=1),
        gridrl.value_iteration(car.world, tolerance=1e-12),
        gridrl.value_iteration(car.world, tolerance=1e-12, in_place=True),
    ):
        assert result.values == approx(BEST) and result.start_value == approx(3.5)
        assert result.q == approx(car.q, nan_ok=True)
        assert result.policy.tolist() == result.arrows.tolist() == car.policy.tolist()


@pytest.mark.parametrize("evaluate", [gridrl.evaluate, gridrl.evaluate_by_sweeps])
def test_a_fixed_policy(car, evaluate):
    assert evaluate(car.world, car.always_slow).values == approx([2, 2], abs=1e-5)
    assert evaluate(car.world, f"a{car.slow}").values == approx([2, 2], abs=1e-5)
    # C = 1.5 + (3C + W) / 8, and W = −4.5 + (C + W) / 8.
    assert evaluate(car.world, "uniform").values == approx([24 / 17, -84 / 17], abs=1e-5)


def test_an_action_that_a_state_lacks_is_refused():
    car = Car(1, 2, 0)
    with pytest.raises(gridrl.GridRLError, match="has no policy 'a0'"):
        gridrl.evaluate(car.world, "a0")
    with pytest.raises(gridrl.GridRLError, match="policy at 0 is not a choice"):
        gridrl.evaluate(car.world, np.eye(3)[[0, 0]])
    with pytest.raises(gridrl.GridRLError, match="0 does not allow a0"):
        gridrl.train(car.world, "q_learning", experience=[[(COOL, "a0", 1, None)]])


def test_the_first_sweeps(car):
    def history(in_place):
        return gridrl.value_iteration(car.world, max_sweeps=2, in_place=in_place).history.tolist()

    assert history(False) == [[0, 0], [2, 1], [2.75, 1.75]]
    assert history(True) == [[0, 0], [2, 1 + 2 / 4], [2.875, 1 + (2.875 + 1.5) / 4]]
    plan = gridrl.evaluate_by_sweeps(car.world, car.always_slow, max_sweeps=1, in_place=True)
    assert plan.values.tolist() == [1, 1 + 1 / 4]


def test_flips_over_the_discount(car):
    assert gridrl.policy_flips(car.world, "gamma", 0, 0.99).points == []
    # A prize of 5 for overheating is taken until driving on earns more: 1 + 1.5 γ / (1 − γ).
    prized = car.world.editor.with_rewards(lambda _, reward: 5 if reward == -10 else reward)
    found = gridrl.policy_flips(prized, "gamma", 0, 0.99)
    assert found.points == approx([8 / 11], abs=1e-5)
    warm = [each.optimum.policy[WARM].argmax() for each in found.intervals]
    assert warm == [car.fast_when_warm, car.slow]


def test_the_best_soft_value_and_a_linear_fit(car):
    assert gridrl.best_soft_value(car.world, 1) == approx(24 / 17)
    assert gridrl.best_soft_value(car.world, 0) == approx(3.5)
    fit = gridrl.linear_fit(car.world, features=[[1, 0], [1, 1]], method="td")
    assert fit.values == approx([24 / 17, -84 / 17])


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        (name, rule)
        for name, learner in LEARNERS.items()
        for rule in (RULES if "exploration" in learner.parameters else RULES[:1])
        if (name, rule) != ("mc_off_policy", "ucb")
    ],
)
def test_every_learner_learns_replays_and_is_scored(car, name, rule):
    learner = LEARNERS[name]
    offered = {"exploration": rule, "temperature": 2, "confidence": 3, "epsilon": 0.1}
    run = gridrl.train(car.world, name, episodes=500, max_steps=8, **learner.accepted(offered))
    score = gridrl.score(run)
    if learner.predicts:
        assert run.values == approx([24 / 17, -84 / 17], abs=0.8) and score.value_error < 0.8
    else:
        assert run.arrows.tolist() == car.policy.tolist() and score.optimal_share == 1
        assert score.gap < (0.2 if learner.learns_policy else 1e-9)
    replay = run.replay(0)
    assert sum(move.reward for move in replay.moves) == run.returns[0]
    assert max(abs(update.new - update.old) for update in replay) == approx(run.changes[0])
    assert gridrl.check(run.values, run) and gridrl.check(run.policy, run, "policy")


@pytest.mark.parametrize("name", [n for n in LEARNERS if "features" in LEARNERS[n].parameters])
def test_a_feature_for_each_state_gives_the_tables_numbers(car, name):
    settings = {"episodes": 20, "max_steps": 8, "initial_value": 0.5}
    settings |= LEARNERS[name].accepted({"first_visit": True})
    table = gridrl.train(car.world, name, **settings)
    linear = gridrl.train(car.world, name, features=np.eye(2), **settings)
    for field in "values", "q", "policy":
        assert getattr(linear, field) == approx(getattr(table, field), nan_ok=True)


def test_weights_start_from_the_states_that_allow_their_action():
    car = Car(1, 2, 0)
    start = car.table([4, 6], [4, 8])
    run = gridrl.train(car.world, "sarsa", features=[[1], [1]], initial_value=start, alpha=0)
    assert run.q == approx(start, nan_ok=True)


def test_given_experience_and_a_starting_table(car):
    start = car.table([1, 2], [4, 8])
    given = {"experience": [car.episode], "initial_value": start, "alpha": 1}
    run = gridrl.train(car.world, "q_learning", **given)
    assert run.q == approx(car.table([1, 2 + 8 / 2], [1 + 8 / 2, -10]), nan_ok=True)
    assert [update.action for update in run.replay(0)] == [step[1] for step in car.episode]
    sarsa = gridrl.train(car.world, "sarsa", **given)
    assert sarsa.q == approx(car.table([1, 2 + 4 / 2], [1 + 8 / 2, -10]), nan_ok=True)
    assert gridrl.check(sarsa.q, run, "q").mistake == "other_algorithm"


@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_takes_them(car, name):
    learner = LEARNERS[name]
    start = [1, 2] if learner.predicts or learner.learns_policy else car.table([1, 2], [4, 8])
    run = gridrl.train(car.world, name, experience=[car.episode], initial_value=start)
    assert run.episodes() == [car.episode] and run.replay(0) and run.changes[0] > 0
    assert np.isfinite(run.values).all() and not gridrl.check(run.values + 1, run)


def test_a_comparison_and_a_study(car):
    settings = {"seeds": 2, "episodes": 150, "max_steps": 8, "n_jobs": 1}
    comparison = gridrl.compare(car.world, ["q_learning", "dyna_q"], **settings)
    assert comparison.summary.policy_value.tolist() == approx([3.5, 3.5])
    assert comparison.curves("value_error")["mean"].iloc[-1] < 0.3 and "Dyna-Q" in repr(comparison)
    study = gridrl.study(car.world, ["q_learning"], "alpha", [0, 0.2], **settings)
    values = study.table.query("measure == 'policy_value'")["mean"]
    assert values.tolist() == approx([24 / 17, 3.5])


def by_name(table):
    return {
        s: {f"a{a}": x for a, x in enumerate(each) if not np.isnan(x)}
        for s, each in enumerate(table.tolist())
    }


def test_checking_each_form_of_an_answer(car):
    best = gridrl.solve(car.world)
    named = {COOL: f"a{car.fast_when_cool}", WARM: f"a{car.slow}"}
    answers = {
        "values": [BEST, np.array(BEST), {WARM: "5/2", COOL: 3.5}, "3.5 2.5", "3.5\n2.5"],
        "q": [car.q, car.q.tolist(), by_name(car.q)],
        "policy": [car.policy, named, [car.fast_when_cool, car.slow], " ".join(named.values())],
    }
    for of, forms in answers.items():
        frame = getattr(tables, f"{of}_frame")(best)
        for answer in *forms, frame, frame.to_csv(), frame.to_csv(index=False):
            assert gridrl.check(answer, best, of).correct, (of, answer)


def test_checking_wrong_answers(car):
    best = gridrl.solve(car.world)
    assert gridrl.check({COOL: 3.5, WARM: 2.7}, best).wrong == [WARM]
    assert gridrl.check(car.table([2.9, 3.5], [2.5, -10]), best, "q").wrong == [COOL]
    assert gridrl.check(car.always_slow, best, "policy").wrong == [COOL]
    assert gridrl.check([car.fast_when_warm] * 2, best, "policy").wrong[-1] == WARM


def test_mistakes_are_named(car):
    second = gridrl.value_iteration(car.world, max_sweeps=2)
    assert gridrl.check([2.001, 1.001], second, tolerance=0.01).mistake == "sweep_count"
    assert gridrl.check([2.875, 2.09375], second).mistake == "in_place"
    assert gridrl.check([3.5, 2.5], second).mistake == "no_discount"
    assert gridrl.check([24 / 17, -84 / 17], gridrl.solve(car.world)).mistake == "mean_for_max"
