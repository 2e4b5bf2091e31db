"""A grid and its kinds of cell, in plain words."""

from typing import TYPE_CHECKING

from gridrl.wording import listed, number
from gridrl.worlds.grid.cells import START, Cell

if TYPE_CHECKING:
    from gridrl.worlds.grid.world import World

_ROLE_OF_LETTER = {"G": "goal", "P": "pit", "H": "pit"}
_WAYS_TO_MOVE = {
    2: "left or right",
    4: "in four directions",
    5: "in four directions or stays",
    8: "like a king",
    9: "like a king or stays",
}


def role(world: "World", symbol: str) -> str:
    """What a kind of cell is to the eye: goal, pit, cliff, teleport, target, mud or pick-up."""
    kind = world.cells[symbol]
    if kind.once:
        return "pick-up"
    if kind.to is None:
        pays = kind.reward is not None and kind.reward > 0
        return "target" if pays else "mud"
    if kind.to == "start":
        return "cliff"
    if kind.to != "end":
        return "teleport"
    # The letter decides, as a goal may cost what a pit does. Any other symbol has only its reward.
    if symbol.upper() in _ROLE_OF_LETTER:
        return _ROLE_OF_LETTER[symbol.upper()]
    return "goal" if kind.reward is None or kind.reward > 0 else "pit"


def reward_of(world: "World", kind: Cell) -> float:
    return world.step_reward if kind.reward is None else kind.reward


def kinds_in_use(world: "World") -> dict[str, Cell]:
    used = set("".join(world.map))
    return {symbol: kind for symbol, kind in world.cells.items() if symbol in used}


def kinds_in_either_map(world: "World") -> dict[str, Cell]:
    return kinds_in_use(world) | kinds_in_use(world.after_change())


def kind_text(world: "World", symbol: str) -> str:
    """A kind of cell as a legend explains it."""
    kind = world.cells[symbol]
    pays = f"reward {number(reward_of(world, kind), sign='+')}"
    text = f"{role(world, symbol).capitalize()}: {pays}"
    if isinstance(kind.to, tuple):
        return f"{text}, and on to {world.names.of(kind.to)}"
    if kind.once:
        return f"{text}, once an episode"
    if kind.to == "end":
        return f"{text}, and the episode ends"
    if kind.to == "start":
        return f"{text}, and back to the start"
    return text


def rules_sentence(world: "World") -> str:
    sentences = [_how_the_agent_moves(world), _what_a_step_pays(world)]
    paying = [symbol for symbol, kind in kinds_in_use(world).items() if kind.reward is not None]
    if paying and world.step_reward:
        distinct_roles = dict.fromkeys(role(world, symbol) for symbol in paying)
        whose = " or ".join(f"{name}'s" for name in distinct_roles)
        sentences.append(f"A {whose} reward is paid in place of the step reward.")
    if world.change:
        sentences.append(f"The map changes after {world.change.after_steps:,} steps.")
    return " ".join(sentences)


def first_move_sentence(world: "World") -> str:
    """What the map and its legend do not show."""
    sentences = []
    if world.step_reward:
        sentences.append(f"A step pays {number(world.step_reward, sign='+')}.")
    if world.bump_reward is not None:
        sentences.append(f"A bump pays {number(world.bump_reward, sign='+')}.")
    if world.noise:
        sentences.append(f"A move slips {number(100 * world.noise, 3)}% of the time.")
    return " ".join(sentences)


def conventions_sentence(world: "World") -> str:
    if world.wind or world.moves > 5:
        sentences = [
            "A move into a wall leaves the agent where it is. A move past an edge stops at the "
            "edge."
        ]
    else:
        sentences = ["A move into a wall or an edge leaves the agent where it is."]
    roles = {role(world, symbol) for symbol in kinds_in_use(world)}
    ends = " or ".join(name for name in ("goal", "pit") if name in roles)
    if ends and world.reward_on == "leave":
        sentences.append(
            f"A {ends} pays on the step after the agent enters it. That step ends the episode."
        )
    elif ends:
        sentences.append(f"The step into a {ends} pays its reward, and ends the episode.")
    if "cliff" in roles:
        sentences.append("A cliff sends the agent back to the start.")
    if world.wind:
        strengths = ", ".join(map(str, world.wind))
        sentences.append(
            f"From left to right, the columns' winds push a move {strengths} cells upward."
        )
    if world.gusts:
        sentences.append("A wind varies by −1, 0 or +1, with equal chances.")
    return " ".join(sentences)


def _how_the_agent_moves(world: "World") -> str:
    clauses = []
    if not world.find(START):
        clauses.append("starts on any floor cell")
    clauses.append(f"moves {_WAYS_TO_MOVE[world.moves]}")
    if world.noise:
        where = "to each side" if world.slip == "sideways" else "in each other way"
        clauses.append(f"slips {number(100 * world.noise, 3)}% of the time (equally {where})")
    if world.wind:
        wind = "a gusty wind" if world.gusts else "the wind"
        clauses.append(f"is pushed by {wind}")
    return f"The agent {listed(clauses)}."


def _what_a_step_pays(world: "World") -> str:
    text = f"The reward is {number(world.step_reward, sign='+')} a step"
    if world.bump_reward is not None:
        text += f" and {number(world.bump_reward, sign='+')} a bump"
    if world.reward_on == "leave":
        text += ", given on leaving a cell"
    return f"{text}, and the future {world.rules.discounting}."
