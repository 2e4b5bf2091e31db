"""An MDP's rows, numbered and checked. Each is (state, action, next state, probability, reward)."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import islice
from numbers import Real
from typing import Any, NoReturn, TypeVar

import numpy as np

from gridrl.errors import GridRLError, quote
from gridrl.lazy import lazy
from gridrl.mdp.model import ALL, Array
from gridrl.parameters import MAX_REWARD
from gridrl.reading import number_in, quoted, split
from gridrl.worlds.names import (
    Name,
    checked_name,
    loosely,
    name_in,
    text_of,
    with_whole_numbers_first,
)

COLUMNS = ("state", "action", "next state", "probability", "reward")
DEVIATION = "deviation"  # the standard deviation of the reward, which a row may add as a column
NO_ACTION = "go"  # the one action of a Markov reward process
END = -1  # the next state of a row that ends the episode in no named state
MAX_ROWS = 3_000_000
MAX_PAIRS = 10_000_000  # of a state and an action, whether the state allows the action or not

T = TypeVar("T")
SizeCheck = Callable[[int, int, int], None]  # may refuse the numbers of states, actions and rows


@dataclass(frozen=True, eq=False)
class Rows:
    states: tuple[Name, ...]
    actions: tuple[Name, ...]
    # These have an entry for each row. The first three are indices into the names above.
    state: Array
    action: Array
    next_state: Array
    probability: Array
    reward: Array
    deviation: Array | None = None

    def __post_init__(self) -> None:
        _check_row_count(len(self))
        check_pair_count(len(self.states), len(self.actions))
        self._check_state_names()
        self._check_action_names()
        self._check_range("probability", self.probability, 0, 1 + 1e-9, "Use 0 to 1.")
        advice = f"Keep within ±{MAX_REWARD:,}."
        self._check_range("reward", self.reward, -MAX_REWARD, MAX_REWARD, advice)
        if self.deviation is not None:
            advice = f"Use 0 to {MAX_REWARD:,}."
            self._check_range(DEVIATION, self.deviation, 0, MAX_REWARD, advice)
        self._check_totals()

    def __len__(self) -> int:
        return len(self.state)

    @property
    def columns(self) -> tuple[Array, ...]:
        needed = (self.state, self.action, self.next_state, self.probability, self.reward)
        return needed if self.deviation is None else (*needed, self.deviation)

    @property
    def headings(self) -> tuple[str, ...]:
        return COLUMNS if self.deviation is None else (*COLUMNS, DEVIATION)

    @property
    def pairs(self) -> Array:
        """For each row, a number that stands for its state and action together."""
        return self.state * len(self.actions) + self.action

    @property
    def totals(self) -> Array:
        """For each row, the sum of the probabilities of all rows with its state and action."""
        pairs = self.pairs
        return np.bincount(pairs, self.probability)[pairs]

    @lazy
    def with_rows(self) -> Array:
        """By state, True if the state has rows."""
        return np.bincount(self.state, minlength=len(self.states)) > 0

    @lazy
    def absorbing(self) -> Array:
        """By state, True if other states lead there, and every action stays put for nothing."""
        is_possible = self.probability > 0
        leaves = is_possible & (self.next_state != self.state)
        pays = self.reward != 0
        if self.deviation is not None:
            pays |= self.deviation != 0
        is_absorbing = np.zeros(len(self.states), bool)
        is_absorbing[self.next_state[leaves & (self.next_state != END)]] = True
        is_absorbing[self.state[leaves | (is_possible & pays)]] = False
        return is_absorbing & self.with_rows

    @lazy
    def digest(self) -> str:
        """A hash that only equal rows share."""
        hashed = sha256(repr((self.states, self.actions)).encode())
        for column in self.columns:
            hashed.update(column.astype(float).data)
        return hashed.hexdigest()

    def named(self, rows: slice | list[int] = ALL) -> list[tuple[Any, ...]]:
        """The rows with names in place of indices. A next state of None ends the episode."""
        states = (*self.states, None)  # END is −1, so it picks the None
        actions = self.actions
        columns = [column[rows].tolist() for column in self.columns]
        return [
            (states[s], actions[a], states[s_next], *numbers)
            for s, a, s_next, *numbers in zip(*columns, strict=True)
        ]

    def _refuse(self, row: int, problem: str) -> NoReturn:
        [named_row] = self.named([row])
        raise _refusal(row, named_row, problem)

    def _check_range(self, name: str, column: Array, low: float, high: float, advice: str) -> None:
        is_within = (column >= low) & (column <= high)  # False for NaN too
        if not is_within.all():
            row = _first_true(~is_within)
            self._refuse(row, f"The {name} is {column[row]:g}. {advice}")

    def _check_totals(self) -> None:
        totals = self.totals
        pairs = self.pairs
        is_wrong = ~adds_up_to_one(totals, terms=np.bincount(pairs)[pairs])
        if not is_wrong.any():
            return
        row = _first_true(is_wrong)
        state = text_of(self.states[self.state[row]])
        action = text_of(self.actions[self.action[row]])
        whose = f"from {state}" if self.actions == (NO_ACTION,) else f"of {action} from {state}"
        problem = f"The probabilities {whose} add up to {totals[row]:.7g}, not 1."
        if abs(totals[row] - 1) < 0.015:  # as three times 0.33 is
            problem += " Write a third as 1/3."
        self._refuse(row, problem)

    def _check_state_names(self) -> None:
        twins = _first_twins(self.states)
        if twins is None:
            return
        problem = _twins_problem(self.states, twins)
        if not np.isin(twins, self.state).all():
            problem += ", and one of them would be a terminal state"
        uses = [(self.state == s) | (self.next_state == s) for s in twins]
        self._refuse_rarer(uses, problem)

    def _check_action_names(self) -> None:
        twins = _first_twins(self.actions)
        if twins is None:
            return
        uses = [self.action == a for a in twins]
        self._refuse_rarer(uses, _twins_problem(self.actions, twins))

    def _refuse_rarer(self, uses: list[Array], problem: str) -> NoReturn:
        """`uses` marks the rows that use each of two spellings. The rarer is likely the slip."""
        rarer = min(uses, key=np.count_nonzero)
        self._refuse(_first_true(rarer), f"{problem}. Write them alike.")


def adds_up_to_one(total: Array | float, terms: Array | int) -> Array:
    """Each of the terms may have been rounded to six decimals, as a third is to 0.333333."""
    return np.abs(total - 1) <= 5e-7 * (terms + 1)


def _first_true(flags: Array) -> int:
    return int(flags.argmax())


def _first_twins(names: Sequence[Name]) -> tuple[int, int] | None:
    """The indices of the first two names that differ only in case or spaces."""
    seen: dict[str, int] = {}
    for index, name in enumerate(names):
        loose_name = loosely(name)
        if loose_name in seen:
            return seen[loose_name], index
        seen[loose_name] = index
    return None


def _twins_problem(names: Sequence[Name], twins: tuple[int, int]) -> str:
    earlier, later = twins
    return f"{quote(names[later])} and {quote(names[earlier])} differ only in case or spaces"


def _check_row_count(rows: int) -> None:
    if rows == 0:
        raise GridRLError(f"The table has no rows. Give each its {', '.join(COLUMNS)}.")
    if rows > MAX_ROWS:
        raise GridRLError(f"The table has {rows:,} rows, which is over the limit of {MAX_ROWS:,}.")


def check_pair_count(states: int, actions: int) -> None:
    if states * actions > MAX_PAIRS:
        raise GridRLError(f"States times actions is over the limit of {MAX_PAIRS:,}.")


def at_most(limit: int, items: Iterable[T], what: str) -> Sequence[T]:
    """The items as a sequence. A generator may be endless, so it is read only up to the limit."""
    if not isinstance(items, Sequence):
        items = list(islice(items, limit + 1))
    if len(items) > limit:
        raise GridRLError(f"The {what} are over the limit of {limit:,}.")
    return items


def _refusal(index: int, row: object, problem: object) -> GridRLError:
    """Gives the row's names beside its number, because a file has lines that are not rows."""
    place = f"Row {index + 1:,}"
    if isinstance(row, list | tuple):
        names = ", ".join(_shown(name) for name in row[:3])
        if names:
            place += f" ({names})"
    return GridRLError(f"{place}: {problem}")


