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
from gridrl.settings.exercises import Question
from gridrl.settings.worlds import read_world
from gridrl.wording import listed

_TABLES = ("rules", "view", "training")
_SHOWN = ("page", "preset", *_TABLES, "entries", "experience", "starting_table", "painted")
_CHOICES = "the question's choices"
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
            flat[_CHOICES] = sorted(map(str, question["choices"]))
    return flat


def _told(value: object) -> str:
    if value is None:
        return "not set"
    return f"{value:.12g}" if isinstance(value, float) else quote(value)


def _change(name: str, before: object, now: object) -> str:
    if max(len(_told(before)), len(_told(now))) > LONGEST_QUOTED:
        return f"{name} changed"
    return f"{name} was {_told(before)}, and is now {_told(now)}"


def _changed_names(seen: Values, now: Values) -> list[str]:
    before = _flattened(seen)
    after = _flattened(now)
    scale = [f"the question's {key}" for key in _SCALE]
    names = [name for name in after | before if name not in scale]
    return [name for name in names if before.get(name) != after.get(name)]


def changes(seen: Values, now: Values) -> list[str]:
    """How the question differs from what the student saw. An empty record tells nothing."""
    if not seen:
        return []
    before = _flattened(seen)
    after = _flattened(now)
    return [_change(name, before.get(name), after.get(name)) for name in _changed_names(seen, now)]


def rescalings(seen: Values, present: Values) -> list[str]:
    """The edits that leave a question as it was, but may change its marks."""
    question = seen.get("question")
    if not isinstance(question, dict):
        return []
    found = []
    for key, default in _SCALE.items():
        before = question.get(key, default)
        after = present.get(key, default)
        if before != after:
            found.append(_change(key, before, after))
    # `correct` counts places, so it must follow any choice that is moved.
    if question.get("choices") != present.get("choices") and present.get("correct"):
        right = listed([quote(choice) for choice in _right_choices(present)])
        found.append(f"its choices have moved, and correct now means {right}")
    return found


def _right_choices(present: Values) -> list[str]:
    question = Question(**present)
    return [question.choices[place - 1] for place in question.correct]


def as_seen(seen: Values, lesson: Lesson, picks: Picks) -> tuple[Lesson, Picks]:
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
    keys["question"] = _question_as_seen(seen, record_of(lesson, picks), lesson.question)
    earlier = lesson_of(lesson.name, keys, {})
    return replace(earlier, world=world, like=lesson.like), as_table(seen.get("picked", {}))


def _question_as_seen(seen: Values, now: Values, present: Values) -> Values:
    """`seen` and `now` are records, and `present` is the question as the course file has it."""
    recorded = as_table(seen.get("question"))
    question = {key: value for key, value in recorded.items() if key not in (*_SCALE, *_SECRET)}
    question |= {key: present[key] for key in _SCALE if key in present}
    if question.get("ask") not in ("choice", "number"):
        return question
    # A record holds no key. The present key still holds if only wrong choices were edited.
    if _changed_names(seen, now) == [_CHOICES]:
        offered = Question(choices=question.get("choices")).choices
        right = _right_choices(present)
        if set(right) <= set(offered):
            return question | {"correct": [offered.index(choice) + 1 for choice in right]}
    raise GridRLError("Only you know the answer to the question as it was.")
