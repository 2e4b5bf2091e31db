"""One visitor's session: its parts, and the changes that a visitor can make to the world."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import streamlit as st

from gridrl.errors import GridRLError
from gridrl.settings import links
from gridrl.settings.requests import given_fits
from gridrl.settings.whole import Settings
from gridrl.settings.worlds import fitting_the_app
from gridrl.ui.session.checkpoints import set_world
from gridrl.ui.session.echoes import Echoes
from gridrl.ui.session.held_jobs import HeldJobs
from gridrl.ui.session.history import History
from gridrl.ui.session.inbox import Inbox
from gridrl.ui.session.on_show import OnShow
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.presets import PRESETS

T = TypeVar("T")

EPISODES_SET_ASIDE = (
    "The world has changed, so the agent now samples its own episodes. Your episodes are kept "
    "under More settings, and Undo returns to their world."
)
# By their inbox's id. Streamlit keeps a session for a while after its page is left.
_sessions: WeakValueDictionary[str, "Session"] = WeakValueDictionary()


@dataclass
class Practice:
    """What the course remembers beyond the link."""

    verdict: str = ""  # on a finished question. The verdict stands while the student explores.
    variant: int = 0  # of the last lesson that had variants, for the next such lesson
    lacks_ticks: bool = False  # a lesson's short link holds no ticks, so the tab is asked for them


class Session:
    def __init__(self, settings: Settings) -> None:
        self.opened_with: dict[str, str] = {}  # the query of the address
        self.page = ""
        self.go_to: str | None = None  # the page that the next rerun opens
        self.refusal = ""  # why the last change was not made
        self.notice = ""

        self.history = History()
        self.jobs = HeldJobs()
        self.on_show = OnShow()
        self.practice = Practice()
        self.inbox = Inbox()
        self.echoes = Echoes()
        self._panel_states: dict[type, Any] = {}

        _sessions[self.inbox.id] = self
        self.begin(settings)

    def begin(self, settings: Settings) -> None:
        """Replaces all the settings, as when a lesson is opened or closed."""
        self.settings = settings
        self.practice.verdict = ""
        self.history.begin(settings)

    def panel_state(self, kind: type[T]) -> T:
        """The session's one object of this class, in which a panel keeps what no link holds."""
        if kind not in self._panel_states:
            self._panel_states[kind] = kind()
        return self._panel_states[kind]

    def take_over(self, inbox_id: str) -> None:
        """Back and Reload start a new session, which keeps Undo and whatever the link lacks."""
        last = _sessions.get(inbox_id)
        if last is None:
            return
        link_is_incomplete = last.settings.is_writing or "unsaved" in self.opened_with
        if link_is_incomplete and links.in_address(last.settings) == self.opened_with:
            self.begin(deepcopy(last.settings))
            self.notice = ""
        self.history.take_over(last.history)

    def resume_writing(self) -> None:
        """The address held the question as a student gets it, and this visitor is its author."""
        if self.settings.exercise:
            self.settings.exercise = self.settings.exercise.as_written()

    def choose_preset(self, name: str) -> None:
        settings = self.settings
        with self.history.undoable():
            settings.learners = settings.learners.carried_over(settings.preset, name)
            settings.suit_compare_to(name)
            self._use_new_world(PRESETS[name].world, name)

    def bring(self, world: AnyWorld) -> None:
        """Uses a world that comes from no preset."""
        with self.history.undoable():
            self._use_new_world(fitting_the_app(world), None)

    def edit_world(self, edit: Callable[[Any], AnyWorld]) -> None:
        """An edit that is refused leaves the world as it was, and says why."""
        try:
            with self.history.undoable():
                edited_world = edit(self.settings.world)
                self._use_edited_world(fitting_the_app(edited_world))
        except GridRLError as error:
            self.refusal = str(error)

    def type_table(self, world: AnyWorld, draft: str) -> None:
        """`world` is the last valid MDP, and `draft` is the table as typed."""
        with self.history.undoable():
            self._use_edited_world(world)
            self.settings.environment.draft = draft

    def reset(self) -> None:
        with self.history.undoable():
            self._use_edited_world(self.history.steps.original)
            self.settings.environment.draft = ""

    def paint_policy(self, places: list[State], action: str) -> None:
        settings = self.settings
        try:
            with self.history.undoable():
                settings.painted = settings.world.editor.paint_policy(
                    settings.painted, places, action
                )
        except GridRLError as error:
            self.refusal = str(error)

    def _use_new_world(self, world: AnyWorld, preset: str | None) -> None:
        settings = self.settings
        if world.file.written != settings.world.file.written or preset != settings.preset:
            self._set_episodes_aside()
        set_world(settings, world, preset)
        self.history.steps.original = world
        settings.painted = ""
        settings.environment.draft = ""

    def _use_edited_world(self, world: AnyWorld) -> None:
        settings = self.settings
        lost = settings.world.editor.lost_in(world)
        if lost and world != self.history.steps.original:  # Reset is meant to take things away
            self.notice = f"{lost} Undo brings it back."
        episodes_did_fit = settings.learns_from_given and given_fits(settings)
        set_world(settings, world, settings.preset)
        if episodes_did_fit and not given_fits(settings):
            self._set_episodes_aside()

    def _set_episodes_aside(self) -> None:
        """The text of the visitor's episodes is kept, but no page learns from it."""
        settings = self.settings
        if settings.learns_from_given and settings.experience:
            settings.monte_carlo.source = "sampled"
            settings.td.source = "sampled"
            self.notice = EPISODES_SET_ASIDE


def start(settings: Settings) -> None:
    st.session_state["session"] = Session(settings)


def started() -> bool:
    return "session" in st.session_state


def session() -> Session:
    return st.session_state["session"]


def settings() -> Settings:
    return session().settings
