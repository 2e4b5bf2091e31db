"""Stamina: the server's memory over 4,000 reruns with varied settings"""

from random import Random

from gridrl.worlds.presets import GROUPS, preset
from tests.benchmarks.tabs import TABS, on_fresh_world
from tests.benchmarks.visitors import crowd, memory_mb
from tests.serving import server


def varied(draw):
    page, tab = draw.choice(TABS)
    settings = on_fresh_world(
        page, tab, 64 if draw.random() < 0.02 else draw.choice([4, 6, 12, 20])
    )
    if draw.random() < 0.5:
        settings.world = preset(draw.choice(list(GROUPS["Grids"].options))).replace(
            noise=draw.random() / 2
        )
    for family in ("monte_carlo", "td"):
        settings.learners.on(family).given |= {"episodes": 200, "max_steps": 200}
    return page, settings


def main():
    draw, readings = Random(), []
    with server() as (address, process):
        for done in range(20, 4001, 20):
            crowd(address, [varied(draw) for _ in range(20)])
            readings.append(memory_mb(process))
            if done % 500 == 0:
                print(f"after {done:5} reruns {readings[-1]:4.0f} MB", flush=True)
    print(f"the most seen: {max(readings):.0f} MB")
