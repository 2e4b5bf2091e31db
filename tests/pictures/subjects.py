"""What each picture shows. The text beside a picture explains its badges, in this order."""

import re
from contextlib import chdir
from tempfile import TemporaryDirectory

from PIL import Image

from gridrl.charts import palette
from gridrl.settings.whole import Settings
from tests.browser.visitor import Visitor
from tests.pictures import camera
from tests.pictures.camera import Badge, annotated
from tests.serving import CHART, ROOT, link


class Reader(Visitor):
    """A visitor who follows the manual."""

    def __init__(self, page, address):
        super().__init__(page)
        self.address = address
        self.charts = page.locator(CHART)
        self.drawing = self.charts.locator(".role-frame").first  # without the room around it
        self.player = page.locator(".st-key-player")
        self.position = page.get_by_role("slider", name="Position")

    def open(self, page, preset="aima"):
        self.page.goto(link(self.address, page, Settings.fresh(preset)))
        camera.wait_until_still(self)

    def link_to(self, title):
        return self.page.get_by_test_id("stTopNavLink").filter(has_text=title)

    def keyed(self, key):
        return self.page.locator(f".st-key-{key}")

    def label(self, text):
        """The first text in a chart that contains this text."""
        return self.charts.locator("text").filter(has_text=text).first

    def shapes(self, colour):
        """The shapes in the charts that have this colour, inside or as their outline."""
        return self.charts.locator(f"path[fill='{colour}'], path[stroke='{colour}']")


# The README


def learning(you):
    you.open("td")
    box = camera.around([camera.box_of(you.keyed("played")), camera.box_of(you.player)])
    last = int(you.position.get_attribute("max"))
    frames = []
    for position in [*range(0, last, 2), last]:
        you.position.fill(str(position))
        you.position.blur()
        you.page.wait_for_timeout(100)
        frames.append(camera.cropped(camera.screenshot(you.page), box))
    return frames


def example(you):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    code = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)[-1]
    names = {}
    with TemporaryDirectory() as folder, chdir(folder):
        exec(code, names)
        names["chart"].save("chart.png")
        return Image.open("chart.png").convert("RGB")


# The tutorial


def drive(you):
    you.open("environment")
    you.press("ArrowUp", "ArrowUp", "ArrowRight")
    you.page.wait_for_timeout(1000)
    badges = [
        Badge(you.shapes(palette.ACCENT).last, "above"),
        Badge(you.headline.locator("strong").last, "right", 32),
        Badge(you.button("Start again"), "right"),
        Badge(you.keyed("world-noise"), "right"),
    ]
    return annotated(you, badges)


def solve(you):
    you.open("planning")
    badges = [
        Badge(you.link_to("Planning"), "below", 8),
        Badge(you.label("0.745"), "right", 22),
        Badge(you.button("Play"), "above", 14),
        Badge(you.sidebar.get_by_text("Step reward", exact=True), "right"),
    ]
    return annotated(you, badges)


def learn(you):
    you.open("td")
    badges = [
        Badge(you.link_to("TD"), "below", 14),
        Badge(you.label("Q-learning: estimates"), "left"),
        Badge(you.label("The optimum"), "left"),
        Badge(you.button("Play"), "above", 14),
    ]
    return annotated(you, badges)


def compare(you):
    you.open("compare")
    badges = [
        Badge(you.link_to("Compare"), "right"),
        Badge(you.label("costly"), "left"),
        Badge(you.page.get_by_role("tab", name="Curves"), "above", 8),
        Badge(you.sidebar.get_by_text("Add an entry"), "right"),
    ]
    return annotated(you, badges)


# How to read each kind of figure


def grid(you):
    you.open("td")
    arrows = you.charts.first.locator(".layer_3_marks path")  # the correct arrows, row by row
    badges = [
        Badge(you.label("0.866"), "left", 52),
        Badge(you.label("r +1"), "right", 38),
        Badge(arrows.last, "above", 44),
        Badge(arrows.nth(1), "right", 26, has_line=False),
        Badge(you.shapes(palette.PALE_MARKED).last, "right", 50),
    ]
    return annotated(you, badges, crop_to=[you.charts.first])


def graph(you):
    you.open("planning", "racing-car")
    badges = [
        Badge(you.label("2.50"), "below", 44),
        Badge(you.label("overheated"), "below", 56),
        Badge(you.label("fast"), "below"),
        Badge(you.label("0.5, +1"), "above"),
    ]
    return annotated(you, badges, crop_to=[you.drawing])


def line(you):
    you.open("planning", "gambler")
    you.type("Goal", "32")  # a larger plot is drawn on a canvas, which has no elements
    badges = [
        Badge(you.label(re.compile("^Value$")), "right"),
        Badge(you.label("Policy"), "right"),
    ]
    return annotated(you, badges, crop_to=[you.charts.first])


def panels(you):
    you.open("planning", "blackjack")
    badges = [
        Badge(you.label("Player's sum"), "left"),
        Badge(you.label("Usable ace: yes"), "above", 20),
        Badge(you.label(re.compile("^Value$")), "right"),
        Badge(you.label("Policy"), "right"),
    ]
    return annotated(you, badges, crop_to=[you.drawing])


def bandit(you):
    you.open("td", "bandit")
    badges = [
        Badge(you.charts.locator(".mark-rect path[fill=currentColor]").nth(4), "above", 46),
        Badge(you.shapes(palette.LOW).nth(1), "above", 26),
        Badge(you.shapes(palette.ACCENT).first, "below", -40),
    ]
    return annotated(you, badges, crop_to=[you.charts.first])


def run(you):
    you.open("td")
    you.position.fill("12")
    you.position.blur()
    badges = [
        Badge(you.position, "below", 14),
        Badge(you.headline.locator(".earlier"), "left", 18),
        Badge(you.label("Optimum: "), "right", 60),
        Badge(you.keyed("td-curve"), "left"),
    ]
    return annotated(you, badges, crop_to=[you.keyed("training"), you.headline, you.player])


def comparison(you):
    you.open("compare")
    badges = [
        Badge(you.headline, "left", 18),
        Badge(you.label("the optimum"), "left"),
        Badge(you.label("best route"), "left"),
        Badge(you.keyed("compare-shown_seed"), "right"),
    ]
    controls = [
        you.keyed("compare-layer"),
        you.page.get_by_text("Seed", exact=True).last,
        you.keyed("compare-shown_seed"),
    ]
    return annotated(you, badges, crop_to=[you.headline, *you.charts.all(), *controls])


PICTURES = {
    "learning.gif": learning,
    "example.png": example,
    "drive.png": drive,
    "solve.png": solve,
    "learn.png": learn,
    "compare.png": compare,
    "grid.png": grid,
    "graph.png": graph,
    "line.png": line,
    "panels.png": panels,
    "bandit.png": bandit,
    "run.png": run,
    "comparison.png": comparison,
}
