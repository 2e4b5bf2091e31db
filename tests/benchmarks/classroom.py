"""A class doing its own work: 30 visitors with a seed each"""

from random import random
from statistics import median

from gridrl.course.course_file import LESSONS
from gridrl.settings.whole import Settings
from tests.benchmarks.timing import fresh_seed
from tests.benchmarks.visitors import crowd
from tests.serving import server

CLASS = 30
NAMES = ["dyna", "traces", "cliff", "q-optimum", "random-walk", "sampling"]


def own_work(name, seed):
    settings = LESSONS[name].settings()
    settings.compare.seed = settings.learners.td.given["seed"] = seed
    return LESSONS[name].page, settings


def bystander():
    """Planning on a world that nobody has solved before."""
    settings = Settings.fresh()
    settings.world = settings.world.replace(noise=random() / 2)
    return "planning", settings


def main(names=NAMES):
    with server() as (address, _):
        for name in names:
            warm, *seeds = (fresh_seed() for _ in range(CLASS + 1))
            crowd(address, [own_work(name, warm), bystander()])
            waits, light = crowd(address, [own_work(name, seed) for seed in seeds], bystander)
            picture, full = map(median, zip(*waits, strict=True))
            print(
                f"{name:12} full {full:5.2f} s; first picture {picture:4.2f} s; "
                f"bystander {median(light):.2f} s, worst {max(light):.2f}",
                flush=True,
            )
