"""An MDP's rows, numbered and checked. Each is (state, action, next state, probability, reward)."""

from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import dataclass
from hashlib import sha256
from itertools import islice
from numbers import Real
from typing import Any, NoReturn, TypeVar

import numpy as np
from scipy import sparse

from gridrl.errors import GridRLError, quote
from gridrl.lazy import lazy
from gridrl.mdp.model import Array
from gridrl.parameters import MAX_REWARD
from gridrl.reading import number_in
from gridrl.worlds.names import Name, checked_name, loosely, text_of

COLUMNS = ("state", "action", "next state", "probability", "reward")
DEVIATION = "deviation"  # of the reward; a row may add it
NO_ACTION = "go"  # the one action of a Markov reward process
END = -1  # the next state of a row that ends the episode in no named state
MAX_ROWS, MAX_PAIRS = 3_000_000, 10_000_000  # pairs count whether they are allowed or not
MAX_GENERATED_ACTIONS = 10_000
MAX_DENSE_ENTRIES = 1_000_000_000
SUM_TOLERANCE = 1e-6  # a spreadsheet saves a third as 0.333333333

T = TypeVar("T")
SizeCheck = Callable[[int, int, int], None]  # is given the states, actions and rows, and may refuse


@dataclass(frozen=True, eq=False)
class Rows:
    states: tuple[Name, ...]
    actions: tuple[Name, ...]
    # An entry for each row. The first three are indices of those names.
    state: Array
    action: Array
    next_state: Array
    probability: Array
    reward: Array
    deviation: Array | None = None

    def __post_init__(self) -> None:
        _check_size(len(self))
        _check_pairs(len(self.states), len(self.actions))
        self._check_names(self.states, self.state, self.next_state)
        self._check_names(self.actions, self.action)
        for row in np.flatnonzero(~((self.probability >= 0) & (self.probability <= 1 + 1e-9)))[:1]:
            self._refuse(row, f"The probability is {self.probability[row]:g}. Use 0 to 1.")
        for row in np.flatnonzero(~(abs(self.reward) <= MAX_REWARD))[:1]:
            self._refuse(row, f"The reward is {self.reward[row]:g}. Keep within ±{MAX_REWARD:,}.")
        for deviation in self.columns[len(COLUMNS) :]:
            for row in np.flatnonzero(~((deviation >= 0) & (deviation <= MAX_REWARD)))[:1]:
                self._refuse(row, f"The deviation is {deviation[row]:g}. Use 0 to {MAX_REWARD:,}.")
        for row in np.flatnonzero(abs(self.totals - 1) > SUM_TOLERANCE)[:1]:
            self._refuse_total(row)

    def __len__(self) -> int:
        return len(self.state)

    @property
    def columns(self) -> tuple[Array, ...]:
        needed = self.state, self.action, self.next_state, self.probability, self.reward
        return needed if self.deviation is None else (*needed, self.deviation)

    @property
    def headings(self) -> tuple[str, ...]:
        return (*COLUMNS, DEVIATION)[: len(self.columns)]

    @property
    def totals(self) -> Array:
        """For each row, the sum of the probabilities of its state and action."""
        pair = self.state * len(self.actions) + self.action
        return np.bincount(pair, self.probability)[pair]

    @lazy
    def digest(self) -> str:
        found = sha256(repr((self.states, self.actions)).encode())
        for column in self.columns:
            found.update(column.astype(float).data)
        return found.hexdigest()

    def named(self, rows: Any = slice(None)) -> list[tuple[Any, ...]]:
        """As they are written. A next state of None ends the episode."""
        states, actions = (*self.states, None), self.actions
        numbered = zip(*(column[rows].tolist() for column in self.columns), strict=True)
        return [(states[s], actions[a], states[to], *rest) for s, a, to, *rest in numbered]

    def _refuse(self, row: int, problem: str) -> NoReturn:
        raise _refusal(row, self.named([row])[0], problem)

    def _refuse_total(self, row: int) -> NoReturn:
        state, action = map(text_of, self.named([row])[0][:2])
        whose = f"from {state}" if self.actions == (NO_ACTION,) else f"of {action} from {state}"
        total = self.totals[row]
        advice = " Write a third as 1/3." * bool(abs(total - 1) < 0.015)
        self._refuse(row, f"The probabilities {whose} add up to {total:.7g}, not 1.{advice}")

    def _check_names(self, names: Sequence[Name], *columns: Array) -> None:
        first: dict[str, int] = {}
        for index, name in enumerate(names):
            if (twin := first.setdefault(loosely(name), index)) != index:
                uses = [np.any([c == each for c in columns], axis=0) for each in (twin, index)]
                problem = f"{quote(name)} and {quote(names[twin])} differ only in case or spaces"
                if columns[1:] and not np.isin((twin, index), self.state).all():
                    problem += ", and one of them would be a terminal state"
                self._refuse(int(min(uses, key=np.sum).argmax()), f"{problem}. Write them alike.")


