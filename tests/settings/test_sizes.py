"""No control offers what the app refuses, and what is too large is refused before it is built."""

import json
from itertools import count, repeat

import numpy as np
import pytest

import gridrl
from gridrl import MDP, GridRLError
from gridrl.parameters import Number
from gridrl.settings import links
from gridrl.settings.whole import Settings
from gridrl.settings.worlds import fitting_the_app, parse_world, read_world
from gridrl.worlds.examples import EXAMPLES, Bandit, Gambler, bandit, base
from gridrl.worlds.tables import rows
from gridrl.worlds.tables.rows import Rows


def ends(parameter):
    if isinstance(parameter, Number):
        return parameter.low, parameter.high
    longest = ", ".join(["-999999.123456"] * bandit.MOST_ARMS)
    return "0, 0", longest


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_app_takes_both_ends_of_each_control(name):
    usual = gridrl.preset(name)
    for world in (usual, usual.editor.with_start(usual.nonterminal[-1])):
        for parameter, _, edit in map(world.rules.control, world.rules):
            for value in ends(parameter):
                edited = fitting_the_app(edit(world, parameter.check(value)))
                assert read_world(edited.to_dict()) == edited


def test_a_start_that_the_goal_leaves_out_gives_way_with_a_notice():
    world = Gambler(start=50)
    edit = world.rules.control("goal").edit
    assert edit(world, 51).start == 50 and not world.editor.lost_in(edit(world, 51))
    assert edit(world, 50).start is None and "any state" in world.editor.lost_in(edit(world, 50))


@pytest.mark.parametrize("goal", [4, 5, 100])
def test_the_gambler_knows_the_names_in_its_rows(goal):
    world = Gambler(goal=goal)
    listed = MDP(world.outcomes(), states=range(goal + 1))
    assert (world.states, world.actions) == (listed.states, listed.actions)
    assert world.nonterminal == listed.nonterminal


TOO_LARGE = {
    "goal": {"example": "gambler", "goal": 1000},
    "goal and start": {"example": "gambler", "goal": 202, "start": 7},
    "means": {"example": "bandit", "means": "0.5, " * 20_000},
    "list of means": {"example": "bandit", "means": [0.5] * 20_000},
    "rows": {"rows": [[0, 0, 1, 1, 0]] * 20_001},
    "rows as text": {"rows": "state,next state,reward\n" + "0,1,0\n" * 20_001},
    "states": {"rows": [[0, 0, 1, 1, 0]], "states": list(range(4097))},
    "actions": {"rows": [[n, n, None, 1, 0] for n in range(101)]},
    "pairs": {"rows": [[n, n % 100, None, 1, 0] for n in range(501)]},
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_a_file_or_a_link_that_is_too_large_is_refused_unbuilt(name, monkeypatch):
    content = TOO_LARGE[name]
    settings = Settings.fresh()
    with monkeypatch.context() as patch:
        patch.setattr(type(settings.world), "to_dict", lambda _: content)
        query = links.to_query(settings)
    monkeypatch.setattr(base, "_rows_of", lambda *_: pytest.fail("built"))
    monkeypatch.setattr(Rows, "__post_init__", lambda _: pytest.fail("built"))
    with pytest.raises(GridRLError, match=r"limit|2 to 50"):
        parse_world(json.dumps(content))
    with pytest.raises(GridRLError, match=r"limit|2 to 50"):
        links.from_query(query)


def test_the_library_takes_more_than_the_app():
    assert len(gridrl.parse(json.dumps(TOO_LARGE["goal"])).actions) == 500
    assert len(gridrl.parse(json.dumps(TOO_LARGE["actions"])).actions) == 101
    assert Bandit(means="1" + " " * 5000 + "2").means == "1, 2"


ROW = 0, 0, 1, 1, 0
ENDLESS = {
    "rows": lambda: MDP(repeat(ROW)),
    "states": lambda: MDP([ROW], states=count()),
    "actions": lambda: MDP([ROW], actions=count()),
    "axes": lambda: MDP([ROW], axes=repeat("x")),
    "matrices": lambda: MDP.from_arrays(repeat(np.eye(20)), np.zeros(20)),
}


@pytest.mark.parametrize("name", ENDLESS)
def test_an_endless_generator_is_refused(name, monkeypatch):
    monkeypatch.setattr(rows, "MAX_ROWS", 100)
    monkeypatch.setattr(rows, "MAX_PAIRS", 1000)
    with pytest.raises(GridRLError, match="limit"):
        ENDLESS[name]()
