"""A mixed crowd on the textbook examples: the memory of all processes, over five minutes"""

import asyncio
from random import Random
from time import perf_counter

from gridrl.settings.whole import Settings
from tests.benchmarks.classroom import CLASS
from tests.benchmarks.tabs import TABS
from tests.benchmarks.timing import fresh_seed
from tests.benchmarks.visitors import memory_watched, visit
from tests.serving import server

MINUTES = 5
EXAMPLES = ("bandit", "gambler", "car-rental", "blackjack")


def own_rules(name, draw):
    if name == "bandit":
        return {"deviation": 2 * draw.random()}
    if name == "gambler":
        return {"heads": draw.uniform(0.25, 0.55), "goal": draw.choice([100, 100, 150, 200])}
    if name == "car-rental":
        return {"cost": 4 * draw.random(), "most_moved": draw.choice([5, 5, 10, 20])}
    return {"gamma": 1 - draw.random() / 100}


def any_visit(draw):
    """Any tab of any example, with rules and a seed that the cache has not seen."""
    name = draw.choice(EXAMPLES)
    page, tab = draw.choice(TABS)
    settings = Settings.fresh(name)
    settings.world = settings.world.replace(**own_rules(name, draw))
    settings.view(page).tab = tab
    for family in ("monte_carlo", "td"):
        settings.learners.on(family).given["seed"] = draw.randrange(10**9)
    return page, settings


async def keep_busy(address, readings):
    """Whenever a visitor has their page, they leave and another comes."""
    draw = Random(fresh_seed())
    served = 0

    async def seat():
        nonlocal served
        while True:
            await visit(address, *any_visit(draw))
            served += 1

    async with asyncio.TaskGroup() as group:
        seats = [group.create_task(seat()) for _ in range(CLASS)]
        start = perf_counter()
        for _ in range(2 * MINUTES):
            first = len(readings)
            await asyncio.sleep(30)
            peak = max(readings[first:])
            print(f"{perf_counter() - start:4.0f} s {served:5} served {peak:4.0f} MB", flush=True)
        for each in seats:
            each.cancel()


def main():
    with server() as (address, process), memory_watched(process) as readings:
        asyncio.run(keep_busy(address, readings))
    print(f"the most seen: {max(readings):.0f} MB")
