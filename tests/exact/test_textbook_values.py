"""The value tables of data/exact_values.jsonl, found in rational arithmetic, to 9 places.

A table has a γ, a policy, and a number of two-array sweeps (null for the exact answer). A null
value is not checked. `printed` is the figure in the world's source, which its preset names.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import gridrl

LINES = (Path(__file__).parents[1] / "data/exact_values.jsonl").read_text().splitlines()
CASES = list(map(json.loads, LINES))


def assert_matches(values, expected, tolerance):
    expected = np.array(expected, float)
    checked = ~np.isnan(expected)
    np.testing.assert_allclose(values[checked], expected[checked], rtol=0, atol=tolerance)


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_tables(case):
    given = gridrl.parse(json.dumps(case["world"]))
    if case["preset"]:
        assert gridrl.preset(case["preset"]) == given
    for table in case["tables"]:
        world, policy, sweeps = (
            given.replace(gamma=table["gamma"]),
            table["policy"],
            table["sweeps"],
        )
        if policy == "optimal" and sweeps:
            results = [gridrl.value_iteration(world, tolerance=0, max_sweeps=sweeps)]
        elif policy == "optimal":
            best = gridrl.solve(world)
            results = [best, gridrl.evaluate(world, best.policy), gridrl.policy_iteration(world)]
        elif sweeps:
            results = [gridrl.evaluate_by_sweeps(world, policy, tolerance=0, max_sweeps=sweeps)]
        else:
            results = [gridrl.evaluate(world, policy)]
        for result in results:
            assert_matches(result.values, table["values"], 2e-9)
            if "printed" in table:
                assert_matches(result.values, table["printed"], table["printed_tolerance"] + 1e-9)
