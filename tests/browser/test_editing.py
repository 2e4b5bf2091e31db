from playwright.sync_api import expect

import gridrl
from tests.browser.visitor import centre

AIMA = "...G .#.P S..."


def test_twenty_quick_clicks_paint_twenty_cells_and_quick_undos_all_count(open_page):
    you = open_page("environment", "cliff", tab="edit")
    cells = [(row, column) for row in (0, 1) for column in range(10)]

    def walls(settings):
        return "".join(settings.world.map).count("#")

    you.click_cells(*cells)
    you.expect(lambda s: s.world.map[:2], ("#" * 10 + "..",) * 2)
    you.click_at([centre(you.panel.get_by_role("button", name="Undo"))] * 10)
    you.expect(walls, 10)
    you.click_at([centre(you.panel.get_by_role("button", name="Redo"))] * 5)
    you.expect(walls, 15)


def test_painting_a_cell_twice_a_rectangle_and_a_teleport_that_shrinking_removes(open_page):
    you = open_page("environment", tab="edit")
    corner, near, far = you.centres((0, 0), (1, 2), (2, 3))
    you.drag(near, far)
    you.click_at([corner])
    you.expect_map("#..G .### S.##")
    you.choose("Pit")
    you.click_at([corner])
    you.expect_map("P..G .### S.##")
    you.choose("Teleport")
    you.click_cells((2, 1), (0, 2))
    you.expect_map("P..G .### SA##")
    assert you.settings.world.cells["A"].to == (0, 2)
    you.sidebar.get_by_text("More rules").click()
    you.type("Width", "2")
    expect(you.page.get_by_text("A teleport no longer fits")).to_be_visible()


def test_a_click_counts_just_after_a_change_of_brush_or_of_size(open_page):
    you = open_page("environment", tab="edit", brush="pick-up", brush_reward=1.0)
    [corner] = you.centres((0, 0))
    you.click_at([centre(you.page.get_by_role("radio", name="Mud"))])
    you.page.mouse.click(*corner)
    you.expect(lambda s: s.world.kind_at((0, 0)).reward, -1)
    you.choose("Wall")
    you.sidebar.get_by_text("More rules").click()
    you.page.get_by_role("spinbutton", name="Width").fill("6")
    you.click_cells((0, 2))  # leaving the box is what sends the width
    you.expect_map("A.#G.. .#.P.. S.....")
    you.page.set_viewport_size({"width": 1000, "height": 650})
    you.page.wait_for_function("document.querySelector('.st-key-canvas .marks').clientWidth < 500")
    you.click_cells((2, 5))
    you.expect_map("A.#G.. .#.P.. S....#")


def test_painting_by_keyboard(open_page):
    you = open_page("environment", tab="edit")
    you.figures.wait_for()
    you.page.get_by_role("button", name="By keyboard").focus()
    you.press("Space", "ArrowRight", "ArrowRight", "Shift+ArrowDown", "Space")
    you.expect_map("#.#G .##P S...")


def test_undo_takes_back_policy_strokes_and_keeps_later_learner_settings(open_page):
    you = open_page("planning", tab="paint", action="right")
    you.drag(*you.centres((0, 0), (0, 2)))
    you.expect(lambda s: s.painted[:4], "→→→↑")
    you.select("World", "Cliff")
    you.expect(lambda s: (s.preset, s.painted), ("cliff", ""))
    you.go_to("TD")
    you.type("α", "0.25")
    you.expect(lambda s: s.learners.td.given["alpha"], 0.25)
    undo, redo = (you.sidebar.get_by_role("button", name=name) for name in ("Undo", "Redo"))
    undo.click()
    you.expect(lambda s: (s.preset, s.painted[:4]), ("aima", "→→→↑"))
    undo.click()
    you.expect(lambda s: s.painted, "")
    redo.click()
    you.expect(lambda s: s.painted[:4], "→→→↑")
    assert you.settings.learners.td.given["alpha"] == 0.25


