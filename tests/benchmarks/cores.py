"""The API in a new process, beside the first release: comparisons, and each learner's steps"""

from tests.benchmarks.baseline import first_release, output
from tests.benchmarks.timing import fresh_seed, interleaved

TIMED = """
import time, gridrl
compare, study, preset = gridrl.compare, gridrl.study, gridrl.preset
start = time.perf_counter()
{call}
print(time.perf_counter() - start)
"""
RATES = "alpha=0.5, epsilon=0.1, seed={seed}"
CALLS = {
    "compare, cliff": (
        f"compare(preset('cliff'), ['sarsa', 'q_learning'], seeds=250, episodes=500, {RATES})"
    ),
    "compare, Dyna": (
        "compare(preset('dyna-maze'), ['dyna_q'], seeds=40, episodes=50, planning_steps=50, "
        f"{RATES})"
    ),
    "study, windy": (
        "study(preset('windy'), ['sarsa', 'n_step_sarsa'], 'alpha', [0.2, 0.5], seeds=80, "
        f"episodes=200, {RATES})"
    ),
}
STEPS = """
import time, gridrl
from gridrl.algorithms import LEARNERS
settings = LEARNERS[{name!r}].accepted(dict(alpha=0.5, epsilon=0.1, behaviour="uniform"))
settings |= dict(episodes=10**6, max_steps=200, budget=300_000, seed={seed})
start, work = time.perf_counter(), 0
for world in ("cliff", "frozen-lake-8x8"):
    work += gridrl.train(gridrl.preset(world), {name!r}, **settings).work
print((time.perf_counter() - start) / work)
"""
LEARNERS = [
    "q_learning",
    "sarsa",
    "mc_control",
    "dyna_q",
    "double_q",
    "expected_sarsa",
    "n_step_sarsa",
    "sarsa_lambda",
    "mc_off_policy",
]


def both(code):
    return interleaved(lambda: float(output(code)), lambda: float(output(code, first_release())), 3)


def main():
    for label, call in CALLS.items():
        now, before, ratio = both(TIMED.format(call=call.format(seed=fresh_seed())))
        print(f"{label:16} {now:5.2f} s against {before:5.2f} s  {ratio:4.2f}x", flush=True)
    for name in LEARNERS:
        now, _, ratio = both(STEPS.format(name=name, seed=fresh_seed()))
        print(f"{name:16} {1e-6 / now:5.2f} M steps a second  {ratio:4.2f}x", flush=True)
