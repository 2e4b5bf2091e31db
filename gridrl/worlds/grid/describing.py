"""Worlds in plain words."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from gridrl.wording import listed, number
from gridrl.worlds.base import Mistake
from gridrl.worlds.grid.cells import START, Cell

if TYPE_CHECKING:
    from gridrl.worlds.grid.world import World


def role(world: "World", symbol: str) -> str:
    """What a kind of cell is to the eye: goal, pit, cliff, teleport, target, mud or pick-up."""
    kind = world.cells[symbol]
    if kind.once:
        return "pick-up"
    if kind.to is None:
        return "target" if (kind.reward or 0) > 0 else "mud"
    if kind.to != "end":
        return "cliff" if kind.to == "start" else "teleport"
    # The letter decides, as a goal may cost what a pit does. Any other symbol has only its reward.
    by_reward = "goal" if kind.reward is None or kind.reward > 0 else "pit"
    return {"G": "goal", "P": "pit", "H": "pit"}.get(symbol.upper(), by_reward)


def reward_of(world: "World", kind: Cell) -> float:
    return world.step_reward if kind.reward is None else kind.reward


def kinds_in_use(world: "World") -> dict[str, Cell]:
    used = set("".join(world.map))
    return {symbol: kind for symbol, kind in world.cells.items() if symbol in used}


def kinds_in_either_map(world: "World") -> dict[str, Cell]:
    return kinds_in_use(world) | kinds_in_use(world.after_change())


def kind_text(world: "World", symbol: str) -> str:
    kind = world.cells[symbol]
    pays = f"reward {number(reward_of(world, kind), sign='+')}"
    if isinstance(kind.to, tuple):
        return f"Teleport: {pays}, and on to {world.name(kind.to)}"
    if kind.once:
        return f"Pick-up: {pays}, once an episode"
    then = {None: "", "end": ", and the episode ends", "start": ", and back to the start"}[kind.to]
    return f"{role(world, symbol).capitalize()}: {pays}{then}"


def rules_sentence(world: "World") -> str:
    way = {
        2: "left or right",
        4: "in four directions",
        5: "in four directions or stays",
        8: "like a king",
        9: "like a king or stays",
    }
    slip = "to each side" if world.slip == "sideways" else "in each other way"
    clauses = [] if world.find(START) else ["starts on any floor cell"]
    clauses.append(f"moves {way[world.moves]}")
    if world.noise:
        clauses.append(f"slips {number(100 * world.noise, 3)}% of the time (equally {slip})")
    if world.wind:
        clauses.append(f"is pushed by {'a gusty' if world.gusts else 'the'} wind")
    pay = f"The reward is {number(world.step_reward, sign='+')} a step"
    if world.bump_reward is not None:
        pay += f" and {number(world.bump_reward, sign='+')} a bump"
    timing = "" if world.reward_on == "enter" else ", given on leaving a cell"
    change = f" The map changes after {world.change.after_steps:,} steps." if world.change else ""
    rules = f"The agent {listed(clauses)}. {pay}{timing}, and the future {world.discounting}."
    paying = [s for s, kind in kinds_in_use(world).items() if kind.reward is not None]
    if paying and world.step_reward:
        roles = " or ".join(dict.fromkeys(f"{role(world, symbol)}'s" for symbol in paying))
        rules += f" A {roles} reward replaces the step reward, and is not added to it."
    return rules + change


def misread_rules(world: "World") -> Iterator[tuple[Mistake, dict[str, Any]]]:
    """The usual mistakes about a grid's rules, each with the changes that would make it right."""
    other, when = ("leave", "leaving") if world.reward_on == "enter" else ("enter", "entering")
    how = f"if a cell's reward comes on {when} it"
    yield Mistake("reward_timing", how, "Here it is the other way round."), {"reward_on": other}

    def changed(to: str, change: Callable[[Cell], Cell]) -> dict[str, Any]:
        return {"cells": {s: change(c) if c.to == to else c for s, c in world.cells.items()}}

    twice = changed("end", lambda cell: Cell(reward_of(world, cell) * (1 + world.gamma), "end"))
    how = "if a terminal reward is paid on entering the cell, and again as that cell's value"
    yield Mistake("terminal_twice", how, "Count it once."), twice | {"reward_on": "enter"}
    advice = "Average over every cell that an action can lead to."
    yield Mistake("no_noise", "if no move ever goes astray", advice), {"noise": 0, "gusts": False}
    cliff = Mistake("cliff_terminal", "if the cliff ends the episode", "It leads to the start.")
    yield cliff, changed("start", lambda cell: Cell(cell.reward, "end"))
    how, advice = "if the agent goes on from a terminal cell", "Nothing follows a terminal state."
    yield Mistake("terminal_ignored", how, advice), changed("end", lambda cell: Cell(cell.reward))
