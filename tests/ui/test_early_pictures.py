"""A page that waits for a job is redrawn no more than it must be."""

from types import SimpleNamespace

import pytest

from gridrl.ui.server import jobs


@pytest.mark.parametrize(
    ("spent", "share", "expected"),
    [(0.6, 0.0, False), (0.6, 0.1, False), (0.6, 0.5, True), (9, 0.5, False), (9, 1.0, True)],
)
def test_a_job_is_nearly_done_by_its_pace(spent, share, expected, monkeypatch):
    monkeypatch.setattr(jobs, "monotonic", lambda: spent)
    assert jobs._is_nearly_done(SimpleNamespace(began=0, share=share)) is expected
