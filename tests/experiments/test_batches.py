import io
from random import Random

import joblib
import pandas as pd
import pytest

import gridrl
from gridrl import progress
from gridrl.experiments import batches
from gridrl.experiments.comparing import Comparison, planned_comparison

AIMA = gridrl.preset("aima")


def test_any_number_of_workers_gives_the_same_numbers():
    boldness = 0.5

    @gridrl.learner("From a notebook")
    def mine(agent):
        for episode in agent.episodes():
            for s, a, r, s_next in episode:
                agent.update(s, a, r + boldness * max(agent.Q[s_next]))

    settings = {"seeds": 30, "episodes": 100, "budget": 300_000}
    one, two = (gridrl.compare(AIMA, [mine, "sarsa"], n_jobs=n, **settings) for n in (1, 2))
    assert not one.complete and len(one.trials[0]) > 5
    pd.testing.assert_frame_equal(one.runs, two.runs, check_exact=True)
    studies = [
        gridrl.study(AIMA, [mine], "alpha", [0.1, 0.5], n_jobs=n, **settings) for n in (1, 2)
    ]
    pd.testing.assert_frame_equal(studies[0].table, studies[1].table, check_exact=True)


@pytest.mark.parametrize("backend", ["multiprocessing", "threading"])
def test_any_backend_gives_the_same_numbers(backend):
    def tables(n_jobs):
        settings = {"seeds": 4, "episodes": 20, "n_jobs": n_jobs}
        return (
            gridrl.compare(AIMA, ["sarsa"], **settings).runs,
            gridrl.study(AIMA, ["sarsa"], "alpha", [0.1, 0.5], **settings).table,
        )

    with joblib.parallel_config(backend=backend):
        on_workers = tables(2)
    for found, expected in zip(on_workers, tables(1), strict=True):
        pd.testing.assert_frame_equal(found, expected, check_exact=True)


@pytest.mark.parametrize("seed", range(5))
def test_the_order_in_which_chunks_finish_changes_nothing(seed, monkeypatch):
    monkeypatch.setattr(batches, "CHUNK_WORK", 30_000)
    arguments = AIMA, ["sarsa", "dyna_q"], 12, 40_000 * (seed + 2), {"episodes": 40}
    batch, draw, running = planned_comparison(*arguments), Random(seed), []
    while not batch.finished:
        while len(running) < 4 and (chunk := batch.next_chunk()):
            running.append(chunk)
        batch.add(running.pop(draw.randrange(len(running)))())
    in_order = Comparison.of(planned_comparison(*arguments).run(1))
    pd.testing.assert_frame_equal(Comparison.of(batch).runs, in_order.runs)


def test_exact_evaluations_count_against_the_budget():
    world, heard = gridrl.random_world(20, 20, step_reward=-1), []
    gridrl.solve(world)
    with progress.watching(lambda steps, share: heard.append(steps)):
        result = gridrl.compare(
            world, ["sarsa"], seeds=50, episodes=5, max_steps=20, budget=100_000, n_jobs=1
        )
    assert not result.complete and sum(heard) < 120_000


def test_a_comparison_keeps_only_some_results():
    trials = gridrl.compare(AIMA, ["sarsa"], seeds=12, episodes=1).trials[0]
    assert [trial.result is not None for trial in trials] == [True] * 10 + [False] * 2


@pytest.mark.parametrize("terminal", [True, False])
def test_a_long_call_shows_progress_in_a_terminal_only(terminal, monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    gridrl.compare(AIMA, ["sarsa"], seeds=3, episodes=10)
    assert ("% done" in screen.getvalue()) == terminal


def test_a_bad_number_of_workers_is_refused():
    with pytest.raises(gridrl.GridRLError, match="n_jobs is 0"):
        gridrl.compare(AIMA, ["sarsa"], n_jobs=0)
