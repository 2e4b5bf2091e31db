"""Every page on worlds that are no grids."""

import csv
import json
import re
from io import StringIO

import gymnasium
import numpy as np
import pytest

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.course.questions import ASKS
from gridrl.settings import links
from gridrl.settings.exercises import Exercise, Question
from gridrl.settings.learners import Chosen
from gridrl.ui import sharing
from gridrl.ui.panels.environment import drafts
from gridrl.ui.session.state import Session
from gridrl.worlds.presets import NEW_MDP
from gridrl.worlds.tables.text import text_of_rows
from tests.course.asking import key, mark
from tests.course.released import OWN
from tests.helpers import AWKWARD
from tests.ui.apps import PAGES, button, opened, send, settings_for, settings_of, text_of
from tests.ui.test_one_story import assert_snippet_prints_the_sentence, view_of  # noqa: F401
from tests.ui.test_pages import VIEWS, light

CAR = gridrl.preset("racing-car")
TAXI = gridrl.from_gymnasium(gymnasium.make("Taxi-v4"))
CHAIN = gridrl.parse("s,s',p,r\n1,0,1/2,2\n1,1,1/2,2\n0,1,1,-1")
EXAMPLES = "bandit", "gambler", "car-rental", "blackjack", "mouse"
WORLDS = {"awkward": AWKWARD, "chain": CHAIN, "taxi": TAXI} | {
    n: gridrl.preset(n) for n in EXAMPLES
}


def on(world, page, **view):
    settings = light(page, **view)
    settings.world, settings.preset = world, None
    settings.compare.max_steps = settings.learners.on(page).given["max_steps"] = 20
    return settings


def assert_names_stay_text(app):
    for part in (*app.markdown, *app.caption, *app.info):
        assert not re.search(r"\$x\$|<b>|\[a\]\(|:red\[datum", part.value), part.value
    for group in app.get("button_group"):
        assert not re.search(r"\[a\]\(|:red\[datum", str(group.proto.options))
    for chart in app.get("vega_lite_chart"):
        spec = json.loads(chart.proto.spec)
        assert "datum.x]" not in json.dumps(spec["layer"])


# The two pages of learning share their code, and Compare's curves draw no world.
ON_A_WORLD = [
    (page, view)
    for page, view in VIEWS
    if page != "monte_carlo" and view["tab"] != "algorithm" and view.get("x") in (None, "steps")
    if view.get("grid") not in ("model", "features", "fit") and view.get("layer") != "mistakes"
    if view.get("tool") != "load"
]


@pytest.mark.parametrize(("page", "view"), ON_A_WORLD, ids=str)
@pytest.mark.parametrize("name", WORLDS)
def test_every_view_draws(name, page, view):
    if view.get("experiment") == "flips":
        view = view | {"rule": "gamma", "low": 0.9, "high": 0.901}
    settings = on(WORLDS[name], page, **view)
    if view["tab"] == "study":
        settings.learners.entries = settings.learners.entries[:1]
    app = opened(page, settings)
    assert not app.error and app.get("vega_lite_chart")
    assert_names_stay_text(app)


@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_tells_one_story(view_of, name):  # noqa: F811
    page = LEARNERS[name].family
    for tab in ("training", "update"):
        settings = on(AWKWARD, page, tab=tab)
        given = {"episodes": 9, "max_steps": 9, "features": "tiles", "policy": "left"}
        settings.learners.plain[page] = Chosen.of(name, **LEARNERS[name].accepted(given))
        view = view_of(page, settings)
        assert_names_stay_text(view.app)
        assert_snippet_prints_the_sentence(view)
        cells = [
            cell for text in view.csv.values() for row in csv.reader(StringIO(text)) for cell in row
        ]
        assert "'=SUM(A1)" in cells and "=SUM(A1)" not in cells
        for of in {"values", "policy"} & set(view.shown.answer_kinds):
            assert gridrl.check(view.csv[of.capitalize()], view.shown.checked(of), of)


@pytest.mark.parametrize("tab", ["iterate", "backup", "paint"])
@pytest.mark.parametrize("world", [AWKWARD, CAR.replace(gamma=0.9)])
def test_a_plans_snippet_gives_its_table(view_of, world, tab):  # noqa: F811
    view = view_of("planning", on(world, "planning", tab=tab, sweep=2, in_place=True))
    assert view.names["world"] == world
    np.testing.assert_allclose(
        view.tables["Values"].value, world.places.by_state(view.names["values"])
    )


def test_the_sidebar_has_only_the_worlds_own_rules():
    app = opened("planning")
    app.sidebar.get("button_group")[0].set_value("MDPs").run()
    assert settings_of(app).world == CAR and not app.sidebar.number_input
    assert len(app.selectbox(key="world.preset").options) < 10
    app.selectbox(key="world.start").set_value("warm").run()
    assert "start is **2.5**" in text_of(app)
    assert "start is **3**" in text_of(app.selectbox(key="world.start").set_value("").run())
    assert "start is **1.5**" in text_of(send(app, "world.gamma", 0))
    app = app.selectbox(key="world.preset").set_value("new-mdp").run()
    assert settings_of(app).world == NEW_MDP and app.dataframe and "**End**" in text_of(app)


def typed(app, text):
    return app.text_area[0].set_value(text).run()


