"""Where an MDP's states are drawn."""

from typing import TYPE_CHECKING

from gridrl.worlds.base import Layout

if TYPE_CHECKING:
    from gridrl.worlds.tables.world import MDP


def layout_of(world: "MDP") -> Layout:
    return Layout(world, width=5, height=4)
