from playwright.sync_api import expect

from gridrl.settings.whole import Settings
from tests import serving
from tests.browser.visitor import Visitor


def test_the_pad_is_in_view_and_still_and_the_words_say_tap(browser, address):
    """The gambler has a tall figure, and a pad whose buttons come and go."""
    screen = {"width": 390, "height": 800}
    with browser.new_context(viewport=screen, has_touch=True, is_mobile=True) as phone:
        you = Visitor(phone.new_page())
        you.page.goto(serving.link(address, "environment", Settings.fresh("gambler")))
        expect(you.figures).to_be_visible()
        buttons = you.page.locator(".pad button")
        expect(buttons.last).to_be_in_viewport(ratio=1)
        place = buttons.first.bounding_box()
        count = buttons.count()

        buttons.last.tap()
        expect(buttons).not_to_have_count(count)
        assert buttons.first.bounding_box() == place

        you.page.get_by_role("tab", name="Transitions").tap()
        expect(you.page.get_by_text("Tap any state")).to_be_visible()
        hint = you.page.get_by_role("button", name="By keyboard")
        expect(hint).to_have_css("clip-path", "inset(50%)")


def test_a_schedule_opens_whole_near_the_foot_of_the_screen(browser, address):
    screen = {"width": 390, "height": 750}
    with browser.new_context(viewport=screen, has_touch=True, is_mobile=True) as phone:
        you = Visitor(phone.new_page())
        you.page.goto(serving.link(address, "td", Settings.fresh("aima")))
        expect(you.figures.first).to_be_visible()
        you.page.get_by_test_id("stExpandSidebarButton").tap()
        you.sidebar.get_by_role("button", name="ε decays").tap()
        for name in ("From", "To", "Power"):
            box = you.page.get_by_role("spinbutton", name=name, exact=True)
            expect(box).to_be_in_viewport(ratio=1)
