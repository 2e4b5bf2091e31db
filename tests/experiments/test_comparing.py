import numpy as np
import pytest
from pytest import approx
from scipy import stats

import gridrl
from gridrl.experiments.comparing import interval
from tests.helpers import world_of

AIMA = gridrl.preset("aima")


def test_the_random_walk():
    entries = [
        {"algorithm": "td_prediction", "alpha": 0.1},
        {"algorithm": "mc_prediction", "alpha": 0.03},
    ]
    result = gridrl.compare(
        gridrl.preset("random-walk"), entries, seeds=100, episodes=100, initial_value=0.5
    )
    assert result.summary.value_error.tolist() == approx([0.054, 0.091], rel=0.1)
    assert result.leader("value_error", lower_is_better=True) == "TD(0) prediction"


def test_looping_policies_are_counted_and_never_hidden_in_a_mean():
    result = gridrl.compare(
        gridrl.preset("cliff"), ["sarsa", "q_learning"], episodes=500, alpha=0.5, epsilon=0.1
    )
    sarsa, q_learning = (row for _, row in result.summary.iterrows())
    assert (
        0 < sarsa.never_arrive < 10
        and sarsa.policy_value == -np.inf
        and sarsa.value_if_arriving < -14
    )
    assert (q_learning.policy_value, q_learning.gap, q_learning.never_arrive) == (
        approx(-13),
        approx(0),
        0,
    )
    assert result.explore_alike
    assert gridrl.compare(AIMA, ["sarsa", "q_learning"], seeds=1, episodes=1).explore_alike
    assert result.leader("late_return") == "SARSA" and result.leader("policy_value") == "Q-learning"
    curve = result.curves("policy_value").query("entry == 'SARSA'")
    assert curve.left_out.iloc[-1] == sarsa.never_arrive


def test_a_trial_is_the_run_that_train_makes():
    result = gridrl.compare(AIMA, ["sarsa"], seeds=2, seed=5, episodes=50)
    run = gridrl.train(AIMA, "sarsa", seed=6, episodes=50)
    assert result.runs.iloc[1].policy_value == approx(gridrl.evaluate(AIMA, run.policy).start_value)
    assert result.trials[0][1].curves["return"][-1] == approx(run.returns)
    assert result.curves("return", "steps").steps.max() == result.runs.steps.min()


def test_entries_of_one_algorithm_are_told_apart_and_twins_tie():
    entries = [{"algorithm": "sarsa", "alpha": alpha} for alpha in (0.1, 0.5, 0.5)]
    result = gridrl.compare(AIMA, entries, seeds=3, episodes=20)
    assert list(result.summary.index) == ["SARSA, α 0.1", "SARSA, α 0.5", "SARSA, α 0.5 (2)"]
    assert gridrl.compare(AIMA, ["sarsa", "sarsa"], seeds=5, episodes=20).leader("steps") is None


def test_a_tie_is_no_mistake_and_an_unvisited_cell_is_no_answer():
    world = world_of("S. .G", gamma=0.9)
    assert (
        gridrl.score(gridrl.train(world, "q_learning", episodes=300, epsilon=0.3)).optimal_share
        == 1
    )
    assert (
        gridrl.score(gridrl.train(world, "q_learning", episodes=1, max_steps=1)).optimal_share == 0
    )


def test_the_interval_is_students():
    samples = np.array([1.0, 4, 2, 8, 5])
    bounds = interval(np.append(samples, -np.inf)[:, None])
    expected = stats.t.interval(0.95, 4, samples.mean(), stats.sem(samples))
    assert (bounds["low"][0], bounds["high"][0], bounds["left_out"][0]) == approx((*expected, 1))


def test_a_budget_keeps_whole_seeds():
    result = gridrl.compare(AIMA, ["sarsa", "q_learning"], seeds=50, episodes=200, budget=40_000)
    assert not result.complete and 1 < len(result.trials[0]) == len(result.trials[1]) < 50
    with pytest.raises(gridrl.GridRLError, match="limit of 100 steps"):
        gridrl.compare(AIMA, ["sarsa"], budget=100)


def test_a_study_gives_what_separate_comparisons_do():
    found = gridrl.study(AIMA, ["sarsa", "n_step_sarsa"], "n", [4, 1], seeds=3, episodes=40)
    errors = found.table.query("measure == 'value_error'")
    alone = gridrl.compare(AIMA, ["sarsa", "n_step_sarsa"], seeds=3, episodes=40).summary
    assert errors.n.tolist() == [1, 4] and errors["mean"].tolist() == approx(
        alone.value_error.tolist()
    )


def test_a_setting_that_no_entry_takes_is_refused():
    with pytest.raises(gridrl.GridRLError, match="'alhpa'"):
        gridrl.compare(AIMA, ["sarsa"], alhpa=0.1)


def test_a_study_of_the_setting_in_which_entries_differ_has_one_line():
    entries = [{"algorithm": "sarsa", "alpha": alpha} for alpha in (0.1, 0.5)]
    found = gridrl.study(AIMA, entries, "alpha", [0.2, 0.4], seeds=2, episodes=5)
    assert set(found.table.entry) == {"SARSA"} and len(found.table) == 2 * 7


def test_a_partial_study_says_so():
    found = gridrl.study(AIMA, ["sarsa"], "alpha", [0.2], seeds=50, episodes=200, budget=30_000)
    assert not found.table.complete.any() and set(found.table.seeds) == {found.seeds}


def test_results_print_whole_in_a_narrow_old_terminal():
    entries = [{"algorithm": "sarsa_lambda", "alpha": alpha} for alpha in (0.1, "1/n")]
    result = gridrl.compare(AIMA, entries, seeds=2, episodes=5)
    found = gridrl.study(AIMA, entries, "epsilon", [0.1], seeds=2, episodes=5)
    for text, number in (
        (str(result), result.summary.value_error.iloc[1]),
        (str(found), found.table["mean"][3]),
    ):
        assert text.isascii() and max(map(len, text.splitlines())) <= 80
        assert f"{number:.6f}" in text


def test_diverged_runs_are_counted():
    world, settings = (
        gridrl.preset("random-walk-19"),
        {"seeds": 3, "episodes": 50, "trace_decay": 1},
    )
    result = gridrl.compare(world, ["td_lambda"], alpha=1, **settings)
    assert result.summary.diverged.tolist() == [3]
    table = gridrl.study(world, ["td_lambda"], "alpha", [0.001, 1], **settings).table
    assert list(table.groupby("alpha").diverged.max()) == [0, 3]