def _shown(name: Name) -> str:
    return "blank" if name in ("", None) else text_of(name)[:30]


class _Numbering:
    """Numbers the listed names in their order, and then the others as they first appear."""

    def __init__(self, listed: Iterable[Name]) -> None:
        self.names: list[Name] = []
        self._by_text: dict[str, int] = {}  # 2 and "2" are the same name
        self._by_repr: dict[str, int] = {}  # a shortcut, since checking every use would be slow
        for name in listed:
            self.number(name)
        self.n_listed = len(self.names)
        # A table as text spells some names in another way, such as "1.0" as 1.
        for number, name in enumerate(self.names):
            if isinstance(name, str):
                as_read = name_in(split(quoted(name), ",")[0])
                self._by_text.setdefault(text_of(as_read), number)

    def number(self, given: object) -> int:
        key = repr(given)
        if key not in self._by_repr:
            name = checked_name(given)
            text = text_of(name)
            if text not in self._by_text:
                self._by_text[text] = len(self.names)
                self.names.append(name)
            self._by_repr[key] = self._by_text[text]
        return self._by_repr[key]

    def in_final_order(self, column: Array) -> tuple[tuple[Name, ...], Array]:
        """The names in their final order, and from each present number to its final number.

        After the listed names come the whole numbers, then the names in the `column` as they
        appear there, and then the rest.
        """
        by_appearance = dict.fromkeys([*column.tolist(), *range(len(self.names))])
        unlisted = [self.names[number] for number in by_appearance if number >= self.n_listed]
        names = (*self.names[: self.n_listed], *with_whole_numbers_first(unlisted))
        final_number = {text_of(name): number for number, name in enumerate(names)}
        renumbered = [final_number[text_of(name)] for name in self.names]
        return names, np.array([*renumbered, END])  # END is −1, so it picks itself


