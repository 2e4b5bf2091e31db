"""Learning: steps a second, beside the usual Gymnasium and NumPy loop"""

import gymnasium
import numpy as np

import gridrl
from tests.benchmarks.timing import interleaved, lake, lake_rows, timed

ALPHA, EPSILON, CAP = 0.5, 0.1, 200


def usual_loop(environment, name, gamma, steps_wanted, fair_ties):
    Q = np.zeros((environment.observation_space.n, environment.action_space.n))
    random, steps = np.random.default_rng(0), 0

    def choose(s):
        if random.random() < EPSILON:
            return environment.action_space.sample()
        return random.choice(np.flatnonzero(Q[s] == Q[s].max())) if fair_ties else np.argmax(Q[s])

    while steps < steps_wanted:
        s, _ = environment.reset()
        a, episode, over = choose(s), [], False
        while not over:
            s_next, r, ended, cut, _ = environment.step(a)
            a_next, over, steps = choose(s_next), ended or cut, steps + 1
            if name == "mc_control":
                episode.append((s, a, r))
            else:
                ahead = Q[s_next, a_next] if name == "sarsa" else np.max(Q[s_next])
                Q[s, a] += ALPHA * (r + gamma * ahead * (not ended) - Q[s, a])
            s, a = s_next, a_next
        G = 0.0
        for s, a, r in reversed(episode):
            G = r + gamma * G
            Q[s, a] += ALPHA * (G - Q[s, a])
    return steps


def measure(label, world, environment, name):
    def ours():
        settings = {"alpha": ALPHA, "epsilon": EPSILON, "max_steps": CAP, "episodes": 10**6}
        seconds, run = timed(lambda: gridrl.train(world, name, budget=300_000, **settings))
        return seconds / run.work

    def theirs(fair_ties):
        seconds, steps = timed(
            lambda: usual_loop(environment, name, world.gamma, 20_000, fair_ties)
        )
        return seconds / steps

    mine, usual, ratio = interleaved(ours, lambda: theirs(False))
    _, fair, fair_ratio = interleaved(ours, lambda: theirs(True), repeats=3)
    print(
        f"{label:11} {name:11} {1e-6 / mine:5.2f} M;  argmax {1e-6 / usual:.3f} M {ratio:5.1f}x;  "
        f"random ties {1e-6 / fair:.3f} M {fair_ratio:5.1f}x"
    )


def main():
    cases = {"cliff": (gridrl.preset("cliff"), gymnasium.make("CliffWalking-v1", CAP))}
    for side in (8, 30):
        rows = lake_rows(side)
        cases[f"lake {side}x{side}"] = lake(rows), gymnasium.make("FrozenLake-v1", CAP, desc=rows)
    cases["Taxi"] = gridrl.from_gymnasium(taxi := gymnasium.make("Taxi-v4", CAP)), taxi
    for label, (world, environment) in cases.items():
        for name in ("q_learning", "sarsa", "mc_control"):
            measure(label, world, environment, name)