def test_typed_text_survives_a_click_on_the_grid(open_page):
    you = open_page("environment", tab="edit", tool="text")
    you.page.get_by_role("textbox", name="Map").fill("S.#\n..G")
    you.figures.click()
    you.expect_map("S.# ..G")


def test_a_quick_click_imports_the_new_text_and_reset_ignores_an_undone_world(open_page):
    you = open_page("environment", tab="edit", tool="load")
    you.type("Discount", "0.9")
    you.expect(lambda s: s.world.gamma, 0.9)
    box = you.page.get_by_role("textbox", name="Paste a map")
    box.fill("S.G")
    you.figures.wait_for()
    expect(box).to_be_focused()
    box.fill("S..\n.#G")
    you.button("Use this world").dblclick()
    you.expect_map("S.. .#G")
    you.page.get_by_role("tab", name="Edit").click()
    you.expect(lambda s: s.environment.tab, "edit")
    expect(you.page.get_by_placeholder("Your own world")).to_have_value("")
    expect(you.page.get_by_text("That change was not made")).to_have_count(0)
    you.panel.get_by_role("button", name="Undo").click()
    you.expect_map(AIMA)
    you.button("Reset").click()
    you.expect(lambda s: s.world, gridrl.preset("aima"))


def test_a_refused_upload_leaves_no_preview_to_use(open_page):
    you = open_page("environment", tab="edit", tool="load")

    def upload(content):
        file = {"name": "room.csv", "mimeType": "text/csv", "buffer": content}
        you.page.locator("input[type=file]").set_input_files(file)

    upload(b"S.G")
    you.figures.wait_for()
    upload(b"\x89PNG\xff\xfe\x00")
    expect(you.panel.get_by_role("alert")).to_be_visible()
    expect(you.figures).to_have_count(0)
    you.button("Use this world").click()
    you.type("Noise", "0.3")
    you.expect(lambda s: (s.world.noise, s.preset), (0.3, "aima"))
    upload("\ufeff;;2\r\nS;X;-0,5\r\n".encode())
    you.figures.wait_for()
    you.button("Use this world").click()
    you.expect_map("..A S#B")


def test_a_double_click_paints_and_the_preset_can_then_be_chosen_again(open_page):
    you = open_page("environment", tab="edit")
    you.click_cells((0, 0), (0, 0), (0, 0), (0, 1))
    you.expect_map("##.G .#.P S...")
    expect(you.page.get_by_role("combobox", name="World")).to_have_value("")
    you.select("World", "AIMA")
    you.expect_map(AIMA)
    you.click_cells((0, 2))
    you.expect_map("..#G .#.P S...")
    expect(you.page.get_by_role("combobox", name="World")).to_have_value("")
    you.select("World", "AIMA")
    you.expect_map(AIMA)


def test_undo_outlasts_back_and_leaves_no_text_behind(open_page):
    you = open_page("environment", tab="edit", tool="text")
    box = you.page.get_by_role("textbox", name="Map")
    undo = you.sidebar.get_by_role("button", name="Undo")
    assert "monospace" in box.evaluate("box => getComputedStyle(box).fontFamily")
    for rows in ("S.G", "S..G"):
        box.fill(rows)
        box.blur()
        you.expect_map(rows)
    undo.click()
    expect(box).to_have_value("S.G")
    you.go_to("Planning")
    expect(you.page.get_by_role("tab", name="Iterate")).to_be_visible()
    you.expect_map("S.G")
    you.travel(-1)
    undo.click()
    you.expect_map(AIMA)


def test_undo_brings_back_text_that_was_still_in_its_box_at_back(open_page):
    you = open_page("environment", tab="edit", tool="text")
    box = you.page.get_by_role("textbox", name="Map")
    box.fill("S.G")
    you.press("Control+Enter")
    you.expect_map("S.G")
    box.fill("S..G")
    you.travel(-1)
    you.expect_map("...G .#.P S...")
    you.panel.get_by_role("button", name="Undo").click()
    you.expect_map("S..G")
