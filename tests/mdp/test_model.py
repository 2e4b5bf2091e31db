"""A state's own actions are the only ones, and a grid is the list of its outcomes."""

from collections import Counter

import numpy as np
import pytest
from pytest import approx

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.experiments import tables
from tests.helpers import any_mdp, any_world, numbered_mdp, winding_maze


def settings_to_try(learner, model, seed):
    features = np.random.default_rng(seed).uniform(size=(model.n_states, 2))
    offered = {
        "exploration": ["epsilon_greedy", "softmax", "ucb"][
            seed % (2 + (learner.name != "mc_off_policy"))
        ],
        "features": features if seed % 2 else "table",
        "behaviour": "uniform" if seed % 4 == 2 else None,
        "alpha": 0.1,
    }
    return learner.accepted(offered)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_learner_takes_and_updates_only_allowed_actions(name):
    for seed in range(12):
        world, outcomes = any_mdp(seed)
        model = world.model
        settings = settings_to_try(LEARNERS[name], model, seed)
        run = gridrl.train(world, name, episodes=6, max_steps=6, seed=seed, **settings)
        for replay in map(run.replay, (0, 5)):
            for move in replay.moves:
                possible = [(r, to) for p, r, to in outcomes[move.state][int(move.action[1])] if p]
                to = model.terminal if move.next_state is None else move.next_state
                assert (move.reward, to) in possible
            assert all(int(u.action[1]) in outcomes[u.state] for u in replay if u.action)
        assert np.isnan(run.q[~model.allowed]).all() and not run.policy[~model.allowed].any()
        assert run.policy.sum(axis=1) == approx(1)


@pytest.mark.parametrize("name", [name for name in LEARNERS if name != "dyna_q_plus"])
def test_a_learner_looks_ahead_only_to_allowed_actions(name):
    """Every step pays −1 for ever, so every value is −2. A lacking action's 100 would show."""
    for seed in range(12):
        world, _ = any_mdp(seed)
        endless = [(s, a, to or 0, p, -1) for s, a, to, p, _ in world.rows.named()]
        world = world.replace(rows=endless, gamma=0.5)
        model = world.model
        settings = settings_to_try(LEARNERS[name], model, seed)
        settings.pop("features", None)
        learns_q = not (LEARNERS[name].predicts or LEARNERS[name].learns_policy)
        start = np.where(model.allowed, -2, 100) if learns_q else -2
        run = gridrl.train(world, name, episodes=4, max_steps=6, initial_value=start, **settings)
        assert run.values == approx(-2) and run.steps.sum() == 24
        assert np.isnan(run.q).all() or run.q[model.allowed] == approx(-2)


def test_episodes_begin_as_the_start_distribution_says():
    model = numbered_mdp([(s, 0, 3, 1, 0) for s in range(3)], [0.125, 0, 0.875], 1)
    episodes = gridrl.train(model, "q_learning", episodes=4000).episodes()
    starts = Counter(episode[0].state for episode in episodes)
    assert starts == approx({0: 500, 2: 3500}, abs=70)  # over three standard errors


@pytest.mark.parametrize("seed", range(30))
def test_a_results_own_numbers_are_marked_right_and_others_wrong(seed):
    model = any_mdp(seed)[0].replace(gamma=0.5)
    for result in gridrl.solve(model), gridrl.value_iteration(model, max_sweeps=2):
        for of in ["values", "q"] + ["policy"] * (len(model.actions) > 1):
            table, frame = getattr(result, of), getattr(tables, f"{of}_frame")(result)
            for answer in table, dict(enumerate(table.tolist())), frame.to_csv(index=False):
                assert gridrl.check(answer, result, of).correct, (of, answer)
        for of in "values", "q":
            wrong = gridrl.check(getattr(result, of) + 7.125, result, of).wrong
            assert wrong == list(model.states)


def assert_the_same_as_a_list(world):
    order = {"states": range(world.model.n_states), "actions": range(len(world.actions))}
    # As starts, any absorbing cells stay states.
    start = dict.fromkeys(order["states"], 1 / world.model.n_states)
    listed = gridrl.MDP(world.table(), start, gamma=world.gamma, **order)
    for method in gridrl.solve, gridrl.evaluate, gridrl.policy_iteration:
        grid, bare = method(world).by_state, method(listed).by_state
        assert bare.values == approx(grid.values, abs=1e-9) and bare.q == approx(grid.q, abs=1e-9)
        assert bare.arrows.tolist() == grid.arrows.tolist()


@pytest.mark.parametrize("seed", range(60))
def test_a_grid_and_its_own_table_agree(seed):
    world = any_world(seed)
    assert_the_same_as_a_list(world)
    assert_the_same_as_a_list(world.replace(gamma=0.01))


@pytest.mark.parametrize(("step", "noise"), [(-0.04, 0), (0, 0.2), (-0.04, 0.2)])
def test_they_agree_on_ties_at_a_small_gamma_in_a_long_maze(step, noise):
    assert_the_same_as_a_list(winding_maze(33, gamma=0.1, step_reward=step, noise=noise))
