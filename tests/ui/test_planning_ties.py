import pytest

from tests.ui.apps import opened, settings_for, text_of


@pytest.mark.parametrize(
    ("gamma", "method", "why"),
    [
        (0.1, "value_iteration", "fade below the tolerance"),  # 0.1^7 is less than 1e-6
        (0, "value_iteration", "only the next reward counts"),
        (0.9, "value_iteration", None),
        (0.1, "policy_iteration", None),
    ],
)
def test_ties_that_a_small_gamma_leaves_are_explained(gamma, method, why):
    settings = settings_for("planning", "four-rooms", method=method)
    settings.world = settings.world.replace(gamma=gamma)
    text = text_of(opened("planning", settings))
    assert "converged" in text
    assert why in text if why else " tie " not in text
