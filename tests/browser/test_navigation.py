import re

from playwright.sync_api import expect

from gridrl.settings.whole import Settings
from tests.serving import link, server


def test_a_deep_link_is_whole_as_a_fresh_servers_first_visit(visit):
    with server() as (address, _):
        you = visit(f"{address}/planning")
        expect(you.figures.first).to_contain_text("0.745")
        expect(you.sidebar).to_contain_text("Discount γ")
        expect(you.page.get_by_test_id("stTopNavLink")).to_have_count(5)
        you.page.goto("about:blank")


def test_a_link_may_end_in_a_full_stop_or_a_bracket(address, visit):
    you = visit(link(address, "environment", Settings.fresh("cliff")) + ").")
    you.expect(lambda s: s.preset, "cliff")
    expect(visit(f"{address}/?lesson=return.").card).to_contain_text("Lesson 2")


def test_back_returns_to_earlier_pages_and_settings(open_page):
    you = open_page("environment")
    for noise in (0.3, 0.4):
        you.type("Noise", str(noise))
        you.expect(lambda s: s.world.noise, noise)
    you.go_to("Planning")
    expect(you.page.get_by_role("tab", name="Iterate")).to_be_visible()
    you.expect(lambda s: s.world.noise, 0.4)
    for share in ("40%", "30%"):
        you.travel(-1)
        expect(you.button("Move up")).to_be_visible()
        expect(you.headline).to_contain_text(share)
        you.settle()


def test_back_after_next_shows_the_earlier_lesson_on_its_page(address, visit):
    you = visit(f"{address}/?lesson=return")
    you.button("Show the answer").click()
    you.button("Explore the page").click()
    expect(you.headline).to_contain_text("0.344")
    you.button("Next").dblclick()
    expect(you.card).to_contain_text("Lesson 3")
    you.expect(lambda s: s.lesson, "backup")
    expect(you.card.get_by_role("link")).to_have_attribute("href", f"{address}/?lesson=backup")
    you.travel(-1)
    expect(you.card).to_contain_text("Lesson 2")
    expect(you.headline).to_contain_text("0.344")
    you.travel(1)
    expect(you.card).to_contain_text("Lesson 3")
    expect(you.page).to_have_url(re.compile("/planning"))


def test_a_link_that_the_app_rewrites_makes_one_entry_so_that_back_leaves(address, visit):
    dotted = link(address, "environment", Settings.fresh()) + "."
    for url in (address, f"{address}/?lesson=backup", dotted):
        you = visit(url)
        you.travel(-1)
        assert you.page.url == "about:blank"


def test_closing_the_course_restores_your_world_and_page_after_a_reload(open_page):
    own = Settings.fresh("cliff")
    own.world = own.world.replace(gamma=0.8)
    you = open_page("planning", own, tab="paint")
    you.page.get_by_role("button", name="Course").click()
    you.page.get_by_role("button", name="1. Unreliable moves").click()
    expect(you.card).to_contain_text("Lesson 1")
    you.button("Next").click()
    you.expect(lambda s: s.lesson, "return")
    you.page.reload()
    you.card.get_by_role("button", name="Close").click()
    expect(you.page.get_by_role("tab", name="Your policy", selected=True)).to_be_visible()
    you.expect(lambda s: s, own)
    expect(you.card).to_have_count(0)


def test_nothing_is_drawn_before_the_style_has_loaded(address, browser):
    with browser.new_context() as cold:
        page, held = cold.new_page(), []
        page.route("**/static/js/Html.*.js", lambda route: held.append(route))
        page.goto(f"{address}/planning")
        page.wait_for_selector(".st-key-styled", state="attached")
        page.wait_for_selector("[data-test-script-state=notRunning]")
        expect(page.get_by_role("tab")).to_have_count(0)
        held[0].continue_()
        expect(page.get_by_role("tab", name="Iterate")).to_be_visible()


def test_a_phone_names_the_page(address, visit):
    you = visit(f"{address}/planning", width=390, height=844)
    expect(you.page.get_by_role("heading", name="Planning")).to_be_in_viewport(ratio=1)
