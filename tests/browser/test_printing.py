"""The Print screen in a frame, as Community Cloud serves it, and in the dark theme."""

import re

from playwright.sync_api import expect

from tests.browser.visitor import PATIENCE

# A frame may print only with allow-modals.
SANDBOX = "allow-forms allow-modals allow-same-origin allow-scripts"
# Notes the figures that are drawn at each print. A headless browser has the event, but no dialog.
WATCH = """() => {
  window.prints = [];
  addEventListener("beforeprint", () => prints.push(document.querySelectorAll(".marks").length));
}"""
INKS = """texts => [...new Set(texts.map(text => getComputedStyle(text).color))]"""


def test_the_button_prints_the_whole_sheet_from_a_frame_in_black_on_white(browser, site):
    sheet = f"{site}/?homework=Sheet+1&student=007100"
    outer = f'<iframe name="app" src="{sheet}" sandbox="{SANDBOX}" width="1200" height="600">'
    with browser.new_context(color_scheme="dark") as context:
        context.set_default_timeout(2 * PATIENCE * 1000)
        page = context.new_page()
        page.goto(f"{site}/_stcore/health")  # any page of the same origin
        page.set_content(outer)
        app = page.frame("app")
        app.evaluate(WATCH)
        app.get_by_role("button", name="Print", exact=True).click()
        app.get_by_role("button", name="Print this sheet").dblclick()
        app.wait_for_function("prints.length")

        paper = app.locator(".st-key-paper")
        expect(paper.get_by_role("heading")).to_have_text("Sheet 1 · 007100")
        expect(paper.locator(".on-paper .blank")).to_contain_text(
            ["cool", "warm", "empty", "stocked"]
        )
        assert app.evaluate("prints") == [10]

        page.emulate_media(media="print")
        expect(app.get_by_role("button")).to_have_count(0)
        expect(app.locator(".stApp")).to_have_css("background-color", "rgb(255, 255, 255)")
        texts = paper.locator("h2, p, td, .katex, .legend, .blank, .marks")
        assert texts.evaluate_all(INKS) == ["rgb(0, 0, 0)"]
        for figure in paper.locator(".marks").all():
            expect(figure).to_have_css("background-color", re.compile("0, 0, 0, 0|255, 255, 255"))
        expect(paper.locator(".stHorizontalBlock").first).to_have_css("display", "grid")
