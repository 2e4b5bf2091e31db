"""What a session keeps belongs to its world."""

from itertools import product

import pytest

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.parameters import Number
from gridrl.settings import links
from gridrl.settings.learners import Chosen, learner_parameters
from gridrl.settings.requests import given_fits
from gridrl.settings.whole import Settings
from gridrl.ui.course import navigation
from gridrl.ui.panels.environment import drafts
from gridrl.ui.panels.learning import given_episodes
from gridrl.ui.session.inbox import Inbox
from gridrl.ui.session.state import Session
from gridrl.worlds.grid.editing import named_kind, paint, retype
from gridrl.worlds.presets import GROUPS, PRESETS
from gridrl.worlds.walking import drive
from tests.ui.apps import button, opened, send, settings_for, settings_of


def walked(preset):
    session = Session(Settings.fresh(preset))
    world, walk = session.settings.world, []
    for turn in (0, 1, 1, 0):
        allowed = world.model.actions[world.places.state_index[drive(world, [], 0, walk)[1]]]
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
        session.edit_world(lambda world: world.replace(means="5, 6, 7"))
    elif preset == "blackjack":  # it has no rule to change
        return
    else:
        session.edit_world(lambda world: world.editor.with_rewards(lambda *_: -7))
    assert session.settings.environment.walk == []
    session.history.undo()
    assert len(session.settings.environment.walk) == 4


@pytest.mark.parametrize("preset", PRESETS)
def test_a_taught_walk_blocks_no_other_world_and_undo_brings_it_back(preset):
    session = walked(preset)
    settings = session.settings
    given_episodes.teach_walk_on_td(session)
    taught = settings.experience
    session.edit_world(lambda world: world.replace(gamma=0.3))
    assert settings.td.source == "given"
    for other in PRESETS.keys() - {preset}:
        session.choose_preset(other)
        assert (settings.td.source, settings.experience) == ("sampled", taught)
        session.history.undo()
        assert (settings.td.source, settings.preset) == ("given", preset)


def test_episodes_give_way_to_an_edit_or_a_taught_walk_until_undo():
    session = walked("aima")
    settings = session.settings
    settings.experience = typed = "(1,1),up,-1,(1,2)"
    settings.starting_table = "1 2"
    given_episodes.teach_walk_on_td(session)
    assert settings.experience != typed and given_fits(settings)
    session.edit_world(lambda world: world.replace(moves=2))
    assert settings.td.source == "sampled" and "Your episodes" in session.notice
    session.history.undo()
    session.history.undo()
    assert (settings.experience, settings.starting_table) == (typed, "1 2")


@pytest.mark.parametrize(
    "change",
    [
        lambda session: session.paint_policy(["warm"], "fast"),
        lambda session: session.edit_world(lambda world: world.replace(gamma=0.3)),
        lambda session: drafts.store(session, "half a table"),
        lambda session: session.choose_preset("cliff"),
        given_episodes.teach_walk,
    ],
)
def test_undo_brings_back_whatever_back_took_away(change):
    session = walked("racing-car")
    address = links.to_query(session.settings)
    change(session)
    back = Session(links.from_query(address))
    back.take_over(session.inbox.id)
    back.history.undo()
    assert back.settings == session.settings
    back.history.redo()
    assert back.settings.world == gridrl.preset("racing-car") and not back.settings.painted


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
    session.history.undo()
    assert session.settings.world == lesson_world
    reloaded = Session(links.from_query(links.to_query(session.settings)))
    reloaded.take_over(session.inbox.id)
    for each in (session, reloaded):
        navigation.close(each)
        each.history.undo()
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
    second_click = button(app, "Use this world").click().root.get_widget_states()
    settings = settings_of(app.run())
    app._run(second_click)
    assert settings.world.noise > 0 and settings.environment.rules == "plain"


@pytest.mark.parametrize(
    ("box", "typed", "brush", "reward"),
    [
        ("pick-up", "1", "Mud", -1),
        ("mud", "-1", "Pick-up", 1),
        ("pick-up", "5", "Mud", 5),
        ("mud", "1", "Mud", 1),
        ("none", "", "Mud", -1),
    ],
)
def test_a_stroke_paints_the_reward_that_its_brush_will_show(box, typed, brush, reward):
    settings = settings_for("environment", tab="edit", brush="pick-up", brush_reward=1.0)
    shown = {"environment.brush": brush, f"environment.brush_reward.{box}": typed}
    stroke = {"corners": [[0, 0], [0, 0]], "map": "aima grid", "shown": shown}
    app = send(opened("environment", settings), "environment.edit.picker", stroke)
    assert settings_of(app).world.kind_at((0, 0)).reward == reward


@pytest.mark.parametrize(
    ("preset", "kind", "label", "typed", "reason"),
    [
        ("bandit", "text_input", "The arms' means", "1, 2, 1..5", "1..5"),
        ("bandit", "text_input", "The arms' means", "1, " * 3000, "9,000 characters"),
        ("aima", "text_area", "Map", "S..G\n.#.", "row"),
    ],
)
def test_refused_text_stays_in_its_box_with_its_reason(preset, kind, label, typed, reason):
    def box():
        return next(each for each in getattr(app, kind) if each.label == label)

    app = opened("environment", settings_for("environment", preset, tab="edit", tool="text"))
    session = app.session_state["session"]
    box().set_value(typed).run()
    session.choose_preset("cliff")
    app.run()
    assert not app.error
    session.history.undo()
    app.run()
    assert box().value == typed
    assert reason in app.error[0].value.replace("\\", "")
    assert session.settings.world == gridrl.preset(preset)
    session.history.undo()
    assert not app.run().error
    assert not session.history.steps.earlier
    session.history.redo()
    app.run()
    assert box().value == typed
