from playwright.sync_api import expect

from gridrl.settings.learners import Chosen
from gridrl.settings.whole import Settings
from tests.browser.visitor import centre


def comparing(*algorithms):
    settings = Settings.fresh()
    settings.learners.entries = list(map(Chosen.of, algorithms))
    settings.compare.episodes, settings.compare.seeds = 20, 2
    return settings


def algorithms(settings):
    return [entry.algorithm for entry in settings.learners.entries]


def test_a_double_click_on_remove_removes_one_entry(open_page):
    you = open_page("compare", comparing("sarsa", "q_learning", "mc_control"))
    for title, left in (("SARSA", ["q_learning", "mc_control"]), ("Q-learning", ["mc_control"])):
        you.sidebar.get_by_role("button", name=title).click()
        you.click_at([centre(you.button("Remove"))] * 2)
        you.expect(algorithms, left)
        expect(you.button("Remove")).to_have_count(0)


def test_typing_alpha_then_epsilon_in_one_of_two_like_entries(open_page):
    you = open_page("compare", comparing("sarsa", "sarsa"))
    you.sidebar.get_by_role("button", name="SARSA").last.click()
    for symbol in "αε":
        you.hold_constant(symbol)
        you.page.get_by_role("spinbutton", name=symbol).wait_for()
    for symbol, text in (("α", "0.25"), ("ε", "0.375")):
        you.page.get_by_role("spinbutton", name=symbol).click()
        you.press("Control+a", *text)
    you.press("Enter")
    you.expect(
        lambda s: [s.learners.entries[1].given[n] for n in ("alpha", "epsilon")], [0.25, 0.375]
    )
    assert you.settings.learners.entries[0] == Chosen.of("sarsa")


def test_a_slider_and_its_box_follow_each_other(open_page):
    you = open_page("environment")
    track = you.sidebar.get_by_role("slider", name="Noise")
    x, y = centre(track)
    you.drag((x, y), (x + 400, y))
    you.expect(lambda s: s.world.noise, 1)
    expect(you.page.get_by_role("spinbutton", name="Noise")).to_have_value("1")
    you.type("Noise", "0.35")
    expect(you.page.get_by_role("slider", name="Noise")).to_have_value("0.35")
    you.type("Noise", "")
    expect(you.page.get_by_role("spinbutton", name="Noise")).to_have_value("0.35")


def test_a_policy_that_no_longer_fits_gives_way(open_page):
    you = open_page("planning", method="evaluation", policy="down")
    you.select("World", "Random walk")
    you.expect(lambda s: s.preset, "random-walk")
    expect(you.figures.first).to_contain_text("0.5")
    expect(you.page.get_by_test_id("stAlertContentError")).to_have_count(0)


def test_a_study_keeps_its_figure_when_its_parameter_changes(open_page):
    settings = comparing("n_step_sarsa")
    you = open_page("compare", settings, tab="study", parameter="n", values="2, 4")
    you.figures.first.wait_for()
    you.select("Vary", "ε")
    you.expect(lambda s: s.compare.parameter, "epsilon")
    expect(you.figures.first).to_contain_text("ε")
    expect(you.page.get_by_test_id("stAlertContentError")).to_have_count(0)


def test_quick_steps_of_a_slider_are_not_undone_by_its_box(open_page):
    you = open_page("planning")
    you.page.get_by_role("slider", name="Noise").focus()
    you.press(*["ArrowRight"] * 20)
    you.expect(lambda s: round(s.world.noise, 2), 0.4)
    expect(you.page.get_by_role("spinbutton", name="Noise")).to_have_value("0.4")
