"""The Python API: milliseconds on fresh random worlds of 6x6, 20x20 and 64x64"""

from statistics import median

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.charts import playback
from gridrl.ui.show import pack
from gridrl.worlds.grid.editing import paint
from tests.benchmarks.timing import fresh_world, timed

STEPS = {"episodes": 10**6, "budget": 100_000}
CALLS = {
    "build the model": lambda w: w.model,
    "solve": gridrl.solve,
    "solve at γ 1": lambda w: gridrl.solve(w.replace(gamma=1)),
    "evaluate": gridrl.evaluate,
    "value iteration": gridrl.value_iteration,
    "policy iteration": gridrl.policy_iteration,
    "8 policy flips": lambda w: gridrl.policy_flips(w, "step_reward", -2, 0, max_flips=8),
    "parse a bare map": lambda w: gridrl.parse("\n".join(w.map)),
    "paint a cell": lambda w: paint(w, [(0, 0)], "#"),
    **{f"{n}, budget 100,000": lambda w, n=n: gridrl.train(w, n, **STEPS) for n in LEARNERS},
    **{
        f"sarsa, {name}, 20,000 real steps": lambda w, name=name: gridrl.train(
            w, "sarsa", features=name, total_steps=20_000
        )
        for name in ("table", "blocks", "tiles", "fourier")
    },
    **{
        f"sarsa, {rule}, 20,000 real steps": lambda w, rule=rule: gridrl.train(
            w, "sarsa", exploration=rule, total_steps=20_000
        )
        for rule in ("softmax", "ucb")
    },
    "linear_fit, tiles": lambda w: gridrl.linear_fit(w, features="tiles", method="td"),
    "check a wrong table": lambda w: gridrl.check(gridrl.solve(w).values + 1, gridrl.solve(w)),
    "q_learning, 1,000,000 steps": lambda w: gridrl.train(
        w, "q_learning", **STEPS | {"budget": 10**6}
    ),
    "train 100 episodes, replay the last": lambda w: gridrl.train(w, "sarsa", episodes=100).replay(
        99
    ),
    "compare 2 x 3 seeds x 100 episodes": lambda w: gridrl.compare(
        w, ["sarsa", "q_learning"], seeds=3, episodes=100
    ),
}


def main():
    for label, call in CALLS.items():
        worlds = ([fresh_world(side) for _ in range(3)] for side in (6, 20, 64))
        times = [median(timed(lambda w=w, c=call: c(w))[0] for w in some) for some in worlds]
        print(f"{label:38}", *(f"{1e3 * seconds:8.1f}" for seconds in times), flush=True)
    packed = [pack(playback.sweeps(gridrl.value_iteration(fresh_world(n)))) for n in (6, 20, 64)]
    sizes = [sum(map(len, figure.spec["datasets"].values())) for figure in packed]
    print(f"{'playback payload, kB':38}", *(f"{size / 1e3:8.0f}" for size in sizes))
