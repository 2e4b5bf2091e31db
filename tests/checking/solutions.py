"""Right solutions, in the styles that students hand in. They share no code with gridrl."""

import random
from collections import defaultdict
from itertools import count

import numpy as np

GAMMA = 0.95  # as a notebook's earlier cell would have it

# Planners


def vi_plain(P, nS, nA, gamma=0.9, tol=1e-3):
    V = np.zeros(nS)
    while True:
        delta = 0
        for s in range(nS):
            best = -np.inf
            for a in range(nA):
                q = 0
                for p, s2, r, done in P[s][a]:
                    q += p * (r + gamma * V[s2] * (not done))
                best = max(best, q)
            delta = max(delta, abs(best - V[s]))
            V[s] = best
        if delta < tol:
            break
    policy = np.zeros(nS, dtype=int)
    for s in range(nS):
        values = [
            sum(p * (r + gamma * V[t] * (1 - d)) for p, t, r, d in P[s][a]) for a in range(nA)
        ]
        policy[s] = np.argmax(values)
    return V, policy


def vi_arrays(env, discount_factor=0.99, theta=1e-8):
    n, k = env.observation_space.n, env.action_space.n
    T, R = np.zeros((n, k, n), np.float32), np.zeros((n, k), np.float32)
    for s, by_action in env.unwrapped.P.items():
        for a, outcomes in by_action.items():
            for p, s2, r, done in outcomes:
                R[s, a] += p * r
                T[s, a, s2] += p * (not done)
    V = np.zeros(n)
    while True:
        Q = R + discount_factor * T @ V
        if np.abs(Q.max(1) - V).max() < theta:
            return np.eye(k)[Q.argmax(1)], V
        V = Q.max(1)


def vi_own_numbers(env):
    """With its notebook's γ, a θ of its own, a dict, and the states in a random order."""
    V = dict.fromkeys(env.P, 0.0)
    change = 1
    while change > 1e-3:
        change = 0
        for s in random.sample(list(V), len(V)):
            old = V[s]
            V[s] = max(
                sum(p * (r if done else r + GAMMA * V[t]) for p, t, r, done in outcomes)
                for outcomes in env.P[s].values()
            )
            change = max(change, abs(V[s] - old))
    print("done")
    return V


def vi_policy_only(env, gamma, max_iterations=1000):
    Q = [[0.0] * env.nA for _ in range(env.nS)]
    for _ in range(max_iterations):
        V = [max(row) for row in Q]
        for s in range(env.nS):
            for a in range(env.nA):
                Q[s][a] = sum(p * (r + (0 if d else gamma * V[t])) for p, t, r, d in env.P[s][a])
    return [row.index(max(row)) for row in Q]


def evaluate_matrix(policy, env, discount_factor=1.0, theta=0.00001):
    V = np.zeros(env.nS)
    while True:
        delta = 0
        for s in range(env.nS):
            v = 0
            for a, chance in enumerate(policy[s]):
                for p, s2, r, done in env.P[s][a]:
                    v += chance * p * (r + discount_factor * V[s2] * (not done))
            delta = max(delta, abs(v - V[s]))
            V[s] = v
        if delta < theta:
            return V


def evaluate_actions(P, nS, nA, policy, gamma=0.9, tol=1e-3):
    A, b = np.eye(nS), np.zeros(nS)
    for s in range(nS):
        for p, s2, r, done in P[s][policy[s]]:
            b[s] += p * r
            A[s, s2] -= gamma * p * (not done)
    return np.linalg.solve(A, b)


def evaluate_function(pi, P, gamma=1.0, theta=1e-10):
    before = np.zeros(len(P))
    for sweeps in count(1):
        V = np.zeros(len(P))
        for s in range(len(P)):
            for p, s2, r, done in P[s][pi(s)]:
                V[s] += p * (r + gamma * before[s2] * (not done))
        if np.max(np.abs(before - V)) < theta:
            return {"sweeps": sweeps, "V": V.reshape(-1, 1)}
        before = V


def pi_plain(P, nS, nA, gamma=0.9, tol=1e-3):
    policy = np.random.randint(nA, size=nS)
    while True:
        V = evaluate_actions(P, nS, nA, policy, gamma, tol)
        stable = True
        for s in range(nS):
            q = [sum(p * (r + gamma * V[t] * (not d)) for p, t, r, d in P[s][a]) for a in range(nA)]
            if max(q) > q[policy[s]] + 1e-9:
                policy[s] = np.argmax(q)
                stable = False
        if stable:
            return policy, V


def pi_shared_ties(env, policy_eval_fn=evaluate_matrix, discount_factor=1.0):
    policy = np.ones((env.nS, env.nA)) / env.nA
    while True:
        V = policy_eval_fn(policy, env, discount_factor)
        Q = np.zeros_like(policy)
        for s, a in np.ndindex(Q.shape):
            Q[s, a] = sum(p * (r + discount_factor * V[t] * (not d)) for p, t, r, d in env.P[s][a])
        best = np.isclose(Q, Q.max(axis=1, keepdims=True))
        improved = best / best.sum(axis=1, keepdims=True)
        if (improved == policy).all():
            return policy, V
        policy = improved


