"""n-step TD and TD(λ) on the 19-state random walk (Sutton & Barto, Figs. 7.2 and 12.6)."""

import numpy as np
import pytest
from pytest import approx

import gridrl

WALK = gridrl.preset("random-walk-19")
TRUE_VALUES = np.arange(-9, 10) / 10


def test_its_values_rise_evenly():
    assert gridrl.evaluate(WALK, "uniform").values[0, 1:-1] == approx(TRUE_VALUES)


@pytest.mark.parametrize(
    ("name", "settings", "error"),
    [
        ("n_step_td", {"n": 1, "alpha": 0.8}, 0.347),
        ("n_step_td", {"n": 4, "alpha": 0.4}, 0.269),
        ("td_lambda", {"trace_decay": 0.8, "alpha": 0.3}, 0.261),
    ],
)
def test_the_error_over_the_first_ten_episodes(name, settings, error):
    runs = (
        gridrl.train(WALK, name, episodes=10, snapshots=11, seed=seed, **settings)
        for seed in range(100)
    )
    values = np.array([snapshot.values for run in runs for snapshot in run.snapshots[1:]])
    errors = np.sqrt(((values - TRUE_VALUES) ** 2).mean(axis=1))
    assert errors.mean() == approx(error, abs=0.015)  # three standard errors


@pytest.mark.parametrize("traces", ["accumulating", "replacing"])
def test_td_lambda_is_the_books_vector_form(traces):
    run = gridrl.train(WALK, "td_lambda", episodes=10, alpha=0.3, trace_decay=0.8, traces=traces)
    V = np.zeros(21)
    for episode in run.episodes():
        z = np.zeros(21)
        for (_, s), _, r, next_cell in episode:
            z *= 0.8
            z[s] = z[s] + 1 if traces == "accumulating" else 1
            V += 0.3 * (r + (V[next_cell[1]] if next_cell else 0) - V[s]) * z
    assert abs(V).max() > 0.5 and run.values[0] == approx(V, abs=0.002)  # faint traces are dropped


@pytest.mark.parametrize(
    ("name", "setting"), [("n_step_td", {"n": 1}), ("td_lambda", {"trace_decay": 0})]
)
def test_one_step_is_td_zero(name, setting):
    run = gridrl.train(WALK, name, episodes=10, alpha=0.3, **setting)
    same = gridrl.train(WALK, "td_prediction", episodes=10, alpha=0.3)
    assert run.values.any() and run.values == approx(same.values)
