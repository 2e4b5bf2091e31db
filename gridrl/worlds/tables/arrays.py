"""An MDP's rows from the arrays P and R, as other toolboxes give them.

A state does not allow an action whose row of P is all 0 or all NaN, or whose reward is −∞ or NaN.
"""

from collections.abc import Iterable, Sized
from typing import Any

import numpy as np
from scipy import sparse

from gridrl.errors import GridRLError
from gridrl.mdp.model import Array
from gridrl.parameters import Choice
from gridrl.worlds.tables.rows import MAX_ROWS, Rows, at_most, check_pair_count

MAX_GENERATED_ACTIONS = 10_000
MAX_DENSE_ENTRIES = 1_000_000_000
_SHAPES = {
    "action": (
        "P must be (actions, states, states). R must have the same shape, or be (states, "
        'actions) or (states,). For P[s, a, s′], as in QuantEcon, pass first="state".'
    ),
    "state": (
        "P must be (states, actions, states). R must have the same shape, or be (states, "
        'actions) or (states,). For P[a, s, s′], as in pymdptoolbox, pass first="action".'
    ),
}
FIRST = Choice("first", default="action", options=dict.fromkeys(_SHAPES, ""))

# R[s] or R[s, a] as one array, or R[a, s, s′] as a matrix for each action.
Rewards = Array | list[sparse.csr_array]


def with_action_first(P: Any, R: Any, first: str) -> tuple[Any, Any]:
    """P[a, s, s′], and R[a, s, s′] if R has three axes."""
    if isinstance(R, np.matrix):  # each row of a matrix would be a matrix too
        R = np.asarray(R)
    if FIRST.check(first) == "action":
        return P, R
    try:
        P = np.asarray(P, float)
        R = R.toarray() if sparse.issparse(R) else np.asarray(R, float)
    except (TypeError, ValueError):
        raise GridRLError(_SHAPES[first]) from None
    if (
        P.ndim != 3
        or P.shape[0] != P.shape[2]
        or R.shape not in (P.shape, P.shape[:2], P.shape[:1])
    ):
        raise GridRLError(f"{_SHAPES[first]} Here P is {P.shape}, and R is {R.shape}.")
    if R.ndim == 3:
        R = R.swapaxes(0, 1)
    return P.swapaxes(0, 1), R


def rows_of_arrays(P: Iterable[object], R: object) -> Rows:
    """From P[a, s, s′], and R[s], R[s, a] or R[a, s, s′]. Each P[a] and R[a] may be sparse."""
    shapes = _SHAPES["action"]
    try:
        matrices = _transition_matrices(P)
        n_states = matrices[0].shape[0]
        n_actions = len(matrices)
        rewards = _rewards(R, most_entries=max(n_states, n_actions))
    except GridRLError:
        raise  # it is a ValueError too, but it has a better message
    except (TypeError, ValueError, LookupError):
        raise GridRLError(shapes) from None
    are_square = all(matrix.shape == (n_states, n_states) for matrix in matrices)
    if not are_square or not _rewards_fit(rewards, n_states, n_actions):
        p_shape = (n_actions, *matrices[0].shape)
        r_shape = (len(rewards), *np.shape(rewards[0])) if len(rewards) else (0,)
        raise GridRLError(f"{shapes} Here P is {p_shape}, and R is {r_shape}.")

    by_action = [_columns_of_action(a, matrix, rewards) for a, matrix in enumerate(matrices)]
    columns = [np.concatenate(parts) for parts in zip(*by_action, strict=True)]
    if len(columns[0]) == 0:
        raise GridRLError(
            "No state allows any action: each row of P adds up to 0, or is forbidden."
        )
    return Rows(tuple(range(n_states)), tuple(range(n_actions)), *columns)


def _transition_matrices(P: Iterable[object]) -> list[sparse.coo_array]:
    """Each action's sparse matrix. The size is checked before the next matrix is built."""
    if not isinstance(P, Sized):
        P = at_most(MAX_GENERATED_ACTIONS, P, "actions that a generator gives")
    matrices = []
    n_rows = 0
    for given in P:
        if isinstance(given, np.ndarray) and given.size > MAX_DENSE_ENTRIES:
            raise GridRLError(
                f"An action's matrix has over {MAX_DENSE_ENTRIES:,} entries. Make it sparse."
            )
        matrix = sparse.csr_array(given, dtype=float)
        n_rows += matrix.nnz
        if n_rows > MAX_ROWS:
            raise GridRLError(f"P has more outcomes than the limit of {MAX_ROWS:,} rows.")
        matrices.append(matrix.tocoo())
        check_pair_count(matrix.shape[0], len(matrices))
    return matrices


def _rewards(R: Any, most_entries: int) -> Rewards:
    if sparse.issparse(R):
        return np.asarray(R.toarray(), float)
    if len(R) > most_entries:
        raise GridRLError(f"{_SHAPES['action']} Here R has {len(R):,} entries.")
    if sparse.issparse(R[0]) or np.ndim(R[0]) == 2:
        return [sparse.csr_array(matrix, dtype=float) for matrix in R]
    return np.asarray(R, float)


def _rewards_fit(rewards: Rewards, n_states: int, n_actions: int) -> bool:
    if isinstance(rewards, list):
        are_square = all(matrix.shape == (n_states, n_states) for matrix in rewards)
        return are_square and len(rewards) == n_actions
    return rewards.shape in ((n_states,), (n_states, n_actions))


def _columns_of_action(a: int, matrix: sparse.coo_array, rewards: Rewards) -> list[Array]:
    """The five columns of the rows that have this action."""
    n_states = matrix.shape[0]
    s = matrix.row.astype(int)
    s_next = matrix.col.astype(int)
    if isinstance(rewards, list):
        reward = rewards[a][s, s_next] if len(s) else np.zeros(0)
    elif rewards.ndim == 2:
        reward = rewards[s, a]
    else:
        reward = rewards[s]

    # A pair that is only partly NaN or −∞ keeps its rows, which are then refused by name.
    is_forbidden = np.isnan(matrix.data) | np.isnan(reward) | (reward == -np.inf)
    is_allowed = np.bincount(s[~is_forbidden], minlength=n_states) > 0
    columns = (s, np.full(len(s), a), s_next, matrix.data, reward)
    return [column[is_allowed[s]] for column in columns]
