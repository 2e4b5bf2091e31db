"""What every learner must do."""

from collections import Counter
from functools import partial

import numpy as np
import pytest
from pytest import approx

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.experiments.snapshots import thinned
from gridrl.experiments.training import train_lightly
from gridrl.progress import taking_offers, watching
from tests.helpers import any_world, world_of

every_learner = pytest.mark.parametrize("name", LEARNERS)
AIMA = gridrl.preset("aima")


@every_learner
def test_it_learns(name):
    world = world_of("..G S.P", step_reward=-0.1, gamma=0.9, noise=0.1)
    score = gridrl.score(gridrl.train(world, name, episodes=4000))
    idle = LEARNERS[name].accepted({"alpha": 0, "value_alpha": 0})
    untrained = gridrl.score(gridrl.train(world, name, episodes=1, max_steps=1, **idle))
    assert score.value_error < 0.15 < 0.3 < untrained.value_error
    if not LEARNERS[name].predicts:
        assert score.gap < 0.06 < 0.5 < untrained.gap


@every_learner
@pytest.mark.parametrize("world", [AIMA, gridrl.preset("blocking-maze").replace(noise=0.1)])
def test_a_run_so_far_is_the_run_that_its_budget_gives(name, world, monkeypatch):
    monkeypatch.setattr("gridrl.agent.REPORT_STEPS", 700)
    train = partial(train_lightly, world, name, snapshots=4, episodes=150, max_steps=12)
    offered = []
    with taking_offers(lambda run_so_far: offered.append(run_so_far())):
        whole = train(budget=4000)
    for run in (offered[0], offered[-1], whole):
        again = train(budget=run.budget)
        for field in ("values", "policy", "returns", "visits", "work", "complete", "arbitrary"):
            np.testing.assert_array_equal(getattr(run, field), getattr(again, field))
        assert len(run.snapshots) == len(again.snapshots)


@every_learner
def test_the_seed_decides_the_run(name):
    first, again, other = (gridrl.train(AIMA, name, episodes=30, seed=seed) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first.values, again.values)
    assert first.returns.tolist() == again.returns.tolist() != other.returns.tolist()


@every_learner
@pytest.mark.parametrize("seed", range(6))
def test_replayed_updates_chain_into_the_final_table(name, seed):
    world, learner = any_world(seed) if seed else AIMA, LEARNERS[name]
    settings = learner.accepted({"alpha": 0.3} if seed % 2 else {})
    run = gridrl.train(world, name, episodes=8, max_steps=15, initial_value=0.5, **settings)
    model, last = world.model, run.snapshots[-1]
    shape = model.n_states, world.moves
    tables = {name: np.full(shape, 0.5) for name in ("Q", "Q1", "Q2", "V")} | {"H": np.zeros(shape)}
    for episode in range(8):
        replay = run.replay(episode)
        assert sum(move.reward for move in replay.moves) == approx(run.returns[episode])
        assert len(replay.moves) == run.steps[episode]
        assert max((abs(u.new - u.old) for u in replay), default=0) == approx(run.changes[episode])
        for update in replay:
            table = tables[update.table]
            at = (
                world.places.state_index[update.state],
                world.actions.index(update.action) if update.action else 0,
            )
            assert table[at] == update.old
            change = update.step_size * update.error * (1 if update.trace is None else update.trace)
            assert update.new == approx(update.old + change, abs=1e-12)
            table[at] = update.new
    if learner.learns_policy:
        np.testing.assert_array_equal(tables["H"], last.table)
    if learner.predicts or learner.learns_policy:
        np.testing.assert_array_equal(tables["V"][:, 0], world.places.by_state(run.values))
    else:
        Q = (tables["Q1"] + tables["Q2"]) / 2 if name == "double_q" else tables["Q"]
        np.testing.assert_array_equal(Q, world.places.by_state(run.q))


def first_actions(epsilon, q):
    @gridrl.learner("Fixed")
    def fixed(agent):
        agent.Q[0] = q
        for episode in agent.episodes():
            for _ in episode:
                pass

    run = gridrl.train(world_of("S"), fixed, episodes=1, max_steps=40_000, epsilon=epsilon)
    counts = Counter(move.action for move in run.replay(0).moves)
    return [counts[action] / 40_000 for action in AIMA.actions]


def test_ties_are_broken_at_random():
    assert first_actions(0, [0, 0, 0, 0]) == approx([0.25] * 4, abs=0.01)


