"""A record of what a question showed one student, so that a later edit cannot go unnoticed.

A record is the lesson as a course file would have it, with the student's own picks, and without
anything that tells the answer. It travels with the answer, in the browser and in the hand-in.
"""

import json
from dataclasses import replace
from hashlib import sha256

from gridrl.course.course_file import lesson_of
from gridrl.course.lessons import Lesson, as_table
from gridrl.course.varying import Picks
from gridrl.errors import GridRLError, quote
from gridrl.parameters import Values
from gridrl.settings.worlds import read_world

_TABLES = ("rules", "view", "training")
_SHOWN = ("page", "preset", *_TABLES, "entries", "experience", "starting_table", "painted")
_DIGEST = "SHA-256 "
_SECRET = ("correct", "answer")
# A lecturer may change these two on purpose, after the sheet is done. Each has its default here.
_SCALE = {"points": 1, "tolerance": None}
LONGEST_QUOTED = 30
LONGEST_KEPT = 4000  # characters. Of a longer value, a record keeps only a digest.


def record_of(lesson: Lesson, picks: Picks) -> Values:
    record = {key: _short(value) for key, value in _settings_of(lesson).items()}
    record["question"] = {
        key: value for key, value in lesson.question.items() if key not in _SECRET
    }
    if picks:
        record["picked"] = dict(picks)
    return as_table(json.loads(json.dumps(record)))  # as it comes back from a file


def _settings_of(lesson: Lesson) -> Values:
    settings = {key: getattr(lesson, key) for key in _SHOWN if getattr(lesson, key)}
    if lesson.world:
        settings["world"] = lesson.world.to_dict()
    return settings


def _short(value: object) -> object:
    text = json.dumps(value)
    if len(text) <= LONGEST_KEPT:
        return value
    return f"{_DIGEST}{sha256(text.encode()).hexdigest()}"


def _flattened(record: Values) -> Values:
    """Each setting by its own name, whichever table sets it. A later table overrides an earlier."""
    flat = {key: value for key, value in record.items() if not isinstance(value, dict)}
    flat["painted"] = record.get("painted")
    for key in ("world", *_TABLES, "picked"):
        if isinstance(record.get(key), dict):
            flat |= record[key]
    question = record.get("question")
    if isinstance(question, dict):
        flat |= {f"the question's {key}": value for key, value in question.items()}
        if isinstance(question.get("choices"), list):  # a choice is kept by its text, in any order
            flat["the question's choices"] = sorted(map(str, question["choices"]))
    return flat


def _change(name: str, before: object, now: object) -> str:
    told = [quote(value) if value is not None else "not set" for value in (before, now)]
    if max(map(len, told)) > LONGEST_QUOTED:
        return f"{name} has changed"
    return f"{name} was {told[0]}, and is now {told[1]}"


def changes(seen: Values, now: Values) -> list[str]:
    """How the question differs from what the student saw. An empty record tells nothing."""
    if not seen:
        return []
    before = _flattened(seen)
    after = _flattened(now)
    scale = [f"the question's {key}" for key in _SCALE]
    return [
        _change(name, before.get(name), after.get(name))
        for name in after | before
        if before.get(name) != after.get(name) and name not in scale
    ]


def rescalings(seen: Values, now: Values) -> list[str]:
    """How the points and the tolerance differ from what the student saw."""
    question = seen.get("question")
    if not isinstance(question, dict):
        return []
    found = []
    for key, default in _SCALE.items():
        before = question.get(key, default)
        after = now["question"].get(key, default)
        if before != after:
            found.append(_change(key, before, after))
    return found


def as_seen(seen: Values, lesson: Lesson) -> tuple[Lesson, Picks]:
    """The lesson that a record describes. Its points and tolerance are the present lesson's."""
    present = _settings_of(lesson)
    keys = {key: seen[key] for key in (*_SHOWN, "world") if key in seen}
    for key, value in keys.items():
        if isinstance(value, str) and value.startswith(_DIGEST):
            if value != _short(present.get(key)):
                raise GridRLError(f"Its {key} was too long to record.")
            keys[key] = present[key]
    world = read_world(keys.pop("world")) if "world" in keys else None
    keys["title"] = lesson.title
    keys["question"] = _question_as_seen(as_table(seen.get("question")), lesson.question)
    earlier = lesson_of(lesson.name, keys, {})
    return replace(earlier, world=world, like=lesson.like), as_table(seen.get("picked", {}))


def _question_as_seen(seen: Values, now: Values) -> Values:
    question = {key: value for key, value in seen.items() if key not in (*_SCALE, *_SECRET)}
    question |= {key: now[key] for key in _SCALE if key in now}
    if seen.get("ask") in ("choice", "number"):
        # A record holds no key, and the present key may be for other words or other numbers.
        raise GridRLError("Only you know the answer to the question as it was.")
    return question
