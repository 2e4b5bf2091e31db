"""Released links open on the same numbers, in the views that replace theirs."""

import json
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

import gridrl
from gridrl.course.course_file import read_course
from gridrl.declaring import in_effect
from gridrl.settings import links
from gridrl.settings.whole import Settings
from tests.course.released import content_of
from tests.settings.test_links import packed
from tests.ui.apps import opened, settings_of, text_of

DATA = Path(__file__).parents[1] / "data"
LINKS = json.loads((DATA / "links_v1.json").read_text())
LEARNING = {
    "result": {"tab": "training"},
    "playback": {"tab": "training", "grid": "values"},
    "episode": {"tab": "update"},
    "what_if": {"tab": "update"},
    "exploration": {"tab": "training", "grid": "two_epsilons"},
    "algorithm": {"tab": "algorithm"},
}
TABS = {
    "environment": {
        "world": {"tab": "play"},
        "moves": {"tab": "transitions"},
        "trajectory": {"tab": "play", "driver": "policy"},
        "drive": {"tab": "play", "driver": "you"},
        "edit": {"tab": "edit", "tool": "paint"},
        "load": {"tab": "edit", "tool": "load"},
    },
    "planning": {
        "values": {"tab": "iterate"},
        "playback": {"tab": "iterate"},
        "backup": {"tab": "backup"},
        "race": {"tab": "experiments", "experiment": "race"},
        "flips": {"tab": "experiments", "experiment": "flips"},
        "paint": {"tab": "paint"},
    },
    "monte_carlo": LEARNING,
    "td": LEARNING,
    "compare": {
        "policies": {"tab": "policies", "layer": "values"},
        "curves": {"tab": "curves"},
        "seeds": {"tab": "curves"},
        "study": {"tab": "study"},
    },
}


def stored(name):
    return dict(parse_qsl(LINKS[name]))


@pytest.mark.parametrize(("page", "tab"), [(page, tab) for page in TABS for tab in TABS[page]])
def test_every_tab_has_a_new_view(page, tab):
    content = content_of(stored("walk"))
    content[page]["tab"] = tab
    settings = links.from_query(packed(json.dumps(content)) | {"v": "1"})
    assert TABS[page][tab].items() <= settings.view(page).plain.items()


def test_a_link_opens_whole():
    query = dict(parse_qsl((DATA / "link_v1.txt").read_text().strip()))
    settings = links.from_query(query)
    assert settings.world == gridrl.load(DATA / "world_v1.json")
    assert in_effect(settings.learners.td.learner, settings.learners.td.settings) == {
        "episodes": 300, "alpha": 0.3, "epsilon": "1 to 0.05, power 8", "n": 3, "max_steps": 50,
        "initial_value": 0.5, "seed": 7, "exploration": "epsilon_greedy", "total_steps": None,
    }  # fmt: skip
    assert "**1.243**, against the optimum's **3.67**" in text_of(opened("td", query=query))


@pytest.mark.parametrize(
    ("page", "name", "numbers"),
    [
        ("planning", "backup", ["**(3, 2)**", "**0.6071**", "0.8672", "0.4936"]),
        ("monte_carlo", "monte_carlo", ["200 episodes", "**0.02862**"]),
        ("compare", "compare", ["| −1.02 |", "| 0.5078 |", "| 1,224 |", "| 701 |", "| 985 |"]),
    ],
)
def test_a_link_keeps_the_numbers_that_version_1_showed(page, name, numbers):
    app = opened(page, query=stored(name))
    app.session_state["compare.table"] = True  # the means are folded away
    text = text_of(app.run())
    assert [number for number in numbers if number not in text] == []


def test_a_link_keeps_its_walk():
    app = opened("environment", query=stored("walk"))
    settings = settings_of(app)
    visited = [settings.named_world.names.of(move.state) for move in settings.environment.walk]
    assert visited == ["(1, 1)", "(1, 2)", "(1, 3)", "(2, 3)", "(3, 3)", "(3, 3)", "(3, 3)"]
    assert "ended after **7 steps**. Your return is **0.76**" in text_of(app)


def test_other_content_is_refused():
    with pytest.raises(gridrl.GridRLError, match="version 1 link"):
        links.from_query(packed('{"colour": 1}') | {"v": "1"})


@pytest.mark.parametrize("in_place", [True, False])
@pytest.mark.parametrize("method", ["evaluation", "value_iteration"])
def test_a_link_keeps_in_place_where_version_1_used_it(method, in_place):
    content = content_of(stored("walk"))
    content["planning"] |= {"method": method, "in_place": in_place}
    settings = links.from_query(packed(json.dumps(content)) | {"v": "1"})
    assert settings.planning.in_place == (in_place and method == "evaluation")


def with_retired_settings():
    """As release 0.3 wrote them, for the page and for a question that was set on another seed."""
    content = content_of(links.to_query(Settings.fresh()))
    content["td"]["mistakes"] = True
    content["monte_carlo"]["mistakes"] = False
    content["compare"]["layer"] = "mistakes"
    kept = {"td": content["td"] | {"episode": 3}, "compare": content["compare"] | {"seed": 5}}
    content["exercise"] = {"kept": kept}
    content["homework"] = {"answers": {"a": "1", "b": "2", "c": " "}, "revision": 7}
    return content


def test_retired_settings_open_wherever_a_link_holds_them():
    content = with_retired_settings() | {"before_course": ["td", with_retired_settings()]}
    outer = links.from_query(packed(json.dumps(content)))
    for settings in (outer, outer.before_course.settings):
        asked = settings.of_question()
        assert settings.compare.layer == asked.compare.layer == "values"
        assert (asked.td.episode, asked.compare.seed) == (3, 5)
        assert settings.homework.answers == {"a": "1", "b": "2"}
        assert settings.homework.times == {"a": 7, "b": 7}


def test_a_released_course_file_may_set_retired_settings(tmp_path):
    path = tmp_path / "course.toml"
    path.write_text(
        '[a]\ntitle = "A"\npage = "td"\nview = { mistakes = false, grid = "q" }\n'
        'views.compare.layer = "mistakes"\nviews.monte_carlo.mistakes = true\n'
    )
    settings = read_course(path)["a"].settings()
    assert (settings.td.grid, settings.compare.layer) == ("q", "values")
