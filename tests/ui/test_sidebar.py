import pytest

from gridrl.algorithms import LEARNERS
from gridrl.declaring import ALPHA, EPSILON
from gridrl.learning.schedules import Schedule
from gridrl.settings.learners import Chosen
from tests.ui.apps import choose_schedule, number, opened, settings_for, settings_of


def controls(app):
    kinds = "selectbox", "number_input", "text_input", "toggle"
    return {widget.key for kind in kinds for widget in app.sidebar.get(kind)}


@pytest.mark.parametrize("name", LEARNERS)
def test_few_settings_show_and_the_rest_can_be_unfolded(name):
    page, chosen = LEARNERS[name].family, Chosen.of(name)
    settings = settings_for(page, tab="algorithm")
    settings.learners.plain[page] = chosen
    app = opened(page, settings)
    first = controls(app)
    assert {"world.preset", f"{page}.algorithm", f"{page}.episodes"} <= first and len(first) <= 6
    app.session_state[f"{page}.more"] = True
    assert {f"{page}.seed", f"{page}.max_steps"} <= controls(app.run()) - first


def test_a_rate_has_a_slider_only_while_it_is_constant():
    app = opened("td", settings_for("td", tab="algorithm"))
    with pytest.raises(StopIteration):
        number(app, "td.epsilon")
    choose_schedule(app, "td.epsilon", "constant")
    assert number(app, "td.epsilon") == settings_of(app).learners.td.given["epsilon"]
    choose_schedule(app, "td.epsilon", "power")
    assert settings_of(app).learners.td.given["epsilon"] == EPSILON.default


@pytest.mark.parametrize(
    ("rate", "setting", "words"),
    [
        (ALPHA, "1/n", "1 at first, 0.1 by the 10th update, 0.01 by the 100th"),
        (EPSILON, "n^-0.5", "1 at first, 0.32 by the 10th episode, 0.1 by the 100th"),
        (ALPHA, "1 to 0.2, rate 0.9", "1 at first, 0.39 by the 10th episode, 0.2 by the 100th"),
        (EPSILON, "0.9 to 0.1, power 2", "0.9 at first, 0.3 halfway, 0.1 at the end of the run"),
    ],
)
def test_a_schedule_is_told_by_values_that_it_passes_through(rate, setting, words):
    assert rate.milestones(Schedule.of(setting)) == words
