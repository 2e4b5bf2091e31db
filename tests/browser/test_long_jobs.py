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
        page.get_by_role("button", name="Stop").click()
        expect(page.get_by_role("button", name="Run", exact=True)).to_be_visible()
        expect(page.get_by_test_id("stProgress")).to_have_count(0)
        expect(page.locator(f"{CHART} .marks").first).to_be_visible()
        expect(headline).to_contain_text("Partial result")
        page.goto("about:blank")
