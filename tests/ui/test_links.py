import zlib
from base64 import urlsafe_b64encode
from pathlib import Path
from random import Random
from urllib.parse import parse_qsl, urlencode

import pandas as pd
import pytest

import gridrl
from gridrl.ui.session import links, snippets
from gridrl.ui.panels import bench, comparisons, plans, runs
from gridrl.ui.settings import SECTIONS, defaults, entry, fresh, own_settings
from gridrl.wording import number
from gridrl.worlds.naming import Board
from tests.helpers import any_world
from tests.ui.apps import opened, text_of
from tests.ui.test_pages import scrambled_settings

DATA = Path(__file__).parents[1] / "data"


def test_a_link_loses_nothing():
    for seed in range(100):
        _, settings = scrambled_settings(seed)
        query = dict(parse_qsl(urlencode(links.to_query(settings))))
        assert links.from_query(query) == settings
        assert links.to_query(links.from_query(query)) == query


def test_the_largest_world_fits():
    query = links.to_query(fresh() | {"world": gridrl.random_world(64, 64)})
    assert len(urlencode(query)) < 3000


def test_a_version_1_link_opens_whole():
    query = dict(parse_qsl((DATA / "link_v1.txt").read_text().strip()))
    settings = links.from_query(query)
    assert settings["world"] == gridrl.load(DATA / "world_v1.json")
    assert own_settings(settings["training"]["td"]) == {
        "episodes": 300, "alpha": 0.3, "epsilon": "1 to 0.05, power 8", "n": 3, "max_steps": 50,
        "initial_value": 0.5, "seed": 7,
    }  # fmt: skip
    assert "worth **1.243** (optimum **3.67**)" in text_of(opened("td", query=query))


def packed(text):
    return {"v": "2", "state": urlsafe_b64encode(zlib.compress(text.encode())).decode()}


WHOLE = links.to_query(fresh())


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


def test_snippets_give_the_pages_numbers():
    board = Board(gridrl.preset("aima").replace(noise=0.3))
    request = runs.Request(
        board, "dyna_q", own_settings(entry("dyna_q", episodes=50, seed=3)), 10**7
    )
    run = executed(runs.takeaway(request).snippet)["run"]
    assert number(gridrl.score(run).policy_value) in runs.summary(request).sentence
    assert runs.takeaway(request).tables["Episodes"]()["return"].tolist() == run.returns.tolist()

    for method in ("value_iteration", "policy_iteration", "evaluation"):
        request = plans.Request.of(board, method, defaults(SECTIONS["planning"]))
        plan = executed(plans.takeaway(request).snippet)["plan"]
        assert f"**{plan.iterations} " in plans.answer(request).sentence

    request = bench.Request(
        board, [{"algorithm": "sarsa", "alpha": 0.2}], {"episodes": 30}, 3, 10**7
    )
    result = executed(comparisons.takeaway(request).snippet)["result"]
    pd.testing.assert_frame_equal(result.summary, bench.comparison(request).summary)
