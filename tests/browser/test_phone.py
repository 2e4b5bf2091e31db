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
