"""In Chromium: milliseconds of CPU for a click, to open each tab and then to use it

Name presets to time only those: python -m tests.benchmarks.clicks gambler cliff
"""

import sys
from statistics import median

from gridrl.settings.views import PAGES
from gridrl.settings.whole import Settings
from gridrl.worlds.presets import PRESETS
from tests.serving import CHART, chromium, link, server

GOAL = 500  # ms
EPISODES = 50
GLANCE = 100  # ms between looks at a busy page
IDLE = 5  # ms of CPU between two looks, below which the page is at rest
# The click that uses a tab goes to the first of these kinds that the tab has.
TARGETS = [
    ".pad button",
    ".st-key-canvas [aria-roledescription=choice]",
    ".st-key-canvas .mark-rect.role-mark > *",
    ".player [aria-label='Step back']",
]
IS_RUNNING = "!document.querySelector('[data-test-script-state=notRunning]')"


class Stopwatch:
    """Reads the CPU time of a page's main thread, which leaves out all waiting."""

    def __init__(self, page):
        self.page = page
        self.devtools = page.context.new_cdp_session(page)
        self.devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def read(self):
        metrics = self.devtools.send("Performance.getMetrics")["metrics"]
        return next(1e3 * each["value"] for each in metrics if each["name"] == "TaskDuration")

    def wait_for_rest(self):
        """One quiet look is not enough: the server may not have begun to answer."""
        quiet_looks = 0
        while quiet_looks < 2:
            before = self.read()
            self.page.wait_for_timeout(GLANCE)
            if self.page.evaluate(IS_RUNNING) or self.read() - before > IDLE:
                quiet_looks = 0
            else:
                quiet_looks += 1

    def click(self, target, result=None):
        """By the mouse, as Playwright's own click would add its checks to the time."""
        # At the window's top edge, the navigation would take the click.
        target.evaluate("target => target.scrollIntoView({ block: 'center' })")
        box = target.bounding_box()
        before = self.read()
        self.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        if result:
            result.wait_for()
        self.wait_for_rest()
        return self.read() - before


def with_short_runs(preset):
    """A long run is redrawn as it goes, which would time the run and not the click."""
    settings = Settings.fresh(preset)
    settings.compare.tab = "policies"  # the tour begins each page at its first tab
    settings.compare.seeds = 2
    settings.compare.episodes = EPISODES
    settings.compare.total_steps = None
    for family in ("monte_carlo", "td"):
        settings.learners.on(family).given.update(episodes=EPISODES, total_steps=None)
    return settings


def tabs_of(name):
    return list(Settings.fresh().view(name).declared()["tab"].options.values())


def target_on(page):
    """A third of the way along, as the first cell is often chosen already."""
    for selector in TARGETS:
        targets = page.locator(selector)
        if count := targets.count():
            return targets.nth(count // 3)
    return None


def clicks_on(page, stopwatch):
    """Yields the name and the milliseconds of each click, on a tour that ends where it began."""
    first, *others = PAGES
    for name in [*others, first]:
        for index, tab in enumerate(tabs_of(name)):
            if index == 0:
                opener = page.get_by_test_id("stTopNavLink").filter(has_text=PAGES[name])
            else:
                opener = page.get_by_role("tab", name=tab, exact=True)
            # Not by role, as that search runs in the page and would add to the time.
            opened = page.locator("[role=tab][aria-selected=true]", has_text=tab)
            yield f"open {PAGES[name]}, {tab}", stopwatch.click(opener, opened)
            if target := target_on(page):
                yield f"use {PAGES[name]}, {tab}", stopwatch.click(target)


def report(preset, times):
    """The median, the slowest click, and any others that miss the goal."""
    slowest, *others = sorted(times, key=times.get, reverse=True)
    print(f"{preset}: median {median(times.values()):.0f} of {len(times)} clicks")
    for click in [slowest, *(click for click in others if times[click] > GOAL)]:
        print(f"{times[click]:8.0f}  {click}", flush=True)


def main(presets=PRESETS):
    with server() as (address, _), chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 650})
        for preset in presets:
            page.goto(link(address, "environment", with_short_runs(preset)))
            page.wait_for_selector(f"{CHART} .marks", timeout=60_000)
            stopwatch = Stopwatch(page)
            stopwatch.wait_for_rest()
            report(preset, dict(clicks_on(page, stopwatch)))


if __name__ == "__main__":
    main(sys.argv[1:] or PRESETS)
