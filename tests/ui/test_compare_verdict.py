import pytest

import gridrl
from gridrl.experiments.comparing import MEASURE
from gridrl.ui.panels.compare.verdict import shorter_is_better, study_verdict, verdict

AIMA = gridrl.preset("aima")


def test_diverged_runs_are_said():
    settings = {"seeds": 3, "episodes": 50, "trace_decay": 1, "alpha": 1}
    result = gridrl.compare(gridrl.preset("random-walk-19"), ["td_lambda"], **settings)
    assert "**diverged** in 3 runs" in verdict(result)


def test_fewer_steps_count_only_where_every_episode_ends_well():
    assert shorter_is_better(gridrl.preset("windy")) and shorter_is_better(gridrl.preset("cliff"))
    result = gridrl.compare(
        gridrl.preset("frozen-lake"),
        [{"algorithm": "sarsa", "epsilon": e} for e in (1, 0.1)],
        episodes=1000,
    )
    assert result.leader("steps", lower_is_better=True) and "fewest" not in verdict(result, "steps")


def test_a_study_names_no_best_among_equals():
    """In a world of one step, every run takes as many steps, and earns the same."""
    world = gridrl.World(["SG"], {"G": {"reward": 1, "to": "end"}}, moves=2)
    flat = gridrl.study(world, ["dyna_q"], "planning_steps", [0, 5], seeds=3, epsilon=1, episodes=1)
    one_seed = gridrl.study(AIMA, ["sarsa"], "epsilon", [0.1, 1], seeds=1, episodes=50)
    for result in (flat, one_seed):
        assert "no value is clearly" in study_verdict(result, "return")


@pytest.mark.parametrize("measure", MEASURE.options)
@pytest.mark.parametrize("preset", ["aima", "cliff"])
def test_a_named_value_is_the_best_point_of_those_ranked(preset, measure):
    values, settings = [0.05, 0.5, 1], {"seeds": 4, "episodes": 60, "max_steps": 100}
    result = gridrl.study(gridrl.preset(preset), ["sarsa"], "epsilon", values, **settings)
    rows, sentence = result.table.query("measure == @measure"), study_verdict(result, measure)
    ranked = rows[rows.left_out == 0]
    ranked = ranked.sort_values(
        "mean", ascending=measure in ("steps", "value_error", "start_error")
    )
    named = [value for value in values if f"**ε {value:g}**" in sentence]
    assert ("not ranked" in sentence) == (len(ranked) < len(rows))
    assert len(named) < max(len(ranked), 1)
    assert ranked.epsilon.iloc[0] in named if named else "no value is clearly" in sentence


def test_a_learner_that_diverged_wins_nothing():
    wild = {"algorithm": "q_learning", "features": "plane", "alpha": 1, "epsilon": 0.5}
    result = gridrl.compare(gridrl.preset("cliff"), [wild, "sarsa"], seeds=3, episodes=2000)
    assert result.summary.diverged.iloc[0] == 3 and result.summary.steps.argmin() == 0
    for measure in MEASURE.options:
        sentence = verdict(result, measure)
        assert "**Q" not in sentence.split(".")[0] and "**SARSA** is clearly behind" not in sentence
