"""Asking for a result's values, Q or arrows: one entry, or all."""

from functools import partial

import numpy as np

from gridrl.checking.marking import best_actions, right_tables
from gridrl.course import evidence
from gridrl.course.asks import ANY, ask
from gridrl.course.forms.choices import OneAction
from gridrl.course.forms.numbers import OneEntry
from gridrl.course.forms.states import States
from gridrl.course.forms.tables import ActionValues, Policy, Values
from gridrl.course.quantity import Quantity
from gridrl.course.source import UNDER_THE_OPTIMUM, Source
from gridrl.wording import number
from gridrl.worlds.base import State
from gridrl.worlds.numbering import allowed_in

# The settings that say which result is meant. Q and arrows can be worked from values on show.
_OF_VALUES = ("sweep", "entry", "policy")
_OF_ACTIONS = (*_OF_VALUES, "show_values")
_OTHER_Q = (
    "This answer looks one step ahead from the sweep's values. Some courses use the sweep before"
)


@ask("A cell's value", OneEntry, ANY, "cell", *_OF_VALUES, needs="values")
def value(of: Source) -> Quantity:
    subject = f"The value of {of.place} {of.when}"
    return Quantity(
        subject,
        lambda: of.result.by_state.values[of.s],
        at=(of.state, ""),
        evidence=partial(evidence.values_ahead, of),
    )


@ask("An action's value", OneEntry, ANY, "cell", "action", *_OF_ACTIONS, needs="q")
def q(of: Source) -> Quantity:
    def remark() -> str:
        readings = [number(table[of.s, of.a]) for table in right_tables(of.result, "q")]
        if readings[-1] == readings[0]:
            return ""
        return f"{_OTHER_Q}, so {readings[-1]} is right too."

    subject = f"The value of {of.move} {of.when}"
    return Quantity(
        subject,
        lambda: of.result.by_state.q[of.s, of.a],
        remark=remark,
        at=of.pair,
        evidence=partial(evidence.values, of),
    )


@ask("A cell's best action", OneAction, ANY, "cell", *_OF_ACTIONS, needs="policy")
def action(of: Source) -> Quantity:
    def right() -> set[str]:
        best = best_actions(of.result)[of.s]
        return {of.world.names.actions[a] for a in np.flatnonzero(best)}

    names = list(of.world.names.actions)
    if of.state in of.world.places.state_index:  # otherwise it is a state only on the later map
        names = allowed_in(of.world, of.state)
    options = {name: name[0].upper() + name[1:] for name in names}
    subject = f"The greedy action in {of.place} {of.when}"
    if of.when == UNDER_THE_OPTIMUM:
        subject = f"The best action in the {of.world.names.noun} {of.place}"
    return Quantity(subject, right, options, evidence=partial(evidence.values, of))


@ask("Every value", Values, ANY, *_OF_VALUES, needs="values")
def values(of: Source) -> Quantity:
    return Quantity(f"Every value {of.when}", lambda: of.result)


@ask("Every action's value", ActionValues, ANY, *_OF_ACTIONS, needs="q")
def q_table(of: Source) -> Quantity:
    def remark() -> str:
        readings = right_tables(of.result, "q")
        if np.allclose(readings[-1], readings[0], equal_nan=True):
            return ""
        return f"{_OTHER_Q}, and that is right too."

    return Quantity(f"Every action's value {of.when}", lambda: of.result, remark=remark)


@ask("Every arrow", Policy, ANY, *_OF_ACTIONS, needs="policy")
def policy(of: Source) -> Quantity:
    return Quantity(f"Every greedy action {of.when}", lambda: of.result)


@ask("The cells where an action is best", States, ANY, "action", *_OF_ACTIONS, needs="policy")
def cells(of: Source) -> Quantity:
    def right() -> set[State]:
        result = of.result
        arrows = result.by_state.arrows if of.learns else best_actions(result)
        return set(result.world.places.where(arrows[:, of.a] & result.world.model.has_choice))

    subject = f"The {of.world.names.noun}s where {of.question.action} is greedy {of.when}"
    return Quantity(subject, right)
