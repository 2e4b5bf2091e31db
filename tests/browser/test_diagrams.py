"""Graphs and lists, as a browser draws them."""

import re
from itertools import combinations

import altair as alt
import pytest
from playwright.sync_api import expect

import gridrl
from gridrl import charts
from gridrl.settings.whole import Settings
from tests.browser.visitor import centre
from tests.charts.tables import SHORT, corridor, exam

# Each line of text without its leading, and points along each edge.
DRAWN = """() => {
  const lines = [...document.querySelectorAll(".mark-text :is(tspan, text:not(:has(tspan)))")];
  const boxes = lines.filter(line => !["", "S"].includes(line.textContent)).map(line => {
    const { left, right, top, bottom, height } = line.getBoundingClientRect();
    return [line.textContent, left, top + height / 6, right, bottom - height / 6];
  });
  const edges = [...document.querySelectorAll(".mark-symbol path[stroke-dasharray]")];
  const points = edges.flatMap(edge => Array.from({ length: 80 }, (_, step) => {
    const point = edge.getPointAtLength((edge.getTotalLength() * step) / 79);
    const { x, y } = point.matrixTransform(edge.getScreenCTM());
    return [x, y];
  }));
  return [boxes, points];
}"""


def test_drawn_labels_touch_nothing(browser):
    pytest.importorskip("vl_convert")
    worlds = gridrl.preset("student"), corridor(SHORT[2:], SHORT[2:4]), exam(2001, "ABCDE")
    chart = alt.vconcat(*(charts.action_values(gridrl.solve(world)) for world in worlds))
    page = browser.new_page(offline=True)
    page.set_content(chart.to_html(inline=True, embed_options={"renderer": "svg"}))
    page.wait_for_selector(".marks")
    boxes, points = page.evaluate(DRAWN)
    page.close()
    assert len(boxes) > 80 and points
    for a, b in combinations(boxes, 2):
        assert a[3] <= b[1] or b[3] <= a[1] or a[4] <= b[2] or b[4] <= a[2], (a, b)
    for text, left, top, right, bottom in boxes:
        if not re.fullmatch(r"−?\d+\.\d+", text):  # a Q is in a tag that hides its own edge
            assert not any(left < x < right and top < y < bottom for x, y in points), text


def choice(visitor, begins):
    visitor.page.get_by_role("button", name="By keyboard").wait_for()
    return visitor.page.locator(f"[aria-roledescription=choice][aria-label^='{begins}']").first


def test_a_state_is_picked_on_a_graph_by_mouse_and_keyboard(open_page):
    visitor = open_page("environment", "student", tab="transitions")
    visitor.click_at([centre(choice(visitor, "Class 3"))])
    expect(visitor.headline).to_contain_text("from Class 3")
    visitor.page.get_by_role("button", name="By keyboard").focus()
    visitor.press("ArrowLeft", "Space")
    expect(visitor.headline).to_contain_text("from Class 2")
    visitor.press("ArrowRight", "ArrowRight", "Space")
    visitor.settle()
    assert any(re.search(rb'"state":"Class 2","action":"\w+"', sent) for sent in visitor.sent)


def test_a_list_is_scrolled_and_picked_from(open_page):
    settings = Settings.fresh("student")
    settings.world, settings.preset = corridor([f"room {n}" for n in range(60)]), None
    visitor = open_page("environment", settings, tab="transitions")
    visitor.page.mouse.move(*centre(choice(visitor, "room 3")))
    visitor.page.mouse.wheel(0, 44 * 32)
    expect(choice(visitor, "room 44")).to_be_attached()
    place = centre(choice(visitor, "room 47"))
    visitor.click_at([place])
    expect(visitor.headline).to_contain_text("from room 47")
    visitor.settle()
    assert centre(choice(visitor, "room 47")) == place
    visitor.page.get_by_role("button", name="By keyboard").focus()
    for _ in range(12):
        visitor.page.keyboard.press("ArrowDown", delay=150)
    visitor.press("Space")
    expect(visitor.headline).to_contain_text("from room 59")


def test_a_state_is_picked_on_panels_by_mouse_and_keyboard(open_page):
    visitor = open_page("environment", "blackjack", tab="transitions")
    visitor.click_at([centre(choice(visitor, "sum 15 against a 10"))])
    expect(visitor.headline).to_contain_text("sum 15 against a 10")
    visitor.page.get_by_role("button", name="By keyboard").focus()
    visitor.press("ArrowUp", "ArrowRight", "Space")
    expect(visitor.headline).to_contain_text("sum 16 with a usable ace")


def test_a_click_on_a_copy_of_the_map_says_what_is_taken(open_page):
    visitor = open_page("planning", "mouse", tab="backup")
    visitor.page.get_by_role("button", name="By keyboard").wait_for()
    cell = visitor.page.locator(".st-key-canvas .mark-rect.role-mark > *").nth(8).bounding_box()
    visitor.page.mouse.click(cell["x"] + 9, cell["y"] + 9)
    expect(visitor.headline).to_contain_text("(0, 2) taken")


# The red of the brightest pixel in the line of titles above the boards.
BRIGHTEST_TITLE = """canvas => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, 24);
  return Math.max(...data.filter((_, index) => index % 4 === 0));
}"""


def test_a_plot_on_a_canvas_has_tooltips_and_follows_the_theme(open_page):
    visitor = open_page("planning", "car-rental", tab="iterate")
    canvas = visitor.page.locator("canvas.marks")
    canvas.hover(position={"x": 150, "y": 150})
    expect(visitor.page.locator("#vg-tooltip-element")).to_contain_text(
        re.compile(r"\(\d+, \d+\) · [\d.]+ · \d")
    )
    visitor.page.emulate_media(color_scheme="dark")
    visitor.page.reload()
    canvas.wait_for()
    visitor.settle()
    assert 200 < canvas.evaluate(BRIGHTEST_TITLE) < 255  # pale, but not a white background
