"""A world among the settings, and the settings that name its states and actions."""

from dataclasses import dataclass
from typing import Any

from gridrl.errors import GridRLError
from gridrl.parameters import Choice
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.files import MAX_BYTES, world_in, world_of
from gridrl.worlds.grid.cells import DIRECTIONS
from gridrl.worlds.grid.maps import Legend
from gridrl.worlds.names import checked_name, text_of
from gridrl.worlds.policies import NAMED

LIMITS = {"states": 4096, "actions": 100, "states times actions": 50_000, "rows": 20_000}


def check_size(states: int, actions: int, rows: int) -> None:
    """Every visitor's world is in the server's memory, and a page shows all of it."""
    sizes = states, actions, states * actions, rows
    for (name, limit), size in zip(LIMITS.items(), sizes, strict=True):
        if size > limit:
            raise GridRLError(
                f"It has {size:,} {name}, and the app's limit is {limit:,}. Use it from Python."
            )


def fitting_the_app(world: AnyWorld) -> AnyWorld:
    check_size(len(world.places), len(world.actions), world.file.row_count)
    return world


def read_world(content: object) -> AnyWorld:
    return fitting_the_app(world_of(content, check_size))


def parse_world(text: str, legend: Legend | None = None) -> AnyWorld:
    """As `parse`, within the app's limits. Only the library reads the longest world files."""
    if len(text) > MAX_BYTES:
        raise GridRLError(f"The input is over the limit of {MAX_BYTES // 10**6} MB.")
    return fitting_the_app(world_in(text, legend, check_size))


@dataclass(frozen=True)
class ActionChoice(Choice):
    """Its options are a grid's. Another world has its own names, so any name is kept."""

    def check(self, value: object) -> Any:
        is_a_name = isinstance(value, str | int | float) and value != ""
        if is_a_name:
            return text_of(checked_name(value))
        return super().check(value)

    def describe(self, value: object) -> str:
        if value in self.options:
            return super().describe(value)
        return f"{self.label.lower()} {value}"


ACTION = ActionChoice("", "Action", "up", options={name: name.capitalize() for name in DIRECTIONS})
POLICIES = NAMED | {name: f"Always {name}" for name in DIRECTIONS}
