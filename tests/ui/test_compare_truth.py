"""Compare's sentences, names and figures, on every kind of world."""

from dataclasses import replace

import numpy as np
import pytest

import gridrl
from gridrl.charts import curves, palette, side_by_side
from gridrl.experiments.bandits import with_book_names
from gridrl.experiments.comparing import Comparison, planned_comparison
from gridrl.experiments.ranking import rank
from gridrl.experiments.studies import Study, planned_study
from gridrl.experiments.trials import make_entries
from gridrl.settings.learners import Learners
from gridrl.settings.requests import comparison_of
from gridrl.settings.whole import Settings
from gridrl.ui.panels.compare.summary import _clearest, _table, offered_measures
from gridrl.ui.panels.compare.verdict import study_verdict, verdict
from gridrl.worlds.presets import PRESETS
from tests.worlds.samples import SAMPLES

AIMA = gridrl.preset("aima")
BANDIT = gridrl.preset("bandit")
BANDIT_ENTRIES, _ = comparison_of(Settings.fresh("bandit"))


def compared(world, entries, seeds=3, **settings):
    batch = planned_comparison(world, entries, seeds, None, settings, book_names=True)
    return Comparison.of(batch.run(n_jobs=1))


def test_a_worse_mean_never_ranks_above_a_better_one():
    rng = np.random.default_rng(0)
    for _ in range(300):
        means = rng.normal(size=5).round(1)
        margins = rng.exponential(size=5) ** 2
        ranking = rank(means, margins, False, np.ones(5, bool))
        places = 2 * ranking.behind + ranking.trailing
        assert (np.diff(places[np.argsort(-means)]) >= 0).all()
        assert means[ranking.best].min() >= means.max() - 2 * margins[means.argmax()] - 1e-6


@pytest.mark.parametrize("measure, sign", [("return", 1), ("steps", -1)])
def test_a_study_does_not_name_a_bad_value_for_its_wide_interval(measure, sign):
    result = gridrl.study(AIMA, ["sarsa"], "alpha", [0.1, 0.2, 0.4, 0.6], seeds=2, episodes=2)
    means = sign * np.array([10, 9.95, 8, 5])
    margins = np.array([0.1, 0.1, 0.1, 20])
    rows = result.table[result.table.measure == measure]
    rows = rows.assign(mean=means, low=means - margins, high=means + margins)
    assert "at **α 0.1** or **α 0.2**." in study_verdict(replace(result, table=rows), measure)


def test_the_sentence_names_every_entry_that_a_question_marks_wrong():
    result = compared(AIMA, ["sarsa", "q_learning", "expected_sarsa", "mc_control"], episodes=2)
    result.runs["late_return"] = [10, 10.1, 10.2, 10, 10.1, 10.1, 0, 9, 18, 5, 5.1, 5.2]
    assert result.behind("late_return") == ["Monte Carlo control"]
    assert result.trailing("late_return") == ["Expected SARSA"]
    sentence = verdict(result, "return")
    assert (
        "control** is clearly behind" in sentence and "**Expected SARSA** looks worse" in sentence
    )


def test_where_all_end_optimal_the_first_to_get_there_is_named():
    world = gridrl.World(["S......G"], {"G": {"reward": 1, "to": "end"}}, gamma=0.9)
    result = compared(
        world, ["q_learning", {"algorithm": "dyna_q", "planning_steps": 50}], 5, episodes=30
    )
    assert "every run finds the best route from the start" in verdict(result)
    assert "**Dyna\\-Q** gets there first" in verdict(result)
    twins = compared(world, ["q_learning", "q_learning"], episodes=30)
    assert "no entry is clearly first" in verdict(twins)


@pytest.mark.parametrize("world", [gridrl.preset("racing-car"), *SAMPLES.values()])
def test_never_arriving_is_no_fault_where_the_optimum_never_arrives(world):
    result = compared(world, ["q_learning"], episodes=30, max_steps=20)
    figure = side_by_side.learned(result.entries[0], result.trials[0][0], palette.INK, (0, 1), True)
    assert "loop for ever" not in verdict(result) + str(figure.spec["params"])
    assert ("Can loop for ever" in _table(result)) == (
        world is SAMPLES["quiz"] and not world.rules.is_bandit
    )


@pytest.mark.parametrize("name", ["aima", "gambler", "blackjack"])
def test_a_mean_over_many_starts_is_not_called_the_start(name):
    result = compared(gridrl.preset(name), ["td_prediction"], episodes=20)
    figure = curves.learning_curves(result, "start_error")
    labels = offered_measures(result.world, result.entries)
    for text in (verdict(result, "start_error"), figure.title, labels["start_error"]):
        assert ("the start" in text.replace("the starts", "")) == (name == "aima")
    assert "symlog" in str(figure.spec)


