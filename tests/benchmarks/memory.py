"""Memory: the peak of all processes, under the worst crowds and requests that we know"""

from random import random
from time import perf_counter

import gridrl
from gridrl.settings.learners import Chosen
from gridrl.settings.whole import Settings
from tests.benchmarks.classroom import CLASS, bystander, own_work
from tests.benchmarks.timing import fresh_seed, winding_maze
from tests.benchmarks.visitors import crowd, memory_watched
from tests.serving import server


def largest(page, **view):
    settings = Settings.fresh()
    rules = {"moves": 9, "noise": 0.1, "wind": [1] * 64, "gusts": True, "step_reward": -0.04}
    settings.world, settings.preset = gridrl.random_world(64, 64, fresh_seed(), **rules), None
    settings.view(page).plain.update(view)
    return page, settings


def wide_study():
    page, settings = largest("compare", tab="study", seeds=100, episodes=5)
    settings.world = winding_maze(63).replace(moves=9)
    settings.compare.values = ", ".join(str(value / 12) for value in range(1, 13))
    names = ("sarsa", "q_learning", "expected_sarsa", "double_q", "n_step_sarsa", "mc_control")
    settings.learners.entries = [Chosen.of(name) for name in names]
    return page, settings


def on_example(name, page, **rules):
    settings = Settings.fresh(name)
    settings.world = settings.world.replace(**rules)
    settings.learners.on(page).given["seed"] = fresh_seed()
    if name == "blackjack":
        settings.learners.on(page).given["episodes"] = 500_000
    return page, settings


EXAMPLES = {
    "30 on car rental, Planning": lambda: on_example("car-rental", "planning", cost=4 * random()),
    "30 on car rental, TD": lambda: on_example("car-rental", "td", cost=4 * random()),
    "30 on the gambler, Planning": lambda: on_example("gambler", "planning", heads=random() / 2),
    "30 on the bandit, Compare": lambda: on_example("bandit", "compare", deviation=2 * random()),
    "30 on blackjack, 500,000 hands": lambda: on_example("blackjack", "monte_carlo"),
}
CROWDS = {
    "30 on TD, 64x64, 9 moves and gusts": lambda: [largest("td") for _ in range(CLASS)],
    "30 on One update there": lambda: [largest("td", tab="update") for _ in range(CLASS)],
    "30 on Planning there": lambda: [largest("planning") for _ in range(CLASS)],
    "100 on q-optimum": lambda: [own_work("q-optimum", fresh_seed()) for _ in range(100)],
    "a study of 7,200 runs on a maze": lambda: [wide_study()],
}


CROWDS |= {label: lambda one=one: [one() for _ in range(CLASS)] for label, one in EXAMPLES.items()}


def main(labels=CROWDS):
    with server() as (address, process):
        crowd(address, [bystander()])
        for label in labels:
            start = perf_counter()
            with memory_watched(process) as readings:
                _, light = crowd(address, CROWDS[label](), bystander)
            print(
                (
                    f"{label:36} {max(readings):4.0f} MB, over in {perf_counter() - start:3.0f} "
                    f"s; a bystander's worst wait {max(light):.2f} s"
                ),
                flush=True,
            )
