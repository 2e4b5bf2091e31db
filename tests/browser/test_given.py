from playwright.sync_api import expect


def test_a_driven_walk_is_taught_and_then_edited_in_the_table(open_page):
    you = open_page("environment", "cliff")
    you.page.get_by_role("button", name="Move up").wait_for()
    you.press("ArrowUp", "ArrowRight")
    you.expect(lambda s: len(s.environment.walk), 2)
    you.page.get_by_role("button", name="Teach an agent this walk").click()
    expect(
        you.page.get_by_text("an error of").or_(you.page.get_by_text("TD error"))
    ).to_be_visible()
    you.settle()

    table = you.page.get_by_test_id("stDataFrame").locator("canvas").first
    table.scroll_into_view_if_needed()
    box = table.bounding_box()
    for row, reward in ((1, "7"), (2, "9")):
        you.page.mouse.dblclick(box["x"] + box["width"] * 0.68, box["y"] + 35 * row + 18)
        you.page.locator(".gdg-input").fill(reward)
        you.page.keyboard.press("Enter")
        you.expect(lambda s, row=row: s.experience.splitlines()[row].split(",")[-3], reward)
        you.settle()
    assert ",up,7," in you.settings.experience

    you.page.mouse.dblclick(box["x"] + box["width"] * 0.68, box["y"] + 35 + 18)
    you.page.locator(".gdg-input").fill("much")
    you.page.keyboard.press("Enter")
    expect(you.page.get_by_test_id("stAlertContentError")).to_be_visible()
    assert table.bounding_box() == box


def test_tab_goes_on_from_one_row_to_the_next(open_page):
    you = open_page("td", source="given")
    table = you.page.get_by_test_id("stDataFrame").locator("canvas").first
    editor = you.page.locator(".gdg-input")
    table.wait_for()
    box = table.bounding_box()
    you.page.mouse.click(box["x"] + box["width"] * 0.15, box["y"] + 35 + 18)
    for row, entries in enumerate(["0 (1,1) up -1 (1,2)", "0 (1,2) up -2 (1,3)"]):
        for column, entry in enumerate(entries.split(), 1):
            expect(
                you.page.locator(f"#glide-cell-{column}-{row}[aria-selected=true]")
            ).to_have_count(1)
            you.page.keyboard.press("Enter")
            editor.fill(entry)
            you.page.keyboard.press("Tab")
    steps = ['0,"(1,1)",up,-1,"(1,2)"', '0,"(1,2)",up,-2,"(1,3)"']
    you.expect(lambda s: s.experience.splitlines()[1:3], steps)
