"""Mistakes as they stand in public code, on Gymnasium's own tables and on given episodes."""

from collections import defaultdict

import gymnasium
import numpy as np
import pytest

import gridrl

LAKE_ORDER = ("left", "down", "right", "up")
BACKUPS = {
    None: lambda P, V, s, g: sum(p * (r + g * V[t] * (not end)) for p, t, r, end in P),
    "own_value": lambda P, V, s, g: sum(p * (r + g * V[s]) for p, t, r, end in P),
    "reward_outside": lambda P, V, s, g: sum(r + p * g * V[t] * (not end) for p, t, r, end in P),
    "last_outcome": lambda P, V, s, g: [p * (r + g * V[t] * (not end)) for p, t, r, end in P][-1],
    "terminal_ignored": lambda P, V, s, g: sum(p * (r + g * V[t]) for p, t, r, end in P),
    "cliff_terminal": lambda P, V, s, g: sum(
        p * (r + g * V[t] * (not end and r > -100)) for p, t, r, end in P
    ),
}


def iterate(P, gamma, mistake=None, theta=1e-10, sweeps=10**4, in_place=False):
    backup = BACKUPS.get(mistake, BACKUPS[None])
    best = np.mean if mistake == "mean_for_max" else max
    V, Q = np.zeros(len(P)), np.zeros((len(P), 4))
    for _ in range(sweeps):
        old = V.copy()
        for s in P:
            Q[s] = [backup(P[s][a], V if in_place else old, s, gamma) for a in range(4)]
            V[s] = best(Q[s])
        if abs(V - old).max() < theta:
            break
    return V, Q


def environment(name, gamma):
    made = gymnasium.make(name)
    return made.unwrapped.P, gridrl.from_gymnasium(made).replace(gamma=gamma)


@pytest.mark.parametrize("mistake", ["mean_for_max", "own_value", "reward_outside", "last_outcome"])
@pytest.mark.parametrize(("sweeps", "in_place"), [(10**4, False), (4, False), (4, True)])
@pytest.mark.parametrize("source", ["gymnasium", "ours"])
def test_a_wrong_backup_is_named(mistake, sweeps, in_place, source):
    P, world = environment("FrozenLake-v1", 0.9)
    if source == "ours":
        world = gridrl.preset("aima").replace(gamma=0.9)
        P = gridrl.to_gymnasium(world).P
    result = gridrl.value_iteration(world, max_sweeps=sweeps, in_place=in_place)
    right, wrong = (iterate(P, 0.9, m, sweeps=sweeps, in_place=in_place) for m in (None, mistake))
    assert gridrl.check(right[0], result)
    assert gridrl.check(wrong[0], result).mistake == mistake


def test_right_backups_pass_on_the_cliffs_own_table_and_its_mistakes_are_named():
    P, cliff = environment("CliffWalking-v1", 0.9)
    best, (V, Q) = gridrl.solve(cliff), iterate(P, 0.9)
    assert V[47] == -1 and gridrl.check(V, best) and gridrl.check(Q, best, "q")
    for mistake in "cliff_terminal", "terminal_ignored":
        assert gridrl.check(iterate(P, 0.9, mistake)[1], best, "q").mistake == mistake


@pytest.mark.parametrize("in_place", [False, True])
def test_an_iteration_that_stopped_early_is_named(in_place):
    P, lake = environment("FrozenLake-v1", 0.99)
    best, (V, Q) = gridrl.solve(lake), iterate(P, 0.99, theta=1e-4, in_place=in_place)
    assert (
        gridrl.check(V, best).mistake == gridrl.check(V.round(3), best).mistake == "stopped_early"
    )
    assert gridrl.check(Q, best, "q", LAKE_ORDER).mistake == "stopped_early"
    assert gridrl.check(V, best, tolerance=0.01) and not gridrl.check(V, best, tolerance=1e-4)


def test_for_a_policy_a_mistake_is_only_a_possibility():
    P, lake = environment("FrozenLake8x8-v1", 0.9)
    policy = iterate(P, 0.9, "mean_for_max")[1].argmax(axis=1)
    report = gridrl.check(policy, gridrl.solve(lake), "policy", LAKE_ORDER)
    assert report.mistake in (None, "mean_for_max")
    assert "This may be" in str(report) and "mean of the actions" in str(report)


WORLD = gridrl.preset("aima").replace(gamma=0.9)
START, ALPHA, GAMMA = 0.3, 0.4, 0.9


