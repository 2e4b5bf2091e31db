from playwright.sync_api import expect

from gridrl.settings.whole import Settings
from tests.browser.visitor import centre


def actions(settings):
    return [move.action for move in settings.environment.walk]


def test_twenty_quick_keys_and_clicks_all_count_in_order(open_page):
    you = open_page("environment", "cliff")
    up = centre(you.button("Move up"))
    keys = ["up", "right", "right", "left"] * 5
    you.press(*(f"Arrow{key.title()}" for key in keys))
    you.click_at([up] * 5)
    you.expect(actions, keys + ["up"] * 5)
    expect(you.headline).to_contain_text("25 steps")


def test_keys_still_drive_after_other_controls(open_page):
    you = open_page("environment", "cliff")
    you.button("Move up").wait_for()

    def drives():
        before = you.settings
        you.press("ArrowUp")
        you.expect(actions, [*actions(before), "up"])
        assert you.settings.world == before.world

    you.page.get_by_text("Blindfold").click()
    you.expect(lambda s: s.environment.blindfold, True)
    drives()
    you.type("Noise", "0.3")
    you.expect(lambda s: s.world.noise, 0.3)
    drives()
    you.drag(centre(you.sidebar.get_by_role("slider").first), (0, 300))
    you.expect(lambda s: s.world.gamma, 0)
    drives()
    you.select("World", "AIMA")
    you.expect(lambda s: s.preset, "aima")
    drives()


def test_all_nine_moves_are_in_reach(open_page):
    settings = Settings.fresh()
    settings.world = settings.world.replace(moves=9)
    you = open_page("environment", settings, tab="transitions")
    for option in you.panel.get_by_role("radio").all():
        expect(option).to_be_in_viewport(ratio=0.99)
    expect(you.panel.get_by_role("radio")).to_have_count(9)
