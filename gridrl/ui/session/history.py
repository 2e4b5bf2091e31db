"""Undo, Redo and Reset."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from gridrl.settings.whole import Settings
from gridrl.ui.session.checkpoints import Checkpoint, Refused
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.presets import PRESETS

UNDO_DEPTH = 50


@dataclass
class Steps:
    """The steps that were taken in one lesson, or outside the course."""

    original: AnyWorld  # what Reset returns to
    earlier: list[Checkpoint] = field(default_factory=list)  # what Undo returns to
    undone: list[Checkpoint] = field(default_factory=list)  # what Redo returns to

    def record(self, checkpoint: Checkpoint) -> None:
        self.earlier = [*self.earlier, checkpoint][-UNDO_DEPTH:]
        self.undone = []

    def copy(self) -> "Steps":
        return Steps(self.original, list(self.earlier), list(self.undone))


class History:
    """Each lesson has steps of its own, so the course leaves the visitor's own Undo as it was."""

    def __init__(self) -> None:
        self.refused: dict[str, Refused] = {}  # by the key of the box. Undo takes these back too.
        self._by_lesson: dict[str | None, Steps] = {}  # None is outside the course
        self._is_recording = False

    def begin(self, settings: Settings) -> None:
        """Follows these settings from now on. A lesson or a question starts with no steps."""
        self._settings = settings
        if settings.lesson or settings.exercise or None not in self._by_lesson:
            self._by_lesson[settings.lesson] = Steps(_unedited_world(settings))
        self.steps = self._by_lesson[settings.lesson]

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
            self.steps.record(replace(before, training_after=after.training))

    def undo(self) -> None:
        self._go_to_last(self.steps.earlier, way_back=self.steps.undone)

    def redo(self) -> None:
        self._go_to_last(self.steps.undone, way_back=self.steps.earlier)

    def forget(self) -> None:
        """Undo and Reset go back no further than the present world."""
        self.steps = Steps(self._settings.world)
        self._by_lesson[self._settings.lesson] = self.steps

    def keep_outside_course(self) -> None:
        """The open lesson's steps become the visitor's own."""
        self._by_lesson[None] = self.steps

    def take_over(self, last: "History") -> None:
        """Goes on from the history of the session that Back or Reload has just left."""
        lesson = self._settings.lesson
        exercise = self._settings.exercise
        kept = {name: steps.copy() for name, steps in last._by_lesson.items()}
        if exercise and exercise != last._settings.exercise:
            kept.pop(lesson, None)  # another question's worlds do not belong under this question
        elif lesson == last._settings.lesson and self._differs_from(last):
            # Going Back changed something, so Undo takes that back like any other change.
            kept[lesson].original = self.steps.original
            kept[lesson].record(replace(last._checkpoint(), training_after=self._settings.training))
        self._by_lesson |= kept
        self.steps = self._by_lesson[lesson]

    def _differs_from(self, last: "History") -> bool:
        """A link does not hold the original world, so the original is not compared."""
        present = replace(self._checkpoint(), original=last.steps.original)
        return present != last._checkpoint()

    def _checkpoint(self) -> Checkpoint:
        return Checkpoint.of(self._settings, self.steps.original, self.refused)

    def _go_to_last(self, checkpoints: list[Checkpoint], way_back: list[Checkpoint]) -> None:
        if not checkpoints:
            return
        present = self._checkpoint()
        wanted = checkpoints.pop()
        wanted.restore(self._settings)
        self.steps.original = wanted.original
        self.refused = dict(wanted.refused)
        way_back.append(replace(present, training_after=self._settings.training))


def _unedited_world(settings: Settings) -> AnyWorld:
    if settings.exercise:
        return settings.of_question().world
    if settings.preset:
        return PRESETS[settings.preset].world
    return settings.world
