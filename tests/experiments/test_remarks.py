"""A run's one remark is true of it."""

import re

import numpy as np
import pytest
from pytest import approx

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.experiments.remarks import run_remark
from tests.helpers import GOAL, any_world, outcomes_of, world_of

CLIFF = gridrl.preset("cliff")


def moves_of(run):
    return [run.replay(episode).moves for episode in range(len(run.steps))]


def may_never_arrive(world, policy):
    """Whether some state that the policy can get to has no way on to the end."""
    after = [
        {to for a, listed in by_action.items() for _, _, to in listed if policy[s, a]}
        for s, by_action in enumerate(outcomes_of(world))
    ]
    reached, ending = set(world.model.starts), {len(after)}
    for _ in after:
        reached |= {to for s in reached - {len(after)} for to in after[s]}
        ending |= {s for s, following in enumerate(after) if following & ending}
    return bool(reached - ending)


def assert_cautious(run, remark):
    world, epsilon = run.world, run.settings["epsilon"]
    own, rival = (
        gridrl.evaluate(world, (1 - epsilon) * policy + epsilon / len(world.actions)).start_value
        for policy in (run.policy, gridrl.solve(world).policy)
    )
    best = gridrl.best_soft_value(world, epsilon)
    stated = [
        float(n)
        for n in re.findall(
            r"-?(?:\d+(?:\.\d+)?|inf)", remark.replace("−", "-").replace("∞", "inf")
        )
    ]
    assert stated == approx([epsilon, own, best, rival], rel=0.01, abs=0.001)
    assert rival < own and (own == best or best - own <= 0.1 * abs(best))
    assert gridrl.score(run).gap > 0


def kind_if_true(run):
    """Which remark the run gets, once its facts have been confirmed."""
    remark, world = run_remark(run), run.world
    if remark.startswith("The goal was never reached"):
        last = [moves[-1] for moves in moves_of(run) if moves[-1].next_state is None]
        assert world.places.goals and f" {len(run.steps):,} episode" in remark
        assert all(
            world.places.ends_in(m.arrival) and m.arrival not in world.places.goals for m in last
        )
        return "never"
    if "truncated" in remark:
        cap = run.settings["max_steps"]
        capped = sum(len(m) == cap and m[-1].next_state is not None for m in moves_of(run))
        assert remark.startswith(f"{capped} of {len(run.steps)} ") and 2 * capped > len(run.steps)
        return "truncated"
    if "loop for ever" in remark:
        assert may_never_arrive(world, run.by_state.policy)
        return "loops"
    if "keeps exploring" in remark:
        assert_cautious(run, remark)
        return "cautious"
    assert not remark
    return None


@pytest.mark.parametrize(
    ("preset", "name", "settings", "kind"),
    [
        ("dyna-maze", "q_learning", {"max_steps": 15, "episodes": 20}, "never"),
        ("frozen-lake-8x8", "sarsa", {"episodes": 10}, "never"),
        ("aima", "td_prediction", {"max_steps": 5, "episodes": 20}, "truncated"),
        ("aima", "q_learning", {"max_steps": 6, "episodes": 60, "epsilon": 0.7}, "truncated"),
        ("cliff", "mc_control", {"episodes": 5, "max_steps": 10**4, "epsilon": 0.5}, "loops"),
        ("aima", "q_learning", {}, None),
        ("aima", "td_prediction", {"total_steps": 2}, None),
    ],
)
def test_each_remark(preset, name, settings, kind):
    world = gridrl.preset(preset)
    runs = [gridrl.train(world, name, seed=seed, **settings) for seed in range(3)]
    assert kind in list(map(kind_if_true, runs))


@pytest.mark.parametrize("name", LEARNERS)
def test_no_remark_is_false_on_random_worlds(name):
    settings = LEARNERS[name].accepted({"epsilon": 0.25, "episodes": 8, "max_steps": 6})
    worlds = [any_world(seed) for seed in range(25)]
    kinds = {kind_if_true(gridrl.train(world, name, **settings)) for world in worlds}
    assert kinds != {None}


def test_a_goal_that_was_reached_for_less_was_still_reached():
    world = world_of("GS......t", cells={"G": GOAL, "t": {"reward": 5, "to": [0, 0]}}, moves=2)
    run = gridrl.train(world, "q_learning", episodes=10, max_steps=4)
    assert run.returns.max() == 1 and kind_if_true(run) != "never"


def test_a_goal_that_the_optimum_shuns_is_not_missed():
    world = world_of("PS........G", step_reward=-1, moves=2, gamma=1)
    run = gridrl.train(world, "q_learning", episodes=20, epsilon=0, max_steps=8)
    assert set(run.last_rewards) == {-1} and gridrl.score(run).gap == 0
    assert run_remark(run) == ""


def test_sarsas_safe_path_is_explained():
    settings = {"episodes": 500, "alpha": 0.5, "epsilon": 0.1}
    kinds = [kind_if_true(gridrl.train(CLIFF, "sarsa", seed=s, **settings)) for s in range(20)]
    assert kinds.count("cautious") >= 8
    assert kind_if_true(gridrl.train(CLIFF, "q_learning", **settings)) is None


def test_only_bootstrapping_with_features_is_blamed_for_diverging():
    world, features = world_of("S.G", gamma=1, moves=2), [[[1], [2], [0]]]
    settings = {"features": features, "alpha": 1, "initial_value": 1, "episodes": 1000}
    step = (0, 0), "right", 0, (0, 1)
    run = gridrl.train(world, "td_prediction", experience=[[step]], **settings)
    assert run.diverged and "the estimate in its own target" in run_remark(run)
    # Here it is an importance weight of 1,000 a step that does it.
    off_policy = {"policy": "right", "behaviour": [0.999, 0.001], "sampling": "ordinary"}
    episode = [((0, 1), "right", 1, (0, 1))] * 4 + [((0, 1), "right", 1, None)]
    run = gridrl.train(world, "mc_prediction", experience=[episode], **settings, **off_policy)
    assert run.diverged and np.isfinite(run.start_value) and run_remark(run) == ""
