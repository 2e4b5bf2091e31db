"""In Chromium: frames a second in playback, and the time from a change to its picture"""

from random import uniform
from statistics import median
from time import perf_counter

from gridrl.settings.whole import Settings
from tests.benchmarks.timing import lake, lake_rows
from tests.serving import CHART, chromium, link, server

# Frames that reach the screen: the scrubber's distinct positions, read at each repaint.
COUNT_FRAMES = """() => new Promise(done => {
  const scrubber = document.querySelector('.vega-bind input');
  const seen = new Set(), start = performance.now();
  const look = now => {
    seen.add(scrubber.value);
    if (now - start < 3000 && scrubber.value != scrubber.max) return requestAnimationFrame(look);
    done(1000 * (seen.size - 1) / (now - start));
  };
  requestAnimationFrame(look);
})"""
FIRST_GRID = f"document.querySelector('{CHART} .marks')?.innerHTML"


def redraw_seconds(page):
    before = page.evaluate(FIRST_GRID)
    page.get_by_role("spinbutton", name="Noise").fill(f"{uniform(0, 0.5):.4f}")
    start = perf_counter()
    page.keyboard.press("Enter")
    page.wait_for_function(f"before => ({FIRST_GRID} || before) != before", arg=before)
    seconds = perf_counter() - start
    page.wait_for_timeout(1000)
    return seconds


def main():
    with server() as (address, _), chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})

        def show(name, settings):
            page.goto(link(address, name, settings))
            page.wait_for_selector(f"{CHART} .marks")
            page.wait_for_timeout(2000)

        for side in (8, 30, 64):
            settings = Settings.fresh()
            settings.world, settings.preset = lake(lake_rows(side)), None
            show("planning", settings)
            page.get_by_role("button", name="Speed").click()
            page.get_by_role("button", name="Play", exact=True).click()
            print(f"playback on {side}x{side}: {page.evaluate(COUNT_FRAMES):.1f} frames a second")
        for name in ("planning", "monte_carlo", "td", "compare"):
            show(name, Settings.fresh())
            seconds = median(redraw_seconds(page) for _ in range(5))
            print(f"{name}: a new noise is drawn in {seconds:.2f} s")
