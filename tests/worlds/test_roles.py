"""A world is small, its roles keep no model alive, and an example declares each rule once."""

import gc
import weakref

import pytest
from pytest import approx

import gridrl
from gridrl.charts import playback
from gridrl.parameters import Count, Number
from gridrl.settings.requests import flips_of
from gridrl.settings.views import PlanningView
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.examples import EXAMPLES
from gridrl.worlds.examples.base import Example
from gridrl.worlds.tables import world as tables

ROLES = ("places", "names", "layout", "rules", "editor", "file", "timeline")


class Lottery(Example):
    example = "lottery"
    own_rules = (Number("luck", "Chance of a win", 0.1), Count("prize", "Prize", 4, high=9))

    def outcomes(self):
        yield "shop", "play", None, self.luck, self.prize
        yield "shop", "play", None, 1 - self.luck, 0
        yield "shop", "save", None, 1, 1


def test_a_world_is_small():
    assert len([name for name in vars(AnyWorld) if not name.startswith("_")]) <= 24


def test_a_rule_that_is_declared_once_has_a_control_and_a_caption():
    rules = Lottery().rules
    assert list(rules.main) == ["gamma", "luck", "prize"]
    assert rules.caption() == "γ 1 · chance of a win 0.1 · prize 4"
    assert rules.control("prize").edit(Lottery(), 7) == Lottery(prize=7)


def test_a_rule_that_is_declared_once_can_be_varied():
    view = PlanningView()
    view.rule = "luck"
    request = flips_of(Lottery(), view)
    assert (request.rule, request.low, request.high) == ("luck", 0, 1)
    found = request.search()
    assert found.points == approx([0.25], abs=1e-5)
    assert "chance of a win from 0" in str(playback.flips(found, "luck").captions)
    with pytest.raises(gridrl.GridRLError, match="one of 'gamma', 'luck'"):
        gridrl.policy_flips(Lottery(), "prize", 1, 9)


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_link_can_name_each_variable_rule_of_an_example(name):
    for rule in gridrl.preset(name).rules.variable:
        assert PlanningView(rule=rule).rule == rule


@pytest.mark.parametrize("name", ["gambler", "blackjack", "bandit"])
def test_no_role_keeps_a_model_alive(name):
    world = gridrl.preset(name).replace(gamma=0.123)
    roles = [getattr(world, role) for role in ROLES]
    model = weakref.ref(world.model)
    gc.disable()  # the model must go at once, without a search for cycles
    try:
        world.forget_model()
        tables._model_of.cache_clear()
        assert roles and model() is None
    finally:
        gc.enable()
