import json

import altair as alt
import pytest

import gridrl
from gridrl import charts
from gridrl.charts import curves, grids, playback, run_curves, updates
from gridrl.charts.figure import line_text
from gridrl.charts.layers import INFINITE
from gridrl.charts.scenes import shared_span
from gridrl.worlds.grid.describing import role
from tests.helpers import world_of

AIMA, CLIFF = gridrl.preset("aima"), gridrl.preset("cliff")


def params(figure):
    return {param["name"]: param.get("value") for param in figure.spec["params"]}


def test_every_public_chart_is_valid_altair_with_its_data():
    run = gridrl.train(AIMA, "sarsa_lambda", episodes=30, snapshots=10)
    plan, rounds = gridrl.value_iteration(AIMA), gridrl.policy_iteration(AIMA, "down")
    result = gridrl.compare(AIMA, ["sarsa", "q_learning"], seeds=2, episodes=20)
    arguments = {
        "world": [AIMA], "values": [gridrl.evaluate(AIMA, "down")], "action_values": [run],
        "visits": [run], "sweeps": [rounds], "training": [run], "episode": [run, run.replay(3)],
        "flips": [gridrl.policy_flips(AIMA, "noise", 0, 1), "noise"], "convergence": [rounds],
        "race": [plan, rounds], "returns": [run], "changes": [run], "learning_curves": [result],
        "seed_dots": [result],
        "parameter_study": [gridrl.study(AIMA, ["sarsa"], "alpha", [0.1, 1], seeds=2, episodes=5)],
    }  # fmt: skip
    for name, given in arguments.items():
        chart = getattr(charts, name)(*given)
        spec = json.loads(json.dumps(chart.to_dict(), allow_nan=False))
        assert isinstance(chart, alt.LayerChart) and any(spec["datasets"].values()), name
    assert any("on" in param for param in charts.sweeps(plan).to_dict()["params"])


def test_worlds_and_results_show_themselves_in_a_notebook():
    for thing in (AIMA, gridrl.solve(AIMA), gridrl.train(AIMA, "sarsa", episodes=5)):
        assert "vega" in thing._repr_mimebundle_(include=None, exclude=None)["text/html"]
    assert "SARSA" in gridrl.compare(AIMA, ["sarsa"], seeds=2, episodes=5)._repr_html_()


def test_unknown_and_infinite_values_are_told_from_zero():
    cells = grids.values(gridrl.train(world_of("SG."), "sarsa", episodes=5)).data["cells"]
    assert cells.v0[0] > 0 and cells.v0.isna()[2]
    assert grids.values(gridrl.evaluate(AIMA, "down")).data["cells"].v0[8] == -INFINITE


def test_mistakes_are_marked():
    figure = grids.values(gridrl.evaluate(AIMA, "up"), exact=gridrl.solve(AIMA))
    assert (figure.data["cells"].w0 > 0).sum() == 6


def test_a_deep_pit_does_not_wash_out_the_scale():
    assert params(grids.values(gridrl.solve(gridrl.preset("berkeley-bridge"))))["span_low"] > -50


def test_a_long_history_is_thinned_and_says_which_sweep_is_shown():
    plan = gridrl.value_iteration(gridrl.preset("frozen-lake-8x8"))
    captions = [line_text(lines[0]) for lines in playback.sweeps(plan).captions]
    assert (
        len(captions) == 80
        and captions[3].startswith("Sweep 3 of 370:")
        and captions[-1].startswith("Sweep 370 of 370")
    )


@pytest.mark.parametrize("name", ["dyna_q", "double_q", "mc_control", "td_prediction"])
def test_an_episodes_last_frame_shows_the_runs_table(name):
    run = gridrl.train(AIMA, name, episodes=4)
    wedges = updates.episode(run, run.replay(3)).data["wedges"].query("last >= 1e9").dropna()
    last = run.snapshots[-1]
    assert sorted(wedges.q) == pytest.approx(sorted(last.table[last.known].ravel()))


def test_reference_lines_lie_only_over_the_same_measure():
    def levels(world, measure, **settings):
        result = gridrl.compare(world, ["sarsa"], seeds=2, episodes=5, **settings)
        return curves.learning_curves(result, measure).data["levels"]["mean"].tolist()

    assert levels(CLIFF, "return", epsilon=0.1) == pytest.approx([-13, -20.71], abs=0.005)
    assert (
        levels(CLIFF, "return")
        == levels(CLIFF, "policy_value", epsilon=0.1)
        == pytest.approx([-13])
    )
    assert levels(CLIFF.replace(gamma=0.9), "return", epsilon=0.1) == levels(CLIFF, "steps") == []


def test_a_mean_that_leaves_runs_out_says_so():
    found = gridrl.study(CLIFF, ["sarsa"], "alpha", [1], seeds=10, episodes=200, epsilon=0.1)
    figure = curves.parameter_study(found, "policy_value")
    assert (
        figure.data["series"].left_out.iloc[0] > 0
        and "left out" in figure.spec["title"]["subtitle"][0]
    )


def test_a_wild_estimate_does_not_wash_out_the_optimum():
    exact = gridrl.solve(CLIFF).by_state.values
    assert shared_span(CLIFF, [exact], [exact * 1000]) == (-29, -1)
    assert shared_span(CLIFF, [exact], [exact * 1.5]) == (-21, -1)


def test_the_line_over_returns_respects_the_step_cap():
    lake = gridrl.preset("frozen-lake").replace(gamma=1)
    figure = run_curves.returns(gridrl.train(lake, "sarsa", episodes=5, max_steps=100))
    assert figure.data["levels"]["mean"].tolist() == pytest.approx([0.7442], abs=5e-5)


@pytest.mark.parametrize("step_reward", [-2, -1, 0, 1])
def test_a_cell_keeps_its_role_as_the_step_reward_varies(step_reward):
    aima, cliff = (world.replace(step_reward=step_reward) for world in (AIMA, CLIFF))
    assert (role(aima, "P"), role(cliff, "G")) == ("pit", "goal")


def test_mistakes_are_found_by_cell_against_a_map_with_other_states():
    before = gridrl.preset("blocking-maze")
    old, new = gridrl.solve(before), gridrl.solve(before.after_change())
    cells = grids.values(new, exact=old).data["cells"]
    wrong = (new.arrows & ~old.arrows).any(axis=-1)
    assert wrong.any() and (cells.w0 > 0).tolist() == wrong.ravel().tolist()
