"""On given episodes, each learner gives the numbers of its box in Sutton & Barto.

The boxes are written out here, and share no code with gridrl. The world is a row of four states and
a goal, so a state is its column. Given episodes may go anywhere and pay anything.
"""

from collections import defaultdict
from random import Random
from typing import NamedTuple

import numpy as np
import pytest
from pytest import approx

import gridrl

STATES, END, GAMMA, ALPHA, BETA, EPSILON = 4, 4, 0.9, 0.3, 0.2, 0.25
WORLD = gridrl.World(["S...G"], {"G": {"reward": 1, "to": "end"}}, gamma=GAMMA)
ACTIONS = list(WORLD.actions)
BEHAVIOUR = [0.4, 0.3, 0.2, 0.1]


class Case(NamedTuple):
    episodes: list  # of (s, a, r, s_next)
    Q: np.ndarray  # to start from; the terminal state's row is 0, as in V and x
    V: np.ndarray
    x: np.ndarray  # features, of which the longest has length 1
    w: np.ndarray  # (action, feature) weights to start from

    def train(self, name, start=0, **settings):
        experience = [
            [((0, s), ACTIONS[a], r, None if to == END else (0, to)) for s, a, r, to in steps]
            for steps in self.episodes
        ]
        start = start[None].copy() if np.ndim(start) else start
        return gridrl.train(WORLD, name, experience=experience, initial_value=start, **settings)


@pytest.fixture(params=range(4))
def case(request):
    draw, numbers = Random(request.param), np.random.default_rng(request.param)
    episodes = []
    for _ in range(25):
        path = [*draw.choices(range(STATES), k=draw.randint(1, 12)), END]
        actions = draw.choices(range(4), BEHAVIOUR, k=len(path) - 1)
        episodes.append(
            [(path[t], a, draw.uniform(-1, 1), path[t + 1]) for t, a in enumerate(actions)]
        )
    Q, V, x = (numbers.uniform(-1, 1, shape) for shape in [(5, 4), 5, (5, 3)])
    Q[END] = V[END] = x[END] = 0
    x /= np.linalg.norm(x, axis=1).max()
    return Case(episodes, Q, V, x, numbers.uniform(-1, 1, (4, 3)))


def same(found, expected):
    return found[0, :STATES] == approx(np.array(expected)[:STATES], abs=1e-9)


def return_from(steps, t):
    return sum(GAMMA**k * r for k, (_, _, r, _) in enumerate(steps[t:]))


def with_next_actions(steps):
    return [(*step, after[1]) for step, after in zip(steps, [*steps[1:], (END, 0)], strict=True)]


def epsilon_greedy(q):
    return EPSILON / 4 + (1 - EPSILON) * (q == q.max()) / (q == q.max()).sum()


def softmax(h):
    return np.exp(h) / np.exp(h).sum()


@pytest.mark.parametrize("first_visit", [True, False])
@pytest.mark.parametrize("name", ["mc_prediction", "mc_exploring_starts", "mc_control"])
def test_monte_carlo(case, name, first_visit):  # 5.1, 5.3 and 5.4
    predicts = name == "mc_prediction"
    start = case.V if predicts else case.Q
    table, returns = start.copy(), defaultdict(list)
    for steps in case.episodes:
        visits, G = [s if predicts else (s, a) for s, a, _, _ in steps], 0
        for t in reversed(range(len(steps))):
            G = GAMMA * G + steps[t][2]
            if not (first_visit and visits[t] in visits[:t]):
                returns[visits[t]].append(G)
                table[visits[t]] = np.mean(returns[visits[t]])
    run = case.train(name, start, alpha="1/n", first_visit=first_visit)
    assert same(run.values if predicts else run.q, table)


@pytest.mark.parametrize("first_visit", [True, False])
@pytest.mark.parametrize("sampling", ["ordinary", "weighted"])
def test_off_policy_prediction(case, sampling, first_visit):  # equations 5.5 and 5.6
    pi = np.array([0.5, 0.2, 0.3, 0])
    total, count = np.zeros(5), np.zeros(5)
    for steps in case.episodes:
        for t, (s, _, _, _) in enumerate(steps):
            if not (first_visit and s in [step[0] for step in steps[:t]]):
                rho = np.prod([pi[a] / BEHAVIOUR[a] for _, a, _, _ in steps[t:]])
                total[s] += rho * return_from(steps, t)
                count[s] += rho if sampling == "weighted" else 1
    settings = {"policy": np.tile(pi, (1, 5, 1)), "behaviour": BEHAVIOUR, "sampling": sampling}
    run = case.train("mc_prediction", case.V, first_visit=first_visit, **settings)
    assert same(run.values, np.divide(total, count, out=case.V.copy(), where=count > 0))


