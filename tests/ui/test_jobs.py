"""Heavy work on the pages: partial results, Run, the step limit and reuse."""

import pytest

from gridrl.experiments import running, trials
from gridrl.ui.server import jobs
from tests.ui.apps import button, opened, settings_for, text_of


@pytest.fixture
def trained(monkeypatch):
    """The seed of each trial that is run."""
    seeds, train = [], trials.train
    monkeypatch.setattr(trials, "train", lambda *a, **k: seeds.append(k["seed"]) or train(*a, **k))
    return seeds


def test_a_long_comparison_shows_its_first_seeds_and_waits_for_run(monkeypatch):
    monkeypatch.setattr(jobs, "UNASKED_STEPS", 100_000)
    settings = settings_for("compare", seeds=12, seed=4100)
    app = opened("compare", settings)
    assert "Partial result" in text_of(app) and app.get("vega_lite_chart")
    assert "Over 12 seeds" in text_of(button(app, "Run").click().run())
    assert "Over 12 seeds" in text_of(opened("compare", settings))  # not behind Run again


def test_the_hosts_limit_holds(monkeypatch):
    monkeypatch.setenv("GRIDRL_STEP_LIMIT", "150000")
    app = opened("compare", settings_for("compare", seeds=100, seed=4200))
    assert "Partial result" in text_of(app) and "Run" not in [b.label for b in app.button]
    monkeypatch.setenv("GRIDRL_STEP_LIMIT", "5000")
    assert "limit of 5,000 steps" in text_of(opened("compare", settings_for("compare", seed=4400)))
    assert "Partial result" in text_of(opened("td"))


def test_more_seeds_reuse_the_runs_already_made(trained):
    for seeds in (2, 3):
        opened("compare", settings_for("compare", seeds=seeds, seed=4500, episodes=7))
    assert trained == [4500] * 3 + [4501] * 3 + [4502] * 3


def test_a_late_seeds_grids_can_be_shown(trained):
    app = opened(
        "compare", settings_for("compare", seeds=12, seed=4600, episodes=7, shown_seed=4611)
    )
    assert len(app.get("vega_lite_chart")) == 4 and not app.error


def test_a_long_run_ends_whole():
    settings = settings_for("td")
    settings.learners.td.given |= {"episodes": 20_000, "seed": 4700}
    assert "After 20,000 episodes" in text_of(opened("td", settings))


@pytest.mark.parametrize("view", [{"tab": "update", "episode": 90_000}, {"grid": "two_epsilons"}])
def test_no_view_spends_a_second_budget(view, monkeypatch):
    monkeypatch.setenv("GRIDRL_STEP_LIMIT", "600000")
    agents, Agent = [], running.Agent
    monkeypatch.setattr(
        running, "Agent", lambda *a, **k: agents.append(Agent(*a, **k)) or agents[-1]
    )
    settings = settings_for("td", **view)
    settings.learners.td.given |= {"episodes": 100_000, "seed": 4800}
    opened("td", settings)
    assert 600_000 <= sum(agent.budget.work for agent in agents) < 610_000 + 2 * jobs.LIGHT_STEPS


def test_another_world_does_not_reuse_the_runs(trained):
    settings = settings_for("compare", seeds=1, seed=4900, episodes=7)
    for noise in (0.1, 0.3):
        settings.world = settings.world.replace(noise=noise)
        opened("compare", settings)
    assert trained == [4900] * 2 * len(settings.learners.entries)
