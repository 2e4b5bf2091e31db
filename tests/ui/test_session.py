"""What a session keeps belongs to its world."""

from itertools import product

import pytest

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.parameters import Number
from gridrl.settings import links
from gridrl.settings.learners import Chosen, learner_parameters
from gridrl.settings.whole import Settings
from gridrl.ui.course import navigation
from gridrl.ui.session.inbox import Inbox
from gridrl.ui.session.state import Session
from gridrl.worlds.grid.editing import named_kind, paint, retype
from gridrl.worlds.presets import GROUPS, PRESETS
from gridrl.worlds.walking import drive
from tests.ui.apps import button, opened, settings_for, settings_of


def walked(preset):
    session = Session(Settings.fresh(preset))
    world, walk = session.settings.world, []
    for turn in (0, 1, 1, 0):
        allowed = world.model.actions[world.index[drive(world, [], 0, walk)[1]]]
        walk = drive(world, [allowed[turn % len(allowed)]], 0, walk)[0]
    session.settings.environment.walk = walk
    return session


@pytest.mark.parametrize("preset", PRESETS)
def test_a_walk_lasts_only_while_it_could_have_happened(preset):
    for other in PRESETS.keys() - {preset}:
        (session := walked(preset)).choose_preset(other)
        assert session.settings.environment.walk == []
    (session := walked(preset)).edit_world(lambda world: world.replace(gamma=0.3))
    assert len(session.settings.environment.walk) == 4
    if preset in GROUPS["Grids"].options:
        session.edit_world(lambda world: world.replace(step_reward=-7, bump_reward=None))
    elif preset == "gambler":
        session.edit_world(lambda world: world.replace(heads=1))
    elif preset == "bandit":
        session.edit_world(lambda world: world.replace(deviation=0))
    elif preset == "blackjack":  # it has no rule to change
        return
    else:
        session.edit_world(lambda world: world.with_rewards(lambda *_: -7))
    assert session.settings.environment.walk == []


@pytest.mark.parametrize("preset", GROUPS["Grids"].options)
@pytest.mark.parametrize(("letters", "role"), [("G", "goal"), ("PH", "pit"), ("C", "cliff")])
def test_a_brush_or_a_letter_gives_its_role_whatever_the_rewards(preset, letters, role):
    own = gridrl.preset(preset)
    alike = own.replace(cells={s: kind._replace(reward=-1) for s, kind in own.cells.items()})
    for world in (own, alike):
        floor = world.find(".")
        if not world.find("S"):  # a cliff needs a start to lead to
            world = paint(world, floor[:1], "S")
        row, column = cell = floor[-1]
        rows = [list(line) for line in world.map]
        rows[row][column] = letters[0]
        typed = retype(world, "\n".join(map("".join, rows)))
        for edited in (paint(world, [cell], named_kind(world, letters)), typed):
            assert [mark.role for mark in edited.layout.landmarks if cell in mark.cells] == [role]


def test_any_learner_at_its_limits_can_become_any_other():
    for old, new, end in product(LEARNERS, LEARNERS, ("low", "high")):
        numbers = {n: p for n, p in learner_parameters(old).items() if isinstance(p, Number)}
        chosen = Chosen.of(old, **{name: getattr(p, end) for name, p in numbers.items()})
        chosen.switch(new)
        assert chosen.algorithm == new and Chosen.read(chosen.to_dict()) == chosen


def test_the_course_leaves_your_undo_as_it_was_even_over_a_reload():
    session = Session(Settings.fresh())
    session.choose_preset("cliff")
    session.page = "td"
    navigation.start_course(session)
    lesson_world = session.settings.world
    session.undo()
    assert session.settings.world == lesson_world
    reloaded = Session(links.from_query(links.to_query(session.settings)))
    reloaded.take_over(session.inbox.id)
    for each in (session, reloaded):
        navigation.close(each)
        each.undo()
        assert each.settings.preset == "aima"


def test_an_event_is_applied_once_in_order_and_only_by_its_own_session():
    inbox, got = Inbox(), []
    queue = {"inbox": inbox.id, "events": [[1, "early", "a"], [2, "late", "b"], [3, "early", "c"]]}
    inbox.handlers["early"] = got.append
    assert not inbox.deliver(queue | {"inbox": Inbox().id})
    assert inbox.deliver(queue) and got == ["a"]
    inbox.handlers["late"] = got.append
    assert inbox.deliver(queue) and not inbox.deliver(queue) and got == ["a", "b", "c"]


def test_import_offers_rules_at_once_and_forgets_them_with_the_map():
    app = opened("environment", settings_for("environment", tab="edit", tool="load"))
    app.segmented_control(key="environment.rules").set_value("FrozenLake").run()
    app.text_area[0].set_value("SFFG").run()
    settings = settings_of(button(app, "Use this world").click().run())
    assert settings.world.noise > 0 and settings.environment.rules == "plain"
