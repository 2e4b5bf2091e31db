"""The queue and its workers, without Streamlit."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from functools import partial

import psutil
import pytest

import gridrl
from gridrl.ui.server import pool
from gridrl.ui.server.jobs import _Calls
from gridrl.ui.server.pool import Pool
from gridrl.ui.server.turns import Turns
from tests.serving import ROOT

ENDLESS = partial(gridrl.train, gridrl.parse("S.."), "sarsa", episodes=10**9)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def result(queue, key, task):
    with queue.joined(key, _Calls([task])) as job:
        assert job.over.wait(60)
        return job.error or job.result


def test_first_pictures_go_first_and_then_jobs_finish_in_order():
    queue, done, gate = Pool(0), [], threading.Event()
    with ExitStack() as stack:
        first = stack.enter_context(queue.joined("first", _Calls([gate.wait])))
        eventually(lambda: first.running)
        tasks = {
            name: [partial(done.append, f"{name} {part}") for part in ("early", "full")]
            for name in "ab"
        }
        a, b = (stack.enter_context(queue.joined(name, _Calls(tasks[name]))) for name in "ab")
        assert stack.enter_context(queue.joined("a", _Calls([gate.wait]))) is a
        assert queue.ahead_of(b) == queue.ahead_of(a) + 1
        gate.set()
        assert b.over.wait(60)
    assert done == ["a early", "b early", "a full", "b full"]


@pytest.mark.parametrize("workers", [0, 1])
def test_a_job_that_nobody_waits_for_stops(workers, monkeypatch):
    monkeypatch.setattr(pool, "GRACE_SECONDS", 0)
    queue = Pool(workers)
    with queue.joined("endless", _Calls([ENDLESS])) as job:
        eventually(lambda: job.running)
    eventually(lambda: not job.running)
    assert result(queue, "next", partial(abs, -3)) == 3


def test_a_dead_worker_is_replaced_and_errors_reach_the_page():
    queue = Pool(1)
    first = result(queue, "first", os.getpid)
    assert first != os.getpid()
    os.kill(first, signal.SIGTERM)
    assert result(queue, "second", os.getpid) not in (first, os.getpid())
    assert "no algorithm" in str(result(queue, "bad", partial(gridrl.train, gridrl.preset(), "x")))


def test_no_worker_outlives_a_killed_server():
    code = """
import os, time
from gridrl.ui.server.pool import _Process
process = _Process()
print(process.executor.submit(os.getpid).result(), flush=True)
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
    monkeypatch.setattr(pool, "_MEMORY_LIMITS", [tmp_path / "limit"])
    monkeypatch.setattr(pool, "cpu_count", lambda: cores)
    assert pool.worker_count() == workers


def test_turns_go_to_first_pictures_and_then_in_order():
    turns, served = Turns(), []
    for holder in ("x", "y"):
        turns.take(holder, print)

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
