"""Learners whose usual settings once suited them badly succeed, on their page and in Compare."""

import pytest

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.settings import links
from gridrl.settings.requests import comparison_of
from gridrl.settings.whole import Settings
from tests.benchmarks.survey import NEAR, as_an_entry, on_its_page, shortfall, shortfalls

STARTS = "mc_exploring_starts"


@pytest.mark.parametrize(
    ("preset", "name", "seeds", "least"),
    [
        ("aima", STARTS, 20, 18),
        ("aima", "reinforce", 3, 3),
        ("random-walk-19", "reinforce", 3, 3),
        ("cliff", STARTS, 3, 3),
        ("windy", STARTS, 4, 3),
        ("windy", "double_q", 3, 3),
        ("dyna-maze", STARTS, 3, 3),
        ("dyna-maze", "mc_off_policy", 2, 2),
        ("dyna-maze", "double_q", 3, 3),
        ("dyna-maze", "sarsa_lambda", 2, 2),
        ("four-rooms", STARTS, 3, 3),
        ("four-rooms", "dyna_q_plus", 2, 2),
    ],
)
def test_most_runs_end_near_the_optimum(preset, name, seeds, least):
    given = on_its_page(preset, name)
    checked = LEARNERS[name].settings
    assert checked(as_an_entry(preset, name)) == checked(given)  # so one set of runs tells for both
    assert sum(share <= NEAR for share in shortfalls(preset, name, given, seeds)) >= least


def test_exploring_starts_succeeds_on_a_grid_of_ones_own():
    world = gridrl.preset("aima").replace(map=["....G", ".#..P", "S...."])
    runs = [gridrl.train(world, STARTS, seed=seed) for seed in range(10)]
    assert sum(shortfall(run) <= NEAR for run in runs) >= 9


@pytest.mark.parametrize(("cap", "then"), [(10_000, None), (300, 300)])
def test_compares_cap_gives_way_to_an_entrys_own_unless_told(cap, then):
    settings = Settings.fresh("dyna-maze")
    settings.compare.max_steps = cap
    entry = settings.learners.entries[0]
    settings.switch(entry, STARTS)
    assert settings.compare.max_steps == then
    settings.switch(entry, "sarsa")
    assert settings.compare.max_steps == cap


@pytest.mark.parametrize(("held", "cap"), [(None, None), (1000, 1000), (200, 1000)])
def test_an_earlier_link_keeps_the_long_cap_in_compare(held, cap):
    settings = Settings.fresh("aima")
    settings.switch(settings.learners.entries[0], STARTS)
    settings.learners.entries[0].given["max_steps"] = held  # earlier links hold a number
    entries, shared = comparison_of(links.from_query(links.to_query(settings)))
    result = gridrl.compare(settings.world, entries, seeds=1, **shared | {"episodes": 1})
    assert result.entries[0].settings["max_steps"] == cap