def _check_size(rows: int) -> None:
    if not rows:
        raise GridRLError(f"The table has no rows. Give each its {', '.join(COLUMNS)}.")
    if rows > MAX_ROWS:
        raise GridRLError(f"The table has {rows:,} rows, which is over the limit of {MAX_ROWS:,}.")


def _check_pairs(states: int, actions: int) -> None:
    if states * actions > MAX_PAIRS:
        raise GridRLError(f"States times actions is over the limit of {MAX_PAIRS:,}.")


def at_most(limit: int, items: Iterable[T], what: str) -> Sequence[T]:
    """The items as a sequence. A generator may be endless, so it is read only up to the limit."""
    listed = items if isinstance(items, Sequence) else list(islice(items, limit + 1))
    if len(listed) > limit:
        raise GridRLError(f"The {what} are over the limit of {limit:,}.")
    return listed


def _refusal(index: int, row: Any, problem: object) -> GridRLError:
    """Rows count from 1. Their names are given too, as a file has lines that are not rows."""
    names = row[:3] if isinstance(row, list | tuple) else []
    shown = ", ".join("blank" if name in ("", None) else text_of(name)[:30] for name in names)
    return GridRLError(f"Row {index + 1:,}{f' ({shown})' * bool(shown)}: {problem}")


class _Numbering:
    """Numbers names in the order in which they first appear."""

    def __init__(self, names: Iterable[Name]) -> None:
        self.names: list[Name] = []
        self._by_text: dict[str, int] = {}
        self._seen: dict[str, int] = {}  # by repr, since checking every use would be slow
        for name in names:
            self.number(name)

    def number(self, given: Any) -> int:
        if (key := repr(given)) not in self._seen:
            name = checked_name(given)
            self._seen[key] = self._by_text.setdefault(text_of(name), len(self.names))
            if self._seen[key] == len(self.names):
                self.names.append(name)
        return self._seen[key]


def _number(entry: Any, column: str) -> float:
    if isinstance(entry, float):
        return entry
    found = number_in(str(entry).strip()) if isinstance(entry, str | Real) else None
    if found is None:
        problem = "is missing" if entry in ("", None) else f"{quote(entry)} is not a number"
        raise GridRLError(f"The {column} {problem}. Write one such as 0.5 or 1/2.")
    return found


def any_size(states: int, actions: int, rows: int) -> None:
    """The size check that refuses nothing."""


