"""Holding an answer against a result, entry by entry."""

from typing import NamedTuple

import numpy as np

from gridrl.checking.answers import Answer
from gridrl.exact.chains import difference, policy_values
from gridrl.exact.improvement import evaluate_policy
from gridrl.exact.operators import greedy_on
from gridrl.exact.optimum import optimum
from gridrl.experiments.planning import STOPPING, Plan
from gridrl.experiments.results import Result
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array, evenly
from gridrl.worlds.base import State

# How far a right number may be off, as a share of its size.
ARITHMETIC = 1e-6  # what single precision may lose
FLOAT_ERROR = 1e-12  # what double precision may lose


class Precision(NamedTuple):
    """How near a number must be."""

    tolerance: float | None = None  # None if a number must be right to its digits
    three_digits: bool = False  # whether, with no tolerance, it also needs three significant digits
    largest_typical: float = np.inf  # a cap on the size that a value near 0 is judged by


def is_limit(result: Result) -> bool:
    """True for values that an iteration tends to, and False for the values after a given step."""
    if isinstance(result, Plan):
        return result.converged
    return not isinstance(result, Run)


def typical_size(values: Array) -> float:
    sizes = abs(values[np.isfinite(values) & (values != 0)])
    return float(np.median(sizes)) if len(sizes) else 0.0


def agrees(
    given: Array, rounding: Array, right: Array, precision: Precision, limit: bool = False
) -> Array:
    """The one rule of precision: an answer may be the exact value, rounded.

    `rounding` is how far rounding may have moved each given number. A tolerance takes its place.
    `limit` says that the right values are a limit, which an iteration only comes near.
    """
    tolerance = precision.tolerance
    own_sizes = np.where(np.isfinite(right), abs(right), 0)
    # A value near 0 is no more precise than its neighbours.
    sizes = np.maximum(own_sizes, min(typical_size(right), precision.largest_typical))
    if tolerance is not None:
        allowed = tolerance + FLOAT_ERROR * sizes
    elif limit:
        allowed = rounding + STOPPING * sizes
    else:
        allowed = rounding + ARITHMETIC * sizes
    if tolerance is None and precision.three_digits:
        allowed = np.minimum(allowed, _half_of_third_digit(own_sizes) + FLOAT_ERROR * sizes)
    return abs(difference(given, right)) <= allowed + FLOAT_ERROR


def _half_of_third_digit(sizes: Array) -> Array:
    """Half a unit of each number's third significant digit, such as 0.05 for 10.801."""
    with np.errstate(divide="ignore"):
        return 0.005 * 10.0 ** np.floor(np.log10(sizes * (1 + FLOAT_ERROR)))


def best_actions(result: Result) -> Array:
    """True, by (state, action), for every action that counts as right."""
    if result.fixed_policy:
        return _greedy_on_fixed_policy(result)
    tables = result.by_state
    if isinstance(result, Run):
        merit = tables.policy if result.learner.learns_policy else tables.q
        top = np.fmax.reduce(merit, axis=1, keepdims=True)
        return np.isclose(merit, top, rtol=FLOAT_ERROR, atol=0) | tables.arrows
    if isinstance(result, Plan) and is_limit(result):
        # Sweeps stop just short of their limit, which can break a tie that is really there.
        return tables.arrows | optimum(result.world.model).best
    return tables.arrows


def _greedy_on_fixed_policy(result: Result) -> Array:
    """The actions that are greedy on a fixed policy's values."""
    model = result.world.model
    tables = result.by_state
    if np.isfinite(tables.values).all():
        greedy = greedy_on(model, tables.values)
    else:
        greedy = np.zeros_like(tables.arrows)
    has_q = not np.isnan(tables.q).all()
    if is_limit(result) and has_q:
        # The exact values keep any tie that sweeps broke by stopping short of their limit.
        return greedy | evaluate_policy(model, tables.policy).greedy
    return greedy


def right_tables(result: Result, of: str) -> list[Array]:
    """Each table, by state, that is a right answer. `of` is "values", "q" or "policy"."""
    if of == "policy":
        return [best_actions(result)]
    if of == "values":
        return [result.by_state.values[:, None]]
    if isinstance(result, Plan) and not result.round_policies and result.iterations > 0:
        # Courses differ on Q after a sweep. It is one step ahead of the sweep's values, or it is
        # the action values that the sweep took its values from.
        return [result.by_state.q, result.backed_up]
    return [result.by_state.q]


def wrong_entries(answer: Answer, result: Result, precision: Precision) -> Array:
    """By state: True where the answer differs from the right table that it is nearest to."""
    if answer.of == "policy":
        return _wrong_actions(answer, result)
    return _wrong_numbers(answer, result, precision)