def episodes(seed):
    walked = gridrl.train(WORLD, "sarsa", episodes=6, epsilon=1, seed=seed).episodes()
    return walked, [[(s, WORLD.actions.index(a), r, t) for s, a, r, t in e] for e in walked]


def q_learning(steps, mistake):
    Q = np.full((3, 4, 4), START)
    for episode in steps:
        for s, a, r, t in episode:
            ahead = START * (mistake == "past_the_end")
            if t:
                ahead = {"same_action": Q[t][a], "max_at_s": Q[s].max()}.get(mistake, Q[t].max())
            Q[s][a] += (1 if mistake == "no_alpha" else ALPHA) * (r + GAMMA * ahead - Q[s][a])
    return Q


def monte_carlo(steps, mistake):
    Q = np.full((3, 4, 4), START)
    for episode in steps:
        G, seen = 0, set()
        for t, (s, a, r, _) in reversed(list(enumerate(episode))):
            G = r + GAMMA * G
            counts = {
                None: (s, a) not in [step[:2] for step in episode[:t]],
                "last_visit": (s, a) not in seen,
                "first_state_only": t == 0,
                "first_visit_by_state": s not in [step[0] for step in episode[:t]],
            }
            Q[s][a] += ALPHA * (G - Q[s][a]) * counts[mistake]
            seen.add((s, a))
    return Q


def sarsa_lambda(steps, mistake):
    Q, z = np.full((3, 4, 4), START), np.zeros((3, 4, 4))
    for episode in steps:
        z *= mistake == "traces_kept"
        for (s, a, r, t), after in zip(episode, [*episode[1:], None], strict=True):
            z[s][a] = 1
            Q += ALPHA * (r + GAMMA * (Q[t][after[1]] if t else 0) - Q[s][a]) * z
            z *= GAMMA * 0.8
    return Q


@pytest.mark.parametrize(
    ("name", "settings", "student", "mistakes"),
    [
        ("q_learning", {}, q_learning, "same_action max_at_s no_alpha past_the_end"),
        (
            "mc_control",
            {"first_visit": True},
            monte_carlo,
            "last_visit first_state_only first_visit_by_state",
        ),
        ("sarsa_lambda", {}, sarsa_lambda, "traces_kept"),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_a_wrong_update_is_named(name, settings, student, mistakes, seed):
    given, steps = episodes(seed)
    run = gridrl.train(WORLD, name, experience=given, alpha=ALPHA, initial_value=START, **settings)
    assert gridrl.check(student(steps, None), run, "q")
    for mistake in mistakes.split():
        assert gridrl.check(student(steps, mistake), run, "q").mistake == mistake


def test_a_sampled_run_accepts_the_uncut_box_on_its_episodes():
    run = gridrl.train(WORLD, "sarsa_lambda", episodes=8, alpha=ALPHA, initial_value=START)
    steps = [[(s, WORLD.actions.index(a), r, t) for s, a, r, t in e] for e in run.episodes()]
    assert gridrl.check(sarsa_lambda(steps, None), run, "q")


@pytest.mark.parametrize("direction", [1, -1])
def test_constant_alpha_monte_carlo_may_go_either_way(direction):
    given, V = episodes(0)[0], defaultdict(float)
    for steps in given:
        for t in range(len(steps))[::direction]:
            G = sum(GAMMA**k * step[2] for k, step in enumerate(steps[t:]))
            V[steps[t][0]] += ALPHA * (G - V[steps[t][0]])
    run = gridrl.train(WORLD, "mc_prediction", experience=given, alpha=ALPHA)
    assert gridrl.check(V, run)
    V[2, 0] += 1
    report = gridrl.check(V, run)
    assert not report and "should be" not in str(report) and "every visit" in str(report)


@pytest.mark.parametrize("name", ["double_q", "dyna_q", "dyna_q_plus"])
def test_a_run_that_made_a_free_choice_does_not_call_another_choice_wrong(name):
    run, other = (gridrl.train(WORLD, name, experience=episodes(0)[0], seed=s) for s in (0, 1))
    report = gridrl.check(other.q, run, "q")
    assert not report.conclusive and "cannot be reproduced" in str(report)
    assert "should be" not in str(report) and "wrong" not in str(report)


def test_dyna_with_no_planning_is_marked():
    run = gridrl.train(WORLD, "dyna_q", experience=episodes(0)[0], planning_steps=0)
    assert gridrl.check(run.q + 1, run, "q").conclusive
