"""The usual mistakes about a grid's rules, each with the changes that would make it right."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from gridrl.worlds.grid.cells import Cell
from gridrl.worlds.grid.describing import reward_of
from gridrl.worlds.roles.rules import Misreading, Mistake

if TYPE_CHECKING:
    from gridrl.worlds.grid.world import World

PAID_ON_LEAVING = Mistake(
    "reward_timing", "if a cell's reward comes on leaving it", "Here it is the other way round."
)
PAID_ON_ENTERING = PAID_ON_LEAVING._replace(how="if a cell's reward comes on entering it")
TERMINAL_TWICE = Mistake(
    "terminal_twice",
    "if a terminal reward is paid on entering the cell, and again as that cell's value",
    "Count it once.",
)
NO_NOISE = Mistake(
    "no_noise", "if no move ever goes astray", "Average over every cell that an action can lead to."
)
CLIFF_TERMINAL = Mistake(
    "cliff_terminal", "if the cliff ends the episode", "It leads to the start."
)
TERMINAL_IGNORED = Mistake(
    "terminal_ignored",
    "if the agent goes on from a terminal cell",
    "Nothing follows a terminal state.",
)


def misreadings(world: "World") -> Iterator[Misreading]:
    def paying_twice(kind: Cell) -> Cell:
        return Cell(reward_of(world, kind) * (1 + world.gamma), "end")

    def ending(kind: Cell) -> Cell:
        return Cell(kind.reward, "end")

    def going_on(kind: Cell) -> Cell:
        return Cell(kind.reward)

    if world.reward_on == "enter":
        yield PAID_ON_LEAVING, {"reward_on": "leave"}
    else:
        yield PAID_ON_ENTERING, {"reward_on": "enter"}
    yield TERMINAL_TWICE, {"cells": _changed(world, "end", paying_twice), "reward_on": "enter"}
    yield NO_NOISE, {"noise": 0, "gusts": False}
    yield CLIFF_TERMINAL, {"cells": _changed(world, "start", ending)}
    yield TERMINAL_IGNORED, {"cells": _changed(world, "end", going_on)}


def _changed(world: "World", to: str, change: Callable[[Cell], Cell]) -> dict[str, Cell]:
    """The world's kinds of cell, with a change to each kind that leads to `to`."""
    return {symbol: change(kind) if kind.to == to else kind for symbol, kind in world.cells.items()}