# Learners


def choose(q, epsilon):
    if np.random.rand() < epsilon:
        return np.random.randint(len(q))
    return int(np.argmax(q))


def q_plain(env, num_episodes, alpha, gamma, epsilon):
    Q = np.zeros((env.observation_space.n, env.action_space.n))
    for _ in range(num_episodes):
        s, _ = env.reset()
        done = False
        while not done:
            if np.random.rand() < epsilon:
                a = np.random.randint(env.action_space.n)
            else:
                a = np.argmax(Q[s])
            s2, r, terminated, truncated, _ = env.step(a)
            done = terminated or truncated
            Q[s, a] += alpha * (r + gamma * np.max(Q[s2]) - Q[s, a])
            s = s2
    return Q


def q_old_gym(env, num_episodes=2000, gamma=0.95, lr=0.1, e=0.8, decay_rate=0.99):
    Q = defaultdict(lambda: np.zeros(env.nA))
    returns = []
    for _ in range(num_episodes):
        s, total = env.reset(), 0
        for _ in count():
            a = choose(Q[s], e)
            s2, r, done, _ = env.step(a)
            Q[s][a] = (1 - lr) * Q[s][a] + lr * (r + gamma * max(Q[s2]))
            total, s = total + r, s2
            if done:
                break
        e *= decay_rate
        returns.append(total)
    return Q, returns


def q_optimistic(env, episodes, learning_rate=0.1, discount=0.9, max_steps=99, min_epsilon=0.05):
    rng = np.random.default_rng()
    Q = np.full((env.observation_space.n, 4), 20, np.float32)
    for episode in range(episodes):
        s, _ = env.reset(seed=episode)
        for _ in range(max_steps):
            explores = rng.random() < max(min_epsilon, 0.99**episode)
            a = (
                env.action_space.sample()
                if explores
                else rng.choice(np.flatnonzero(Q[s] == Q[s].max()))
            )
            s2, r, terminated, _, _ = env.step(a)
            Q[s, a] += learning_rate * (r + discount * Q[s2].max() * (not terminated) - Q[s, a])
            s = s2
            if terminated:
                break
    return Q.argmax(axis=1), Q


def q_random_start(env, n_episodes, alpha, gamma, eps):
    Q = np.random.uniform(-1, 1, (env.observation_space.n, env.action_space.n))
    for _ in range(n_episodes):
        s, done = env.reset()[0], False
        while not done:
            a = choose(Q[s], eps)
            s2, r, done, _, _ = env.step(a)
            Q[s, a] += alpha * ((r if done else r + gamma * Q[s2].max()) - Q[s, a])
            s = s2
    return Q


def q_own_numbers(env):
    alpha = 0.1
    epsilon = 0.1
    Q = defaultdict(float)
    for _ in range(500):
        s, done = env.reset()[0], False
        while not done:
            a = choose([Q[s, b] for b in range(4)], epsilon)
            s2, r, done, _, _ = env.step(a)
            Q[s, a] += alpha * (r + GAMMA * max(Q[s2, b] for b in range(4)) - Q[s, a])
            s = s2
    return dict(Q)


def q_in_place(env, Q, episodes=5000, alpha=0.1, gamma=0.99, epsilon=1, epsilon_decay=0.05):
    for episode in range(episodes):
        s, done = env.reset()[0], False
        while not done:
            a = choose(Q[s], epsilon * np.exp(-epsilon_decay * episode))
            s2, r, done, _, _ = env.step(a)
            Q[s, a] += alpha * (r + gamma * Q[s2].max() - Q[s, a])
            s = s2
        alpha = max(0.01, alpha * 0.99)


def sarsa_plain(env, num_episodes, gamma, alpha, epsilon):
    Q = np.zeros((env.observation_space.n, env.action_space.n))
    for _ in range(num_episodes):
        s, _ = env.reset()
        a = choose(Q[s], epsilon)
        done = False
        while not done:
            s2, r, done, _, _ = env.step(a)
            a2 = choose(Q[s2], epsilon)
            Q[s, a] += alpha * (r + gamma * Q[s2, a2] - Q[s, a])
            s, a = s2, a2
    return Q


def sarsa_by_steps(env, total_steps, gamma, epsilon):
    """With α = 1/n, and it stops in the middle of an episode."""
    Q = defaultdict(lambda: defaultdict(float))
    N = defaultdict(int)
    s, _ = env.reset()
    a = 0
    for _ in range(total_steps):
        s2, r, done, _, _ = env.step(a)
        a2 = choose([Q[s2][b] for b in range(4)], epsilon)
        N[s, a] += 1
        Q[s][a] += (r + gamma * Q[s2][a2] - Q[s][a]) / N[s, a]
        s, a = s2, a2
        if done:
            s, _ = env.reset()
            a = choose([Q[s][b] for b in range(4)], epsilon)
    return Q