def test_epsilon_greedy():
    assert first_actions(0.1, [1, 0, 0, 0]) == approx([0.925, 0.025, 0.025, 0.025], abs=0.004)
    assert first_actions(0.1, [1, 0, 1, 0]) == approx([0.475, 0.025, 0.475, 0.025], abs=0.008)


@every_learner
def test_the_step_cap_is_not_an_ending(name):
    world = world_of("S", step_reward=-1, gamma=0.9)
    settings = LEARNERS[name].accepted({"alpha": 0.2})
    run = gridrl.train(world, name, episodes=2000, max_steps=10, **settings)
    assert run.cut.all() and run.start_value == approx(-10, abs=0.05)


def test_an_unvisited_cell_has_no_answer():
    run = gridrl.train(world_of("SG."), "q_learning", episodes=20)
    assert run.known.tolist() == [[True, False, False]] and not run.arrows[0, 2].any()


@pytest.mark.parametrize("name", ["q_learning", "dyna_q", "dyna_q_plus", "sarsa_lambda"])
def test_a_budget_stops_a_run_that_still_replays(name):
    run = gridrl.train(world_of("S.."), name, episodes=1000, max_steps=30_000, budget=50_000)
    assert not run.complete and 50_000 <= run.work <= 80_000
    assert len(run.replay(len(run.steps) - 1).moves) == run.steps[-1]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("dyna_q_plus", {}),
        ("prioritized_sweeping", {}),
        ("adp_prediction", {}),
        ("td_lambda", {}),
        ("reinforce", {}),
        ("actor_critic", {}),
        ("q_learning", {"features": "tiles"}),
    ],
)
def test_a_budget_counts_the_work_beyond_real_steps(name, settings):
    run = gridrl.train(AIMA, name, episodes=10**6, budget=20_000, **settings)
    assert not run.complete and 20_000 <= run.work < 25_000
    assert run.work > 2 * run.steps.sum()


@pytest.mark.parametrize(
    ("name", "settings"),
    [("q_learning", {"features": "tiles"}), ("dyna_q_plus", {}), ("td_lambda", {})],
)
def test_updates_are_counted_apart_from_their_cost(name, settings):
    run = gridrl.train(AIMA, name, episodes=4, **settings)
    assert np.diff(run.work_by, prepend=0).tolist() == [len(run.replay(k)) for k in range(4)]


@every_learner
@pytest.mark.parametrize("total", [1, 137])
def test_total_steps_are_taken_exactly(name, total):
    run = gridrl.train(AIMA, name, total_steps=total, snapshots=5)
    assert run.complete and run.steps.sum() == total and 2 <= len(run.snapshots) <= 6
    assert len(run.replay(len(run.steps) - 1).moves) == run.steps[-1]


def test_the_first_limit_to_be_reached_ends_the_run():
    assert len(gridrl.train(AIMA, "sarsa", total_steps=10**4, episodes=3).steps) == 3
    assert len(gridrl.train(world_of("SG"), "td_prediction", total_steps=20_000).steps) > 2000


def test_total_steps_do_not_cut_given_episodes():
    episodes = gridrl.train(AIMA, "q_learning", episodes=3).episodes()
    run = gridrl.train(AIMA, "q_learning", experience=episodes, total_steps=len(episodes[0]))
    assert run.complete and run.episodes() == episodes


def test_a_watcher_hears_of_every_step():
    heard = []
    with watching(lambda steps, share: heard.append(steps)):
        run = gridrl.train(AIMA, "dyna_q", episodes=1000)
    assert len(heard) > 2 and sum(heard) == run.work == 6 * run.steps.sum()


def test_thinning_keeps_the_early_frames_and_the_last():
    for last in (0, 5, 59, 60, 61, 1000, 100_000):
        kept = thinned(last, 60)
        assert kept == sorted(set(kept)) and len(kept) == min(60, last + 1)
        assert kept[:2] == [0, 1][: last + 1] and kept[-1] == last


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("sarsa2", {}, "no algorithm 'sarsa2'"),
        ("sarsa", {"alpha": 2}, "alpha is 2"),
        ("sarsa", {"episodes": 1.5}, "whole number"),
        ("sarsa", {"n": 2}, "no setting 'n'"),
        ("td_prediction", {"policy": "north"}, "no policy 'north'"),
        ("mc_off_policy", {"behaviour": [0.5, 0.5, 0, 0]}, "above 0"),
        ("mc_off_policy", {"behaviour": [0.4, 0.4, 0.4, 0.4]}, "sum to 1"),
    ],
)
def test_a_bad_setting_is_named(name, settings, message):
    with pytest.raises(gridrl.GridRLError, match=message):
        gridrl.train(AIMA, name, **settings)