def _checked_number(entry: object, column: str) -> float:
    if isinstance(entry, float):
        return entry
    if isinstance(entry, str | Real):
        number = number_in(str(entry).strip())
        if number is not None:
            return number
    problem = "is missing" if entry in ("", None) else f"{quote(entry)} is not a number"
    raise GridRLError(f"The {column} {problem}. Write numbers like 0.5 or 1/2.")


def any_size(states: int, actions: int, rows: int) -> None:
    """The size check that refuses nothing."""


def numbered_rows(
    rows: object,
    states: Iterable[Name] = (),
    actions: Iterable[Name] = (),
    check_size: SizeCheck = any_size,
) -> Rows:
    """From rows with names. Any `states` and `actions` that are listed come first."""
    if isinstance(rows, str | dict) or not isinstance(rows, Iterable):
        raise GridRLError(f"{quote(rows)} is not a list of rows. For a table as text, use parse.")
    if not isinstance(rows, Sequence):
        rows = at_most(MAX_ROWS, rows, "rows")
    _check_row_count(len(rows))
    check_size(0, 0, len(rows))  # the names are not counted yet
    states = at_most(MAX_PAIRS, states, "states")
    actions = at_most(MAX_PAIRS, actions, "actions")
    state_numbering = _Numbering(states)
    action_numbering = _Numbering(actions)

    numbered = []
    for index, row in enumerate(rows):
        try:
            numbered.append(_numbered_row(row, state_numbering, action_numbering))
        except GridRLError as error:
            raise _refusal(index, row, error) from None
    check_size(len(state_numbering.names), len(action_numbering.names), len(rows))

    state, action, next_state, probability, reward, deviation = map(
        np.array, zip(*numbered, strict=True)
    )
    state_names, final_state = state_numbering.in_final_order(state)
    action_names, final_action = action_numbering.in_final_order(action)
    return Rows(
        state_names,
        action_names,
        final_state[state],
        final_action[action],
        final_state[next_state],
        probability,
        reward,
        deviation if deviation.any() else None,
    )


def _numbered_row(
    row: object, states: _Numbering, actions: _Numbering
) -> tuple[int, int, int, float, float, float]:
    if not isinstance(row, list | tuple | np.ndarray) or len(row) not in (5, 6):
        raise GridRLError(f"It must hold {', '.join(COLUMNS)} and at most a deviation.")
    if len(row) == 6:
        state, action, next_state, probability, reward, deviation = row
    else:
        state, action, next_state, probability, reward = row
        deviation = None
    return (
        states.number(state),
        actions.number(action),
        END if next_state is None else states.number(next_state),
        _checked_number(probability, "probability"),
        _checked_number(reward, "reward"),
        _checked_number(deviation, DEVIATION) if deviation else 0.0,
    )
