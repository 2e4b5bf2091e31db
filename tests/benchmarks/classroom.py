"""A class doing its own work: 30 visitors with a seed each, beside the first release"""

from random import random
from statistics import median

from gridrl.course.lessons import LESSONS
from gridrl.settings.whole import Settings
from tests.benchmarks.baseline import first_release, output
from tests.benchmarks.timing import fresh_seed
from tests.benchmarks.visitors import crowd
from tests.serving import APP, server

CLASS = 30
NAMES = ["dyna", "traces", "cliff", "q-optimum", "random-walk", "sampling"]
OLD_LINKS = """
from urllib.parse import urlencode
from gridrl.course import lessons
from gridrl.settings import links
for seed in {seeds}:
    settings = lessons.LESSONS[{name!r}].settings()
    settings["training"]["shared"]["seed"] = settings["training"]["td"]["seed"] = seed
    print(urlencode(links.to_query(settings)))
"""


def own_work(name, seed):
    settings = LESSONS[name].settings()
    settings.compare.seed = settings.learners.td.given["seed"] = seed
    return LESSONS[name].page, settings


def bystander():
    """Planning on a world that nobody has solved before."""
    settings = Settings.fresh()
    settings.world = settings.world.replace(noise=random() / 2)
    return "planning", settings


def old_work(name, seeds):
    queries = output(OLD_LINKS.format(name=name, seeds=seeds), first_release()).split()
    return [(LESSONS[name].page, query) for query in queries]


def main(names=NAMES):
    old_app = [*APP[:-1], str(first_release() / "app.py")]
    with (
        server() as (ours, _),
        server(old_app, first_release(), {"PYTHONPATH": str(first_release())}) as (old, _),
    ):
        for name in names:
            warm, *seeds = (fresh_seed() for _ in range(CLASS + 1))
            crowd(old, old_work(name, [warm]))
            crowd(ours, [own_work(name, warm), bystander()])
            before = median(wait.full for wait in crowd(old, old_work(name, seeds)))
            waits, light = crowd(ours, [own_work(name, seed) for seed in seeds], bystander)
            picture, full = map(median, zip(*waits, strict=True))
            print(
                f"{name:12} was {before:5.1f} s; full {full:5.2f} s ({before / full:4.1f}x); "
                f"first picture {picture:4.2f} s ({before / picture:4.1f}x); "
                f"bystander {median(light):.2f} s, worst {max(light):.2f}",
                flush=True,
            )
