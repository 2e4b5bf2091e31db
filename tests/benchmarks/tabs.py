"""Each tab, uncached: the server's milliseconds on fresh random worlds of 6x6, 20x20 and 64x64"""

from gridrl.algorithms import LEARNERS
from gridrl.settings.learners import Chosen
from gridrl.settings.views import PAGES
from gridrl.settings.whole import Settings
from tests.benchmarks.timing import fresh_world
from tests.benchmarks.visitors import crowd
from tests.serving import server
from tests.ui.apps import settings_for

TABS = [
    (page, tab) for page in PAGES for tab in Settings.fresh().view(page).declared()["tab"].options
]


def on_fresh_world(page, tab, side):
    settings = settings_for(page, tab=tab)
    settings.world, settings.preset = fresh_world(side), None
    settings.compare.seeds, settings.compare.episodes, settings.compare.max_steps = 2, 50, 500
    for family in ("monte_carlo", "td"):
        settings.learners.on(family).given["episodes"] = 500
    return settings


def main():
    with server() as (address, _):
        for page, tab in TABS:
            _, *waits = (
                crowd(address, [(page, on_fresh_world(page, tab, side))])[0].full
                for side in (3, 6, 20, 64)
            )
            print(f"{page + ' ' + tab:26}", *(f"{1e3 * wait:7.0f}" for wait in waits), flush=True)
        choices = [{"algorithm": name} for name in LEARNERS]
        choices += [{"algorithm": "sarsa", "features": name} for name in ("tiles", "fourier")]
        for choice in choices:
            page, waits = LEARNERS[choice["algorithm"]].family, []
            for side in (6, 20, 64):
                settings = on_fresh_world(page, "training", side)
                settings.learners.plain[page] = Chosen.read(choice | {"episodes": 100})
                waits.append(crowd(address, [(page, settings)])[0].full)
            print(
                f"{', '.join(choice.values()):26}",
                *(f"{1e3 * wait:7.0f}" for wait in waits),
                flush=True,
            )
