"""Each tab, uncached: the server's milliseconds on fresh random worlds of 6x6, 20x20 and 64x64"""

from tests.benchmarks.timing import fresh_world
from tests.benchmarks.visitors import crowd
from tests.serving import server
from tests.ui.apps import settings_for
from tests.ui.test_pages import TABS


def on_fresh_world(page, tab, side):
    settings = settings_for(page, tab=tab) | {"world": fresh_world(side), "preset": None}
    settings["compare"]["seeds"] = 2  # small enough to need no Run button
    settings["training"]["shared"] |= {"episodes": 50, "max_steps": 500}
    for family in ("monte_carlo", "td"):
        settings["training"][family]["episodes"] = 500
    return settings


def main():
    with server() as (address, _):
        for page, tab in TABS:
            _, *waits = (
                crowd(address, [(page, on_fresh_world(page, tab, side))])[0]
                for side in (3, 6, 20, 64)
            )
            print(f"{page + ' ' + tab:26}", *(f"{1e3 * wait:7.0f}" for wait in waits), flush=True)
