"""Posing and marking a question with no app."""

from gridrl.course.posed import Posed
from gridrl.course.source import Source


def posed(question, settings):
    return Posed(Source(question, settings))


def key(question, settings):
    return posed(question, settings).key


def mark(question, settings, answer):
    """An answer is text, or a list of states."""
    asked = posed(question, settings)
    return asked.mark(answer if isinstance(answer, str) else asked.form.answer_of(answer))


def solution(question, settings):
    found = key(question, settings)
    return f"{found.solution} {found.remark}".strip()
