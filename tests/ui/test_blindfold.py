"""A blindfolded player of a bandit reads its means nowhere on the page."""

import pytest

from gridrl.settings.whole import Settings
from tests.ui.apps import opened


@pytest.mark.parametrize("driver", ["you", "policy"])
@pytest.mark.parametrize("blindfold", [False, True])
def test_the_sidebar_and_share_show_the_means_only_without_a_blindfold(blindfold, driver):
    settings = Settings.fresh("bandit")
    settings.world = settings.world.replace(means="0.125, 0.875")
    settings.environment.blindfold = blindfold
    settings.environment.driver = driver
    app = opened("environment", settings)
    app.session_state["share"] = True
    app.run()
    assert any("0.875" in box.value for box in app.sidebar.text_input) != blindfold
    assert any("0.875" in code.value for code in app.code) != blindfold
    assert any("true mean" in html.proto.body for html in app.get("html")) != blindfold
    assert "Blindfold" in [switch.label for switch in [*app.toggle, *app.checkbox]]
