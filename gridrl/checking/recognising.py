"""Recognising a mistake. A mistake is named only if making it gives the very answer."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import permutations

import numpy as np

from gridrl.checking import reruns
from gridrl.checking.answers import Answer
from gridrl.checking.marking import ARITHMETIC, Precision, best_actions, typical_size, wrong_entries
from gridrl.checking.mistakes import KNOWN
from gridrl.checking.replanning import MOST_SWEEPS, Calculation
from gridrl.checking.reruns import Reruns
from gridrl.errors import GridRLError
from gridrl.experiments.results import Result
from gridrl.experiments.solving import Fit
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array
from gridrl.wording import counted, number
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.numbering import FROZEN_LAKE_ACTIONS, action_order, has_numbers_as_actions
from gridrl.worlds.roles.rules import Mistake

# The orders in which people number a grid's actions, with words on where each comes from.
ACTION_ORDERS: dict[tuple[str, ...], str] = {
    FROZEN_LAKE_ACTIONS: ", as in Gymnasium's FrozenLake",
    ("up", "right", "down", "left"): ", as in Gymnasium's CliffWalking",
    ("right", "up", "left", "down"): "",
    ("up", "down", "left", "right"): "",
}

MOST_PERMUTED = 4  # with more actions, only a few orders are tried

Miscalculations = Iterator[tuple[Mistake, Result]]  # each mistake, and what comes of making it
Misreadings = Iterator[tuple[Mistake, Answer]]  # each mistake, and the answer with it undone


def find_mistakes(
    given: Answer, order: list[int], result: Result, precision: Precision
) -> list[Mistake]:
    """The first mistake that gives this wrong answer. For a policy, every such mistake.

    `order` has the world's index for each action, in the order that the answer numbers them.
    """
    world = result.world
    is_whole_table = bool(np.isfinite(given.rounding).all())
    if is_whole_table:
        for mistake, reread in _misreadings(given, order, world):
            if not wrong_entries(reread, result, precision).any():
                return [mistake]

    answer = _only_at_states(given.in_order(order), world)
    # A mistake may give huge values, beside which a wide range of small answers would all fit.
    precision = precision._replace(largest_typical=typical_size(result.by_state.values))
    if not is_whole_table:  # and a range of single numbers would fit within a tolerance
        precision = precision._replace(tolerance=None)
    found: dict[str, Mistake] = {}
    for mistake, made in _miscalculations(answer, result, is_whole_table):
        if not _reproduces(made, answer, precision):
            continue
        # This mistake gives round numbers, which a guess at one value often hits by chance.
        if mistake.name == "own_value" and not is_whole_table:
            continue
        if isinstance(made, Run) and isinstance(result, Run) and not mistake.advice:
            mistake = mistake._replace(advice=reruns.first_difference(result, made))
        if answer.of != "policy":
            return [mistake]
        found.setdefault(mistake.name, mistake)
    return list(found.values())


def _only_at_states(answer: Answer, world: AnyWorld) -> Answer:
    """The answer, to be marked only at this world's states.

    Under other rules more places may be states, and the question did not ask about those places.
    """
    is_state = world.places.view(np.ones(len(world.places.slots), bool))
    return answer._replace(rounding=np.where(is_state[..., None], answer.rounding, np.inf))


def _reproduces(made: Result, answer: Answer, precision: Precision) -> bool:
    """Whether the answer is what a mistake made."""
    if wrong_entries(answer, made, precision).any():
        return False
    if answer.of != "policy":
        return True
    has_choice = made.world.model.has_choice
    chosen = made.world.places.by_state(answer.table)[has_choice] > 0
    best = best_actions(made)[has_choice]
    if best.mean() <= 0.5:
        return True
    # Where most actions tie, nearly any policy fits. So the answer must also break its ties in
    # one way throughout, or be the very policy that the mistake made.
    if _breaks_ties_alike(chosen, best):
        return True
    return np.array_equal(chosen, made.by_state.policy[has_choice] > 0)


def _breaks_ties_alike(chosen: Array, best: Array) -> bool:
    """False if one state prefers action a to a tied action b, and another prefers b to a."""
    passed_over = best & ~chosen
    preferred = chosen.T @ passed_over  # (a, b): True if some state chose a and passed b over
    return not (preferred & preferred.T).any()


# Mistakes that give wrong numbers


def known_miscalculations(result: Result) -> Miscalculations:
    """Each known mistake that can be made on the way to this result."""
    if isinstance(result, Run) and reruns.can_rerun(result):
        yield from _known_mistakes(Reruns(result))
    for calculation in _calculations(result):
        yield from _misread_rules(calculation)
        yield from _known_mistakes(calculation)


def _miscalculations(answer: Answer, result: Result, is_whole_table: bool) -> Miscalculations:
    """Stopping early is among these, as the answer tells which sweep to try."""
    if isinstance(result, Run):
        yield from known_miscalculations(result)
    for calculation in _calculations(result):
        yield from _misread_rules(calculation)
        yield from _known_mistakes(calculation)
        if calculation.is_limit and is_whole_table and answer.of != "policy":
            yield from _stopped_early(answer, calculation)


def _calculations(result: Result) -> list[Calculation]:
    return [] if isinstance(result, Fit | Run) else Calculation.giving(result)


def _misread_rules(calculation: Calculation) -> Miscalculations:
    world = calculation.world
    for mistake, rules in world.rules.misreadings():
        with suppress(GridRLError):  # a mistake that cannot be made gives no answer
            if world.replace(**rules) != world:
                yield mistake, calculation.under(**rules)


def _known_mistakes(method: Calculation | Reruns) -> Miscalculations:
    for known in KNOWN:
        if isinstance(method, known.applies_to):
            with suppress(GridRLError):  # a mistake that cannot be made gives no answer
                for how, made in known.make(method):
                    yield Mistake(known.make.__name__, how, known.advice), made


def _stopped_early(answer: Answer, limit: Calculation) -> Miscalculations:
    """The sweep that is nearest to the answer, and the sweep before: in two arrays and in place."""
    world = limit.world
    given = world.places.by_state(answer.table)
    if answer.of == "q" and limit.policy is not None:
        given = np.nansum(world.places.by_state(limit.policy) * given, axis=1, keepdims=True)
    given_values = np.fmax.reduce(given, axis=1)
    # Once the changes are as small as this, a sweep would be marked as the limit itself.
    settled = ARITHMETIC * min(abs(np.nan_to_num(given)).max(), 1)

    most_sweeps = MOST_SWEEPS
    for calculation in (limit, replace(limit, in_place=True)):
        history = np.array(calculation.swept(most_sweeps, tolerance=settled).state_history)
        gaps = abs(np.nan_to_num(history - given_values))  # (sweep, state)
        largest_gaps = gaps[:, world.model.has_choice].max(axis=1, initial=0)
        nearest = int(largest_gaps.argmin())
        most_sweeps = nearest + 2  # in place is slower to run, and gets there in fewer sweeps
        for sweeps in (nearest, nearest - 1):
            if sweeps > 0:
                yield _stopped_after(calculation, sweeps)


def _stopped_after(calculation: Calculation, sweeps: int) -> tuple[Mistake, Result]:
    plan = calculation.swept(sweeps)
    how = f"of an iteration that stopped after about {counted(sweeps, 'sweep')}"
    advice = (
        f"Its last sweep still changed a value by {number(plan.changes[-1], 2)}. Go on "
        "until the changes are smaller."
    )
    return Mistake("stopped_early", how, advice), plan


# Mistakes that leave the numbers right, but in the wrong places


def _misreadings(given: Answer, order: list[int], world: AnyWorld) -> Misreadings:
    if world.places.have_a_top_row:
        yield from _upside_down(given.in_order(order), world)
    if given.of == "values":
        return
    if has_numbers_as_actions(world):
        yield from _sign_reversed(given.in_order(order), world)
    if given.numbered or has_numbers_as_actions(world):
        yield from _other_action_orders(given._replace(numbered=True), order, world)


def _sign_reversed(answer: Answer, world: AnyWorld) -> Misreadings:
    actions = world.actions
    if all(isinstance(action, int) and -action in actions for action in actions):
        how = "with the sign of each action reversed"
        mistake = Mistake("action_sign", how, "See which way a positive action goes.")
        opposites = [actions.index(-action) for action in actions]
        yield mistake, answer._replace(numbered=True).in_order(opposites)


def _upside_down(answer: Answer, world: AnyWorld) -> Misreadings:
    mistake = Mistake("upside_down", "with its rows upside down", "Give the top row first.")
    flipped = answer._replace(table=answer.table[::-1], rounding=answer.rounding[::-1])
    yield mistake, flipped
    if answer.of != "values":  # a map that is solved upside down swaps up and down too
        mirrored_order = action_order(world, [_mirrored(name) for name in world.names.actions])
        yield mistake, flipped._replace(numbered=True).in_order(mirrored_order)


def _mirrored(action: str) -> str:
    """The action with up and down swapped, so that "up-left" becomes "down-left"."""
    opposite = {"up": "down", "down": "up"}
    return "-".join(opposite.get(word, word) for word in action.split("-"))


def _other_action_orders(given: Answer, order: list[int], world: AnyWorld) -> Misreadings:
    read_as = _in_short([world.names.actions[index] for index in order])
    for names, source in _likely_orders(world.names.actions).items():
        how = f"with its actions numbered {_in_short(names)}{source}"
        mistake = Mistake("action_order", how, f"They were read as {read_as}.")
        yield mistake, given.in_order(action_order(world, names))


def _likely_orders(actions: tuple[str, ...]) -> dict[tuple[str, ...], str]:
    """Each order, with any words on where it comes from."""
    if set(actions) == set(FROZEN_LAKE_ACTIONS):
        return ACTION_ORDERS
    if len(actions) <= MOST_PERMUTED:
        return dict.fromkeys(permutations(actions), "")
    return dict.fromkeys([actions, actions[::-1], tuple(sorted(actions))], "")


def _in_short(actions: Sequence[str]) -> str:
    return ", ".join(actions if len(actions) <= 9 else [*actions[:3], "and so on"])
