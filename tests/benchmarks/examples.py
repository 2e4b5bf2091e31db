"""Each world that is no plain grid: milliseconds through the API and, uncached, the pages"""

from random import random

import gridrl
from gridrl.settings.views import PAGES
from gridrl.settings.whole import Settings
from gridrl.worlds.presets import GROUPS
from tests.benchmarks.timing import timed
from tests.benchmarks.visitors import crowd
from tests.serving import server

CALLS = {
    "solve": gridrl.solve,
    "sweeps": gridrl.value_iteration,
    "flips": lambda w: gridrl.policy_flips(w, "gamma", 0, 1, max_flips=8),
    "100k steps": lambda w: gridrl.train(w, "q_learning", total_steps=100_000, max_steps=50),
    "check": lambda w: gridrl.check(gridrl.solve(w).values * 1.1 + 0.37, gridrl.solve(w)),
}


def afresh(name):
    settings = Settings.fresh(name)
    settings.world = settings.world.replace(gamma=settings.world.gamma - random() / 1e3)
    return settings


def main():
    print(" " * 16, *(f"{label:>11}" for label in (*CALLS, *PAGES)))
    with server() as (address, _):
        crowd(address, [(page,) for page in PAGES])
        for name in [*GROUPS["MDPs"].options, "mouse"]:
            times = [timed(lambda c=call, n=name: c(afresh(n).world))[0] for call in CALLS.values()]
            times += [crowd(address, [(page, afresh(name))])[0].full for page in PAGES]
            print(f"{name:16}", *(f"{1e3 * seconds:11.0f}" for seconds in times), flush=True)