def expected_plain(env, num_episodes, alpha, gamma, epsilon):
    n = env.action_space.n
    Q = np.zeros((env.observation_space.n, n))
    for _ in range(num_episodes):
        s, done = env.reset()[0], False
        while not done:
            a = choose(Q[s], epsilon)
            s2, r, done, _, _ = env.step(a)
            chances = np.full(n, epsilon / n)
            chances[np.argmax(Q[s2])] += 1 - epsilon
            Q[s, a] += alpha * (r + gamma * chances @ Q[s2] - Q[s, a])
            s = s2
    return Q


def expected_glie(env, num_episodes, alpha, gamma=1.0):
    Q = defaultdict(lambda: np.zeros(env.nA))
    for episode in range(1, num_episodes + 1):
        s, done = env.reset()[0], False
        while not done:
            a = choose(Q[s], 1 / episode)
            s2, r, done, _, _ = env.step(a)
            ahead = Q[s2].mean() / episode + (1 - 1 / episode) * Q[s2].max()
            Q[s][a] += alpha * (r + gamma * ahead - Q[s][a])
            s = s2
    return Q


def td_plain(env, policy, n_episodes, alpha, gamma):
    V = np.zeros(env.observation_space.n)
    for _ in range(n_episodes):
        s, done = env.reset()[0], False
        while not done:
            a = np.random.choice(env.action_space.n, p=policy[s])
            s2, r, done, _, _ = env.step(a)
            V[s] += alpha * (r + gamma * V[s2] - V[s])
            s = s2
    return V


def play(env, act):
    steps = []
    s, done = env.reset()[0], False
    while not done:
        a = act(s)
        s2, r, done, _, _ = env.step(a)
        steps.append((s, a, r))
        s = s2
    return steps


def mc_first_visit(policy, env, num_episodes, discount_factor=1.0):
    returns = defaultdict(list)
    for _ in range(num_episodes):
        steps = play(env, policy)
        states = [s for s, _, _ in steps]
        G = 0
        for t in reversed(range(len(steps))):
            s, _, r = steps[t]
            G = r + discount_factor * G
            if s not in states[:t]:
                returns[s].append(G)
    return {s: sum(found) / len(found) for s, found in returns.items()}


def mc_of_q(env, num_episodes, generate_episode, gamma=1.0):
    total, N, Q = (defaultdict(lambda: np.zeros(env.action_space.n)) for _ in range(3))
    for _ in range(num_episodes):
        states, actions, rewards = zip(*generate_episode(env), strict=True)
        for t, (s, a) in enumerate(zip(states, actions, strict=True)):
            total[s][a] += sum(r * gamma**k for k, r in enumerate(rewards[t:]))
            N[s][a] += 1
            Q[s][a] = total[s][a] / N[s][a]
    return Q


def mc_control_plain(env, num_episodes, gamma, epsilon):
    Q = np.zeros((env.observation_space.n, env.action_space.n))
    N = np.zeros_like(Q)
    for _ in range(num_episodes):
        steps = play(env, lambda s: choose(Q[s], epsilon))
        pairs = [(s, a) for s, a, _ in steps]
        G = 0
        for t in reversed(range(len(steps))):
            s, a, r = steps[t]
            G = gamma * G + r
            if (s, a) not in pairs[:t]:
                N[s, a] += 1
                Q[s, a] += (G - Q[s, a]) / N[s, a]
    return N, Q


def mc_control_constant(env, num_episodes, alpha, gamma=1.0, eps_start=1.0, eps_min=0.05):
    Q = defaultdict(lambda: np.zeros(4))
    for episode in range(num_episodes):
        epsilon = max(eps_min, eps_start / (1 + episode))
        steps = play(env, lambda s, epsilon=epsilon: choose(Q[s], epsilon))
        for t, (s, a, _) in enumerate(steps):
            G = sum(gamma**k * r for k, (_, _, r) in enumerate(steps[t:]))
            Q[s][a] += alpha * (G - Q[s][a])
    return {s: np.argmax(q) for s, q in Q.items()}, Q


RIGHT = {
    "value_iteration": [vi_plain, vi_arrays, vi_own_numbers, vi_policy_only],
    "policy_evaluation": [evaluate_matrix, evaluate_actions, evaluate_function],
    "policy_iteration": [pi_plain, pi_shared_ties],
    "q_learning": [q_plain, q_old_gym, q_optimistic, q_random_start, q_own_numbers, q_in_place],
    "sarsa": [sarsa_plain, sarsa_by_steps],
    "expected_sarsa": [expected_plain, expected_glie],
    "td_prediction": [td_plain],
    "mc_prediction": [mc_first_visit, mc_of_q],
    "mc_control": [mc_control_plain, mc_control_constant],
}
