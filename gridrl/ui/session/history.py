"""What Undo and Redo step through."""

from dataclasses import dataclass, field
from typing import NamedTuple

from gridrl.settings.whole import Training
from gridrl.worlds.base import AnyWorld, Move

UNDO_DEPTH = 50


class Refused(NamedTuple):
    """Text that stays in its box, to be mended."""

    in_use: str  # the text that the box began from. The refused text belongs only beside that.
    typed: str
    reason: str


@dataclass
class Checkpoint:
    """A world, and all that the visitor had painted and typed for that world."""

    world: AnyWorld
    preset: str | None
    original: AnyWorld  # the world before any edits
    painted: str | dict[str, str]
    draft: str
    experience: str
    starting_table: str
    refused: dict[str, Refused]  # by the key of the box
    # The rest comes back with a checkpoint, but a change to it alone is not a step of Undo.
    walk: list[Move] = field(compare=False)
    training: Training = field(compare=False)
    training_after: Training | None = field(default=None, compare=False)  # as the step left it


@dataclass
class History:
    original: AnyWorld  # what Reset returns to
    earlier: list[Checkpoint] = field(default_factory=list)
    undone: list[Checkpoint] = field(default_factory=list)

    def record(self, checkpoint: Checkpoint) -> None:
        self.earlier = [*self.earlier, checkpoint][-UNDO_DEPTH:]
        self.undone = []

    def copy(self) -> "History":
        return History(self.original, list(self.earlier), list(self.undone))
