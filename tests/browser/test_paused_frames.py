from pathlib import Path

from playwright.sync_api import expect


def test_share_and_check_follow_the_player(open_page):
    you = open_page("planning", method="evaluation")
    position = you.page.get_by_role("slider", name="Position")
    expect(you.page.get_by_text("True error")).to_be_visible()
    you.settle()
    place = position.bounding_box()
    position.fill("2")
    expect(you.page.locator(".st-key-headline p:visible")).to_contain_text("After sweep 2,")
    assert position.bounding_box() == place

    you.page.get_by_role("button", name="Share").click()
    expect(you.page.locator(".st-key-exports")).to_contain_text("Files: sweep 2")
    with you.page.expect_download() as download:
        you.page.get_by_role("button", name="Values CSV").click()
    assert download.value.suggested_filename == "values-sweep-2.csv"
    assert "-0.08" in Path(download.value.path()).read_text()
    with you.page.expect_download() as download:
        you.button("SVG").first.click()
    assert download.value.suggested_filename == "grid-sweep-2.svg"
    assert "@font-face" in Path(download.value.path()).read_text(encoding="utf-8")
    you.press("Escape")

    you.page.get_by_text("Check my answer").click()
    checking = you.page.locator(".st-key-checking")
    expect(checking).to_contain_text("Marked against sweep 2.")
    you.button("Step forward").dblclick()
    expect(checking).to_contain_text("Marked against sweep 4.")

    # The player starts anew when its tab is opened again, and the server must hear of that.
    you.page.get_by_role("tab", name="Your policy").click()
    expect(position).to_have_count(0)
    you.page.get_by_role("tab", name="Iterate").click()
    you.page.get_by_role("button", name="Share").click()
    expect(you.page.locator(".st-key-exports")).to_contain_text("Files: the exact values")