@pytest.mark.parametrize("behaviour", [BEHAVIOUR, None])
@pytest.mark.parametrize("tied", [False, True])
def test_off_policy_control(case, tied, behaviour):  # 5.7
    if tied:
        episodes = [[(s, a, -(r > 0), to) for s, a, r, to in steps] for steps in case.episodes]
        case = case._replace(episodes=episodes, Q=np.zeros((5, 4)))
    Q, C = case.Q.copy(), np.zeros((5, 4))
    for steps in case.episodes:
        b = [behaviour or epsilon_greedy(q) for q in Q]
        G, W = 0, 1
        for s, a, r, _ in reversed(steps):
            G = GAMMA * G + r
            C[s, a] += W
            Q[s, a] += W / C[s, a] * (G - Q[s, a])
            if a != np.argmax(Q[s]):
                break
            W /= b[s][a]
    settings = {"alpha": "1/n", "behaviour": behaviour, "epsilon": EPSILON}
    run = case.train("mc_off_policy", 0 if tied else case.Q, **settings)
    assert same(run.q, Q)
    assert ("ties" in run.arbitrary) == tied


def test_off_policy_control_with_ordinary_sampling(case):  # equation 5.5, for action values
    Q, returns = case.Q.copy(), defaultdict(list)
    for steps in case.episodes:
        pi = [(q == q.max()) / (q == q.max()).sum() for q in Q]
        for t, (s, a, _, _) in enumerate(steps):
            rho = np.prod([pi[s_k][a_k] / BEHAVIOUR[a_k] for s_k, a_k, _, _ in steps[t + 1 :]])
            returns[s, a].append(rho * return_from(steps, t))
            Q[s, a] = np.mean(returns[s, a])
    run = case.train("mc_off_policy", case.Q, alpha="1/n", behaviour=BEHAVIOUR, sampling="ordinary")
    assert same(run.q, Q)


def test_td_prediction(case):  # 6.1
    V = case.V.copy()
    for steps in case.episodes:
        for s, _, r, s_next in steps:
            V[s] += ALPHA * (r + GAMMA * V[s_next] - V[s])
    assert same(case.train("td_prediction", case.V, alpha=ALPHA).values, V)


def test_certainty_equivalence(case):  # 6.3
    N, R = np.zeros((STATES, 5)), np.zeros(STATES)
    for steps in case.episodes:
        for s, _, r, s_next in steps:
            N[s, s_next] += 1
            R[s] += r
    P = N[:, :STATES] / N.sum(axis=1)[:, None]
    V = np.linalg.solve(np.eye(STATES) - GAMMA * P, R / N.sum(axis=1))
    assert same(case.train("adp_prediction", case.V).values, V)


NEXT_ESTIMATES = {
    "sarsa": lambda q, a_next: q[a_next],
    "q_learning": lambda q, a_next: q.max(),
    "expected_sarsa": lambda q, a_next: epsilon_greedy(q) @ q,
}


@pytest.mark.parametrize("name", NEXT_ESTIMATES)
def test_td_control(case, name):  # 6.4 to 6.6
    Q = case.Q.copy()
    for steps in case.episodes:
        for s, a, r, s_next, a_next in with_next_actions(steps):
            Q[s, a] += ALPHA * (r + GAMMA * NEXT_ESTIMATES[name](Q[s_next], a_next) - Q[s, a])
    run = case.train(name, case.Q, alpha=ALPHA, epsilon=EPSILON)
    assert same(run.q, Q) and not run.arbitrary


def test_double_q(case):  # 6.7, with the run's own coins
    run = case.train("double_q", case.Q, alpha=ALPHA)
    Q1, Q2 = case.Q.copy(), case.Q.copy()
    for number, steps in enumerate(case.episodes):
        for (s, a, r, s_next), update in zip(steps, run.replay(number), strict=True):
            one, other = (Q1, Q2) if update.table == "Q1" else (Q2, Q1)
            one[s, a] += ALPHA * (r + GAMMA * other[s_next, np.argmax(one[s_next])] - one[s, a])
    assert same(run.q, (Q1 + Q2) / 2) and "coin" in run.arbitrary


@pytest.mark.parametrize("n", [1, 3, 20])
@pytest.mark.parametrize("name", ["n_step_td", "n_step_sarsa"])
def test_n_step(case, name, n):  # 7.1 and 7.2
    predicts = name == "n_step_td"
    start = case.V if predicts else case.Q
    table = start.copy()
    for steps in case.episodes:
        visits = [s if predicts else (s, a) for s, a, _, _ in steps]
        for tau in range(len(steps)):
            G = return_from(steps[: tau + n], tau)
            if tau + n < len(steps):
                G += GAMMA**n * table[visits[tau + n]]
            table[visits[tau]] += ALPHA * (G - table[visits[tau]])
    run = case.train(name, start, alpha=ALPHA, n=n)
    assert same(run.values if predicts else run.q, table)


