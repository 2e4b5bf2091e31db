"""The Monte Carlo and TD pages, for learners with models, features and policies of their own."""

import pytest

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.checking.answers import read_number
from gridrl.experiments.scoring import Scorer
from gridrl.settings.learners import Chosen
from gridrl.ui.panels.learning.algorithm import equations
from gridrl.ui.panels.learning.runs import run_request
from gridrl.ui.panels.learning.sentences import found_by
from gridrl.ui.server.cache import Ready
from gridrl.wording import number
from tests.ui.apps import opened, settings_for, text_of

SHORTCUT = {"total_steps": 4000, "model": "last", "alpha": 1, "epsilon": 0.1}


def page(algorithm, preset="aima", view=(), **chosen):
    family = LEARNERS[algorithm].family
    settings = settings_for(family, preset, **dict(view))
    settings.learners.plain[family] = Chosen.read({"algorithm": algorithm, "episodes": 30} | chosen)
    app = opened(family, settings)
    assert not app.error
    return app, run_request(settings, family)


@pytest.mark.parametrize(
    ("algorithm", "chosen", "options"),
    [
        ("sarsa", {}, "Values, Q, Visits, Low and high ε"),
        ("sarsa", {"exploration": "ucb", "features": "tiles"}, "Values, Q, Visits, Features"),
        ("adp_prediction", {}, "Values, Visits, Model"),
        ("td_prediction", {"features": "plane"}, "Values, Visits, Features, Fit"),
        ("reinforce", {"baseline": False}, "Values, Visits"),
    ],
)
def test_only_the_views_that_apply_are_offered(algorithm, chosen, options):
    app, _ = page(algorithm, **chosen)
    group = next(g for g in app.get("button_group") if g.label == "Show")
    assert ", ".join(group.options) == options


@pytest.mark.parametrize(
    ("algorithm", "chosen", "grid", "words"),
    [
        ("adp_prediction", {}, "model", "the agent has counted"),
        ("sarsa", {"features": "plane"}, "features", "of 3 features"),
        (
            "td_prediction",
            {"features": "plane"},
            "fit",
            "**0.1201**, and TD to its fixed point, at **0.1416**",
        ),
    ],
)
def test_each_view_says_what_it_shows(algorithm, chosen, grid, words):
    assert words in text_of(page(algorithm, view={"grid": grid}, **chosen)[0])


def test_a_run_limited_by_steps_counts_steps_and_its_own_episodes():
    app, request = page("dyna_q_plus", "shortcut-maze", **SHORTCUT)
    assert "After 4,000 steps, on the new map" in text_of(app)
    run = gridrl.train(request.world, request.algorithm, **request.settings)
    view = {"tab": "update", "episode": 3999}
    app, _ = page("dyna_q_plus", "shortcut-maze", view, **SHORTCUT)
    assert f"Episode {len(run.steps)} has" in text_of(app)


def test_a_stochastic_policy_is_given_its_own_exact_value():
    app, request = page("actor_critic")
    run = gridrl.train(request.world, request.algorithm, **request.settings)
    value = gridrl.evaluate(run.world, run.policy).start_value
    assert f"stochastic policy's expected return is **{number(value)}**" in text_of(app)


def test_divergence_is_drawn_and_explained():
    chosen = {"features": "plane", "alpha": 1, "epsilon": 0.5, "episodes": 2000}
    assert "have diverged" in text_of(page("q_learning", "cliff", **chosen)[0])
    app, _ = page("q_learning", "cliff", {"tab": "update", "episode": 1999}, **chosen)
    assert "Episode 2,000" not in text_of(app)


@pytest.mark.parametrize(
    "name", [n for n, each in LEARNERS.items() if "features" in each.parameters]
)
def test_with_features_the_equation_moves_weights(name):
    learner = LEARNERS[name]
    update, _ = equations(learner, learner.settings({"features": "plane"}))
    assert r"\mathbf x(S)" in update and r") \leftarrow" not in update
    assert r"\mathbf" not in equations(learner, learner.settings({}))[0]


def test_the_rule_of_exploration_in_use_is_shown():
    app, _ = page("sarsa", view={"tab": "algorithm"}, exploration="softmax")
    assert r"\tau" in app.latex[1].value and "varepsilon" not in app.latex[1].value


def test_the_snippet_repeats_a_run_whose_map_changed():
    _, request = page("dyna_q_plus", "shortcut-maze", **SHORTCUT)
    run = gridrl.train(request.world, request.algorithm, **request.settings)
    snippet, names = request._replace(ready=Ready(run, run.work)).snippet(), {}
    exec(snippet, names)
    assert "episodes" not in snippet and names["run"].steps.tolist() == run.steps.tolist()


def test_a_policy_that_is_a_shade_worse_is_told_apart_from_the_optimum():
    cells = {"A": {"reward": 1, "to": "end"}, "B": {"reward": 1.00003, "to": "end"}}
    world = gridrl.World(["ASB"], cells, gamma=1, noise=0, step_reward=0)
    run = gridrl.train(world, "q_learning", experience=[[((0, 1), "left", 1, None)]])
    assert "only 3×10⁻⁵ short of the optimum's **1**" in found_by(Scorer(run), run.snapshots[-1])


@pytest.mark.parametrize(("value", "text"), [(-5.134e-9, "−5.134×10⁻⁹"), (2e12, "2×10¹²")])
def test_a_power_of_ten_is_written_out_and_can_be_given_as_an_answer(value, text):
    assert number(value) == text and read_number(text)[0] == value


def test_the_settings_are_in_share_and_not_under_the_figure():
    app, _ = page("sarsa", alpha=0.25)
    assert "α 0.25" not in " ".join(caption.value for caption in app.main.caption)
    app.session_state["share"] = True
    assert "**Settings:** SARSA · " in text_of(app.run())
