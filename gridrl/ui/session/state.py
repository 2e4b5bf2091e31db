"""One visitor's session: their settings, and the changes to the world that Undo takes back."""

from collections.abc import Callable
from threading import Lock
from typing import Any, NamedTuple

import streamlit as st

from gridrl.errors import GridRLError
from gridrl.settings.whole import Settings, Training
from gridrl.ui.session.echoes import Echoes
from gridrl.worlds.grid.cells import Position
from gridrl.worlds.grid.world import World
from gridrl.worlds.presets import PRESETS

UNDO_DEPTH = 50


class Version(NamedTuple):
    """What Undo and Redo restore: the world, and the policy painted on it."""

    world: World
    preset: str | None
    painted: str
    original: World  # as it was before any edits
    # Choosing a preset also sets the training. This holds it from before and after that.
    training: tuple[Training, Training] | None = None


class Session:
    def __init__(self, settings: Settings) -> None:
        self.page = ""
        self.go_to: str | None = None
        self.refusal = self.notice = self.description = ""
        self.teleport: tuple[World | None, list[Position]] = None, []  # begun on, and its cells
        self.exports: Callable[[], Any] | None = None  # what Share offers for the open tab
        self.in_place_of_tab: Callable[[], None] | None = None  # a question hides the results
        self.events_seen: dict[str, tuple[str, int]] = {}  # by component: its queue, and how far
        self.handling = Lock()  # a rerun starts before the one that it replaces has stopped
        self.echoes = Echoes()
        self.open_entry: int | None = None  # the serial of the Compare entry being edited
        self.approved: set[str] = set()  # heavy jobs that Run has started
        self.stopped: set[str] = set()
        self.drew_early = False  # True if the last rerun drew a partial result, and then waited
        self.begin(settings)

    def begin(self, settings: Settings) -> None:
        self.settings = settings
        self.verdict = ""  # of a finished question. It stands while the student explores.
        self.original = PRESETS[settings.preset].world if settings.preset else settings.world
        if settings.exercise:
            self.original = settings.of_question().world
        self.undone: list[Version] = []
        self.earlier: list[Version] = []

    def forget_edits(self) -> None:
        """Undo and Reset go back no further than the present world."""
        self.original, self.earlier, self.undone = self.settings.world, [], []

    def forget_page(self) -> None:
        """What Share offers holds a whole result, which an idle visitor must not keep alive."""
        self.exports = self.in_place_of_tab = None

    def _version(self) -> Version:
        settings = self.settings
        return Version(settings.world, settings.preset, settings.painted, self.original)

    def _restore(self, version: Version) -> None:
        settings = self.settings
        if version.world.map != settings.world.map:
            settings.environment.walk = []
        settings.world, settings.preset, settings.painted, self.original, _ = version

    def _change(self, version: Version) -> None:
        if version != self._version():
            before = self._version()._replace(training=version.training)
            self.earlier, self.undone = [*self.earlier, before][-UNDO_DEPTH:], []
            self._restore(version)

    def undo(self) -> None:
        self._step(self.earlier, self.undone)

    def redo(self) -> None:
        self._step(self.undone, self.earlier)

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

    def bring(self, world: World) -> None:
        """Use a world that comes from no preset."""
        self._change(Version(world, None, "", world))

    def edit_world(self, edit: Callable[[World], World]) -> None:
        """An edit that is refused leaves the world as it was, and says why."""
        try:
            self._change(self._version()._replace(world=edit(self.settings.world)))
        except GridRLError as error:
            self.refusal = str(error)

    def paint_policy(self, rows: list[str]) -> None:
        self._change(self._version()._replace(painted=" ".join(rows)))


def start(settings: Settings) -> None:
    st.session_state["session"] = Session(settings)


def started() -> bool:
    return "session" in st.session_state


def session() -> Session:
    return st.session_state["session"]


def settings() -> Settings:
    return session().settings