@pytest.mark.parametrize("planning_steps", [0, 3])
@pytest.mark.parametrize(("name", "kappa"), [("dyna_q", 0), ("dyna_q_plus", 0.05)])
def test_dyna(case, name, kappa, planning_steps):  # 8.2 and 8.3, with the run's own draws
    settings = {"planning_steps": planning_steps} | ({"bonus": kappa} if kappa else {})
    run = case.train(name, case.Q, alpha=ALPHA, model="last", **settings)
    Q, model, tried_at, time = case.Q.copy(), {}, np.zeros((5, 4)), 0
    for number, steps in enumerate(case.episodes):
        draws = (update for update in run.replay(number) if update.kind == "planned")
        for s, a, r, s_next in steps:
            Q[s, a] += ALPHA * (r + GAMMA * Q[s_next].max() - Q[s, a])
            if kappa:
                model = {(s, untried): (0, s) for untried in range(4)} | model
            time += 1
            model[s, a], tried_at[s, a] = (r, s_next), time
            for _ in range(planning_steps):
                drawn = next(draws)
                pair = drawn.cell[1], ACTIONS.index(drawn.action)
                r, s_next = model[pair]
                r += kappa * np.sqrt(time - tried_at[pair])
                Q[pair] += ALPHA * (r + GAMMA * Q[s_next].max() - Q[pair])
    assert same(run.q, Q) and bool(run.arbitrary) == bool(planning_steps)


def test_prioritized_sweeping(case):  # 8.4
    Q, model, queue, theta = case.Q.copy(), {}, {}, 0.01

    def error(pair):
        r, s_next = model[pair]
        return r + GAMMA * Q[s_next].max() - Q[pair]

    def insert(pair):
        if abs(error(pair)) > theta:
            queue[pair] = max(abs(error(pair)), queue.get(pair, 0))

    for steps in case.episodes:
        for s, a, r, s_next in steps:
            model[s, a] = r, s_next
            insert((s, a))
            for _ in range(3):
                if queue:
                    first = max(queue, key=queue.get)
                    del queue[first]
                    Q[first] += ALPHA * error(first)
                    for pair, (_, predicted) in model.items():
                        if predicted == first[0]:
                            insert(pair)
    settings = {"alpha": ALPHA, "model": "last", "planning_steps": 3, "threshold": theta}
    run = case.train("prioritized_sweeping", case.Q, **settings)
    assert same(run.q, Q) and not run.arbitrary


@pytest.mark.parametrize("first_visit", [True, False])
@pytest.mark.parametrize("off_policy", [{}, {"behaviour": "uniform", "sampling": "ordinary"}])
def test_gradient_monte_carlo(case, first_visit, off_policy):  # 9.3; here every weight is 1
    x, w = case.x, case.w[0].copy()
    for steps in case.episodes:
        for t, (s, _, _, _) in enumerate(steps):
            if not (first_visit and s in [step[0] for step in steps[:t]]):
                w += ALPHA * (return_from(steps, t) - w @ x[s]) * x[s]
    settings = {"alpha": ALPHA, "features": x[None], "first_visit": first_visit} | off_policy
    assert same(case.train("mc_prediction", x @ case.w[0], **settings).values, x @ w)


def test_semi_gradient_td(case):  # 9.3
    x, w = case.x, case.w[0].copy()
    for steps in case.episodes:
        for s, _, r, s_next in steps:
            w += ALPHA * (r + GAMMA * w @ x[s_next] - w @ x[s]) * x[s]
    run = case.train("td_prediction", x @ case.w[0], alpha=ALPHA, features=x[None])
    assert same(run.values, x @ w)


@pytest.mark.parametrize("name", NEXT_ESTIMATES)
def test_semi_gradient_control(case, name):  # 10.1
    x, w = case.x, case.w.copy()
    for steps in case.episodes:
        for s, a, r, s_next, a_next in with_next_actions(steps):
            target = r + GAMMA * NEXT_ESTIMATES[name](w @ x[s_next], a_next)
            w[a] += ALPHA * (target - w[a] @ x[s]) * x[s]
    run = case.train(name, x @ case.w.T, alpha=ALPHA, epsilon=EPSILON, features=x[None])
    assert same(run.q, x @ w.T)


