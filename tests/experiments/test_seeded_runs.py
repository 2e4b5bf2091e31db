"""Links promise their numbers, so these runs of the first release must never change."""

import json
from pathlib import Path

import pytest

import gridrl

LINES = (Path(__file__).parents[1] / "data/seeded_runs.jsonl").read_text().splitlines()


@pytest.mark.parametrize("case", [*map(json.loads, LINES)], ids=lambda case: case["algorithm"])
def test_a_seeded_run_keeps_its_numbers(case):
    world = gridrl.preset(case["preset"]).replace(**case["rules"])
    run = gridrl.train(world, case["algorithm"], **case["settings"])
    assert run.steps.sum() == case["steps"]
    assert run.returns.sum() == pytest.approx(case["returns"], abs=1e-8)
    assert run.snapshots[-1].table.sum() == pytest.approx(case["table"], abs=1e-8)
