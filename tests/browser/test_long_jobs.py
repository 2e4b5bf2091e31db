from playwright.sync_api import expect

from tests.serving import CHART, link, server
from tests.ui.apps import settings_for


def test_a_long_job_draws_early_and_can_be_stopped_and_resumed(visit):
    with server(env={"GRIDRL_WORKERS": "2"}) as (address, _):
        page = visit(
            link(address, "compare", settings_for("compare", seeds=100, episodes=10_000))
        ).page
        headline = page.locator(".st-key-headline")
        expect(headline).to_contain_text("Partial result", timeout=60_000)
        page.get_by_role("button", name="Run", exact=True).click(timeout=90_000)
        stop = page.get_by_role("button", name="Stop")
        expect(stop).to_be_visible()
        expect(page.get_by_role("button", name="Run", exact=True)).to_have_count(0)
        expect(page.locator(f'[data-stale="true"] {CHART}:visible')).to_have_count(0)
        stop.click()
        expect(page.get_by_role("button", name="Run", exact=True)).to_be_visible()
        expect(page.get_by_test_id("stProgress")).to_have_count(0)
        expect(page.locator(f"{CHART} .marks").first).to_be_visible()
        expect(headline).to_contain_text("Partial result")
        page.goto("about:blank")


def test_a_choice_may_lose_its_option_during_an_early_picture(open_page):
    """A prediction has no curve of returns, and this one is slow on the cliff."""
    page = open_page("td", settings_for("td", "cliff")).page
    box = page.get_by_role("combobox", name="Algorithm")
    box.click()
    box.fill("TD(λ")
    page.get_by_role("option").first.click()
    headline = page.locator(".st-key-headline")
    expect(headline).to_contain_text("After 500 episodes, the start is estimated", timeout=60_000)
    expect(page.get_by_text("A grey cell is unknown.", exact=True)).to_be_visible()
    expect(page.get_by_test_id("stProgress")).to_have_count(0)
    page.wait_for_selector("[data-test-script-state=notRunning]")
    expect(page.get_by_test_id("stException")).to_have_count(0)
