"""The queue and its workers, without Streamlit."""

import gc
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import CancelledError, Future, wait
from functools import partial
from uuid import uuid4

import psutil
import pytest

import gridrl
from gridrl.experiments.comparing import planned_comparison
from gridrl.experiments.training import train_lightly
from gridrl.progress import report
from gridrl.ui.server import host, pool
from gridrl.ui.server.pool import Pool
from gridrl.ui.server.tasks import Order
from gridrl.ui.server.turns import Turns
from gridrl.ui.server.work import batch_job, call_job, stopped_job
from gridrl.ui.server.worker import Worker
from tests.serving import ROOT

ENDLESS = partial(gridrl.train, gridrl.parse("S.."), "sarsa", episodes=10**9)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def started(queue, task, early=None, name=None):
    key = uuid4().hex
    return queue.start(name or key, "visitor", call_job(key, task, early, False, None))


def result(queue, task):
    job = started(queue, task)
    return job.future.exception(60) or job.result.opened()


def test_first_pictures_go_first_and_then_jobs_finish_in_order():
    queue, done, gate = Pool(0), [], threading.Event()
    job = pool.Job(None)
    a, b = pool.Job(None), pool.Job(None)
    a.began, b.began = 1, 2
    for each in (job, a, b):
        each.future = Future()
        each.waiters.add("visitor")
    first = queue.submit(job, lambda: done.append("first") or gate.wait(), 0)
    eventually(lambda: done)
    tasks = [(a, 2, "a long"), (b, 1, "b full"), (a, 1, "a full"), (b, 0, "b early")]
    futures = [queue.submit(of, partial(done.append, name), rank) for of, rank, name in tasks]
    assert [queue.ahead_of(each) for each in (job, b, a)] == [0, 1, 2]
    gate.set()
    wait([first, *futures], 60)
    assert done == ["first", "b early", "a full", "b full", "a long"]


def test_equal_requests_share_a_job_and_its_refusal_while_anyone_holds_it():
    queue = Pool(0)
    job = started(queue, partial(gridrl.train, gridrl.preset(), "x"), name="same")
    assert "no algorithm" in str(job.future.exception(60))
    assert started(queue, int, name="same") is job
    del job
    eventually(lambda: gc.collect() is None or queue.join("same", "visitor") is None)


@pytest.mark.parametrize("workers", [0, 1])
def test_a_job_that_nobody_waits_for_stops(workers, monkeypatch):
    monkeypatch.setattr(pool, "GRACE_SECONDS", 0)
    queue = Pool(workers)
    job = started(queue, ENDLESS, early=int, name="endless")
    eventually(lambda: job.result and job.share)
    job.leave("visitor")
    assert isinstance(job.future.exception(60), CancelledError)
    assert queue.join("endless", "visitor") is None
    assert result(queue, partial(abs, -3)) == 3


@pytest.mark.parametrize("workers", [0, 1])
def test_stop_keeps_the_episodes_so_far_and_another_visitor_goes_on(workers):
    queue = Pool(workers)
    world = gridrl.preset("aima")
    task = partial(train_lightly, world, "sarsa", snapshots=3, episodes=10**9)
    job = started(queue, partial(task, budget=10**15), early=partial(task, budget=50))
    try:
        eventually(lambda: job.offers_partial)
        kept = []
        for _ in range(2):
            own = queue.begin(stopped_job(job))
            assert own.future.exception(60) is None
            kept.append(len(own.result.opened().steps))
        assert 1000 < kept[0] < kept[1]
        assert not job.future.done()
    finally:
        job.leave("visitor")


@pytest.mark.parametrize("workers", [0, 1])
def test_a_comparison_shows_progress_before_its_first_trial_ends(workers):
    batch = planned_comparison(gridrl.preset("aima"), ["sarsa"], 2, 10**12, {"episodes": 10**9})
    job = Pool(workers).start("long", "visitor", batch_job(batch))
    try:
        eventually(lambda: job.share)
        assert job.share < 0.5 and not job.result.results
    finally:
        job.leave("visitor")


def slowly_reporting(share):
    for _ in range(6):
        report(1, share)
        time.sleep(0.05)


def test_a_task_does_not_inherit_the_progress_of_the_last():
    worker = Worker()
    for share in (1.0, 0.75, 0.25):
        heard = set()

        def listen(progress, heard=heard):
            heard.add(progress.share)
            return Order.GO_ON

        worker.perform(partial(slowly_reporting, share), listen)
        assert heard <= {0, share}


def test_a_first_picture_does_not_wait_for_long_tasks_to_end():
    queue = Pool(1)
    job = started(queue, ENDLESS)
    eventually(lambda: job.share)
    try:
        assert result(queue, os.getpid) == os.getpid()
    finally:
        job.leave("visitor")


def test_a_dead_worker_is_replaced_even_after_temporary_files_are_cleaned(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    queue = Pool(1)
    first = result(queue, os.getpid)
    assert first != os.getpid()
    shutil.rmtree(tmp_path)
    os.kill(first, signal.SIGTERM)
    assert result(queue, os.getpid) not in (first, os.getpid(), None)
    assert isinstance(result(queue, os.getpid), int)
    assert "no algorithm" in str(result(queue, partial(gridrl.train, gridrl.preset(), "x")))


def test_no_worker_outlives_a_killed_server():
    code = """
import os, time
from gridrl.ui.server.tasks import Order
from gridrl.ui.server.worker import Worker
worker = Worker()
print(worker.perform(os.getpid, lambda progress: Order.GO_ON), flush=True)
time.sleep(60)
"""
    with subprocess.Popen(
        [sys.executable, "-c", code], cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        worker = psutil.Process(int(server.stdout.readline()))
        server.kill()
    eventually(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


@pytest.mark.parametrize(
    ("cores", "memory", "workers"),
    [(1, 4e9, 0), (2, 690e6, 2), (8, 690e6, 2), (2, 5e8, 0), (64, 1e11, 8)],
)
def test_the_pool_is_sized_by_the_quota_and_the_memory(
    cores, memory, workers, monkeypatch, tmp_path
):
    (tmp_path / "limit").write_text(f"{memory:.0f}\n")
    monkeypatch.delenv("GRIDRL_WORKERS", raising=False)
    monkeypatch.setattr(host, "_MEMORY_LIMITS", [tmp_path / "limit"])
    monkeypatch.setattr(host, "cpu_count", lambda: cores)
    assert host.worker_count() == workers


def test_turns_go_to_first_pictures_and_then_in_order():
    turns, served = Turns(), []
    for holder in ("x", "y"):
        turns.take(holder, print, False)

    def wait(name):
        turns.take(name, lambda ahead: None, first_picture=name == "picture")
        served.append(name)
        turns.give_up(name)

    for count, name in enumerate(("a", "b", "picture"), 3):
        threading.Thread(target=wait, args=(name,), daemon=True).start()
        eventually(lambda count=count: len(turns._line) == count)
    turns.give_up("x")
    eventually(lambda: len(served) == 3)
    assert served == ["picture", "a", "b"]
