"""Putting a world into the settings, and saving it with all that the visitor made for it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from gridrl.settings.whole import Settings, Training
from gridrl.worlds.base import AnyWorld, Move
from gridrl.worlds.walking import carried_over


def set_world(settings: Settings, world: AnyWorld, preset: str | None) -> None:
    """The walk and the typed table stay only if they still belong to the new world."""
    view = settings.environment
    if preset == settings.preset:
        view.walk = carried_over(view.walk, settings.world, world)
    else:
        view.walk = []
    if world.file.written != settings.world.file.written:
        view.draft = ""
    settings.world = world
    settings.preset = preset


class Refused(NamedTuple):
    """Typed text that was refused. It stays in its box, to be mended."""

    in_use: str  # the last accepted text. The refused text shows only while this is still in use.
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
    # The fields below come back with a checkpoint, but a change to them alone is no step of Undo.
    walk: list[Move] = field(compare=False)
    training: Training = field(compare=False)
    training_after: Training | None = field(default=None, compare=False)  # as the step left it

    @classmethod
    def of(
        cls, settings: Settings, original: AnyWorld, refused: dict[str, Refused]
    ) -> "Checkpoint":
        return cls(
            world=settings.world.replace(),  # a copy has not built its model, so it is light
            preset=settings.preset,
            original=original,
            painted=settings.painted,
            draft=settings.environment.draft,
            experience=settings.experience,
            starting_table=settings.starting_table,
            refused=dict(refused),
            walk=settings.environment.walk,
            training=settings.training,
        )

    def restore(self, settings: Settings) -> None:
        set_world(settings, self.world, self.preset)
        settings.painted = self.painted
        settings.environment.draft = self.draft
        settings.experience = self.experience
        settings.starting_table = self.starting_table
        if not settings.environment.walk:
            settings.environment.walk = self.walk
        if settings.training == self.training_after:  # the visitor has not changed it since
            settings.training = self.training
