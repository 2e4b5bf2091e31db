import numpy as np
import pytest
from pytest import approx

import gridrl
from gridrl.charts import curves

AIMA = gridrl.preset("aima")


def test_the_chart_of_a_partial_study_says_so():
    found = gridrl.study(AIMA, ["sarsa"], "alpha", [0.2], seeds=50, episodes=200, budget=30_000)
    assert "partial" in curves.parameter_study(found).title


def test_charts_mark_the_change_and_use_the_optimum_in_force():
    world = gridrl.preset("shortcut-maze")
    before, after = 0.95**15, 0.95**9
    result = gridrl.compare(world, ["q_learning"], seeds=2, total_steps=6000)
    lines = curves.learning_curves(result, "policy_value", "steps").data
    assert list(lines["marks"].x) == approx([3000])
    assert list(lines["levels"]["mean"]) == approx([before, after])
    assert list(curves.seed_dots(result).data["levels"]["mean"]) == approx([after])
    short = gridrl.compare(world, ["q_learning"], seeds=2, total_steps=500)
    assert list(curves.seed_dots(short).data["levels"]["mean"]) == approx([before])
    assert curves.learning_curves(short, "cumulative_reward", "updates").data["marks"].empty


@pytest.mark.parametrize(("rule", "levels"), [("epsilon_greedy", 2), ("softmax", 0)])
def test_return_levels_are_for_epsilon_greedy(rule, levels):
    result = gridrl.compare(AIMA, ["sarsa"], seeds=1, episodes=5, epsilon=0.1, exploration=rule)
    assert len(curves.learning_curves(result).data["levels"]) == levels


@pytest.mark.parametrize("x", ["episodes", "steps"])
@pytest.mark.parametrize("length", ["episodes", "total_steps"])
def test_a_curve_that_stops_before_some_runs_do_says_why(length, x):
    result = gridrl.compare(AIMA, ["sarsa"], seeds=3, **{length: 200})
    figure = curves.learning_curves(result, "return", x)
    stops_early = figure.data["series"].x.max() < result.runs[x].max()
    assert stops_early == (x not in length)
    assert ("shortest run" in str(figure.spec["title"])) == stops_early


@pytest.mark.parametrize(
    ("preset", "measure", "least", "most"),
    [
        ("aima", "policy_value", -np.inf, 0.74531),
        ("aima", "value_error", 0, np.inf),
        ("frozen-lake", "policy_value", 0, 0.54203),
        ("frozen-lake", "return", 0, 1),
        ("cliff", "return", -np.inf, -13),
        ("cliff", "steps", 1, np.inf),
    ],
)
def test_no_band_passes_what_is_possible(preset, measure, least, most):
    world, shared = gridrl.preset(preset), {"seeds": 2, "episodes": 60}
    result = gridrl.compare(world, ["q_learning"], **shared)
    study = gridrl.study(world, ["q_learning"], "alpha", [0.1, 0.9], **shared)
    whole = result.curves(measure)
    assert whole.low.min() < least or whole.high.max() > most
    figures = curves.learning_curves(result, measure), curves.seed_dots(result, measure)
    for figure in (*figures, curves.parameter_study(study, measure)):
        bands = figure.data["series"]
        assert not (bands.low < least).any() and not (bands.high > most + 1e-9).any()