@pytest.mark.parametrize("name", ["gambler", "blackjack"])
def test_games_of_chance_open_on_the_value_of_the_policy(name):
    result = compared(gridrl.preset(name), ["q_learning"], 2, episodes=5)
    assert _clearest(result, list(offered_measures(result.world, result.entries))) == "policy_value"


def test_figures_of_several_seeds_say_when_some_are_missing():
    result = replace(compared(AIMA, ["sarsa"], episodes=5), complete=False)
    study = gridrl.study(AIMA, ["sarsa"], "alpha", [0.1], seeds=3, episodes=5)
    study = replace(study, complete=False)
    figures = (
        curves.learning_curves(result),
        curves.seed_dots(result),
        curves.parameter_study(study),
    )
    assert all("partial: 3 seeds" in figure.title for figure in figures)


def names(entries):
    return [entry.label for entry in with_book_names(BANDIT, make_entries(entries, {}))]


def test_a_bandits_entries_are_named_by_their_settings():
    assert names(BANDIT_ENTRIES) == ["Greedy", "ε-greedy", "Optimistic", "UCB", "Gradient"]
    greedy, exploring, optimistic, *_ = BANDIT_ENTRIES
    assert names([greedy | {"epsilon": 0.01}, exploring]) == ["ε-greedy, ε 0.01", "ε-greedy, ε 0.1"]
    assert names([optimistic | {"initial_value": 1}, "sarsa"]) == ["Greedy", "SARSA"]
    assert (
        gridrl.compare(BANDIT, ["reinforce"], seeds=1, episodes=1).entries[0].label == "REINFORCE"
    )


def test_a_line_of_a_study_has_a_name_that_is_true_at_every_point():
    batch = planned_study(
        BANDIT, BANDIT_ENTRIES, "epsilon", [0, 0.1], 2, None, {"episodes": 5}, book_names=True
    )
    result = Study.of(batch.run(n_jobs=1), "epsilon")
    assert [entry.label for entry in result.entries] == ["ε-greedy", "Optimistic"]


def test_a_bandit_has_arms_and_pulls():
    result = compared(BANDIT, BANDIT_ENTRIES, episodes=20)
    for measure, label in offered_measures(BANDIT, result.entries).items():
        figures = curves.learning_curves(result, measure), curves.seed_dots(result, measure)
        said = f"{label} {verdict(result, measure)} {[figure.spec for figure in figures]}".lower()
        assert "episode" not in said and "action" not in said


@pytest.mark.parametrize("name", [n for n, p in PRESETS.items() if p.world.layout.has_routes])
def test_larger_grids_fade_what_is_off_the_route_and_repeat_no_labels(name):
    world = gridrl.preset(name)
    if not isinstance(world, gridrl.World):
        return
    result = compared(world, ["q_learning"], 1, episodes=1, max_steps=5)
    exact = side_by_side.exact(gridrl.solve(world), "", (0, 1), routes=True)
    learned = side_by_side.learned(
        result.entries[0], result.trials[0][0], palette.INK, (0, 1), True
    )
    is_small = len(world.places) <= 30
    assert ("off_route" in learned.data["cells"]) != is_small
    for figure, is_labelled in ((exact, True), (learned, is_small)):
        texts = list(figure.data["labels"]["text"])
        assert any(text.startswith("r ") or text in ("1", "A") for text in texts) or not is_labelled
        assert is_labelled or not any(
            text.startswith("r ") or text in ("row", "x") for text in texts
        )
    if not is_small:
        row, column = world.layout.starts[0][:2]
        assert not exact.data["cells"]["off_route"][row * world.size[1] + column]


@pytest.mark.parametrize("before", ["racing-car", "cliff", "blackjack"])
def test_a_world_of_your_own_does_not_cost_the_next_preset_its_entries(before):
    carried = Learners.suited_to(before).carried_over(None, "bandit")
    assert carried.entries == Learners.suited_to("bandit").entries


def test_policies_are_not_ranked_against_an_infinite_optimum():
    rows = [("A", "up", "A", 1, 1), ("A", "down", "A", 1, -1), ("B", "up", "B", 1, -1)]
    rows += [("B", "down", "B", 1, 1)]
    world = gridrl.MDP(rows, gamma=1)
    result = gridrl.compare(world, ["sarsa", "mc_control"], seeds=6, episodes=1, max_steps=1)
    assert "not ranked" in verdict(result)
