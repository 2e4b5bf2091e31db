"""What an answer's entries mean: numbers with their rounding, or a choice of actions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gridrl.checking.forms import BLANKS, read_entries
from gridrl.errors import GridRLError, quote
from gridrl.mdp.model import Array
from gridrl.reading import number_and_decimals, number_in, with_decimal_points
from gridrl.wording import in_e_notation
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.names import loosely
from gridrl.worlds.numbering import named_actions


class Answer(NamedTuple):
    of: str  # "values", "q" or "policy"
    table: Array  # shaped like `q`, with 1 entry for values. A blank is NaN, or all 0 in a policy.
    rounding: Array  # half a unit of each number's last digit; 0 if the number is exact
    numbered: bool  # True if only their order says which action is which

    def in_order(self, order: Sequence[int]) -> "Answer":
        """The answer in the world's order of actions, given the index of each of its own."""
        if not self.numbered:
            return self
        own = np.argsort(order)
        return self._replace(table=self.table[..., own], rounding=self.rounding[..., own])


def read_answer(answer: Any, world: AnyWorld, of: str) -> Answer:
    """Values, Q or a policy, in any form that docs/checking.md lists."""
    given, numbered = read_entries(answer, world, of)
    typed = all(isinstance(entry, str) for entry in given.flat)
    texts = [str(int(e) if isinstance(e, bool | np.bool_) else e).strip() for e in given.flat]
    entries: Array = np.array(with_decimal_points(texts), object).reshape(given.shape)
    acting = np.broadcast_to(world.places.view(world.model.acts)[..., None], entries.shape)
    marks, used = set(world.names.symbols), set(entries[acting]) if given.shape[-1] == 1 else set()
    for index, entry in np.ndenumerate(entries):
        is_number = number_in(entry) is not None
        is_blank = entry.lower() in BLANKS or (entry in marks and not is_number)
        if not acting[index]:  # it may hold anything. What can be read shows an upside-down answer.
            readable = is_number if of != "policy" else entry in used
            entries[index] = entry if readable else ""
        if is_blank and not (of == "policy" and loosely(entry) in world.names.aliases):
            entries[index] = ""
    if of != "policy":
        return Answer(of, *_numbers(entries, typed), numbered)
    if given.shape[-1] > 1:
        weights, rounding = _probabilities(entries, typed)
    else:
        texts = [entry for entry in entries.flat if entry]
        numbered = all(
            number_in(t) is not None and loosely(t) not in world.names.aliases for t in texts
        )
        weights = (_numbered_actions if numbered else _named_actions)(entries[..., 0], world)
        rounding = np.zeros(weights.shape)
    totals = weights.sum(axis=-1, keepdims=True)
    return Answer(of, weights / np.where(totals > 0, totals, 1), rounding, numbered)


def read_number(text: str) -> tuple[float, float]:
    """One typed number and its rounding, by the same rule as a table's entries."""
    numbers, rounding = _numbers(np.array([in_e_notation(text).strip() or " "], object), typed=True)
    return numbers.item(), rounding.item()


def _numbers(entries: Array, typed: bool) -> tuple[Array, Array]:
    """The numbers, NaN where blank, and how far rounding may have moved each."""
    numbers, decimals = np.full(entries.shape, np.nan), np.full(entries.shape, np.inf)
    for index, entry in np.ndenumerate(entries):
        if found := number_and_decimals(entry):
            numbers[index], decimals[index] = found
        elif entry:
            raise GridRLError(f"{quote(entry)} is not a number with one meaning, as 1.25 is.")
    sizes, rounded = np.where(np.isfinite(numbers), abs(numbers), 0), np.isfinite(decimals)
    if not sizes.any():  # or zeros would pass for any small values
        decimals[:] = np.inf
    elif not typed:  # an array was rounded as a whole, if at all
        decimals[rounded] = decimals[rounded].max(initial=0) if (sizes % 1).any() else np.inf
    elif not decimals[rounded].any():  # "1" is short for 1.0, so it does not pass for 0.75
        decimals += sizes.max() < 10
    else:
        decimals[(decimals == 0) & (sizes < 10)] = decimals[decimals > 0].min()
    return numbers, 0.5 * 0.1**decimals


def _probabilities(entries: Array, typed: bool) -> tuple[Array, Array]:
    """A cell may also mark its tied actions with ones, which are exact."""
    chances, rounding = _numbers(entries, typed)
    chances = np.where(np.isnan(chances), 0, chances)
    marked = np.isin(chances, (0, 1)).all(axis=-1, keepdims=True)
    shared_out = np.isclose(chances.clip(0, 2).sum(axis=-1, keepdims=True), 1, atol=0.05)
    if (chances < 0).any() or not (shared_out | marked).all():
        raise GridRLError(
            "A policy with a number for each action needs probabilities that sum to 1 in each "
            "state. If these are action values, check them as Q."
        )
    return chances, np.where(marked, 0, rounding)


def _numbered_actions(entries: Array, world: AnyWorld) -> Array:
    """True for the action that each entry numbers. A negative number is a blank."""
    numbers, last = _numbers(entries, typed=False)[0], len(world.actions) - 1
    chosen = numbers[..., None] == np.arange(last + 1)
    for number in numbers[(numbers >= 0) & ~chosen.any(axis=-1)][:1]:
        raise GridRLError(f"{number:g} is not an action. They are numbered from 0 to {last}.")
    return chosen


def _named_actions(entries: Array, world: AnyWorld) -> Array:
    """True for each action that an entry names. Ties stand together, as in ↑→ or up/right."""
    signs = {
        entry.lower() for entry in entries.flat if len(entry) == 1
    } & world.names.aliases.keys()
    if "s" in signs and world.names.aliases["s"] == "down" and signs - set("nesw·"):
        raise GridRLError('"S" could mean south, stay or the start. Write that cell as the others.')
    chosen = np.zeros((*entries.shape, len(world.actions)), bool)
    for index, entry in np.ndenumerate(entries):
        named = set(named_actions(world, entry))
        if named <= set(world.names.actions):
            chosen[index] = [action in named for action in world.names.actions]
        elif (number_in(entry) is None or not world.places.form_a_map) and entry != "·":
            raise GridRLError(
                f"{quote(entry)} is not an action here. Use {', '.join(world.names.actions[:12])}."
            )
    return chosen
