"""Whatever a link or a course file holds, it opens or is refused with a short message."""

import json
import tomllib
from copy import deepcopy
from random import Random

import pytest

from gridrl.course.course_file import LESSONS, read_course
from gridrl.errors import GridRLError
from gridrl.settings import links
from tests.course.released import content_of
from tests.course.test_exercises import COURSE
from tests.settings.test_links import packed
from tests.settings.test_migration import LINKS, stored
from tests.ui.apps import ROOT

ODD = ["9" * 5000, "9" * 400, "-1", "1e999", "true", '""', '"self"', "[]", "[[]]", "{}"]
ODD_JSON = [*ODD, "null", "NaN", '"\\ud800"', '["\\udc00"]', '{"self": 1}', "[" * 900 + "]" * 900]
HUGE = "0x" + "f" * 5000
ODD_TOML = [*ODD, "nan", "1979-05-27", HUGE, f"[{HUGE}, 0]", "0b" + "1" * 20_000, "{self = 1}"]
HOLE = "<hole>"


def places(content):
    """Each value, as its container and its key."""
    for key, value in content.items() if isinstance(content, dict) else enumerate(content):
        yield content, key
        if isinstance(value, dict | list):
            yield from places(value)


def with_a_hole(content, draw):
    content = deepcopy(content)
    container, key = draw.choice(list(places(content)))
    if isinstance(container, dict) and draw.random() < 0.2:
        key = draw.choice(["self", "cls", "name", "world"])
    container[key] = HOLE
    return content


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {as_toml(item)}' for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    return json.dumps(value)


def test_half_a_character_is_refused_in_every_text_of_a_link():
    content = content_of(links.to_query(LESSONS["flips"].asking()))
    texts = [place for place in places(content) if isinstance(place[0][place[1]], str)]
    assert {"answer", "experience", "starting_table"} <= {key for _, key in texts}
    for container, key in texts:
        text, container[key] = container[key], "a\ud800"
        with pytest.raises(GridRLError, match="broken character"):
            links.from_query(packed(json.dumps(content)))
        container[key] = text


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("rules.self = 1", "no field 'self'"),
        (f"rules.gamma = {'9' * 5000}", "number is too long"),
        (f"rules.gamma = {HUGE}", "gamma is .too long to show"),
    ],
    ids=["self", "decimal", "hexadecimal"],
)
def test_a_course_file_is_refused_with_the_cause(line, reason, tmp_path):
    (path := tmp_path / "course.toml").write_text(f'[a]\ntitle = "A"\npage = "td"\n{line}')
    with pytest.raises(GridRLError, match=reason):
        read_course(path)


@pytest.mark.parametrize("seed", range(2))
def test_odd_values_in_links(seed):
    draw = Random(seed)
    queries = [links.to_query(lesson.asking()) for lesson in LESSONS.values()]
    for query in draw.choices([*queries, *map(stored, LINKS)], k=300):
        text = json.dumps(with_a_hole(content_of(query), draw))
        text = text.replace(f'"{HOLE}"', draw.choice(ODD_JSON))
        try:
            settings = links.from_query(packed(text) | {"v": query["v"]})
        except GridRLError as error:
            assert len(str(error).encode()) < 1000
        else:
            assert links.from_query(links.to_query(settings)) == settings


@pytest.mark.parametrize("seed", range(2))
def test_odd_values_in_course_files(seed, tmp_path):
    draw, path = Random(seed), tmp_path / "course.toml"
    ours = tomllib.loads((ROOT / "gridrl/course/lessons.toml").read_text(encoding="utf-8"))
    worlds = {"worlds": ours.pop("worlds", {})}
    courses = [tomllib.loads(COURSE)] * 10 + [worlds | {name: ours[name]} for name in ours]
    for course in draw.choices(courses, k=300):
        lines = [f"{name} = {as_toml(table)}" for name, table in with_a_hole(course, draw).items()]
        path.write_text("\n".join(lines).replace(f'"{HOLE}"', draw.choice(ODD_TOML)))
        try:
            lessons = read_course(path)
        except GridRLError as error:
            assert len(str(error).encode()) < 1000
        else:
            for lesson in lessons.values():
                assert links.from_query(links.to_query(lesson.asking())) == lesson.asking()