def test_a_table_that_is_no_mdp_yet_is_kept_beside_the_last_that_was():
    app = opened("environment", settings_for("environment", "racing-car", tab="edit", tool="text"))
    half = text_of_rows(CAR.rows).replace("fast,cool,0.5", "fast,cool,0.25")
    assert "Row 2" in text_of(typed(app, half)) and settings_of(app).world == CAR
    app = opened("environment", settings_of(app))  # as after a reload
    assert app.text_area[0].value == half
    typed(app, half.replace("fast,warm,0.5", "fast,wram,3/4"))
    assert "**wram and overheated**" in text_of(app) and settings_of(app).world.start == "cool"
    typed(app, half.replace("0.25", "0.5").replace("cool", "cold"))
    assert settings_of(app).world.start == "cold" and "The start has no rows" in text_of(app)
    button(app, "Reset").click().run()
    assert settings_of(app).world == CAR and app.text_area[0].value == text_of_rows(CAR.rows)


def test_undo_and_redo_step_through_tables_that_are_no_mdp_yet():
    session = Session(settings_for("environment", "racing-car"))
    view = session.settings.environment
    first = text_of_rows(CAR.rows) + "hot,wait,cool,0.25,0\n"
    second = first + "hot,wait,warm,0.25,0\n"
    for text in (first, second, second + "oops\n"):
        drafts.store(session, text)
    for step, wanted in (
        (session.history.undo, second),
        (session.history.undo, first),
        (session.history.redo, second),
    ):
        step()
        assert view.draft == wanted
    for leave in (
        session.reset,
        lambda: session.choose_preset("cliff"),
        lambda: session.choose_preset("racing-car"),
        lambda: session.bring(CHAIN),
        lambda: drafts.store(session, text_of_rows(CHAIN.rows)),
    ):
        leave()
        assert view.draft == ""
        session.history.undo()
        assert (view.draft, session.settings.world) == (second, CAR)


@pytest.mark.parametrize("page", PAGES)
def test_every_page_and_share_say_that_they_use_an_older_mdp(page):
    settings = on(CAR, page)
    settings.environment.draft = "half a table"
    app = opened(page, settings)
    app.session_state["share"] = True
    assert sharing.OLDER_MDP in text_of(app.run()) and "last valid" in app.sidebar.warning[0].value
    button(app, "Back to the table").click().run()
    assert "Not used yet" in text_of(app) and not app.sidebar.warning


def test_import_takes_a_table_and_refuses_a_bad_or_a_huge_one():
    app = opened("environment", settings_for("environment", tab="edit", tool="load"))
    assert "add up to 0.5" in text_of(typed(app, "s,a,s',p,r\nA,go,B,0.5,1"))
    huge = "s,a,s',p,r\n" + "".join(f"{s},go,{s + 1},1,0\n" for s in range(5000))
    assert "limit is 4,096" in text_of(typed(app, huge))
    assert settings_of(button(app, "Use this world").click().run()).preset == "aima"
    typed(app, text_of_rows(CAR.rows))
    assert (
        settings_of(button(app, "Use this world").click().run()).world.rows.digest
        == CAR.file.written
    )


def test_only_an_allowed_action_is_driven_or_painted():
    app = opened("environment", settings_for("environment", "student"))
    for action in ("quit", "scroll", "study", "quit"):
        send(app, "move", action)
    assert [move.action for move in settings_of(app).environment.walk] == ["scroll", "quit"]
    assert links.from_query(links.to_query(settings_of(app))) == settings_of(app)
    session = Session(settings_for("planning", "student", tab="paint"))
    session.paint_policy(["Phone", "Asleep"], "quit")
    session.paint_policy(["Class 3"], "quit")
    assert session.settings.painted == {"Phone": "quit"} and "not allow quit" in session.refusal
    assert "start is **6**" in text_of(opened("planning", session.settings))


def test_a_world_that_is_too_large_for_a_link_says_so_and_outlasts_a_reload():
    app = opened("planning", on(TAXI, "planning"))
    app.session_state["share"] = True
    assert sharing.TOO_LARGE in text_of(app.run()) and "state" not in app.query_params
    assert "World file" in [each.proto.label for each in app.get("download_button")]
    again = opened("planning", query={"unsaved": app.query_params["unsaved"]})
    assert "Import its file" in text_of(again)
    send(again, "return", app.session_state["session"].inbox.id)
    assert settings_of(again).world == TAXI


@pytest.mark.parametrize("ask", [name for name in ASKS if name not in ("fit_gap", *OWN)])
def test_every_ask_can_be_set_and_shown(ask):
    page = ASKS[ask].pages[-1 if "counted" not in ask else 1]
    settings = on(AWKWARD, page)
    settings.environment.driver = "policy"
    question = Question(page=page, ask=ask, cell="**$x$**", action="=SUM(A1)", next_cell=0)
    assert mark(question, settings, key(question, settings).answer).correct
    for stage in ("writing", "open", "shown"):
        settings.exercise = Exercise.of(question, stage)
        settings.exercise.reviewing = True
        app = opened(page, settings)
        assert not app.error and app.get("vega_lite_chart")
        assert_names_stay_text(app)


@pytest.mark.parametrize("ask", ASKS)
def test_a_question_that_is_being_written_outlasts_a_change_of_world(ask):
    page = ASKS[ask].pages[0]
    settings = light(page)
    settings.exercise = Exercise.of(Question(page=page, ask=ask), "writing")
    app = opened(page, settings)
    session = app.session_state["session"]
    question = session.settings.exercise.question
    # A grid, names, numbers, pairs of numbers, and a smaller grid.
    for world in (CAR, CHAIN, gridrl.preset("blackjack"), gridrl.parse("S.G"), CHAIN):
        question.cell = question.next_cell = chosen = session.settings.world.nonterminal[-1]
        session.bring(world)
        assert not app.run().exception and app.get("vega_lite_chart")
        assert "question's cell" not in text_of(app) and question.cell == chosen
