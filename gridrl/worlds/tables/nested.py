"""An MDP's rows from P[s][a], a list of outcomes for each state and action, as in Gymnasium."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from gridrl.errors import GridRLError, quote
from gridrl.worlds.names import Name, checked_name, with_whole_numbers_first
from gridrl.worlds.tables.endings import Flagged, terminal_states
from gridrl.worlds.tables.rows import MAX_ROWS, Rows, at_most, numbered_rows

FORM = "a list of (probability, next state, reward, done)"


class _Outcome(NamedTuple):
    state: Name
    action: Name
    next_state: Name
    probability: float
    reward: float
    done: bool


def is_nested(table: object) -> bool:
    """Whether this is P[s][a], and not a list of rows. A row holds no dict and no list of lists."""
    if isinstance(table, Mapping):
        return True
    if not isinstance(table, list | tuple) or not table:
        return False
    first = next(filter(_is_filled, table[:MAX_ROWS]), None)  # a terminal state may be empty
    if isinstance(first, Mapping):
        return True
    return isinstance(first, list | tuple) and any(map(_is_list_of_lists, first[:100]))


def _is_filled(entry: object) -> bool:
    return isinstance(entry, Mapping | list | tuple) and len(entry) > 0


def _is_list_of_lists(entry: object) -> bool:
    return isinstance(entry, list | tuple) and len(entry) > 0 and _is_filled(entry[0])


def as_dict(table: Any) -> dict[Name, Any]:
    """`P` and each `P[s]` may be a dict or a list."""
    if isinstance(table, Mapping):
        return dict(table)
    if isinstance(table, str) or not isinstance(table, Iterable):
        raise GridRLError(f"{quote(table)} is not a dict or a list. P[s][a] must be {FORM}.")
    return dict(enumerate(at_most(MAX_ROWS, table, "entries of P")))


def rows_of_nested(P: object, states: Iterable[Name] = (), actions: Iterable[Name] = ()) -> Rows:
    """Any `states` and `actions` that are listed come first."""
    by_state = {checked_name(state): as_dict(entry) for state, entry in as_dict(P).items()}
    outcomes = at_most(MAX_ROWS, _outcomes(by_state), "outcomes")
    flagged = [Flagged(o.state, o.next_state, o.reward != 0, o.done) for o in outcomes]
    terminal = terminal_states(flagged, listed=by_state)

    rows = []
    own_states = dict.fromkeys(by_state)
    for state, action, next_state, probability, reward, done in outcomes:
        if state in terminal:
            continue
        target = None if done and next_state not in terminal else next_state
        rows.append((state, action, target, probability, reward))
        if target is not None:
            own_states[target] = None
    own_actions = dict.fromkeys(action for entry in by_state.values() for action in entry)
    return numbered_rows(
        rows,
        states=[*at_most(MAX_ROWS, states, "states"), *with_whole_numbers_first(own_states)],
        actions=[*at_most(MAX_ROWS, actions, "actions"), *with_whole_numbers_first(own_actions)],
    )


def _outcomes(by_state: Mapping[Name, Mapping[Name, Any]]) -> Iterable[_Outcome]:
    for state, by_action in by_state.items():
        for action, outcomes in by_action.items():
            try:
                for outcome in outcomes:
                    yield _outcome(state, action, outcome)
            except (TypeError, ValueError):
                raise GridRLError(
                    f"P[{quote(state)}][{quote(action)}] is {quote(outcomes)}. It must be {FORM}."
                ) from None


def _outcome(state: Name, action: Name, outcome: Sequence[Any]) -> _Outcome:
    """`done` may be left out."""
    if len(outcome) == 3:
        outcome = (*outcome, False)
    probability, next_state, reward, done = outcome
    if done not in (True, False):
        raise ValueError
    if next_state is not None:
        next_state = checked_name(next_state)
    return _Outcome(state, action, next_state, float(probability), float(reward), bool(done))
