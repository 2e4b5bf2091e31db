"""Sentences about a world or a policy that take an exact answer to find."""

import numpy as np

from gridrl.exact.chains import Chain, reachable
from gridrl.exact.optimum import pays_for_ever
from gridrl.worlds.describing import cell_list, counts, goals
from gridrl.worlds.model import Array, model_of
from gridrl.worlds.naming import Board
from gridrl.worlds.world import Cell, Position, World


def oddities(board: Board) -> list[str]:
    """A sentence for each thing about the world that would otherwise look like a fault."""
    world, model, found = board.world, model_of(board.world), []
    reached = reachable(model)
    touched = np.zeros(world.shape, bool)
    touched.flat[model.arrivals[model.probabilities.any(axis=0)][:, reached]] = True
    for kind in world.cells.values():
        if isinstance(kind.to, tuple):
            touched[kind.to] |= any(touched[cell] for cell in _cells_of(world, kind))
    targets = goals(world)
    if not counts(world)["Terminal states"]:
        found.append("This world has no terminal state, so an episode runs until its step cap.")
    if missed := sorted(cell for cell in targets if not touched[cell]):
        found.append(f"The goal at {cell_list(board, missed)} cannot be reached from the start.")
    if apart := [cell for cell in _where(world, ~reached) if cell not in targets]:
        verb = "is" if len(apart) == 1 else "are"
        found.append(
            f"{cell_list(board, apart, 4)} {verb} cut off: no way leads there from the start."
        )
    if pays_for_ever(world):
        exact = "values are +∞" if world.gamma == 1 else "only the discount keeps values finite"
        found.append(f"A reward here can be collected for ever, so {exact}.")
    if world.change:
        later = oddities(board._replace(world=world.after_change()))
        found += [f"After the change: {sentence}" for sentence in later if sentence not in found]
    return found


def trapped_sentence(board: Board, policy: Array) -> str:
    """Names the cells from which a policy may never end, if there are any."""
    model = model_of(board.world)
    cells = _where(board.world, Chain(model, model.from_grid(policy)).trapped())
    if not cells or not counts(board.world)["Terminal states"]:
        return ""
    return f"The episode may never end from {cell_list(board, cells)}."


def _cells_of(world: World, kind: Cell) -> list[Position]:
    return world.find("".join(symbol for symbol, other in world.cells.items() if other == kind))


def _where(world: World, states: Array) -> list[Position]:
    return [model_of(world).positions[state] for state in np.flatnonzero(states)]
