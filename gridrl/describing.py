"""Worlds, numbers and settings in plain words."""

from collections.abc import Mapping, Sequence
from math import isinf, isnan
from typing import Any

import numpy as np

from gridrl.chains import Chain, reachable
from gridrl.declaring import Learner
from gridrl.model import Array, model_of
from gridrl.naming import Board
from gridrl.optimum import pays_for_ever
from gridrl.world import RULES, START, WALL, Cell, Position, World

UNDEFINED = "—"


def number(value: float, digits: int = 4, sign: str = "") -> str:
    """Up to `digits` significant digits, with a true minus sign. Never "nan" or "inf"."""
    if isnan(value):
        return UNDEFINED
    if isinf(value):
        return "+∞" if value > 0 else "−∞"
    style = ",.0f" if 10**digits <= abs(value) + 0.5 < 1e9 else f".{digits}g"
    return (format(value, sign + style) if value else "0").replace("-", "−")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def cell_list(board: Board, cells: Sequence[Position], most: int = 9) -> str:
    names = [board.name(cell) for cell in cells[:most]]
    return listed(names + [f"{len(cells) - most:,} more"] * (len(cells) > most))


def role(world: World, kind: Cell) -> str:
    """What a kind of cell is to the eye: goal, pit, cliff, teleport or mud."""
    if kind.to != "end":
        return {None: "mud", "start": "cliff"}.get(kind.to, "teleport")  # type: ignore[arg-type]
    # The step reward has no say. A goal may cost something, as it does on the cliff.
    letters = {symbol.upper() for symbol, other in world.cells.items() if other == kind}
    if kind.reward is None:
        return "pit" if letters & {"P", "H"} else "goal"
    return "goal" if kind.reward > 0 or "G" in letters else "pit"


def goals(world: World) -> list[Position]:
    return world.find("".join(s for s, kind in world.cells.items() if role(world, kind) == "goal"))


def reward_of(world: World, kind: Cell) -> float:
    return world.step_reward if kind.reward is None else kind.reward


def kinds_in_use(world: World) -> dict[str, Cell]:
    used = set("".join(world.map))
    return {symbol: kind for symbol, kind in world.cells.items() if symbol in used}


def kind_text(board: Board, kind: Cell) -> str:
    pays = f"pays {number(reward_of(board.world, kind), sign='+')}"
    if isinstance(kind.to, tuple):
        return f"Teleport: {pays} and leads to {board.name(kind.to)}"
    then = {None: "", "end": " and ends the episode", "start": " and returns to the start"}[kind.to]
    return f"{role(board.world, kind).capitalize()}: {pays}{then}"


def rules_sentence(world: World) -> str:
    way = {2: "left or right", 4: "in four directions", 8: "like a king", 9: "like a king or stays"}
    slip = "to either side" if world.slip == "sideways" else "any other way"
    clauses = [] if world.find(START) else ["starts on any floor cell"]
    clauses.append(f"moves {way[world.moves]}")
    if world.noise:
        clauses.append(f"slips {slip} {number(100 * world.noise, 3)}% of the time")
    if world.wind:
        clauses.append(f"is pushed by {'a gusty' if world.gusts else 'the'} wind")
    pay = f"A step pays {number(world.step_reward, sign='+')}"
    if world.bump_reward is not None:
        pay += f" and a bump {number(world.bump_reward, sign='+')}"
    timing = "entering" if world.reward_on == "enter" else "leaving"
    discount = "is not discounted" if world.gamma == 1 else f"is discounted by {world.gamma:.12g}"
    return f"The agent {listed(clauses)}. {pay}, cells pay on {timing}, and the future {discount}."


def rules_caption(world: World) -> str:
    shown = ["gamma", "step_reward", "noise"]
    return " · ".join(RULES[name].describe(getattr(world, name)) for name in shown)


def in_effect(learner: Learner, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings less those that another one makes idle."""
    idle = set()
    if "behaviour" in settings and settings["behaviour"] is not None:
        idle.add("epsilon")
    elif "behaviour" in settings and learner.predicts:
        idle.add("sampling")
    return {name: value for name, value in settings.items() if name not in idle}


def settings_caption(learner: Learner, settings: Mapping[str, Any]) -> str:
    return " · ".join(
        learner.parameters[name].describe(value)
        for name, value in in_effect(learner, settings).items()
        if not (name == "initial_value" and not value)
    )


def in_ascii(text: str) -> str:
    """For a terminal that cannot print Greek."""
    spelled = {"α": "alpha", "ε": "epsilon", "γ": "gamma", "λ": "lambda", "−": "-", "∞": "inf"}
    return text.translate(str.maketrans(spelled)).encode("ascii", "replace").decode()


def counts(world: World) -> dict[str, int]:
    endings = "".join(symbol for symbol, kind in world.cells.items() if kind.to == "end")
    return {
        "States": model_of(world).end,
        "Actions": world.moves,
        "Endings": len(world.find(endings)),
        "Walls": len(world.find(WALL)),
    }


def oddities(board: Board) -> list[str]:
    """A sentence for each thing about the world that would otherwise look like a fault."""
    world, model, found = board.world, model_of(board.world), []
    reached = reachable(model)
    touched = np.zeros(world.shape, bool)
    touched.flat[model.arrives[model.mix.any(axis=0)][:, reached]] = True
    for kind in world.cells.values():
        if isinstance(kind.to, tuple):
            touched[kind.to] |= any(touched[cell] for cell in _cells_of(world, kind))
    targets = goals(world)
    if not counts(world)["Endings"]:
        found.append("This world has no ending, so an episode runs until its step cap.")
    if missed := sorted(cell for cell in targets if not touched[cell]):
        found.append(f"The goal at {cell_list(board, missed)} cannot be reached from the start.")
    if apart := [cell for cell in _where(world, ~reached) if cell not in targets]:
        verb = "is" if len(apart) == 1 else "are"
        found.append(
            f"{cell_list(board, apart, 4)} {verb} cut off: no way leads there from the start."
        )
    if pays_for_ever(world):
        worth = "values are +∞" if world.gamma == 1 else "only the discount keeps values finite"
        found.append(f"A reward here can be collected for ever, so {worth}.")
    return found


def trapped_sentence(board: Board, policy: Array) -> str:
    """Names the cells from which a policy may never end, if there are any."""
    model = model_of(board.world)
    cells = _where(board.world, Chain(model, model.from_grid(policy)).trapped())
    if not cells or not counts(board.world)["Endings"]:
        return ""
    return f"The episode may never end from {cell_list(board, cells)}."


def _cells_of(world: World, kind: Cell) -> list[Position]:
    return world.find("".join(symbol for symbol, other in world.cells.items() if other == kind))


def _where(world: World, states: Array) -> list[Position]:
    return [model_of(world).positions[state] for state in np.flatnonzero(states)]
