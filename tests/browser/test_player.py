from playwright.sync_api import expect


def position(you):
    return you.page.get_by_role("slider", name="Position")


def test_tab_and_space_play_with_no_help_from_the_server(open_page):
    you = open_page("planning")
    grid = you.figures.first
    expect(grid).to_contain_text("0.745")
    last = position(you).get_attribute("max")
    expect(position(you)).to_have_value(last)
    you.sent.clear()
    position(you).fill("0")
    expect(grid).not_to_contain_text("0.745")
    you.button("Step back").focus()
    you.press("Tab", "Tab", "Space")
    expect(grid).to_contain_text("0.792")
    you.press("Space", "Space", "Shift+Tab", "Shift+Tab", "Space")
    expect(position(you)).to_have_value("2")
    you.press("Tab", "Space", "Space")
    expect(you.button("Play")).to_be_focused()
    you.press("Tab", "Tab", "Space")
    expect(you.button("Speed 4×")).to_have_text("4×")
    you.press("Shift+Tab", "Shift+Tab", "Space")
    expect(position(you)).to_have_value(last)
    expect(grid).to_contain_text("0.745")
    assert not you.sent


def test_one_cursor_moves_the_grid_and_the_curve_and_a_new_run_resets_it(open_page):
    you = open_page("td")
    expect(you.figures).to_have_count(3)
    grid, curve = you.figures.first, you.figures.last
    cursor = curve.locator(".mark-rule.role-mark line[x2='0']")
    values, place = grid.text_content(), cursor.get_attribute("transform")
    position(you).fill("1")
    expect(grid).not_to_have_text(values)
    expect(cursor).not_to_have_attribute("transform", place)
    headline = you.page.locator(".st-key-headline p:visible")
    expect(headline).to_contain_text("After 1 episode, the greedy policy")
    you.page.get_by_role("combobox", name="Curve").click()
    you.page.get_by_role("option", name="Value error").click()
    you.expect(lambda s: s.td.curve, "errors")
    expect(position(you)).to_have_value("1")
    expect(headline).to_contain_text("After 1 episode,")
    you.hold_constant("α")
    expect(position(you)).to_have_value(position(you).get_attribute("max"))
    expect(headline).to_contain_text("After 2,000 episodes")
