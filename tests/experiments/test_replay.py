"""What if: one update again, with another step size or discount."""

import numpy as np
import pytest
from pytest import approx

import gridrl
from gridrl.algorithms import LEARNERS
from tests.helpers import world_of

AIMA = gridrl.preset("aima")
LINE = world_of("S..G", gamma=0.5, moves=2)
A, B, C = (0, 0), (0, 1), (0, 2)
VARIANTS = [
    {},
    {"sampling": "weighted", "behaviour": "uniform", "policy": "optimal"},
    {"sampling": "ordinary", "behaviour": "uniform", "policy": "optimal"},
    {"features": "plane"},
    {"features": "plane", "sampling": "weighted", "behaviour": [0.4, 0.3, 0.2, 0.1]},
    {"features": "plane", "sampling": "ordinary", "behaviour": [0.4, 0.3, 0.2, 0.1]},
    {"traces": "accumulating"},
    {"traces": "replacing"},
    {"baseline": False},
]
CASES = [
    pytest.param(name, learner.accepted(variant), id=f"{name} {number}")
    for name, learner in LEARNERS.items()
    for number, variant in enumerate(VARIANTS)
    if variant.keys() - {"policy"} <= learner.parameters.keys()
]


@pytest.mark.parametrize(("name", "settings"), CASES)
@pytest.mark.parametrize("gamma", [0, 0.9])
@pytest.mark.parametrize("alpha", [0.3, "n^-0.7", "0.5 to 0.1, power 1"])
def test_at_the_runs_own_settings_it_is_the_replay(name, settings, gamma, alpha):
    settings = settings | LEARNERS[name].accepted({"alpha": alpha, "initial_value": 0.25})
    run = gridrl.train(AIMA.replace(gamma=gamma), name, episodes=30, max_steps=9, **settings)
    updates = [(replay, update) for replay in map(run.replay, range(0, 30, 5)) for update in replay]
    assert updates
    for replay, update in updates:
        assert update.kind in ("trace", "preference") or update.next_estimate is not None
        again = replay.what_if(update, alpha=update.alpha, gamma=gamma)
        for field in "target", "error", "step_size", "trace", "new":
            assert getattr(again, field) == approx(getattr(update, field)), field


@pytest.mark.parametrize(("name", "settings"), CASES)
def test_a_first_update_is_that_of_a_run_with_the_other_settings(name, settings):
    def replay(alpha, gamma):
        episode = [((2, 0), "up", 1, (1, 0)), ((1, 0), "up", 2, (0, 0)), ((0, 0), "right", 4, None)]
        given = LEARNERS[name].accepted({"alpha": alpha, "initial_value": 0.25})
        return gridrl.train(
            AIMA.replace(gamma=gamma), name, experience=[episode], **given, **settings
        ).replay(0)

    ours, other = replay(0.3, 0.9), replay(0.6, 0.5)
    if ours[0].kind == "preference" or name == "adp_prediction":  # γ has shaped more than a target
        assert ours.what_if(ours[0], alpha=0.6).new == approx(replay(0.6, 0.9)[0].new)
    else:
        assert ours.what_if(ours[0], alpha=0.6, gamma=0.5).new == approx(other[0].new)


def test_n_steps():
    settings = {"episodes": 101, "alpha": 0.5, "epsilon": 0.1}
    replay = gridrl.train(gridrl.preset("cliff"), "n_step_sarsa", **settings).replay(100)
    rewards, first = [move.reward for move in replay.moves[:4]], replay[0]
    assert first.target == approx(sum(rewards) + first.next_estimate)
    halved = sum(r / 2**k for k, r in enumerate(rewards)) + first.next_estimate / 16
    assert replay.what_if(first, alpha=1, gamma=0.5).new == approx(halved)


def off_policy_replay(sampling):
    """Always right against a coin. A's weights are 2, and then 4 with the rewards 1 and 8."""
    episodes = [[(A, "right", 4, None)], [(A, "right", 1, B), (B, "right", 8, None)]]
    settings = {"policy": "right", "behaviour": "uniform", "sampling": sampling, "alpha": 0.5}
    return gridrl.train(LINE, "mc_prediction", experience=episodes, **settings).replay(1)


