"""What one entry of an answer means: a number and its precision, or some actions."""

from decimal import Decimal, InvalidOperation

import numpy as np

from gridrl.errors import GridRLError, quote
from gridrl.exact.policies import ARROWS
from gridrl.worlds.model import Array
from gridrl.worlds.world import World

BLANKS = {"", "nan", "none", "wall", "end", "exit", "goal", "terminal", "--", *"#.-–—_?*xtgo■█"}
MOST_TYPED_DECIMALS = 4  # a number with more came from a program
SIGNS = {arrow: action for action, arrow in ARROWS.items()}
SIGNS |= dict(zip("^>v<", ("up", "right", "down", "left"), strict=True))
SIGNS |= dict(zip("urdl", ("up", "right", "down", "left"), strict=True))
COMPASS = dict(zip("nesw", ("up", "right", "down", "left"), strict=True))
WORDS = {"north": "up", "east": "right", "south": "down", "west": "left"}
WORDS |= {"ne": "up-right", "se": "down-right", "sw": "down-left", "nw": "up-left"}
WORDS |= {action: action for action in ARROWS}


def is_blank(entry: str, world: World) -> bool:
    """Nothing, or a mark that stands for a wall or a terminal cell."""
    return entry.lower() in BLANKS or (entry in world.cells and not entry.isdigit())


def is_number(entry: str) -> bool:
    try:
        float(entry.replace("∞", "inf"))
    except ValueError:
        return False
    return True


def read_numbers(entries: Array, world: World, typed: bool) -> tuple[Array, Array]:
    """The numbers, NaN where blank, and how far rounding may have moved each."""
    numbers, decimals = np.full(entries.shape, np.nan), np.zeros(entries.shape)
    for index, entry in np.ndenumerate(entries):
        if is_blank(entry, world):
            continue
        try:
            exact = Decimal(entry.replace("∞", "inf"))
            numbers[index] = float(exact)
        except (InvalidOperation, ValueError):
            raise GridRLError(
                f"{quote(entry)} is not a number. Write one such as -0.25, or # for a blank."
            ) from None
        if exact.is_finite():
            decimals[index] = max(0, -int(exact.as_tuple().exponent))
    finite = np.isfinite(numbers)
    if not numbers[finite].any():  # or zeros would pass for any small values
        return numbers, np.zeros(entries.shape)
    if typed:
        decimals = _typed_decimals(np.where(finite, abs(numbers), 0), decimals)
    else:  # an array was rounded as a whole, if at all
        whole = (numbers[finite] % 1 == 0).all()
        decimals[:] = np.inf if whole else decimals.max()
    return numbers, np.where(decimals <= MOST_TYPED_DECIMALS, 0.5 * 0.1**decimals, 0)


def _typed_decimals(sizes: Array, decimals: Array) -> Array:
    """A small whole number is short for one with decimals, so "1" does not pass for 0.75."""
    if not decimals.any():
        return decimals + (sizes.max() < 10)
    return np.where((decimals == 0) & (sizes < 10), decimals[decimals > 0].min(), decimals)


def read_actions(entries: Array, world: World) -> Array:
    """True for each action that an entry names, with the actions as a last axis."""
    letters = {entry.lower() for entry in entries.flat}
    if "s" in letters and letters & set(SIGNS):
        raise GridRLError(
            '"S" could mean south, stay or the start. Give that cell its action, written as the '
            "others are."
        )
    chosen = np.zeros((*entries.shape, len(world.actions)), bool)
    for index, entry in np.ndenumerate(entries):
        named = _named_actions(entry.lower())
        if named and set(named) <= set(world.actions):
            chosen[index] = [action in named for action in world.actions]
        elif not (is_blank(entry, world) or is_number(entry) or entry == ARROWS["stay"]):
            raise GridRLError(
                f"{quote(entry)} is not an action here. Use arrows, ^ > v <, letters, or the words "
                f"{', '.join(world.actions)}."
            )
    return chosen


def is_word(entry: str) -> bool:
    """True if the entry is one cell's, and cannot be a row of signs."""
    return entry.lower() in WORDS or entry.lower() in BLANKS or "/" in entry


def _named_actions(entry: str) -> list[str]:
    """Tied actions are written together, as in "↑→" or "up/right"."""
    meanings = SIGNS | COMPASS | WORDS
    parts = [entry] if entry in WORDS else entry.split("/") if "/" in entry else list(entry)
    return [meanings.get(part, part) for part in parts]


def read_action_numbers(entries: Array, world: World) -> Array:
    """As `read_actions`, for actions given by number. A negative number is a blank."""
    numbers = read_numbers(entries, world, typed=False)[0]
    chosen = numbers[..., None] == np.arange(len(world.actions))
    for number in numbers[(numbers >= 0) & ~chosen.any(axis=-1)][:1]:
        raise GridRLError(
            f"{number:g} is not an action. They are numbered from 0 to {len(world.actions) - 1}."
        )
    return chosen
