"""Input keeps its meaning and counts once, whatever the network does."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from gridrl.settings.whole import Settings
from gridrl.worlds.grid.editing import with_change
from tests import serving
from tests.browser.proxy import proxy_to
from tests.browser.visitor import PATIENCE, Visitor, centre

DIRECTIONS = ("requests", "replies")


@pytest.fixture(scope="module")
def network(address):
    with proxy_to(urlsplit(address).port) as proxy:
        yield proxy


@pytest.fixture
def open_through(context, network, address):
    """A dropped connection fills the console, so only exceptions fail these tests."""
    tab = context.new_page()
    tab.set_default_timeout(PATIENCE * 1000)
    tab.set_viewport_size({"width": 1366, "height": 650})
    problems = []
    tab.on("pageerror", lambda error: problems.append(str(error)))

    def opened(page, settings, **view):
        settings.view(page).plain.update(view)
        tab.goto(serving.link(network.address, page, settings))
        tab.wait_for_selector("[role=tabpanel]", state="attached", timeout=60_000)
        you = Visitor(tab)
        you.settle()
        return you

    yield opened
    problems += tab.get_by_test_id("stException").all_inner_texts()
    tab.close()
    network.target = urlsplit(address).port
    assert not problems


def actions(settings):
    return [move.action for move in settings.environment.walk]


def given(name):
    return lambda settings: settings.learners.td.given.get(name)


def test_a_stroke_holds_its_brush_and_its_map(open_through, network):
    settings = Settings.fresh("cliff")
    settings.world = with_change(settings.world)
    you = open_through("environment", settings, tab="edit")
    for row, direction in enumerate(DIRECTIONS):
        cells = you.centres(*[(row, column) for column in range(4)])
        with network.stalled(direction):
            you.choose("Before the change")
            you.choose("Wall")
            you.click_at(cells[:2])
            you.choose("Pit")
            you.click_at(cells[2:3])
            you.choose("After it")
            you.click_at(cells[3:])
            you.choose("Goal")
        you.expect(lambda s, row=row: s.world.change.map[row][:4], "...P")
        assert you.settings.world.map[row][:4] == "##P."


def test_an_arrow_is_held_too_and_no_sentence_moves_the_grid(open_through, network):
    you = open_through("planning", Settings.fresh(), tab="paint", action="down")
    cells = you.centres((2, 0), (2, 3), (0, 0))
    with network.stalled("requests"):
        you.drag(*cells[:2])
        you.choose("Left")
        you.click_at(cells[2:])
        you.choose("Right")
    you.expect(lambda s: s.painted, "←↑↑↑ ↑↑↑↑ ↓↓↓↓")
    expect(you.headline).to_contain_text("never")
    assert you.centres((2, 0), (2, 3), (0, 0)) == cells
    you.type("Discount", "7")
    expect(you.page.get_by_text("That change was not made")).to_be_in_viewport()
    expect(you.page.get_by_role("spinbutton", name="Discount")).to_have_value("1")
    assert you.centres((2, 0), (2, 3), (0, 0)) == cells


def test_each_move_counts_once_across_drops_and_a_restart(open_through, network, site):
    you, made = open_through("environment", Settings.fresh("cliff")), []
    you.button("Move up").wait_for()

    def move(*ways):
        you.press(*(f"Arrow{way.title()}" for way in ways))
        made.extend(ways)

    for direction in DIRECTIONS:
        with network.stalled(direction):
            move("up", "right")
            network.drop()
        you.expect(actions, made)
        move("left")
        you.expect(actions, made)
    with network.stalled("requests"):
        move("right")
        network.target = urlsplit(site).port
        network.drop()
    you.expect(actions, made)
    move("up")
    you.expect(actions, made)


def test_every_kind_of_control_outlasts_its_session(open_through, network, site):
    network.target = urlsplit(site).port
    you = open_through("environment", Settings.fresh())
    you.go_to("TD")
    expect(you.page.get_by_role("tab", name="Training")).to_be_visible()
    for section in ("More settings", "γ and other rules"):
        you.sidebar.get_by_text(section).click()
    expect(you.page.get_by_role("spinbutton", name="Noise")).to_be_visible()
    you.settle()
    seed = you.page.get_by_role("spinbutton", name="Seed")

    with you.losing_the_session(network):
        before = you.settings
    assert you.settings == before
    you.type("Seed", "3")
    you.expect(given("seed"), 3)

    with you.losing_the_session(network):
        you.page.get_by_role("combobox", name="Episodes").fill("37")
        you.press("Enter")
        you.type("Seed", "4")
        you.type("Noise", "0.5")
        seed.fill("5")  # and no Enter
    you.expect(given("episodes"), 37)
    you.expect(given("seed"), 4)
    you.expect(lambda s: s.world.noise, 0.5)
    you.press("Enter")
    you.expect(given("seed"), 5)

    # The boxes of the old world do not count as changes to the new one.
    you.page.get_by_role("combobox", name="World").hover()  # a scroll would close the open menu
    with you.losing_the_session(network):
        you.select("World", "Cliff")
    you.expect(lambda s: s.world, Settings.fresh("cliff").world)

    with you.losing_the_session(network):
        pass
    you.page.get_by_role("tab", name="One update").click()
    you.expect(lambda s: s.td.tab, "update")


def test_typed_maps_buttons_and_uploads_outlast_their_session(open_through, network, site):
    network.target = urlsplit(site).port
    you = open_through("environment", Settings.fresh(), tab="edit", tool="text")
    box = you.page.get_by_role("textbox", name="Map")
    box.fill("S.G")
    you.press("Control+Enter")
    you.expect_map("S.G")
    with you.losing_the_session(network):
        box.fill("S..G")
    expect(box).to_have_value("S..G")
    you.press("Control+Enter")
    you.expect_map("S..G")

    with you.losing_the_session(network):
        you.choose("Import")
    you.expect(lambda s: s.environment.tool, "load")
    upload = you.page.locator("input[type=file]")
    upload.set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"{"})
    expect(you.page.get_by_test_id("stAlert")).to_be_visible()
    with you.losing_the_session(network):
        pass
    upload.set_input_files({"name": "b.txt", "mimeType": "text/plain", "buffer": b"SG"})
    pasted = you.page.get_by_role("textbox", name="Paste a map")
    expect(pasted).to_have_value("SG")
    with you.losing_the_session(network):
        pasted.fill("GS")
    you.button("Use this world").click()
    you.expect_map("GS")


def test_numbers_presses_and_the_link_in_a_stall(open_through, network):
    settings = Settings.fresh()
    you = open_through("compare", settings, episodes=20, seeds=2)
    add = centre(you.page.get_by_role("button", name="Add an entry"))
    you.click_at([add] * 2)
    you.type("Noise", "0.5")
    you.expect(lambda s: s.world.noise, 0.5)
    assert len(you.settings.learners.entries) == len(settings.learners.entries) + 1

    you = open_through("planning", Settings.fresh("dyna-maze"))
    with network.stalled("replies"):
        you.select("World", "Cliff")
        you.type("Discount", "0.95")  # as it was, and as the box still shows
    you.expect(lambda s: (s.preset, s.world.gamma), ("cliff", 0.95))

    share, link = (
        you.page.get_by_role("button", name="Share"),
        you.page.locator(".st-key-links pre"),
    )
    share.click()
    link.first.wait_for()
    you.settle()
    with network.stalled("requests"):
        you.page.get_by_role("spinbutton", name="Discount").click()
        you.press("Control+a", *"0.5")
        share.click()
        expect(link.first).to_have_css("pointer-events", "none")
    link.first.click()
    assert link.first.inner_text() == you.page.url and you.settings.world.gamma == 0.5


@pytest.mark.parametrize(
    ("page", "view"), [("td", {"grid": "visits"}), ("planning", {"tab": "backup", "sweep": 2})]
)
def test_a_control_that_loads_late_keeps_its_setting(context, address, page, view):
    settings = Settings.fresh("cliff")
    settings.view(page).plain.update(view)
    settings.planning.in_place = True
    held = []
    with context.new_page() as tab:
        tab.route(
            re.compile(r"/(Selectbox|NumberInput|Checkbox|ButtonGroup)\."),
            lambda route: held.append(route),
        )
        tab.goto(serving.link(address, page, settings))
        you = Visitor(tab)
        share = tab.get_by_role("button", name="Share")
        share.click()  # the page is drawn again before the controls are there
        tab.get_by_text("World file").wait_for()
        you.settle()
        before = you.settings.to_dict()
        for request in held:
            request.continue_()
        tab.unroute_all()
        you.sidebar.get_by_role("combobox", name="Algorithm").wait_for()
        tab.wait_for_timeout(500)
        share.click()  # this message holds every control's value
        tab.get_by_text("World file").wait_for(state="hidden")
        tab.wait_for_timeout(1000)
        you.settle()
        assert held and you.settings.to_dict() == before