def test_weighted_sampling():
    replay = off_policy_replay("weighted")
    earlier, old = (1 + 2) / 2, 0.5 * 2 / 1.5 * 4
    assert (replay[-1].old, replay[-1].mean_weight) == approx((old, (earlier + 4) / 2))
    again, mean = replay.what_if(replay[-1], alpha=0.25, gamma=1), 0.75 * earlier + 0.25 * 4
    assert again.mean_weight == approx(mean)
    assert again.new == approx(old + 0.25 * 4 / mean * (1 + 8 - old))


def test_ordinary_sampling():
    replay, old = off_policy_replay("ordinary"), 0.5 * 2 * 4
    again = replay.what_if(replay[-1], alpha=0.25, gamma=1)
    assert again.new == approx(old + 0.25 * (4 * (1 + 8) - old))


@pytest.mark.parametrize("name", ["td_lambda", "sarsa_lambda"])
@pytest.mark.parametrize(("traces", "z"), [("replacing", 0.4), ("accumulating", 0.4 + 0.4**3)])
def test_a_trace(name, traces, z):
    # At step 3, A was left one and three steps ago. γλ is now 0.8 × 0.5.
    steps = [(A, "right", 0, B), (B, "left", 0, A), (A, "right", 0, C), (C, "left", 3, B)]
    steps.append((B, "right", 0, None))
    settings = {"alpha": 0.5, "trace_decay": 0.5, "traces": traces, "initial_value": 2}
    replay = gridrl.train(LINE, name, experience=[steps], **settings).replay(0)
    real, *traced = (update for update in replay if update.step == 3)
    [update] = (each for each in traced if each.state == A)
    delta = 3 + 0.8 * real.next_estimate - 2
    again = replay.what_if(update, alpha=0.1, gamma=0.8)
    assert (again.trace, again.error) == approx((z, delta))
    assert again.new == approx(update.old + 0.1 * delta * z)
    assert replay.what_if(update, gamma=0).new == update.old


def test_a_planned_update_keeps_its_bonus():
    # Left is untried at time 1, so it is planned as a stay that earns κ√1.
    settings = {"alpha": 0.5, "bonus": 3, "planning_steps": 10, "initial_value": 2}
    run = gridrl.train(LINE, "dyna_q_plus", experience=[[(A, "right", 0, None)]], **settings)
    replay = run.replay(0)
    update = next(each for each in replay if each.action == "left")
    assert (update.kind, update.bonus) == ("planned", approx(3))
    assert replay.what_if(update, alpha=0.25, gamma=1).new == approx(2 + 0.25 * (3 + 2 - 2))


def own_replay(target, says_what_is_ahead):
    @gridrl.learner("Own")
    def own(agent):
        for episode in agent.episodes():
            for s, a, r, s_next in episode:
                q = agent.Q[s_next]
                ahead = {"ahead": np.max(q)} if says_what_is_ahead else {}
                agent.update(s, a, target(r, agent.gamma, q), **ahead)

    given = {"experience": [[(A, "right", 1, B)]], "initial_value": 4}
    return gridrl.train(LINE, own, alpha=0.5, **given).replay(0)


@pytest.mark.parametrize(
    "target",
    [
        lambda r, gamma, q: r + gamma * max(q),
        lambda r, gamma, q: np.max(q) * gamma + r,
        lambda r, gamma, q: np.max(r + np.multiply(q, gamma)),
    ],
)
def test_an_own_learner_that_says_what_is_ahead(target):
    replay = own_replay(target, True)
    assert replay.what_if(replay[0], alpha=0.25, gamma=1).new == 4 + 0.25 * (1 + 4 - 4)


@pytest.mark.parametrize(("extra", "says"), [(0, False), (1, True)])
def test_an_own_learner_that_does_not_or_has_more_in_its_target(extra, says):
    replay = own_replay(lambda r, gamma, q: r + extra + gamma * max(q), says)
    assert replay.what_if(replay[0], gamma=1) is None
    assert replay.what_if(replay[0], alpha=1).new == 1 + extra + 0.5 * 4
