"""A class: the median wait of 30 visitors at once, beside a plain Streamlit app"""

import asyncio
from pathlib import Path
from statistics import median

from gridrl.ui.settings import entry
from tests.benchmarks.timing import fresh_seed, interleaved
from tests.benchmarks.visitors import crowd, memory_mb, visit
from tests.serving import APP, server
from tests.ui.apps import PAGES, settings_for

CLASS = 30
HERE = Path(__file__).parent


def seeded(**settings):
    chosen = settings_for("td", "aima")
    chosen["training"]["td"] |= {"seed": fresh_seed(), **settings}
    return chosen


async def beside_the_largest_job(address):
    settings = settings_for("monte_carlo", "cliff")
    settings["training"]["monte_carlo"] = entry(
        "mc_prediction", episodes=100_000, max_steps=10_000, seed=fresh_seed()
    )
    job, waits = asyncio.create_task(visit(address, "monte_carlo", settings)), []
    await asyncio.sleep(1)
    together = median(await asyncio.gather(*(visit(address, "td") for _ in range(CLASS))))
    while not job.done():
        waits.append(await visit(address, "td"))
    print(
        f"beside the largest job ({await job:.0f} s): one visitor waits {median(waits):.2f} s "
        f"(worst {max(waits):.2f}), and {CLASS} at once {together:.2f} s"
    )


def main():
    plain_app = [*APP[:-1], str(HERE / "plain_app.py")]
    with server() as (ours, process), server(plain_app, HERE) as (plain, _):
        crowd(plain, [()])
        cases = {page: lambda page=page: [(page,)] * CLASS for page in PAGES}
        cases["td, each its own seed"] = lambda: [("td", seeded()) for _ in range(CLASS)]
        peak = 0
        for label, visits in cases.items():
            first = median(crowd(ours, visits()))
            mine, theirs, ratio = interleaved(
                lambda visits=visits: median(crowd(ours, visits())),
                lambda: median(crowd(plain, [()] * CLASS)),
                repeats=3,
            )
            peak = max(peak, memory_mb(process))
            print(
                f"{label:22} {mine:5.2f} s against {theirs:5.2f} s  {ratio:5.1f}x  "
                f"(uncached {first:.2f} s)",
                flush=True,
            )
        asyncio.run(beside_the_largest_job(ours))
        print(f"memory, the most seen after a crowd: {max(peak, memory_mb(process)):.0f} MB")
