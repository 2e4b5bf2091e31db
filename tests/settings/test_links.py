import zlib
from base64 import urlsafe_b64encode
from io import BytesIO
from random import Random
from urllib.parse import parse_qsl, urlencode

import pandas as pd
import pytest

import gridrl
from gridrl.settings import links
from gridrl.settings.exercises import Exercise
from gridrl.settings.whole import Settings
from gridrl.ui import sharing, snippets
from gridrl.worlds.walking import drive, walk_on
from tests.helpers import any_world
from tests.ui.apps import opened, settings_for, text_of
from tests.ui.test_pages import scrambled_settings


def test_a_link_loses_nothing():
    for seed in range(100):
        _, settings = scrambled_settings(seed)
        query = dict(parse_qsl(urlencode(links.to_query(settings))))
        assert links.from_query(query) == settings
        assert links.to_query(links.from_query(query)) == query


def test_the_largest_world_fits():
    query = links.to_query(Settings(world=gridrl.random_world(64, 64).to_dict()))
    assert len(urlencode(query)) < 3000


def packed(text):
    return {"v": "2", "state": urlsafe_b64encode(zlib.compress(text.encode())).decode()}


WHOLE = links.to_query(Settings.fresh())


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"state": WHOLE["state"][:200]}, "cut short"),
        (WHOLE | {"state": WHOLE["state"][:-6]}, "cut short"),
        (WHOLE | {"v": "9"}, "version '9'"),
        (packed('{"colour": 1}'), "no setting 'colour'"),
        (packed('{"compare": {"seeds": 1000000}}'), "seeds is"),
        (packed(" " * 5_000_000), "cut short or altered"),
        ({"lesson": "none"}, "no lesson 'none'"),
    ],
)
def test_a_damaged_link_says_what_is_wrong(query, message):
    app = opened("td", query=query)
    assert message in text_of(app) and not app.get("vega_lite_chart")
    assert app.button[0].click().run().get("vega_lite_chart")


def test_a_mistyped_link_never_opens_as_something_else():
    draw = Random(0)
    for _ in range(300):
        at = draw.randrange(len(WHOLE["state"]) - 1)
        state = WHOLE["state"][:at] + draw.choice(["", "é", "AA", "%"]) + WHOLE["state"][at + 1 :]
        with pytest.raises(gridrl.GridRLError):
            links.from_query(WHOLE | {"state": state})


def executed(code):
    exec(code, names := {})
    return names


def test_a_snippet_rebuilds_any_world():
    quoted = gridrl.World(["S'\\\""], {symbol: {"reward": 1} for symbol in "'\\\""})
    calm = gridrl.preset("windy").replace(wind=None, gamma=0.5)
    for world in (quoted, calm, gridrl.preset("aima-3e"), *map(any_world, range(30))):
        assert executed(snippets.snippet(world))["world"] == world


@pytest.fixture(autouse=True)
def exportss_are_kept(monkeypatch):
    monkeypatch.setattr("gridrl.ui.session.on_show.OnShow.forget", lambda on_show: None)


def exports_of(app):
    return app.session_state["session"].on_show.exports()


@pytest.mark.parametrize("page", ["environment", "planning", "td"])
def test_a_csv_names_cells_as_the_page_does(page):
    settings = settings_for(page)
    tables = exports_of(opened(page, settings)).tables
    by_episode = ("Episodes", "Experience", "Curve", "Counted model")
    by_cell = [make for name, make in tables.items() if name not in by_episode]
    assert by_cell
    for make in by_cell:
        table = pd.read_csv(BytesIO(sharing._csv(make)))
        assert {"(1, 1)", "(3, 3)"} <= set(table.cell)


@pytest.mark.parametrize("ending", [".", ")", ")."])
def test_a_link_may_end_a_sentence(ending):
    query = links.to_query(Settings.fresh("cliff"))
    app = opened("environment", query=query | {"v": query["v"] + ending})
    assert app.selectbox(key="world.preset").value == "cliff"


def test_a_link_whose_walk_predates_its_variant_keeps_the_walk():
    settings = Settings.fresh()
    settings.environment.walk = drive(settings.world, [0, 0, 1], seed=1)[0]
    settings.exercise = Exercise(question={"ask": "episode_return", "variants": True}, variant=7)
    settings.world = settings.world.replace(step_reward=-0.05)
    opened = links.from_query(links.to_query(settings))
    assert [move.reward for move in walk_on(opened.world, opened.environment.walk)] == [-0.05] * 3
