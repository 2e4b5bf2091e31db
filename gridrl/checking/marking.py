"""Holding an answer against a result, entry by entry."""

import numpy as np

from gridrl.checking.answers import Answer
from gridrl.exact.chains import Chain
from gridrl.exact.operators import greedy_on
from gridrl.exact.optimum import PolicyImprovement, solve
from gridrl.exact.results import Result, difference, evenly
from gridrl.experiments.planning import Plan
from gridrl.experiments.training import Run
from gridrl.worlds.model import Array, model_of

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
    model = model_of(result.world)
    if isinstance(result, Run) and not result.fixed_policy:
        merit = result.policy if result.learner.learns_policy else result.q
        greedy = np.isclose(merit, merit.max(axis=-1, keepdims=True), rtol=1e-12, atol=0)
        return greedy | result.arrows
    best, values = result.arrows, model.from_grid(result.values)
    if result.fixed_policy:
        best = np.zeros_like(best)
        if np.isfinite(values).all():
            best = model.to_grid(greedy_on(model, values))
    # Sweeps stop just short of their limit, which can break a tie that is really there.
    if is_limit(result) and result.fixed_policy and not np.isnan(model.from_grid(result.q)).all():
        exact = PolicyImprovement(model).evaluate(model.from_grid(result.policy))
        return best | model.to_grid(exact.greedy)
    if is_limit(result) and isinstance(result, Plan):
        return best | solve(result.world).arrows
    return best


def right_tables(result: Result, of: str) -> list[Array]:
    """Each table that is a right answer."""
    if of == "policy":
        return [best_actions(result)]
    if of == "values":
        return [result.values[..., None]]
    if isinstance(result, Plan) and not result.round_policies and result.iterations:
        # Courses differ on Q after a sweep: one step ahead of its values, or those that gave them.
        return [result.q, model_of(result.world).to_grid(result.backed_up)]
    return [result.q]


def wrong_entries(answer: Answer, result: Result, tolerance: float | None) -> Array:
    """True where the answer differs from the right table that it is nearest to."""
    known = result.known if isinstance(result, Run) else np.ones(result.world.shape, bool)
    if answer.of == "policy":
        return _wrong_actions(answer, result, known)
    model, blank = model_of(result.world), np.isnan(answer.table)
    marked = model.to_grid(np.ones(model.n_states, bool))[..., None]
    # Books leave a terminal cell that pays on leaving blank, or write 0 there.
    exits = model.to_grid(~model.has_choice & (model.next_states == model.terminal).all(axis=0))
    excused = (blank & ~known[..., None]) | ((blank | (answer.table == 0)) & exits[..., None])
    marked = marked & ~excused & np.isfinite(answer.rounding)
    by_table = [
        marked & ~agrees(answer.table, answer.rounding, right, tolerance, is_limit(result))
        for right in right_tables(result, answer.of)
    ]
    return min(by_table, key=np.sum)


def _wrong_actions(answer: Answer, result: Result, known: Array) -> Array:
    model, chosen = model_of(result.world), answer.table > 0
    missing = known & ~chosen.any(axis=-1)
    wrong = (chosen & ~best_actions(result)) | missing[..., None]
    return wrong & model.to_grid(model.has_choice)[..., None] & np.isfinite(answer.rounding)


def is_own_policy(answer: Answer, result: Result) -> bool:
    """Whether it is the very policy that was evaluated or learned, as probabilities or arrows."""
    model = model_of(result.world)
    acting = model.to_grid(model.has_choice)
    # Rounded probabilities were scaled to sum to 1, which can move each as far again.
    given, rounding = answer.table[acting], 2 * answer.rounding.max()
    same_chances = agrees(given, rounding, result.policy[acting], None).all()
    return bool(same_chances or np.array_equal(given > 0, result.arrows[acting]))


def falling_short(answer: Answer, result: Result) -> Array:
    """The cells from which a policy of tied actions earns less than the optimum.

    That takes γ = 1, where a step that costs nothing ties with the way out.
    """
    model = model_of(result.world)
    if result.world.gamma < 1 or result.fixed_policy or not is_limit(result):
        return np.zeros(result.world.shape, bool)
    chosen = (model.from_grid(answer.table) > 0) | ~model.has_choice[:, None]
    earned, best = (
        Chain(model, policy).exact_values(1).values
        for policy in (evenly(chosen), model.from_grid(result.policy))
    )
    return model.to_grid((earned < best) & ~agrees(earned, np.zeros(1), best, None))
