"""One visitor's session: their settings, and the changes to the world that Undo takes back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st

from gridrl.errors import GridRLError
from gridrl.settings import links
from gridrl.settings.exercises import Exercise
from gridrl.settings.requests import given_fits
from gridrl.settings.whole import Settings
from gridrl.settings.worlds import fitting_the_app
from gridrl.ui.session.echoes import Echoes
from gridrl.ui.session.history import Checkpoint, History, Refused
from gridrl.ui.session.inbox import Inbox
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.presets import PRESETS
from gridrl.worlds.walking import carried_over

EPISODES_SET_ASIDE = (
    "The world has changed, so the agent now samples its own episodes. Your episodes are kept "
    "under More settings, and Undo returns to their world."
)
# By their inbox's id. Streamlit keeps a session for a while after its page is left.
_sessions: WeakValueDictionary[str, "Session"] = WeakValueDictionary()


class Session:
    def __init__(self, settings: Settings) -> None:
        self.page = ""
        self.go_to: str | None = None
        self.refusal = self.notice = self.description = ""
        self.settings_line = ""  # what Share says of the open page's settings
        self.teleport: tuple[AnyWorld | None, list[Any]] = None, []  # begun on, and its cells
        self.exports: Callable[[], Any] | None = None  # what Share offers for the open tab
        self.in_place_of_tab: Callable[[], None] | None = None  # a question hides the results
        self.inbox = Inbox()
        _sessions[self.inbox.id] = self
        self.histories: dict[str | None, History] = {}  # by lesson; None is the visitor's own
        self.refused: dict[str, Refused] = {}  # by the key of the box
        self._is_recording = False
        self.echoes = Echoes()
        self.open_entry: int | None = None  # the serial of the Compare entry being edited
        self.jobs: dict[str, Any] = {}  # by key, those whose results are on show or were lately
        self.approved: set[str] = set()  # heavy jobs that Run has started
        self.stopped: set[str] = set()
        self.drew_early = False  # True if the last rerun drew a partial result, and then waited
        self.opened_with: dict[str, str] = {}  # the query of the address
        self.variant = 0  # of the last lesson that had variants, for the next one that has
        self.begin(settings)

    def begin(self, settings: Settings) -> None:
        self.settings = settings
        self.verdict = ""  # of a finished question. It stands while the student explores.
        if settings.lesson or settings.exercise or None not in self.histories:
            original = PRESETS[settings.preset].world if settings.preset else settings.world
            if settings.exercise:
                original = settings.of_question().world
            self.histories[settings.lesson] = History(original)
        self.history = self.histories[settings.lesson]

    def take_over(self, inbox_id: str) -> None:
        """Back and Reload start a new session. It keeps Undo, and whatever no link holds."""
        last = _sessions.get(inbox_id)
        if last is None:
            return
        lacks_some = last.settings.is_writing or "unsaved" in self.opened_with
        if lacks_some and links.in_address(last.settings) == self.opened_with:
            self.begin(deepcopy(last.settings))
            self.notice = ""
        kept = {lesson: history.copy() for lesson, history in last.histories.items()}
        lesson, exercise = self.settings.lesson, self.settings.exercise
        if exercise and exercise != last.settings.exercise:
            kept.pop(lesson, None)  # another question's worlds do not belong under this one
        elif lesson == last.settings.lesson and self._differs_from(last):
            # The step Back changed something, so Undo takes it back like any other change.
            kept[lesson].original = self.history.original
            kept[lesson].record(replace(last._checkpoint(), training_after=self.settings.training))
        self.histories |= kept
        self.history = self.histories[lesson]

    def resume_writing(self) -> None:
        """The address held the question as a student gets it, and this visitor is its author."""
        if self.settings.exercise:
            self.settings.exercise = Exercise.of(self.settings.exercise.question, "writing")

    def _differs_from(self, last: "Session") -> bool:
        """A link does not hold the original world, so that is left out."""
        return replace(self._checkpoint(), original=last.history.original) != last._checkpoint()

    def forget_edits(self) -> None:
        """Undo and Reset go back no further than the present world."""
        self.history = self.histories[self.settings.lesson] = History(self.settings.world)

    def forget_page(self) -> None:
        """What Share offers holds a whole result, which an idle visitor must not keep alive."""
        self.exports = self.in_place_of_tab = None
        self.settings_line = ""

    def _checkpoint(self) -> Checkpoint:
        settings = self.settings
        return Checkpoint(
            world=settings.world.replace(),  # a copy has not built its model, so it is light
            preset=settings.preset,
            original=self.history.original,
            painted=settings.painted,
            draft=settings.environment.draft,
            experience=settings.experience,
            starting_table=settings.starting_table,
            refused=dict(self.refused),
            walk=settings.environment.walk,
            training=settings.training,
        )

    def _restore(self, checkpoint: Checkpoint) -> None:
        settings = self.settings
        self._set_world(checkpoint.world, checkpoint.preset)
        self.history.original = checkpoint.original
        settings.painted = checkpoint.painted
        settings.environment.draft = checkpoint.draft
        settings.experience = checkpoint.experience
        settings.starting_table = checkpoint.starting_table
        self.refused = dict(checkpoint.refused)
        if not settings.environment.walk:
            settings.environment.walk = checkpoint.walk
        if settings.training == checkpoint.training_after:  # the visitor has not changed it since
            settings.training = checkpoint.training

    @contextmanager
    def undoable(self) -> Iterator[None]:
        """Whatever the block changes is one step of Undo."""
        if self._is_recording:  # an outer block makes the step
            yield
            return
        before = self._checkpoint()
        self._is_recording = True
        try:
            yield
        finally:
            self._is_recording = False
        after = self._checkpoint()
        if after != before:
            self.history.record(replace(before, training_after=after.training))

    def undo(self) -> None:
        self._step(self.history.earlier, self.history.undone)

    def redo(self) -> None:
        self._step(self.history.undone, self.history.earlier)

    def _step(self, source: list[Checkpoint], sink: list[Checkpoint]) -> None:
        if source:
            present = self._checkpoint()
            self._restore(source.pop())
            sink.append(replace(present, training_after=self.settings.training))

    def _set_world(self, world: AnyWorld, preset: str | None) -> None:
        settings = self.settings
        view = settings.environment
        if preset == settings.preset:
            view.walk = carried_over(view.walk, settings.world, world)
        else:
            view.walk = []
        if world.written != settings.world.written:
            view.draft = ""
        settings.world = world
        settings.preset = preset

    def _begin_world(self, world: AnyWorld, preset: str | None) -> None:
        settings = self.settings
        if (world.written, preset) != (settings.world.written, settings.preset):
            self._set_episodes_aside()
        self._set_world(world, preset)
        self.history.original = world
        settings.painted = ""
        settings.environment.draft = ""

    def _edit(self, world: AnyWorld) -> None:
        settings = self.settings
        lost = settings.world.lost_in(world)
        if lost and world != self.history.original:  # Reset is meant to take things away
            self.notice = f"{lost} Undo brings it back."
        did_fit = settings.learns_from_given and given_fits(settings)
        self._set_world(world, settings.preset)
        if did_fit and not given_fits(settings):
            self._set_episodes_aside()

    def _set_episodes_aside(self) -> None:
        """Their text is kept, but no page learns from it."""
        settings = self.settings
        if settings.learns_from_given and settings.experience:
            settings.monte_carlo.source = "sampled"
            settings.td.source = "sampled"
            self.notice = EPISODES_SET_ASIDE

    def choose_preset(self, name: str) -> None:
        settings = self.settings
        with self.undoable():
            settings.learners = settings.learners.carried_over(settings.preset, name)
            settings.suit_compare_to(name)
            self._begin_world(PRESETS[name].world, name)

    def bring(self, world: AnyWorld) -> None:
        """Use a world that comes from no preset."""
        with self.undoable():
            self._begin_world(fitting_the_app(world), None)

    def edit_world(self, edit: Callable[[Any], AnyWorld]) -> None:
        """An edit that is refused leaves the world as it was, and says why."""
        try:
            with self.undoable():
                self._edit(fitting_the_app(edit(self.settings.world)))
        except GridRLError as error:
            self.refusal = str(error)

    def type_table(self, world: AnyWorld, draft: str) -> None:
        """`world` is the last valid MDP, and `draft` is the table as typed."""
        with self.undoable():
            self._edit(world)
            self.settings.environment.draft = draft

    def reset(self) -> None:
        with self.undoable():
            self._edit(self.history.original)
            self.settings.environment.draft = ""

    def paint_policy(self, places: list[Any], action: str) -> None:
        settings = self.settings
        try:
            with self.undoable():
                settings.painted = settings.world.paint_policy(settings.painted, places, action)
        except GridRLError as error:
            self.refusal = str(error)


def start(settings: Settings) -> None:
    st.session_state["session"] = Session(settings)


def started() -> bool:
    return "session" in st.session_state


def session() -> Session:
    return st.session_state["session"]


def settings() -> Settings:
    return session().settings
