"""What an answer's entries mean: numbers with their rounding, or a choice of actions."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridrl.checking.entries import BLANKS
from gridrl.checking.forms import read_entries
from gridrl.errors import GridRLError, quote
from gridrl.mdp.model import Array
from gridrl.reading import number_and_decimals, number_in, with_decimal_points, with_hyphens
from gridrl.wording import in_e_notation
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.names import loosely
from gridrl.worlds.numbering import has_numbers_as_actions, named_actions, not_an_action

_EQUALS = re.compile(r"(?<![<>!])=|[≈~]")  # what follows the last of these is the answer
_NO_LABEL = re.compile(r"\A([VQ]\*? *)?[=≈~]", re.IGNORECASE)  # V = names no state or action
_COMPASS = set("nesw·")


class Answer(NamedTuple):
    of: str  # "values", "q" or "policy"
    table: Array  # shaped like `q`, with 1 entry for values. A blank is NaN, or all 0 in a policy.
    rounding: Array  # half a unit of each number's last digit; 0 if the number is exact
    numbered: bool  # True if only their order says which action is which
    by_position: bool = False  # True if only their order says which state is which

    def in_order(self, order: Sequence[int]) -> "Answer":
        """The answer in the world's order of actions, given the index of each of its own."""
        if not self.numbered:
            return self
        own = np.argsort(order)
        return self._replace(table=self.table[..., own], rounding=self.rounding[..., own])


def read_answer(answer: object, world: AnyWorld, of: str, has_order: bool = False) -> Answer:
    """Values, Q or a policy, in any form that docs/checking.md lists.

    `has_order` says that the caller has said how the answer numbers its actions.
    """
    given, numbered, by_position = read_entries(answer, world, of)
    is_typed = all(isinstance(entry, str) for entry in given.flat)
    texts = _texts(given, world, of)
    if of != "policy":
        numbers, rounding = _numbers(texts, is_typed)
        return Answer(of, numbers, rounding, numbered, by_position)

    if texts.shape[-1] > 1:
        weights, rounding = _probabilities(texts, is_typed)
    else:
        numbered = _counts_actions(texts, world, has_order)
        read_actions = _numbered_actions if numbered else _named_actions
        weights = read_actions(texts[..., 0], world)
        rounding = np.zeros(weights.shape)
    totals = weights.sum(axis=-1, keepdims=True)
    return Answer(of, weights / np.where(totals > 0, totals, 1), rounding, numbered, by_position)


def _texts(given: Array, world: AnyWorld, of: str) -> Array:
    """Each entry as text, with "" for a blank."""
    flat = [
        str(int(entry) if isinstance(entry, bool | np.bool_) else entry) for entry in given.flat
    ]
    flat = [text.strip() for text in flat]
    if of != "policy" or given.shape[-1] > 1:
        flat = with_decimal_points(flat)
    texts: Array = np.array(flat, object).reshape(given.shape)
    acts = np.broadcast_to(world.places.view(world.model.acts)[..., None], texts.shape)
    used_entries = set(texts[acts]) if given.shape[-1] == 1 else set()

    for index, text in np.ndenumerate(texts):
        if _is_blank(text, world, of):
            texts[index] = ""
        elif not acts[index]:
            # Here an answer may hold anything. What can be read is kept, as it may be a terminal
            # state's value, or show that the answer is upside down.
            is_readable = text in used_entries if of == "policy" else _number(text) is not None
            if not is_readable:
                texts[index] = ""
    return texts


def _is_blank(text: str, world: AnyWorld, of: str) -> bool:
    is_symbol = len(text) == 1 and text in world.names.symbols and number_in(text) is None
    if text.lower() not in BLANKS and not is_symbol:
        return False
    return of != "policy" or loosely(text) not in world.names.aliases


# Numbers


def read_number(text: str) -> tuple[float, float]:
    """One typed number and its rounding, by the same rule as a table's entries."""
    result = _EQUALS.split(in_e_notation(text))[-1]
    entry = result.strip() or " "
    numbers, rounding = _numbers(np.array([entry], object), is_typed=True)
    return numbers.item(), rounding.item()


def _number(text: str) -> tuple[float, float] | None:
    """A number and its decimals, also from "V = 0.85", "≈ 2.47" or the end of a sentence."""
    if found := number_and_decimals(text):
        return found
    result = _NO_LABEL.sub("", text).strip().removesuffix(".")
    return number_and_decimals(with_hyphens(result))


