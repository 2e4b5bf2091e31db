"""A learner gets settings that suit it on a preset, however the visitor comes to it."""

from itertools import product

import pytest

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.settings import links
from gridrl.settings.learners import Chosen, Learners
from gridrl.settings.requests import comparison_of
from gridrl.settings.whole import Settings
from gridrl.worlds.presets import PRESETS


@pytest.mark.parametrize("preset", PRESETS)
def test_every_way_to_a_learner_gives_the_same_settings(preset):
    assert PRESETS[preset].exceptions.keys() <= LEARNERS.keys()
    for before, name in product(["mc_off_policy", "dyna_q", "actor_critic"], LEARNERS):
        chosen = Chosen.suited(before, preset)
        chosen.switch(name, preset)
        assert chosen.settings == Chosen.suited(name, preset).settings

    learners = Learners.suited_to("cliff")
    learners.monte_carlo.switch("mc_off_policy", "cliff")
    learners.entries[0].switch("n_step_sarsa", "cliff")
    carried = learners.carried_over("cliff", preset)
    assert carried.monte_carlo.settings == Chosen.suited("mc_off_policy", preset).settings
    assert carried.entries[0].settings == Chosen.suited("n_step_sarsa", preset).settings


@pytest.mark.parametrize(("episodes", "then"), [(200, 2000), (30, 30)])
def test_compare_runs_as_long_as_an_entry_needs_unless_told(episodes, then):
    settings = Settings.fresh("windy")
    settings.compare.episodes = episodes
    settings.switch(settings.learners.entries[0], "mc_control")
    assert settings.compare.episodes == then


def test_a_default_that_the_visitor_went_back_to_stays():
    chosen = Chosen.suited("q_learning", "aliased")
    chosen.given["features"] = "table"
    chosen.switch("sarsa", "aliased")
    assert chosen.settings["features"] == "table"


def test_a_visitors_own_setting_stays():
    learners = Learners.suited_to("cliff")
    learners.entries[0].given["alpha"] = 0.25
    learners.entries[0].switch("mc_control", "cliff")
    assert learners.carried_over("cliff", "casino").entries[0].settings["alpha"] == 0.25


@pytest.mark.parametrize(
    ("preset", "name", "least"),
    [
        *product(["cliff", "windy"], ["mc_control", "mc_exploring_starts", "n_step_sarsa"], [-30]),
        ("frozen-lake-8x8", "expected_sarsa", 0.3),
        *product(["cliff", "windy"], ["mc_off_policy"], [-18]),
        ("dyna-maze", "mc_exploring_starts", 0.3),
        ("dyna-maze", "mc_off_policy", 0.3),
    ],
)
def test_a_learner_succeeds_as_it_comes(preset, name, least):
    settings = Chosen.suited(name, preset).settings | {"seed": 100}
    assert gridrl.score(gridrl.train(gridrl.preset(preset), name, **settings)).policy_value > least


@pytest.mark.parametrize(("cap", "steps"), [(None, 2 * 9), (1000, 1000)])
def test_a_link_keeps_the_off_policy_step_cap(cap, steps):
    settings = Settings.fresh("aima")
    settings.learners.monte_carlo.switch("mc_off_policy", "aima")
    if cap:
        settings.learners.monte_carlo.given["max_steps"] = settings.compare.max_steps = cap
    opened = links.from_query(links.to_query(settings))
    for given in (opened.learners.monte_carlo.settings, comparison_of(opened)[1]):
        run = gridrl.train(opened.world, "mc_off_policy", **given | {"episodes": 1})
        assert run.settings["max_steps"] == steps
