"""Memory: the peak of all processes, under the worst crowds and requests that we know"""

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


CROWDS = {
    "30 on TD, 64x64, 9 moves and gusts": lambda: [largest("td") for _ in range(CLASS)],
    "30 on One update there": lambda: [largest("td", tab="update") for _ in range(CLASS)],
    "30 on Planning there": lambda: [largest("planning") for _ in range(CLASS)],
    "100 on q-optimum": lambda: [own_work("q-optimum", fresh_seed()) for _ in range(100)],
    "a study of 7,200 runs on a maze": lambda: [wide_study()],
}


def main():
    with server() as (address, process):
        crowd(address, [bystander()])
        for label, visits in CROWDS.items():
            start = perf_counter()
            with memory_watched(process) as readings:
                _, light = crowd(address, visits(), bystander)
            print(
                (
                    f"{label:36} {max(readings):4.0f} MB, over in {perf_counter() - start:3.0f} "
                    f"s; a bystander's worst wait {max(light):.2f} s"
                ),
                flush=True,
            )
