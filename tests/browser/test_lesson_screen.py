from playwright.sync_api import expect

from gridrl.course.course_file import practice
from tests.browser.visitor import Visitor
from tests.serving import link


def explored(address, name):
    lesson = practice()[name]
    settings = lesson.asking()
    settings.exercise.stage = "shown"
    settings.exercise.reviewing = False
    return link(address, lesson.page, settings)


def expect_sidebar(you, is_open):
    expect(you.sidebar).to_have_attribute("data-collapsed", "false" if is_open else "true")


def test_the_figure_of_an_explored_lesson_has_the_screen(address, visit):
    for name in ("gambler", "blackjack", "bandit"):
        you = visit(explored(address, name), height=650)
        expect_sidebar(you, is_open=False)
        expect(you.figures.nth(1)).to_be_in_viewport(ratio=0.99)
        figure = you.figures.first
        expect(figure).to_be_in_viewport(ratio=0.99)
        card = you.card.bounding_box()
        assert card["x"] + card["width"] <= figure.bounding_box()["x"]
        heights = [figure.bounding_box()["height"] for figure in you.figures.all()]
        assert max(heights) >= 340, name


def test_each_lesson_folds_the_sidebar_once_and_close_brings_it_back(address, visit):
    you = visit(f"{address}/?lesson=flips", height=650)
    expect_sidebar(you, is_open=False)
    expect(you.card.get_by_role("spinbutton")).to_be_in_viewport()
    you.page.get_by_test_id("stExpandSidebarButton").click()
    you.button("Show the answer").click()
    you.expect(lambda s: s.exercise.stage, "shown")
    you.page.reload()
    expect(you.card).to_contain_text("Look for")
    expect_sidebar(you, is_open=True)

    you.button("Next").click()
    expect_sidebar(you, is_open=False)
    you.expect(lambda s: s.lesson, "robot")
    you.button("Close").click()
    expect_sidebar(you, is_open=True)
    assert you.page.evaluate("Object.keys(localStorage).join()").count("Collapsed") == 0


def test_a_short_link_keeps_the_ticks_of_its_tab_only(address, visit):
    settings = practice()["slips"].asking()
    settings.ticks = ["backup"]
    you = visit(link(address, "environment", settings))
    you.page.get_by_role("textbox", name="Your answer").fill("0.9")
    you.button("Check").click()
    you.expect(lambda s: s.ticks, ["backup", "slips"])
    you.page.wait_for_function("sessionStorage['gridrl ticks'].includes('slips')")

    you.page.goto(f"{address}/?lesson=racing-car")
    you.expect(lambda s: (s.lesson, s.ticks), ("racing-car", ["slips", "backup"]))
    with you.page.context.expect_page() as opened:
        you.card.get_by_role("link").click()
    with opened.value as page:
        Visitor(page).expect(lambda s: s.ticks, ["slips", "backup"])

    other_tab = visit(f"{address}/?lesson=slips")
    other_tab.expect(lambda s: (s.lesson, s.ticks), ("slips", []))
