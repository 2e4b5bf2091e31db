"""Reading the order in which someone else's code numbers the actions."""

from collections.abc import Iterable, Set

from gridrl.errors import GridRLError, quote
from gridrl.worlds.world import World

FROZEN_LAKE_ACTIONS = ("left", "down", "right", "up")


def action_order(world: World, actions: Iterable[str] | None) -> list[int]:
    """For each of the caller's action numbers, its index in `world.actions`."""
    if actions is None:
        return list(range(len(world.actions)))
    names = [str(name) for name in actions] if isinstance(actions, Iterable) else []
    if isinstance(actions, Set) or sorted(names) != sorted(world.actions):
        raise GridRLError(
            f"actions must list each of {', '.join(world.actions)} once, in the order that you "
            f"number them, not {quote(actions)}."
        )
    return [world.actions.index(name) for name in names]
