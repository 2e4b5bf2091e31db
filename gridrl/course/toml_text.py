"""A question and its settings, as a lesson for a course file."""

import json
import re
from hashlib import sha256
from typing import Any

from gridrl.course.questions import goals, reads
from gridrl.settings.exercises import Question
from gridrl.settings.learners import Chosen, learner_parameters
from gridrl.settings.whole import Settings
from gridrl.settings.worlds import LIMITS
from gridrl.worlds.presets import PRESETS

_OF_EVERY_QUESTION = ("text", "restate", "variants", "points", "tolerance")


def lesson_text(question: Question, settings: Settings) -> str:
    """Only what differs from the defaults is written. Its name follows from what it holds."""
    world, page, preset = settings.world, question.page, settings.preset
    fresh = Settings.fresh(preset) if preset else Settings.fresh()
    lesson: dict[str, Any] = {"title": "A question", "page": page, "preset": preset}
    content, usual = world.to_dict(), fresh.world.to_dict()
    rules = {name: value for name, value in content.items() if usual.get(name) != value}
    is_own = (
        not preset
        or world.file.written != PRESETS[preset].world.file.written
        or usual.keys() - content.keys()
        or None in rules.values()
    )
    lesson |= {"world": world.fingerprint} if is_own else {"rules": rules}
    shown = _changed(settings.view(page).plain, fresh.view(page).plain)
    lesson["view"] = {name: value for name, value in shown.items() if name != "draft"}
    if page in ("monte_carlo", "td"):
        lesson["training"] = _learner(settings.learners.on(page))
        if shown.get("source") == "given":
            lesson |= {"experience": settings.experience, "starting_table": settings.starting_table}
    if page == "compare":
        lesson["entries"] = list(map(_learner, settings.learners.entries))
    used = {*_OF_EVERY_QUESTION, *reads(question), *goals(question)}
    asked = _changed({n: v for n, v in question.plain.items() if n in used}, Question().plain)
    lesson["question"] = {"ask": question.ask} | asked
    body = _lines(lesson)
    name = f"question-{_digest(body)}"
    if not is_own:
        return f"[{name}]\n{body}"
    own_name = f"{name}-world"  # each has its own, so that two can be pasted into one file
    content |= {"rows": world.file.as_text(LIMITS["rows"])} if "rows" in content else {}
    return (
        f"[{name}]\n{_lines(lesson | {'world': own_name})}\n[worlds.{own_name}]\n{_lines(content)}"
    )


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:4]


def _changed(values: dict[str, Any], usual: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value != usual[name]}


def _learner(chosen: Chosen) -> dict[str, Any]:
    own = {name: chosen.given[name] for name in learner_parameters(chosen.algorithm)}
    return {"algorithm": chosen.algorithm} | _changed(own, Chosen.of(chosen.algorithm).given)


def _lines(table: dict[str, Any]) -> str:
    kept = (item for item in table.items() if item[1] not in (None, "", {}))
    return "".join(f"{_key(name)} = {_value(value)}\n" for name, value in kept)


def _key(name: str) -> str:
    return name if re.fullmatch("[A-Za-z0-9_-]+", name) else _value(name)


def _value(value: Any) -> str:
    """JSON's numbers and strings are TOML's too. TOML has no null, so empty text stands for it."""
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(name)} = {_value(each)}" for name, each in value.items())
        return f"{{ {pairs} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, str) and "\n" in value:
        return '"""\n' + "\n".join(_value(line)[1:-1] for line in value.split("\n")) + '"""'
    return json.dumps("" if value is None else value, ensure_ascii=False).replace("\x7f", "\\u007f")