def numbered_rows(
    rows: Any,
    states: Iterable[Name] = (),
    actions: Iterable[Name] = (),
    check_size: SizeCheck = any_size,
) -> Rows:
    """`states` and `actions` come first in the order, and the rest as they appear."""
    if isinstance(rows, str | dict) or not isinstance(rows, Iterable):
        raise GridRLError(f"{quote(rows)} is not a list of rows. For a table as text, use parse.")
    if not isinstance(rows, Sequence):
        rows = at_most(MAX_ROWS, rows, "rows")
    _check_size(len(rows))
    check_size(0, 0, len(rows))  # the names are not counted yet
    states = at_most(MAX_PAIRS, states, "states")
    actions = at_most(MAX_PAIRS, actions, "actions")
    by_state, by_action, numbered = _Numbering(states), _Numbering(actions), []
    for index, row in enumerate(rows):
        try:
            if not isinstance(row, list | tuple | np.ndarray) or len(row) not in (5, 6):
                raise GridRLError(f"It must hold {', '.join(COLUMNS)} and at most a deviation.")
            state, action, to, probability, reward, deviation = [*row, 0.0][:6]
            numbered.append((
                by_state.number(state),
                by_action.number(action),
                END if to is None else by_state.number(to),
                _number(probability, "probability"),
                _number(reward, "reward"),
                _number(deviation or 0.0, DEVIATION),
            ))  # fmt: skip
        except GridRLError as error:
            raise _refusal(index, row, error) from None
    check_size(len(by_state.names), len(by_action.names), len(rows))
    columns = list(map(np.array, zip(*numbered, strict=True)))
    return Rows(tuple(by_state.names), tuple(by_action.names), *columns[: 5 + columns[5].any()])


def _matrices(P: Iterable[Any]) -> list[Any]:
    """Each action's sparse matrix. The size is checked before the next is built."""
    matrices = []
    rows = 0
    if not isinstance(P, Sized):
        P = at_most(MAX_GENERATED_ACTIONS, P, "actions that a generator gives")
    for each in P:
        if isinstance(each, np.ndarray) and each.size > MAX_DENSE_ENTRIES:
            raise GridRLError(
                f"An action's matrix has over {MAX_DENSE_ENTRIES:,} entries. Make it sparse."
            )
        matrix = sparse.csr_array(each, dtype=float)
        rows += matrix.nnz
        if rows > MAX_ROWS:
            raise GridRLError(f"P has more outcomes than the limit of {MAX_ROWS:,} rows.")
        matrices.append(matrix.tocoo())
        _check_pairs(matrix.shape[0], len(matrices))
    return matrices


def rows_of_arrays(P: Any, R: Any) -> Rows:
    """From P[a, s, s′], and R[s], R[s, a] or R[a, s, s′]. Each P[a] and R[a] may be sparse."""
    form = "P must be (actions, states, states), and R that, (states, actions) or (states,)."
    try:
        matrices = _matrices(P)
        n, n_actions = matrices[0].shape[0], len(matrices)
        if not sparse.issparse(R) and len(R) > max(n, n_actions):
            raise GridRLError(f"{form} Here R has {len(R):,} entries.")
        by_outcome = not sparse.issparse(R) and (sparse.issparse(R[0]) or np.ndim(R[0]) == 2)
        if by_outcome:
            rewards = [sparse.csr_array(each, dtype=float) for each in R]
            fits = [each.shape for each in rewards] == [(n, n)] * n_actions
        else:
            R = np.asarray(R.toarray() if sparse.issparse(R) else R, float)
            fits = R.shape in ((n,), (n, n_actions))
    except GridRLError:
        raise
    except (TypeError, ValueError, LookupError):
        raise GridRLError(form) from None
    if not fits or any(each.shape != (n, n) for each in matrices):
        raise GridRLError(f"{form} Here P is {(n_actions, *matrices[0].shape)}.")
    parts = []
    for a, matrix in enumerate(matrices):
        s, to = matrix.row.astype(int), matrix.col.astype(int)
        if len(empty := np.setdiff1d(np.arange(n), s)):
            raise GridRLError(f"P[{a}][{empty[0]}] adds up to 0, not 1.")
        reward = rewards[a][s, to] if by_outcome else R[s, a] if R.ndim == 2 else R[s]
        parts.append((s, np.full(len(s), a), to, matrix.data, reward))
    columns = map(np.concatenate, zip(*parts, strict=True))
    return Rows(tuple(range(n)), tuple(range(n_actions)), *columns)