def _wrong_actions(answer: Answer, result: Result) -> Array:
    world = result.world
    table = world.places.by_state(answer.table)
    asked = np.isfinite(world.places.by_state(answer.rounding))
    marked = asked & world.model.has_choice[:, None]
    blank = ~table.any(axis=1, keepdims=True)
    missing = blank & result.by_state.known[:, None]
    not_best = (table > 0) & ~best_actions(result)
    return marked & (missing | not_best)


def _wrong_numbers(answer: Answer, result: Result, precision: Precision) -> Array:
    world = result.world
    table = world.places.by_state(answer.table)
    rounding = world.places.by_state(answer.rounding)
    asked = np.isfinite(rounding)
    blank = np.isnan(table)
    blank_as_unlearned = blank & ~result.by_state.known[:, None]
    # Books leave a terminal state that pays on leaving blank, or write 0 there.
    blank_as_terminal = (blank | (table == 0)) & world.model.exits[:, None]
    marked = asked & ~blank_as_unlearned & ~blank_as_terminal
    if answer.of == "q":
        marked &= world.model.allowed
    wrong_by_table = [
        marked & ~agrees(table, rounding, right, precision, is_limit(result))
        for right in right_tables(result, answer.of)
    ]
    return min(wrong_by_table, key=np.sum)


def share_right(wrong: Array, answer: Answer, result: Result) -> float:
    """Partial credit. An entry that takes no work earns nothing, though a wrong entry costs."""
    if answer.of == "policy":
        wrong = np.logical_or.reduce(wrong, axis=1, keepdims=True)
    takes_work = _entries_that_take_work(answer, result)
    earned = takes_work & ~wrong
    counted = takes_work | wrong
    return float(earned.sum() / max(counted.sum(), 1))


def _entries_that_take_work(answer: Answer, result: Result) -> Array:
    """By state: the numbers that have moved from where they began, or the choices that matter."""
    model = result.world.model
    if answer.of == "policy":
        has_worse_action = (model.allowed & ~best_actions(result)).any(axis=1)
        return (has_worse_action & model.has_choice)[:, None]
    first = _first_estimates(result, answer.of)
    takes_work = ~model.exits[:, None]
    for right in right_tables(result, answer.of):
        takes_work = takes_work & ~np.isnan(right) & ~np.isclose(right, first, atol=FLOAT_ERROR)
    return takes_work


def _first_estimates(result: Result, of: str) -> Array | float:
    """A planner starts from 0, and a learner from its initial value or its starting table."""
    if not isinstance(result, Run):
        return 0.0
    initial_value = result.settings["initial_value"]
    if not isinstance(initial_value, list):
        return initial_value
    table = result.setup.starting_table()
    if of == "q":
        return table
    return np.fmax.reduce(table, axis=1, keepdims=True)


def wrong_terminal_states(answer: Answer, result: Result) -> list[State]:
    """The terminal states to which the answer gives a value that they cannot have."""
    world = result.world
    # A learner's table may keep its initial value there, as no update reads or writes it.
    keeps_initial_value = isinstance(result, Run) and np.any(result.settings["initial_value"])
    if answer.of == "policy" or keeps_initial_value:
        return []
    rows = dict(zip(world.places, answer.table.reshape(len(world.places), -1), strict=True))
    wrong = []
    for state, right_values in world.rules.terminal_values.items():
        numbers = rows[state][np.isfinite(rows[state])]  # −∞ stands for a forbidden action
        if not np.isclose(numbers[:, None], right_values).any(axis=1).all():
            wrong.append(state)
    return wrong


def is_own_policy(answer: Answer, result: Result) -> bool:
    """Whether the answer is the policy that was evaluated or learned, as chances or as arrows."""
    has_choice = result.world.model.has_choice
    given = result.world.places.by_state(answer.table)[has_choice]
    # Rounded probabilities were scaled to sum to 1, which can move each as far again.
    rounding = 2 * answer.rounding.max()
    same_chances = agrees(given, rounding, result.by_state.policy[has_choice], Precision()).all()
    same_arrows = np.array_equal(given > 0, result.by_state.arrows[has_choice])
    return bool(same_chances or same_arrows)


def falling_short(answer: Answer, result: Result) -> Array:
    """True for each state from which a policy of tied actions earns less than the optimum.

    That happens only at γ = 1, where a step that costs nothing ties with the way out.
    """
    model = result.world.model
    if model.gamma < 1 or result.fixed_policy or not is_limit(result):
        return np.zeros(model.n_states, bool)
    chosen = result.world.places.by_state(answer.table) > 0
    policy = evenly(np.where(model.has_choice[:, None], chosen, model.allowed))
    earned = policy_values(model, policy)
    best = policy_values(model, result.by_state.policy)
    as_good = agrees(earned, rounding=np.zeros(1), right=best, precision=Precision())
    return (earned < best) & ~as_good
