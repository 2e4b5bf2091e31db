"""Heavy work on the pages: partial results, Run, the step limit and reuse."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import streamlit as st

from gridrl.experiments import batches, running, trials
from gridrl.ui.panels.planning import plans
from gridrl.ui.server import cache, jobs, tuning
from gridrl.ui.server.models import worlds_in
from gridrl.ui.server.work import call_job
from tests.ui.apps import button, opened, settings_for, settings_of, text_of

IDLE = SimpleNamespace(done=())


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


def heavy_views():
    """Each kind of long work, on a world that no other test has."""
    views = {
        "flips": ("planning", {"tab": "experiments", "experiment": "flips", "low": -0.1}),
        "race": ("planning", {"tab": "experiments", "experiment": "race"}),
        "sweeps": ("planning", {"tab": "iterate"}),
        "backup": ("planning", {"tab": "backup", "sweep": 3}),
        "run": ("td", {}),
        "replay": ("td", {"tab": "update"}),
        "comparison": ("compare", {"seeds": 2, "episodes": 7}),
        "study": ("compare", {"tab": "study", "seeds": 2, "episodes": 7, "values": "0.2, 0.4"}),
    }
    return [pytest.param(page, view, id=name) for name, (page, view) in views.items()]


@pytest.fixture(autouse=True)
def no_plan_is_light(monkeypatch):
    monkeypatch.setattr(plans, "LIGHT_VALUES", 0)


def on_its_own_world(page, view, step_reward):
    settings = settings_for(page, **view)
    settings.world = settings.world.replace(step_reward=step_reward)
    return settings


@pytest.mark.parametrize(("page", "view"), heavy_views())
def test_what_is_on_show_does_not_depend_on_the_cache(page, view, monkeypatch):
    app = opened(page, on_its_own_world(page, view, -0.0411))
    shown = text_of(app)
    cache.remembered.clear()
    for name in ("call_job", "batch_job"):
        monkeypatch.setattr(jobs, name, lambda *_: pytest.fail("done again"))
    assert text_of(app.run()) == shown and not app.exception


@pytest.mark.parametrize(("page", "view"), heavy_views())
def test_stop_ends_the_work_and_run_finishes_it(page, view, monkeypatch):
    """The queue is kept busy, and the page is left as it is when Stop comes up."""
    monkeypatch.setattr(jobs, "LIGHT_STEPS", 1)
    settings, gate = on_its_own_world(page, view, -0.0412), threading.Event()
    queue = jobs.shared_pool()
    queue.start(str(view), gate, call_job(f"{page} {view}", gate.wait, None, False, None))
    with monkeypatch.context() as patch:
        patch.setattr(
            jobs, "wait", lambda *_: st.stop() if jobs.current().bar.offers_stop else IDLE
        )
        try:
            app = opened(page, settings)
            button(app, "Stop").click().run()
        finally:
            gate.set()
    assert not app.exception and not app.get("vega_lite_chart")
    monkeypatch.setattr(jobs, "LIGHT_STEPS", 100_000)
    button(app, "Run").click().run()
    assert not app.exception and app.get("vega_lite_chart") and "Partial" not in text_of(app)


@pytest.mark.parametrize("experiment", ["flips", "race"])
def test_planning_experiments_keep_to_the_hosts_limit(experiment, monkeypatch):
    monkeypatch.setenv("GRIDRL_STEP_LIMIT", "1000")
    app = opened("planning", settings_for("planning", tab="experiments", experiment=experiment))
    assert "limit of 1,000 steps" in text_of(app)


def test_a_session_holds_one_result_of_a_kind():
    app = opened("td")
    for seed in (1, 2, 3):
        settings_of(app).learners.td.given["seed"] = seed
        assert len(app.run().session_state["session"].jobs.by_key) == 1


def test_stop_in_mid_study_keeps_the_seeds_that_are_done(monkeypatch):
    gate, train = threading.Event(), trials.train

    def held_at_the_third_seed(*arguments, **settings):
        if settings["seed"] == 5002:
            gate.wait(60)
        return train(*arguments, **settings)

    monkeypatch.setattr(trials, "train", held_at_the_third_seed)
    monkeypatch.setattr(batches, "CHUNK_WORK", 1)
    settings = settings_for("compare", tab="study", seeds=6, seed=5000, episodes=7, values="0.2, 1")

    def left_at_two_seeds(*_):
        rerun = jobs.current()
        [job] = rerun._asked.values()
        return st.stop() if rerun.bar.offers_stop and job.result.seeds_done == 2 else IDLE

    monkeypatch.setattr(jobs, "wait", left_at_two_seeds)
    try:
        app = button(opened("compare", settings), "Stop").click().run()
    finally:
        gate.set()
    assert "2 of 6 seeds are done" in text_of(app) and app.get("vega_lite_chart")


def test_stop_on_training_keeps_the_run_through_a_visit_to_another_tab(monkeypatch):
    settings = settings_for("td")
    settings.learners.td.given |= {"episodes": 1_000_000, "seed": 5100}

    def left_in_mid_run(*_):
        time.sleep(0.01)
        rerun = jobs.current()
        [job] = rerun._asked.values()
        steps = sum(progress.steps for progress in list(job.running.values()))
        return st.stop() if rerun.bar.offers_stop and steps > 100_000 else IDLE

    with monkeypatch.context() as patch:
        patch.setattr("gridrl.ui.server.pool.GRACE_SECONDS", 3)
        with monkeypatch.context() as leaving:
            leaving.setattr(jobs, "wait", left_in_mid_run)
            app = opened("td", settings)
        button(app, "Stop").click().run()
    [episodes] = re.findall("after ([0-9,]+) of 1,000,000 episodes", text_of(app))
    assert int(episodes.replace(",", "")) > 3000  # the first picture has 2,000 at most
    for tab in ("update", "training"):
        settings_of(app).view("td").tab = tab
        app.run()
    assert f"after {episodes} of" in text_of(app)


@pytest.mark.parametrize(("page", "tab"), [("td", "training"), ("compare", "policies")])
def test_a_session_keeps_no_model_between_reruns(page, tab):
    settings = settings_for(page, "gambler", tab=tab)
    settings.world = settings.world.replace(goal=9, heads=0.123)
    settings.learners.td.given["episodes"] = settings.compare.episodes = 20
    session = opened(page, settings).session_state["session"]
    held = [world for job in session.jobs.by_key.values() for world in worlds_in(job)]
    for world in (session.settings.world, *held):
        assert not vars(world).keys() & {"model", "layout", "rows"}


def test_a_process_is_tuned_once_however_many_visitors_come_first(monkeypatch):
    calls = []
    monkeypatch.setattr(tuning, "_first_call", threading.Lock())
    monkeypatch.setattr(tuning.gc, "freeze", lambda: calls.append(time.sleep(0.05)))
    with ThreadPoolExecutor(8) as visitors:
        list(visitors.map(lambda _: tuning.tune_process(), range(8)))
    assert len(calls) == 1