@pytest.mark.parametrize("decay", [0.2, 0.9])
@pytest.mark.parametrize("traces", ["accumulating", "replacing"])
@pytest.mark.parametrize("name", ["td_lambda", "sarsa_lambda"])
def test_traces(case, name, traces, decay):  # 12.2 and 12.7
    predicts = name == "td_lambda"
    start = case.V if predicts else case.Q
    table = start.copy()
    for steps in case.episodes:
        z = np.zeros_like(table)
        for s, a, r, s_next, a_next in with_next_actions(steps):
            now, after = (s, s_next) if predicts else ((s, a), (s_next, a_next))
            delta = r + GAMMA * table[after] - table[now]
            z[now] = z[now] + 1 if traces == "accumulating" else 1
            table += ALPHA * delta * z
            z *= GAMMA * decay
    run = case.train(name, start, alpha=ALPHA, trace_decay=decay, traces=traces)
    assert same(run.values if predicts else run.q, table)


@pytest.mark.parametrize("linear", [False, True])
@pytest.mark.parametrize("form", ["plain", "baseline", "actor_critic"])
def test_policy_gradients(case, form, linear):  # 13.3 to 13.5
    x, w = (case.x, case.w[0].copy()) if linear else (np.eye(5, STATES), case.V[:STATES].copy())
    start, theta = x @ w, np.zeros((4, len(w)))
    for steps in case.episodes:
        for t, (s, a, r, s_next) in enumerate(steps):
            delta = r + GAMMA * w @ x[s_next] if form == "actor_critic" else return_from(steps, t)
            if form != "plain":
                delta -= w @ x[s]
                w += BETA * delta * x[s]
            gradient = np.outer(np.eye(4)[a] - softmax(theta @ x[s]), x[s])
            theta += ALPHA * GAMMA**t * delta * gradient
    settings = {"alpha": ALPHA, "value_alpha": BETA, "features": x[None] if linear else "table"}
    if form == "actor_critic":
        run = case.train("actor_critic", start, **settings)
    else:
        run = case.train("reinforce", start, baseline=form == "baseline", **settings)
    assert same(run.policy, [softmax(theta @ features) for features in x])
    assert form == "plain" or same(run.values, x @ w)


def test_an_exit_is_the_only_action_of_its_state():
    episode = [((0, 2), "down", -1, (1, 3)), ((1, 3), "exit", -1, None)]
    world = gridrl.preset("berkeley-book")
    for sampling in ("weighted", "ordinary"):
        run = gridrl.train(world, "mc_off_policy", experience=[episode], sampling=sampling)
        assert run.q[0, 2, 2] == approx(-1 - 0.9) and not run.arbitrary


def test_an_action_that_the_behaviour_never_takes_is_refused(case):
    with pytest.raises(gridrl.GridRLError, match="never takes"):
        case.train("mc_off_policy", case.Q, epsilon=0)


def test_a_tie_in_the_queue_is_named():
    episodes = [[((0, 0), way, 0, (0, 1))] for way in ("up", "down")] + [[((0, 1), "up", 1, None)]]
    run = gridrl.train(WORLD, "prioritized_sweeping", experience=episodes, planning_steps=2)
    assert "ties in the queue" in run.arbitrary


@pytest.mark.parametrize("max_steps", [4, 1000])
@pytest.mark.parametrize(
    "name",
    [
        *("mc_prediction", "mc_exploring_starts", "mc_control", "mc_off_policy", "td_prediction"),
        *("adp_prediction", "sarsa", "q_learning", "expected_sarsa", "double_q", "n_step_td"),
        *("n_step_sarsa", "dyna_q", "dyna_q_plus", "prioritized_sweeping", "reinforce"),
        "actor_critic",
    ],
)
def test_a_sampled_run_follows_from_its_episodes_or_says_why_not(name, max_steps):
    world = gridrl.preset("aima")
    run = gridrl.train(world, name, episodes=6, max_steps=max_steps)
    if not run.arbitrary:
        again = gridrl.train(world, name, experience=run.episodes(), seed=1)
        assert again.q == approx(run.q, nan_ok=True)
        assert again.values == approx(run.values, nan_ok=True)


@pytest.mark.parametrize(
    ("name", "settings"), [("reinforce", {}), ("mc_prediction", {"features": "plane"})]
)
def test_a_replay_of_a_forward_pass_shows_each_return(case, name, settings):
    run, steps = case.train(name, **settings), max(case.episodes, key=len)
    replay = run.replay(case.episodes.index(steps))
    real = [update for update in replay if update.kind == "real"]
    assert [update.step for update in real] == list(range(len(steps)))
    undiscounted = [sum(r for _, _, r, _ in steps[t:]) for t in range(len(steps))]
    assert [replay.what_if(update, gamma=1).target for update in real] == approx(undiscounted)


@pytest.mark.parametrize("value", [10**400, [[10**400] * 5], [[[10**400]] * 5]], ids=np.ndim)
@pytest.mark.parametrize("name", ["initial_value", "features", "alpha", "episodes", "max_steps"])
def test_a_number_too_large_for_a_float_is_refused(name, value):
    with pytest.raises(gridrl.GridRLError, match=name):
        gridrl.train(WORLD, "td_prediction", **{name: value})
