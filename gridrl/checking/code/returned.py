"""Finding the tables in whatever a student's function returns."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from gridrl.checking.code.probes import N_ACTIONS
from gridrl.checking.code.report import CodeReport, unsure
from gridrl.checking.code.student import Attempt
from gridrl.mdp.model import Array

MOST_PARTS = 12
DEEPEST = 3
Path = tuple[object, ...]  # the index or the name at each level, on the way to a part


def tables_in(attempt: Attempt) -> dict[Path, Array]:
    """Each part that has a number for each observation, or a row for each. A gap is NaN."""
    return dict(_tables(attempt.returned, (), len(attempt.probe.world.places)))


def table_at(path: Path, attempt: Attempt) -> Array | None:
    """The part that is where an earlier attempt had its table."""
    part = attempt.returned
    for key in path:
        part = _parts(part).get(key)
    return _as_table(part, len(attempt.probe.world.places))


def _tables(part: object, path: Path, n_states: int) -> Iterator[tuple[Path, Array]]:
    table = _as_table(part, n_states) if path else None
    if table is not None:
        yield path, table
    elif len(path) < DEEPEST:
        for key, inner in _parts(part).items():
            yield from _tables(inner, (*path, key), n_states)


def _parts(whole: object) -> dict[object, object]:
    """Of a tuple, a short list, a dict by name, or an object such as an agent."""
    if isinstance(whole, tuple | list):
        return dict(enumerate(whole)) if len(whole) <= MOST_PARTS else {}
    if not isinstance(whole, Mapping):
        whole = getattr(whole, "__dict__", {})
    return {name: part for name, part in whole.items() if isinstance(name, str)}


def _as_table(part: Any, n_states: int) -> Array | None:
    with suppress(Exception):  # a part may be anything, and reading it may run the student's code
        if isinstance(part, Mapping):
            part = _rows_of(part, n_states)
        elif callable(part) and not isinstance(part, type):
            part = [part(s) for s in range(n_states)]  # a policy
        table = np.array(part, float)
        if table.shape in ((n_states,), (n_states, 1)):
            return table.ravel()
        if table.shape == (n_states, N_ACTIONS):
            return table
        if table.shape == (N_ACTIONS, n_states):
            return table.T
    return None


def _rows_of(table: Mapping[Any, Any], n_states: int) -> list[object]:
    if any(isinstance(key, str) for key in table):
        return []
    if any(isinstance(key, tuple) for key in table):
        return [[_entry(table, (s, a)) for a in range(N_ACTIONS)] for s in range(n_states)]
    rows = [_entry(table, s) for s in range(n_states)]
    rows = [_by_action(row) if isinstance(row, Mapping) else row for row in rows]
    if any(np.ndim(row) for row in rows):
        return [[None] * N_ACTIONS if row is None else row for row in rows]
    return rows


def _by_action(row: Mapping[Any, Any]) -> list[object]:
    return [_entry(row, a) for a in range(N_ACTIONS)]


def _entry(table: Mapping[Any, Any], key: object) -> Any:
    """A defaultdict has an entry for any key: the value that its estimates start from."""
    return table[key] if isinstance(table, defaultdict) else table.get(key)


def is_policy(table: Array) -> bool:
    """Whether it holds actions, or their probabilities. A table of zeros is taken for V."""
    filled = np.nan_to_num(table)
    if not filled.any():
        return False
    if table.ndim == 1:
        return bool(np.isin(filled, range(-1, N_ACTIONS)).all())
    sums = filled.sum(axis=1)
    is_shared_out = np.isclose(sums, 1) | (sums == 0)
    return bool(((filled >= 0).all() and is_shared_out.all()) or np.isin(filled, (0, 1)).all())


def are_whole_numbers(table: Array) -> bool:
    """A table of zeros does not count. Nor does a diverged table, as a huge float is whole."""
    filled = np.nan_to_num(table)
    return bool(0 < abs(filled).max() < 1e6 and not (filled % 1).any())


def no_table(attempt: Attempt, name: str) -> CodeReport:
    n_states = len(attempt.probe.world.places)
    return unsure(
        f"It returns no table with an entry for each of this world's {n_states} states. "
        f"Return {name}, and take its size from the environment."
    )


def by_state(table: Array, attempt: Attempt) -> Array:
    """With a row for each state that is not terminal, and its actions in the world's order."""
    probe = attempt.probe
    rows = table[probe.world.places.slots]
    if table.ndim == 1:
        return rows
    return rows[:, [probe.actions.index(action) for action in probe.world.names.actions]]
