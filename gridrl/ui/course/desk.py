"""A student's work on a sheet, as it passes between the session, the browser and a file.

The answers themselves are in the settings. browser/work.js keeps a copy that outlasts the tab.
"""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

import streamlit as st

from gridrl.errors import GridRLError
from gridrl.settings.homework import Answers, Homework, canonical_id, checked_times
from gridrl.ui.browser import components
from gridrl.ui.session.state import Session

CANNOT_KEEP = "This browser's storage is full or blocked. Download your answers before you leave."


class Offer(NamedTuple):
    """Answers from a file or from another id. They have no times, so they never win unasked."""

    source: str  # as a heading, such as "In the file"
    answers: Answers


@dataclass
class Desk:
    offer: Offer | None = None
    awaits_browser: bool = False  # an offer is compared only after the kept answers are in
    previous: Homework | None = None  # the work that Another id put aside
    next_pressed_at: str = ""  # a question's name
    held_at: tuple[str, str] = (
        "",
        "",
    )  # the question and the unreadable answer that Next stayed at
    forgetting: bool = False
    cannot_keep: bool = False  # the browser's storage is full or blocked

    def make_offer(self, offer: Offer) -> None:
        self.offer = offer
        self.awaits_browser = True

    def conflicts(self, work: Homework) -> list[str]:
        """The questions where the offer would replace an answer, or bring back a deleted one."""
        offered = self.offer.answers.texts if self.offer else {}
        return [
            name
            for name, answer in offered.items()
            if name in work.times and work.answers.get(name) != answer
        ]

    def take_offer(self, work: Homework, replace: bool) -> None:
        """The offer always fills the questions that were never answered."""
        if self.offer is None:  # a second click finds the offer gone
            return
        texts, seen = self.offer.answers
        for name, text in texts.items():
            if replace or name not in work.times:
                work.answer(name, text, seen.get(name, {}))
        self.offer = None

    def put_aside(self, work: Homework) -> None:
        if work.student:  # a second click finds the work gone
            self.previous = Homework(**work.to_dict())
        self.offer = None
        work.sign_out()


def current_desk() -> Desk:
    return st.session_state.setdefault("sheet.desk", Desk())


def stored_name(work: Homework) -> str:
    """The key in the browser's storage. Changing it would hide what students have kept."""
    return "gridrl answers " + json.dumps([work.sheet, canonical_id(work.student)])


def keep_in_browser(desk: Desk, work: Homework) -> None:
    name = stored_name(work)

    def hear(session: Session, event: Any) -> None:
        if event["name"] != stored_name(work):
            return  # it was sent before the id changed
        if event["what"] == "kept":
            _merge(session, work, event["answers"])
            desk.awaits_browser = False
        elif event["what"] == "failed":
            desk.cannot_keep = True
        elif event["what"] == "forgotten":
            desk.put_aside(work)
            desk.previous = None
            desk.forgetting = False
            session.notice = "This browser has forgotten your answers."

    answers = {}
    for question, time in work.times.items():
        text = work.answers.get(question, "")
        answers[question] = {"text": text, "time": time, "seen": work.seen.get(question, {})}
    components.keep_work(name, answers, hear, asked=desk.awaits_browser, forget=desk.forgetting)


def _merge(session: Session, work: Homework, kept: Any) -> None:
    try:
        texts = {name: answer["text"] for name, answer in kept.items()}
        seen = {name: answer.get("seen", {}) for name, answer in kept.items()}
        times = checked_times({name: answer["time"] for name, answer in kept.items()})
        work.merge(Answers(texts, seen), times)
    except (GridRLError, AttributeError, KeyError, TypeError):
        session.notice = "The answers that this browser kept are damaged, and were not opened."
