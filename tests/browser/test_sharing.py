import io

import pandas as pd
import pytest
from playwright.sync_api import expect

import gridrl
from gridrl.settings.views import PAGES
from gridrl.settings.whole import Settings
from tests.serving import CHART, link


def test_share_gives_the_links_and_the_files(open_page):
    you = open_page("planning")
    you.figures.first.wait_for()
    you.page.get_by_role("button", name="Share").click()
    menu = you.page.get_by_test_id("stPopoverBody")
    expect(menu.locator("code").first).to_have_text(you.page.url)
    expect(menu.locator("code").nth(1)).to_contain_text("?embed=true&state=")

    def download(name):
        with you.page.expect_download() as started:
            menu.get_by_role("button", name=name).first.click()
        return started.value.path().read_bytes()

    assert gridrl.parse(download("World file").decode()) == gridrl.preset("aima")
    values = pd.read_csv(io.BytesIO(download("Values CSV"))).set_index("cell")
    assert values.value["(1, 1)"] == pytest.approx(0.7453, abs=1e-4)
    assert download("PNG").startswith(b"\x89PNG")
    drawing = download("SVG")
    assert drawing.startswith(b"<svg") and b"0.745" in drawing


def test_the_open_list_of_figures_follows_a_redraw(open_page):
    you = open_page("compare", tab="study", episodes=20, seeds=2, measure="return")
    you.page.get_by_role("button", name="Share").click()
    figures = you.page.locator(".downloads")
    expect(figures).to_contain_text("Return earned")
    # A finished job redraws with no click, which would close the menu.
    you.page.locator(CHART).evaluate("chart => chart.setAttribute('aria-label', 'Finished')")
    expect(figures).to_contain_text("Finished")


@pytest.mark.parametrize("page", PAGES)
def test_an_embedded_page_is_whole_on_a_slide(page, address, visit):
    you = visit(link(address, page, Settings.fresh()) + "&embed=true", 960, 540)
    control = {"environment": "Move down", "compare": None}.get(page, "Play")
    if control:
        expect(you.button(control)).to_be_in_viewport(ratio=0.99)
    expect(you.figures.first).to_contain_text("+1")
    for figure in you.figures.all():
        expect(figure).to_be_in_viewport(ratio=0.99)
    expect(you.sidebar).to_be_hidden()
    expect(you.page.get_by_role("tab")).to_have_count(0)
    assert "embed=true" in you.page.url
