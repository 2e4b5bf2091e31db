import gridrl
from gridrl.ui.panels.compare.verdict import shorter_is_better, verdict


def test_diverged_runs_are_said():
    settings = {"seeds": 3, "episodes": 50, "trace_decay": 1, "alpha": 1}
    result = gridrl.compare(gridrl.preset("random-walk-19"), ["td_lambda"], **settings)
    assert "**diverged** for 3 seeds" in verdict(result)


def test_fewer_steps_count_only_where_every_episode_ends_well():
    assert shorter_is_better(gridrl.preset("windy")) and shorter_is_better(gridrl.preset("cliff"))
    result = gridrl.compare(
        gridrl.preset("frozen-lake"),
        [{"algorithm": "sarsa", "epsilon": e} for e in (1, 0.1)],
        episodes=1000,
    )
    assert result.leader("steps", lower_is_better=True) and "fewest" not in verdict(result, "steps")
