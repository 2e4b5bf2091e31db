"""Holding an answer against a result, cell by cell."""

import numpy as np

from gridrl.checking.answers import Answer
from gridrl.checking.forms import acting_cells
from gridrl.exact.results import Result, difference
from gridrl.experiments.planning import Plan
from gridrl.experiments.training import Run
from gridrl.worlds.describing import reward_of
from gridrl.worlds.model import Array, model_of
from gridrl.worlds.world import World

# Both are shares of a value's size.
ARITHMETIC = 1e-6  # what single precision may lose
STOPPING = 1e-3  # what an iteration may still lack when it stops


def right_table(result: Result, of: str) -> Array:
    """The result's side of an answer. For a policy, that is every action that counts as right."""
    if of != "policy":
        return result.q if of == "q" else result.values[..., None]
    if not isinstance(result, Run) or result.learner.predicts:
        return result.arrows | (result.policy > 0)
    merit = result.policy if result.learner.learns_policy else result.q
    return np.isclose(merit, merit.max(axis=-1, keepdims=True), rtol=1e-12, atol=0)


def terminal_rewards(world: World) -> dict[str, float]:
    return {
        symbol: reward_of(world, cell) for symbol, cell in world.cells.items() if cell.to == "end"
    }


def wrong_entries(answer: Answer, result: Result, asked: World) -> Array:
    """True where the answer differs. A slip's result has another world than the one asked about."""
    world, right = result.world, right_table(result, answer.of)
    known = result.known if isinstance(result, Run) else np.ones(world.shape, bool)
    if answer.of == "policy":
        missing = known & ~answer.table.any(axis=-1)
        return ((answer.table & ~right) | missing[..., None]) & acting_cells(world)[..., None]

    model, terminal, blank = model_of(world), terminal_cells(world), np.isnan(answer.table)
    stands = model.to_grid(np.ones(model.n_states, bool))
    allowed = _allowed_error(answer, result, right)
    wrong = ~(abs(difference(answer.table, right)) <= allowed)
    wrong[~known] &= ~blank[~known]
    # Books leave a terminal cell blank, or write 0 or its reward there.
    rewards = terminal_rewards(asked)
    labels = np.array([[rewards.get(symbol, 0.0) for symbol in row] for row in asked.map])
    labelled = blank | (answer.table == 0) | (abs(answer.table - labels[..., None]) <= allowed)
    wrong[terminal] &= ~labelled[terminal]
    # A learner never touches its terminal entries, so they may hold any initial value.
    marked = stands if isinstance(result, Run) else stands | terminal
    return wrong & marked[..., None]


def _allowed_error(answer: Answer, result: Result, right: Array) -> Array:
    sizes = np.where(np.isfinite(right), abs(right), 0)
    if sizes.any():  # a value near 0 is no more precise than its neighbours
        sizes = np.maximum(sizes, np.median(sizes[sizes > 0]))
    stepwise = isinstance(result, Run) or (isinstance(result, Plan) and not result.converged)
    unrounded = 0 if stepwise else STOPPING * sizes
    return np.where(answer.rounding > 0, answer.rounding, unrounded) + ARITHMETIC * sizes + 1e-12
