"""The best linear fit, and TD's fixed point."""

import numpy as np
import pytest
from pytest import approx

import gridrl

AIMA = gridrl.preset("aima")


@pytest.mark.parametrize(("method", "error"), [("best", 0.1201), ("td", 0.1416)])
def test_the_errors_of_a_plane(method, error):
    fit = gridrl.linear_fit(AIMA, "uniform", features="plane", method=method)
    assert fit.error == approx(error, abs=5e-5)


@pytest.mark.parametrize(
    ("name", "own", "other"), [("mc_prediction", "best", "td"), ("td_prediction", "td", "best")]
)
def test_each_learner_tends_to_its_own_fit(name, own, other):
    runs = [gridrl.train(AIMA, name, features="plane", episodes=4000, seed=s) for s in range(6)]
    values = np.mean([run.values for run in runs], axis=0)

    def distance(method):
        return np.sqrt(np.nanmean((values - gridrl.linear_fit(AIMA, method=method).values) ** 2))

    assert distance(own) < 0.025 < 0.045 < distance(other)


@pytest.mark.parametrize("method", ["best", "td"])
@pytest.mark.parametrize("features", ["table", np.eye(12).reshape(3, 4, 12)], ids=["table", "own"])
def test_a_feature_for_each_cell_fits_exactly(features, method):
    fit = gridrl.linear_fit(AIMA, features=features, method=method)
    assert fit.error == approx(0, abs=1e-6)
    np.testing.assert_allclose(fit.values, gridrl.evaluate(AIMA, "uniform").values, atol=1e-6)


@pytest.mark.parametrize("preset", ["zhao", "four-rooms", "teleport"])
@pytest.mark.parametrize("features", ["plane", "blocks", "fourier", "tiles", "view"])
def test_td_never_beats_the_best_fit(preset, features):
    world = gridrl.preset(preset)
    best, td = (gridrl.linear_fit(world, features=features, method=m) for m in ("best", "td"))
    assert 0 < best.error <= td.error + 1e-9


def test_infinite_values_are_refused():
    with pytest.raises(gridrl.GridRLError, match="infinite"):
        gridrl.linear_fit(AIMA, "down")
