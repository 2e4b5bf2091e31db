"""What a visitor does on a page, and what the page then holds."""

import time
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

from gridrl.errors import GridRLError
from gridrl.settings import links
from tests.serving import CHART

PATIENCE = 30  # seconds
QUICK = 50  # milliseconds between hurried clicks or keys


class Visitor:
    def __init__(self, page):
        self.page = page
        self.sidebar = page.get_by_test_id("stSidebar")
        self.panel = page.get_by_role("tabpanel")
        self.headline = page.locator(".st-key-headline")
        self.card = page.locator(".st-key-lesson")
        self.figures = page.locator(f"{CHART} .marks")
        self.sent = []
        page.on("websocket", lambda socket: socket.on("framesent", lambda m: self.sent.append(m)))

    def settle(self):
        self.page.wait_for_selector("[data-test-script-state=notRunning]", timeout=60_000)

    @contextmanager
    def losing_the_session(self, network):
        """What is done inside never reaches the server. Then a new session draws the page."""
        last = self.page.evaluate("sessionStorage.gridrlInbox")
        with network.stalled("requests"):
            yield
            self.page.wait_for_timeout(QUICK)
            network.drop()
        self.page.wait_for_function("last => sessionStorage.gridrlInbox !== last", arg=last)
        self.settle()

    @property
    def settings(self):
        """As the address bar has them."""
        return links.from_query(dict(parse_qsl(urlsplit(self.page.url).query)))

    def expect(self, read, wanted):
        """Waits until `read` finds `wanted` in the settings, and the page has followed."""
        deadline, found = time.monotonic() + PATIENCE, None
        while time.monotonic() < deadline:
            try:
                found = read(self.settings)
            except GridRLError as error:  # the address is bare while the page changes
                found = error
            if found == wanted:
                break
            self.page.wait_for_timeout(20)
        assert found == wanted, f"{found} is not {wanted}"
        self.settle()

    def expect_map(self, rows):
        self.expect(lambda settings: " ".join(settings.world.map), rows)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def choose(self, option):
        self.page.get_by_role("radio", name=option, exact=True).click()

    def select(self, label, option):
        self.page.get_by_role("combobox", name=label).click()
        self.page.get_by_role("option", name=option).first.click()

    def hold_constant(self, symbol):
        self.sidebar.get_by_role("button", name=f"{symbol} decays").click()
        self.select(f"Schedule of {symbol}", "Constant")

    def type(self, label, text):
        self.page.get_by_role("spinbutton", name=label).fill(text)
        self.page.keyboard.press("Enter")

    def go_to(self, title):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).click()

    def travel(self, steps):
        """Back or Forward, once the page's scripts have loaded."""
        self.page.wait_for_function("window.gridrlArrived")
        with self.page.expect_event("load"):
            self.page.evaluate("steps => history.go(steps)", steps)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.page.wait_for_timeout(QUICK)

    def centres(self, *cells):
        """The places of cells on the grid that can be clicked."""
        self.page.get_by_role("button", name="By keyboard").wait_for()
        grid = self.page.locator(".st-key-canvas .mark-rect.role-mark").first
        grid.hover()  # waits until the grid is drawn and still
        box, (rows, columns) = grid.bounding_box(), self.settings.world.shape
        width, height = box["width"] / columns, box["height"] / rows
        return [(box["x"] + (c + 0.5) * width, box["y"] + (r + 0.5) * height) for r, c in cells]

    def click_at(self, places):
        for place in places:
            self.page.mouse.click(*place)
            self.page.wait_for_timeout(QUICK)

    def click_cells(self, *cells):
        self.click_at(self.centres(*cells))

    def drag(self, start, stop):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*stop, steps=8)
        self.page.mouse.up()


def centre(locator):
    locator.hover()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
