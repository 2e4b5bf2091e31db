from playwright.sync_api import expect

import gridrl
from gridrl.worlds.presets import NEW_MDP


def test_a_new_mdp_is_typed_cell_by_cell_with_its_graph_beside_it(open_page):
    you = open_page("td")
    you.select("World", "New MDP")
    you.expect(lambda s: (s.world, s.environment.tab), (NEW_MDP, "edit"))
    table = you.page.get_by_test_id("stDataFrame").locator("canvas").first
    expect(you.figures.first).to_contain_text("risky")
    box = table.bounding_box()

    def type_in(row, share, text):
        you.page.mouse.dblclick(box["x"] + box["width"] * share, box["y"] + 35 * row + 18)
        you.page.locator(".gdg-input").fill(text)
        you.page.keyboard.press("Enter")

    type_in(2, 0.72, "1/3")
    expect(you.headline).to_contain_text("add up to 0.8333333")
    you.settle()
    assert you.settings.world == NEW_MDP and table.bounding_box() == box
    you.panel.get_by_role("button", name="Undo").click()
    you.expect(lambda s: s.environment.draft, "")
    you.panel.get_by_role("button", name="Redo").click()
    expect(you.headline).to_contain_text("add up to 0.8333333")
    you.settle()
    type_in(3, 0.72, "2/3")
    you.expect(lambda s: s.world.rows.probability.tolist(), [1, 1 / 3, 2 / 3, 1])
    type_in(4, 0.52, "Ned")
    expect(you.headline).to_contain_text("End and Ned")
    expect(you.figures.first).to_contain_text("Ned")
    you.panel.get_by_role("button", name="Undo").click()
    you.expect(lambda s: s.world.terminal_states, ["End"])
    you.choose("Grids")
    you.expect(lambda s: s.world, gridrl.preset("aima"))
