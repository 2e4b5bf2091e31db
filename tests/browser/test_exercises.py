from playwright.sync_api import expect

from tests.browser.visitor import Visitor


def stranger(browser, url):
    """A visitor who shares no cookies or storage with the others."""
    page = browser.new_context(viewport={"width": 1366, "height": 650}).new_page()
    page.goto(url)
    return Visitor(page)


def answer(you, text):
    you.page.get_by_role("textbox", name="Your answer").fill(text)
    you.button("Check").click()


def test_a_question_is_written_answered_and_handed_in(open_page, browser):
    lecturer = open_page("planning")
    lecturer.page.get_by_role("button", name="Share").click()
    lecturer.button("Write a question on this view").click()
    lecturer.page.get_by_role("textbox", name="Your question").fill("What is *this* cell worth?")
    lecturer.press("Control+Enter")
    lecturer.expect(lambda s: s.exercise.question.text, "What is *this* cell worth?")
    lecturer.click_cells((0, 2))
    expect(lecturer.panel).to_contain_text("The value of (3, 3)")
    lecturer.settle()

    student = stranger(browser, lecturer.panel.locator("code").inner_text())
    expect(student.card).to_contain_text("What is *this* cell worth?")
    expect(student.figures.first).to_be_in_viewport(ratio=0.99)
    answer(student, "0.918")
    expect(student.panel).to_contain_text("reward comes on leaving")
    student.page.get_by_role("button", name="Share").click()
    expect(student.page.get_by_test_id("stPopoverBody")).to_contain_text("For a slide")
    expect(student.page.get_by_role("button", name="Values CSV")).to_have_count(0)
    expect(student.page.locator("body")).not_to_contain_text("0.958")
    student.press("Escape")
    answer(student, "0.958")
    expect(student.panel).to_contain_text("✓ Right")
    student.expect(lambda s: s.exercise.stage, "solved")

    marker = stranger(browser, student.page.url)
    expect(marker.panel).to_contain_text("✓ Right. You answered 0.958.")
    expect(marker.figures.first).to_contain_text("Answer: 0.9578")
    expect(marker.figures.first).to_be_in_viewport(ratio=0.99)
    for visitor in (student, marker):
        visitor.page.context.close()


def test_cells_are_clicked_and_the_tick_survives_a_reload(address, visit):
    you = visit(f"{address}/?lesson=blindfold")
    you.click_cells((0, 0), (0, 1), (3, 3), (1, 0), (3, 3))
    you.expect(lambda s: s.exercise.cells, [(0, 0), (0, 1), (1, 0)])
    you.button("Check").click()
    you.expect(lambda s: s.ticks, ["blindfold"])
    you.button("Next").click()
    you.expect(lambda s: s.lesson, "counting")
    you.page.reload()
    you.page.get_by_role("button", name="Course").click()
    expect(you.page.get_by_role("button", name="Planning against learning")).to_contain_text("✓")
    expect(you.page.get_by_role("button", name="Unreliable moves")).not_to_contain_text("✓")


def test_back_returns_the_author_to_the_form_and_anyone_else_gets_the_question(open_page, browser):
    you = open_page("planning")
    you.page.get_by_role("button", name="Share").click()
    you.button("Write a question on this view").click()
    box = you.page.get_by_role("textbox", name="Your question")
    box.fill("Why?")
    you.press("Control+Enter")
    you.expect(lambda s: s.exercise.question.text, "Why?")
    student = stranger(browser, you.page.url)
    expect(student.page.get_by_role("textbox", name="Your answer")).to_be_visible()
    student.page.context.close()

    you.go_to("TD")
    you.expect(lambda s: s.exercise.question.page, "td")
    expect(box).to_have_value("Why?")

    you.button("Close").click()
    you.expect(lambda s: s.exercise, None)
    you.travel(-1)
    expect(box).to_have_value("Why?")
