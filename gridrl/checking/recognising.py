"""Recognising a mistake. It is named only if making it gives the very answer."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from gridrl.checking import reruns
from gridrl.checking.answers import Answer
from gridrl.checking.marking import ARITHMETIC, best_actions, wrong_entries
from gridrl.checking.mistakes import KNOWN
from gridrl.checking.replanning import MOST_SWEEPS, Calculation
from gridrl.checking.reruns import Reruns
from gridrl.errors import GridRLError
from gridrl.experiments.results import Result
from gridrl.experiments.solving import Fit
from gridrl.experiments.training import Run
from gridrl.wording import counted, number
from gridrl.worlds.base import AnyWorld, Mistake
from gridrl.worlds.numbering import FROZEN_LAKE_ACTIONS, action_order

ACTION_ORDERS = {
    FROZEN_LAKE_ACTIONS: ", as in Gymnasium's FrozenLake",
    ("up", "right", "down", "left"): ", as in Gymnasium's CliffWalking",
    ("right", "up", "left", "down"): "",
    ("up", "down", "left", "right"): "",
}


Made = Iterator[tuple[Mistake, Result]]  # each mistake, and what comes of making it


def find_mistakes(
    given: Answer, order: list[int], result: Result, tolerance: float | None
) -> list[Mistake]:
    """The first mistake that gives a wrong answer. For a policy, every one that does."""
    world, whole = result.world, bool(np.isfinite(given.rounding).all())
    for mistake, reread in _misreadings(given, order, world) if whole else ():
        if not wrong_entries(reread, result, tolerance).any():
            return [mistake]
    # Under other rules more places may be states, and the question did not ask about those.
    asked = world.view(world.slots >= 0)[..., None]
    answer = given.in_order(order)
    answer = answer._replace(rounding=np.where(asked, answer.rounding, np.inf))
    found: dict[str, Mistake] = {}
    for mistake, made in _miscalculations(answer, result, whole):
        if _reproduces(made, answer, tolerance):
            if isinstance(made, Run) and isinstance(result, Run) and not mistake.advice:
                mistake = mistake._replace(advice=reruns.first_difference(result, made))
            found.setdefault(mistake.name, mistake)
            if answer.of != "policy":
                break
    return list(found.values())


def _miscalculations(answer: Answer, result: Result, whole: bool) -> Made:
    if isinstance(result, Run):
        if reruns.can_rerun(result):
            yield from _made(Reruns(result))
    elif not isinstance(result, Fit):
        for calculation in Calculation.giving(result):
            yield from _made(calculation)
            is_limit = calculation.sweeps is None and calculation.rounds is None
            if is_limit and whole and answer.of != "policy":
                yield from _stopped_early(answer, calculation)


def _made(of: Calculation | Reruns) -> Made:
    for mistake, rules in of.world.misread_rules() if isinstance(of, Calculation) else ():
        with suppress(GridRLError):
            if of.world.replace(**rules) != of.world:
                yield mistake, of.under(**rules)
    for make, among, advice in KNOWN:
        with suppress(GridRLError):  # a mistake that cannot be made gives no answer
            for how, made in make(of) if isinstance(of, among) else ():
                yield Mistake(make.__name__, how, advice), made


def _stopped_early(answer: Answer, limit: Calculation) -> Made:
    """The sweeps around the one that comes nearest to the answer."""
    world = limit.world
    given = world.by_state(answer.table)
    if answer.of == "q" and limit.policy is not None:
        given = np.nansum(world.by_state(limit.policy) * given, axis=1, keepdims=True)
    settled = ARITHMETIC * min(abs(np.nan_to_num(given)).max(), 1)  # later sweeps would pass
    most = MOST_SWEEPS
    for way in limit, replace(limit, in_place=True):
        history = np.array(way.swept(most, tolerance=settled).state_history)
        gaps = abs(np.nan_to_num(history - np.fmax.reduce(given, axis=1)))
        nearest = int(gaps[:, world.model.has_choice].max(axis=1, initial=0).argmin())
        most = nearest + 2  # in place is slower to run, and gets there in fewer sweeps
        for sweeps in filter(None, {nearest, max(nearest - 1, 0)}):
            plan = way.swept(sweeps)
            how = f"of an iteration that stopped after about {counted(sweeps, 'sweep')}"
            advice = (
                f"Its last sweep still changed a value by {number(plan.changes[-1], 2)}. Go on "
                "until the changes are smaller."
            )
            yield Mistake("stopped_early", how, advice), plan


def _reproduces(made: Result, answer: Answer, tolerance: float | None) -> bool:
    if wrong_entries(answer, made, tolerance).any():
        return False
    if answer.of != "policy":
        return True
    # Where most actions tie, nearly any policy fits. It must then break its ties in one way.
    acting = made.world.model.has_choice
    chosen, best = made.world.by_state(answer.table)[acting] > 0, best_actions(made)[acting]
    preferred = chosen.T @ (best & ~chosen)  # (action, the tied action that it was preferred to)
    return bool(
        best.mean() <= 0.5
        or not (preferred & preferred.T).any()
        or np.array_equal(chosen, made.by_state.policy[acting] > 0)
    )


def _misreadings(
    given: Answer, order: list[int], world: AnyWorld
) -> Iterator[tuple[Mistake, Answer]]:
    """Mistakes that leave the numbers right, but in the wrong places."""
    if len(world.shape) != 2:  # only a table with rows and columns has these mistakes
        return
    mistake = Mistake("upside_down", "with its rows upside down", "Give the top row first.")
    answer = given.in_order(order)
    flipped = answer._replace(table=answer.table[::-1], rounding=answer.rounding[::-1])
    yield mistake, flipped
    if given.of != "values":  # a map that is solved upside down swaps up and down too
        swap = {"up": "down", "down": "up"}
        mirrored = [
            "-".join(swap.get(w, w) for w in name.split("-")) for name in world.action_names
        ]
        yield mistake, flipped._replace(numbered=True).in_order(action_order(world, mirrored))
    advice = f"They were read as {', '.join(world.action_names[index] for index in order)}."
    for names, source in ACTION_ORDERS.items():
        if given.numbered and set(names) == set(world.action_names):
            how = f"with its actions numbered {', '.join(names)}{source}"
            yield Mistake("action_order", how, advice), given.in_order(action_order(world, names))
