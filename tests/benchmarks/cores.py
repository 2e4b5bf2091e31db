"""Comparisons through the API in a new process: all cores, beside one"""

import subprocess
import sys
from functools import partial

from tests.benchmarks.timing import fresh_seed, interleaved
from tests.serving import ROOT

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


def seconds(call):
    code = TIMED.format(call=call)
    return float(subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True))


def main():
    for label, call in CALLS.items():
        call = call.format(seed=fresh_seed())
        one_core = call.removesuffix(")") + ", n_jobs=1)"
        spread, alone, ratio = interleaved(partial(seconds, call), partial(seconds, one_core), 3)
        print(f"{label:16} {spread:5.2f} s against {alone:5.2f} s  {ratio:4.2f}x", flush=True)
