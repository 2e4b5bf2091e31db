"""Holding an answer against a result, entry by entry."""

import numpy as np

from gridrl.checking.answers import Answer
from gridrl.exact.chains import difference, policy_values
from gridrl.exact.improvement import evaluate_policy
from gridrl.exact.operators import greedy_on
from gridrl.exact.optimum import optimum
from gridrl.experiments.planning import Plan
from gridrl.experiments.results import Result
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array, evenly

# Both are shares of a value's size.
ARITHMETIC = 1e-6  # what single precision may lose
STOPPING = 1e-3  # what an iteration may still lack when it stops


def is_limit(result: Result) -> bool:
    """True for values that an iteration tends to, and False for those after a given step."""
    return result.converged if isinstance(result, Plan) else not isinstance(result, Run)


def agrees(
    given: Array, rounding: Array, right: Array, tolerance: float | None, limit: bool = False
) -> Array:
    """The one rule of precision: a number is right if a right value rounds to it."""
    sizes = np.where(np.isfinite(right), abs(right), 0)
    if sizes.any():  # a value near 0 is no more precise than its neighbours
        sizes = np.maximum(sizes, np.median(sizes[sizes > 0]))
    allowed = rounding + (STOPPING if limit else ARITHMETIC) * sizes
    if tolerance is not None:
        allowed = tolerance + 1e-12 * sizes
    return abs(difference(given, right)) <= allowed + 1e-12


def best_actions(result: Result) -> Array:
    """Every action that counts as right. For a fixed policy's values, those greedy on them."""
    model, (values, q, policy, best, _) = result.world.model, result.by_state
    if isinstance(result, Run) and not result.fixed_policy:
        merit = policy if result.learner.learns_policy else q
        top = np.fmax.reduce(merit, axis=1, keepdims=True)
        return np.isclose(merit, top, rtol=1e-12, atol=0) | best
    if result.fixed_policy:
        best = greedy_on(model, values) if np.isfinite(values).all() else np.zeros_like(best)
    # Sweeps stop just short of their limit, which can break a tie that is really there.
    if is_limit(result) and result.fixed_policy and not np.isnan(q).all():
        return best | evaluate_policy(model, policy).greedy
    if is_limit(result) and isinstance(result, Plan):
        return best | optimum(model).best
    return best


def right_tables(result: Result, of: str) -> list[Array]:
    """Each table, by state, that is a right answer."""
    if of == "policy":
        return [best_actions(result)]
    if of == "values":
        return [result.by_state.values[:, None]]
    if isinstance(result, Plan) and not result.round_policies and result.iterations:
        # Courses differ on Q after a sweep: one step ahead of its values, or those that gave them.
        return [result.by_state.q, result.backed_up]
    return [result.by_state.q]


def wrong_entries(answer: Answer, result: Result, tolerance: float | None) -> Array:
    """By state: True where the answer differs from the right table that it is nearest to."""
    model, known = result.world.model, result.by_state.known[:, None]
    table, rounding = result.world.by_state(answer.table), result.world.by_state(answer.rounding)
    marked = np.isfinite(rounding)
    if answer.of == "policy":
        missing = known & ~table.any(axis=1, keepdims=True)
        return marked & model.has_choice[:, None] & (missing | (table > 0) & ~best_actions(result))
    # Books leave a terminal state that pays on leaving blank, or write 0 there.
    blank = np.isnan(table)
    marked &= ~((blank & ~known) | ((blank | (table == 0)) & model.exits[:, None]))
    marked &= model.allowed if answer.of == "q" else True
    by_table = [
        marked & ~agrees(table, rounding, right, tolerance, is_limit(result))
        for right in right_tables(result, answer.of)
    ]
    return min(by_table, key=np.sum)


def is_own_policy(answer: Answer, result: Result) -> bool:
    """Whether it is the very policy that was evaluated or learned, as probabilities or arrows."""
    acting, own = result.world.model.has_choice, result.by_state
    given = result.world.by_state(answer.table)[acting]
    # Rounded probabilities were scaled to sum to 1, which can move each as far again.
    same_chances = agrees(given, 2 * answer.rounding.max(), own.policy[acting], None).all()
    return bool(same_chances or np.array_equal(given > 0, own.arrows[acting]))


def falling_short(answer: Answer, result: Result) -> Array:
    """The states from which a policy of tied actions earns less than the optimum.

    That takes γ = 1, where a step that costs nothing ties with the way out.
    """
    model = result.world.model
    if model.gamma < 1 or result.fixed_policy or not is_limit(result):
        return np.zeros(model.n_states, bool)
    chosen = result.world.by_state(answer.table) > 0
    policy = evenly(np.where(model.has_choice[:, None], chosen, model.allowed))
    earned, best = policy_values(model, policy), policy_values(model, result.by_state.policy)
    return (earned < best) & ~agrees(earned, np.zeros(1), best, None)
