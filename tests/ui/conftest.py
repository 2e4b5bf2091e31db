import pickle

import pytest

from gridrl.ui.server import jobs


@pytest.fixture(autouse=True)
def tasks_could_reach_a_worker(monkeypatch):
    """These tests have no workers, so nothing else would notice a task that cannot be sent."""
    call_job = jobs.call_job

    def checked(key, task, early, *rest):
        if getattr(task, "func", task).__module__.startswith("gridrl"):
            sent = pickle.dumps((task, early))
            assert b"gridrl.ui.panels" not in sent  # a worker would have to import every page
        return call_job(key, task, early, *rest)

    monkeypatch.setattr(jobs, "call_job", checked)