def _numbers(texts: Array, is_typed: bool) -> tuple[Array, Array]:
    """The numbers, NaN where blank, and how far rounding may have moved each."""
    numbers = np.full(texts.shape, np.nan)
    decimals = np.full(texts.shape, np.inf)
    for index, text in np.ndenumerate(texts):
        if not text:
            continue
        found = _number(text)
        if found is None:
            raise GridRLError(
                f"{quote(text)} is not a number. Write numbers like 1250 or 0.75, with no commas."
            )
        numbers[index], decimals[index] = found
    return numbers, 0.5 * 0.1 ** _decimals_meant(numbers, decimals, is_typed)


def _decimals_meant(numbers: Array, written: Array, is_typed: bool) -> Array:
    """How many decimals each number is taken to have. An exact number has infinitely many."""
    sizes = np.where(np.isfinite(numbers), abs(numbers), 0)
    is_rounded = np.isfinite(written)
    exact = np.full(written.shape, np.inf)
    if not sizes.any():  # or zeros would pass for any small values
        return exact
    if not is_typed:  # an array was rounded as a whole, if at all
        if not (sizes % 1).any():
            return exact
        return np.where(is_rounded, written[is_rounded].max(initial=0), np.inf)
    if not written[is_rounded].any():
        # "1" is short for 1.0, so it does not pass for 0.75.
        return written + 1 if sizes.max() < 10 else written
    is_short = (written == 0) & (sizes < 10)
    return np.where(is_short, written[written > 0].min(), written)


# Policies


def _probabilities(texts: Array, is_typed: bool) -> tuple[Array, Array]:
    """A state may also mark its tied actions with ones, which are exact."""
    chances, rounding = _numbers(texts, is_typed)
    chances = np.where(np.isnan(chances), 0, chances)
    is_marked = np.isin(chances, (0, 1)).all(axis=-1, keepdims=True)
    is_shared_out = np.isclose(chances.clip(0, 2).sum(axis=-1, keepdims=True), 1, atol=0.05)
    if (chances < 0).any() or not (is_shared_out | is_marked).all():
        raise GridRLError(
            "A policy with a number for each action needs probabilities that sum to 1 in each "
            "state. If these are action values, check them as Q."
        )
    return chances, np.where(is_marked, 0, rounding)


def _counts_actions(texts: Array, world: AnyWorld, has_order: bool) -> bool:
    """Whether a policy gives positions among the actions. Where names are numbers, it must say."""
    if has_numbers_as_actions(world) and not has_order:
        return False
    return all(number_in(text) is not None for text in texts.flat if text)


def _numbered_actions(texts: Array, world: AnyWorld) -> Array:
    """True for the action that each entry numbers. A negative number is a blank."""
    numbers, _ = _numbers(texts, is_typed=False)
    n_actions = len(world.actions)
    chosen = numbers[..., None] == np.arange(n_actions)
    unknown = numbers[(numbers >= 0) & ~chosen.any(axis=-1)]
    if len(unknown) > 0:
        raise GridRLError(
            f"{unknown[0]:g} is not an action. They are numbered from 0 to {n_actions - 1}."
        )
    return chosen


def _named_actions(texts: Array, world: AnyWorld) -> Array:
    """True for each action that an entry names. Ties stand together, as in ↑→ or up/right."""
    _refuse_unclear_s(texts, world)
    actions = world.names.actions
    by_text = {}
    for text in dict.fromkeys(texts.flat):
        named = named_actions(world, text)
        # On a map, a number among arrows is a reward, and a dot is a cell with no arrow.
        is_map_mark = text == "·" or (world.places.form_a_map and number_in(text) is not None)
        if named is None or not set(named) <= set(actions):
            if not is_map_mark:
                raise not_an_action(world, text)
            named = []
        by_text[text] = [action in named for action in actions]
    return np.reshape([by_text[text] for text in texts.flat], (*texts.shape, len(actions)))


def _refuse_unclear_s(texts: Array, world: AnyWorld) -> None:
    aliases = world.names.aliases
    signs = {text.lower() for text in texts.flat if len(text) == 1} & aliases.keys()
    if "s" in signs and aliases["s"] == "down" and not signs <= _COMPASS:
        raise GridRLError(
            '"S" could mean south, stay or the start. Write that cell in the same way as the '
            "other cells."
        )
