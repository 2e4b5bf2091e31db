"""Making a result of the tables that someone's own code has found."""

from collections import defaultdict
from collections.abc import Iterable
from numbers import Real

import numpy as np

from gridrl.checking.answers import read_answer
from gridrl.errors import GridRLError, errors_at
from gridrl.exact.operators import backup, greedy_on
from gridrl.experiments.results import OwnResult, Tables
from gridrl.experiments.snapshots import greatest
from gridrl.experiments.solving import evaluated, solve
from gridrl.mdp.model import Array, evenly
from gridrl.worlds.base import AnyWorld, as_world
from gridrl.worlds.numbering import FROZEN_LAKE_ACTIONS, action_order, allowed_in


def result(
    world: AnyWorld,
    *,
    values: object = None,
    q: object = None,
    policy: object = None,
    actions: Iterable[str] | None = None,
) -> OwnResult:
    """Your own tables as a result, which `score` and the charts hold against the optimum.

    Give any of `values`, `q` and `policy`, each in any form that docs/checking.md lists.
    `actions` is the order in which they number the actions.
    """
    world = as_world(world)
    order = None if actions is None else action_order(world, actions)
    if values is None and q is None:
        if policy is None:
            raise GridRLError("There is no table. Give values=, q= or policy=.")
        return OwnResult(world, _of_policy(world, policy, order), fixed_policy=True)

    if q is None:
        tables = _of_values(world, values)
    else:
        tables = _of_q(world, q, order)
    if q is not None and values is not None:
        V, has_value = _read_values(world, values)
        tables = tables._replace(
            values=np.where(has_value, V, tables.values), known=tables.known | has_value
        )
    if policy is not None:
        probabilities, arrows = _read_policy(world, policy, order)
        tables = tables._replace(policy=probabilities, arrows=arrows)
    return OwnResult(world, tables)


def _of_q(world: AnyWorld, given: object, order: list[int] | None) -> Tables:
    """The values and the policy are greedy on Q."""
    allowed = world.model.allowed
    entries = _read(world, given, "q", order)
    start = _starting_value(given)
    is_blank = np.isnan(entries)
    Q = np.where(is_blank, start, entries)
    Q[~allowed] = np.nan

    known = _differs(Q, start)
    is_given = (~is_blank & allowed).any(axis=1)
    if (is_given & ~known).any():
        # A row that still has its starting value was never learned, unless that value is right.
        known |= is_given & ~_differs(solve(world).by_state.q, start)

    best = greatest(Q)
    V = np.fmax.reduce(Q, axis=1)
    return Tables(V, Q, evenly(best), best & known[:, None], known)


def _differs(q: Array, value: float) -> Array:
    """True for each state in which some allowed action has another value."""
    return ((q != value) & ~np.isnan(q)).any(axis=1)


def _of_values(world: AnyWorld, given: object) -> Tables:
    """Q is one step ahead of the values, and the policy is greedy on that."""
    model = world.model
    V, known = _read_values(world, given)
    with np.errstate(invalid="ignore"):  # infinite values may give NaN
        Q = np.where(model.allowed, backup(model, V, model.gamma).T, np.nan)
    best = greedy_on(model, V) if np.isfinite(V).all() else greatest(Q)
    return Tables(V, Q, _or_uniform(world, best), best & known[:, None], known)


def _of_policy(world: AnyWorld, given: object, order: list[int] | None) -> Tables:
    """The values and Q are what the policy really earns."""
    probabilities, arrows = _read_policy(world, given, order)
    known = arrows.any(axis=1) | ~world.model.has_choice
    return evaluated(world, probabilities).by_state._replace(arrows=arrows, known=known)


def _read_values(world: AnyWorld, given: object) -> tuple[Array, Array]:
    """Each state's value, and whether it was given."""
    entries = _read(world, given, "values", None)[:, 0]
    known = ~np.isnan(entries)
    return np.where(known, entries, _starting_value(given)), known


def _read_policy(world: AnyWorld, given: object, order: list[int] | None) -> tuple[Array, Array]:
    """The probabilities, and the arrows. A state that is left out acts at random, and has none."""
    model = world.model
    weights = _read(world, given, "policy", order)
    is_forbidden = (weights > 0) & ~model.allowed & model.has_choice[:, None]
    if is_forbidden.any():
        s, a = np.argwhere(is_forbidden)[0].tolist()
        state = world.nonterminal[s]
        raise GridRLError(
            f"policy: {world.names.of(state)} does not allow {world.names.actions[a]}. "
            f"It allows {', '.join(allowed_in(world, state))}."
        )
    weights = weights * model.allowed
    return _or_uniform(world, weights), greatest(weights) & (weights > 0)


def _or_uniform(world: AnyWorld, weights: Array) -> Array:
    """Probabilities in proportion to the weights. A state with no weight acts at random."""
    has_weight = weights.any(axis=1, keepdims=True)
    return evenly(np.where(has_weight, weights, world.model.allowed))


def _read(world: AnyWorld, given: object, of: str, order: list[int] | None) -> Array:
    """A row for each state, with the actions in the world's order."""
    with errors_at(of):
        answer = read_answer(given, world, of, has_order=order is not None)
        if order is not None:
            answer = answer.in_order(order)
        elif answer.numbered and not _has_one_order(world):
            raise _unknown_order(world)
    return world.places.by_state(answer.table)


def _has_one_order(world: AnyWorld) -> bool:
    """Whether there is only one action, or each action's name is its position."""
    names = list(world.names.actions)
    return len(names) == 1 or names == [str(a) for a in range(len(names))]


def _unknown_order(world: AnyWorld) -> GridRLError:
    advice = "For the world's own order, give actions=world.actions."
    if set(world.names.actions) == set(FROZEN_LAKE_ACTIONS):
        advice += f" FrozenLake's is actions={FROZEN_LAKE_ACTIONS}."
    return GridRLError(f"The table numbers its actions, and does not say in which order. {advice}")


def _starting_value(table: object) -> float:
    """What a missing entry stands for: a defaultdict's default if that is one number, or else 0."""
    default = table
    while isinstance(default, defaultdict) and default.default_factory:
        default = default.default_factory()
    if default is table:
        return 0.0
    if isinstance(default, dict):
        default = list(default.values())
    entries = set(np.ravel(np.array(default, object)).tolist())
    if len(entries) == 1:
        [entry] = entries
        if isinstance(entry, Real) and not np.isnan(float(entry)):
            return float(entry)
    return 0.0
