"""One visitor's session: their settings, and the changes to the world that Undo takes back."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from time import time_ns
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import streamlit as st

from gridrl.errors import GridRLError
from gridrl.settings import links
from gridrl.settings.whole import Settings, Training
from gridrl.settings.worlds import fitting_the_app
from gridrl.ui.session.echoes import Echoes
from gridrl.ui.session.inbox import Inbox
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.presets import PRESETS
from gridrl.worlds.walking import walk_on

UNDO_DEPTH = 50
# By their inbox's id. Streamlit keeps a session for a while after its page is left.
_sessions: WeakValueDictionary[str, "Session"] = WeakValueDictionary()


class Version(NamedTuple):
    """What Undo and Redo restore: the world, and the policy painted on it."""

    world: AnyWorld
    preset: str | None
    painted: Any
    original: AnyWorld  # as it was before any edits
    # Choosing a preset also sets the training. This holds it from before and after that.
    training: tuple[Training, Training] | None = None


@dataclass
class History:
    original: AnyWorld
    earlier: list[Version] = field(default_factory=list)
    undone: list[Version] = field(default_factory=list)

    def copy(self) -> "History":
        return History(self.original, list(self.earlier), list(self.undone))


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
        self.map_changes = 0  # a typed map belongs to the map that it began from
        self.echoes = Echoes()
        self.open_entry: int | None = None  # the serial of the Compare entry being edited
        self.jobs: dict[str, Any] = {}  # by key, those whose results are on show or were lately
        self.approved: set[str] = set()  # heavy jobs that Run has started
        self.stopped: set[str] = set()
        self.drew_early = False  # True if the last rerun drew a partial result, and then waited
        self.opened_with: dict[str, str] = {}  # the query of the address
        self.variant = 0  # of the last lesson that had variants, for the next one that has
        self.answer_boxes = 0  # goes up when a sheet's answers come from elsewhere than their boxes
        self.begin(settings)

    def begin(self, settings: Settings) -> None:
        self.settings = settings
        self.verdict = ""  # of a finished question. It stands while the student explores.
        self.map_changes += 1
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
        is_writing = last.settings.exercise and last.settings.exercise.stage == "writing"
        lacks_some = is_writing or "unsaved" in self.opened_with
        if lacks_some and links.in_address(last.settings) == self.opened_with:
            self.begin(deepcopy(last.settings))
            self.notice = ""
        kept = {lesson: history.copy() for lesson, history in last.histories.items()}
        lesson, exercise = self.settings.lesson, self.settings.exercise
        if exercise and exercise != last.settings.exercise:
            kept.pop(lesson, None)  # another question's worlds do not belong under this one
        elif lesson == last.settings.lesson and self.settings.world != last.settings.world:
            # The step Back changed the world, so Undo takes it back like any other change.
            kept[lesson] = History(self.history.original, [*last.history.earlier, last._version()])
        self.histories |= kept
        self.history = self.histories[lesson]

    def next_revision(self) -> int:
        """The time, so that it is above any that an earlier session of this tab has given."""
        work = self.settings.homework
        return max(time_ns() // 1_000_000, work.revision + 1 if work else 0)

    def forget_edits(self) -> None:
        """Undo and Reset go back no further than the present world."""
        self.history = self.histories[self.settings.lesson] = History(self.settings.world)

    def forget_page(self) -> None:
        """What Share offers holds a whole result, which an idle visitor must not keep alive."""
        self.exports = self.in_place_of_tab = None
        self.settings_line = ""

    def _version(self) -> Version:
        settings = self.settings
        world = settings.world.replace()  # a copy has not built its model, and so is light to keep
        return Version(world, settings.preset, settings.painted, self.history.original)

    def _restore(self, version: Version) -> None:
        settings = self.settings
        if (version.world.written, version.preset) != (settings.world.written, settings.preset):
            settings.environment.walk = []
        settings.environment.walk = walk_on(version.world, settings.environment.walk)
        if version.world.written != settings.world.written:
            self.map_changes += 1
            settings.environment.draft = ""
        settings.world, settings.preset, settings.painted, self.history.original, _ = version

    def _change(self, version: Version) -> None:
        if version != self._version():
            history, before = self.history, self._version()._replace(training=version.training)
            history.earlier, history.undone = [*history.earlier, before][-UNDO_DEPTH:], []
            self._restore(version)

    def undo(self) -> None:
        self._step(self.history.earlier, self.history.undone)

    def redo(self) -> None:
        self._step(self.history.undone, self.history.earlier)

    def _step(self, source: list[Version], sink: list[Version]) -> None:
        if not source:
            return
        version, swapped = source.pop(), None
        if version.training and self.settings.training == version.training[1]:  # not changed since
            self.settings.training, swapped = version.training[0], version.training[::-1]
        sink.append(self._version()._replace(training=swapped))
        self._restore(version)

    def choose_preset(self, name: str) -> None:
        settings, world = self.settings, PRESETS[name].world
        before = settings.training
        settings.learners = settings.learners.carried_over(settings.preset, name)
        settings.suit_compare_to(name)
        self._change(Version(world, name, "", world, (before, settings.training)))

    def bring(self, world: AnyWorld) -> None:
        """Use a world that comes from no preset."""
        self._change(Version(fitting_the_app(world), None, "", world))

    def edit_world(self, edit: Callable[[Any], AnyWorld]) -> None:
        """An edit that is refused leaves the world as it was, and says why."""
        try:
            before = self.settings.world
            self._change(self._version()._replace(world=fitting_the_app(edit(before))))
            if lost := before.lost_in(self.settings.world):
                self.notice = f"{lost} Undo brings it back."
        except GridRLError as error:
            self.refusal = str(error)

    def paint_policy(self, places: list[Any], action: str) -> None:
        try:
            painted = self.settings.world.paint_policy(self.settings.painted, places, action)
            self._change(self._version()._replace(painted=painted))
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
