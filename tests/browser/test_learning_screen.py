"""What is in sight on the TD page."""

from playwright.sync_api import expect

from tests.ui.apps import settings_for


def test_a_remark_keeps_to_its_frame_and_the_menu_and_the_learner_to_the_screen(open_page):
    settings = settings_for("td")
    settings.learners.td.given |= {"episodes": 20, "max_steps": 2}
    you = open_page("td", settings)
    you.page.set_viewport_size({"width": 1366, "height": 650})
    remark = you.page.locator(".st-key-remark p")
    expect(remark).to_be_visible()
    you.button("Step back").click()
    expect(remark).to_be_hidden()

    you.sidebar.get_by_role("button", name="ε decays").click()
    expect(you.page.get_by_role("spinbutton", name="Power")).to_be_in_viewport(ratio=1)
    expect(you.page.get_by_role("spinbutton", name="Power")).to_have_value("3")
    you.press("Escape")

    you.page.set_viewport_size({"width": 390, "height": 800})
    expect(you.figures.first).to_contain_text("estimates")
    expect(you.figures.first).to_be_in_viewport(ratio=1)
