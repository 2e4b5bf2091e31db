from dataclasses import replace

from playwright.sync_api import expect

from gridrl.settings.whole import Settings
from tests import serving


def test_three_pickups_leave_room_for_numbers_and_the_player(address, visit):
    settings = Settings.fresh("mouse")
    settings.world = replace(settings.world, map=("Sc..", ".#c.", "c..G"))
    you = visit(serving.link(address, "td", settings), height=650)
    expect(you.figures).to_have_count(2)
    expect(you.figures.first).to_contain_text("10.0")
    expect(you.button("Step forward")).to_be_in_viewport(ratio=1)
