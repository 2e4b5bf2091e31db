"""Asking for a result's values, Q or arrows: one entry, or all."""

import numpy as np

from gridrl.checking.marking import best_actions, right_tables
from gridrl.course.asks import ANY, Quantity, ask
from gridrl.course.source import Source
from gridrl.wording import number
from gridrl.worlds.base import State

_READINGS = "That looks one step ahead from the sweep's values. The Q that gave those values"


@ask("A cell's value", "number", ANY, "cell", "sweep", "entry", needs="values")
def value(of: Source) -> Quantity:
    subject = f"The value of {of.place} {of.when}"
    return Quantity(subject, lambda: of.result.by_state.values[of.s], at=(of.state, ""))


@ask(
    "An action's value", "number", ANY, "cell", "action", "sweep", "entry", "show_values", needs="q"
)
def q(of: Source) -> Quantity:
    def remark() -> str:
        ahead, *others = (number(table[of.s, of.a]) for table in right_tables(of.result, "q"))
        return "".join(f" {_READINGS}, {x}, is right too." for x in others if x != ahead)

    subject = f"The value of {of.move} {of.when}"
    return Quantity(subject, lambda: of.result.by_state.q[of.s, of.a], remark=remark, at=of.pair)


@ask("A cell's best action", "choice", ANY, "cell", "sweep", "entry", "show_values", needs="policy")
def action(of: Source) -> Quantity:
    def right() -> set[str]:
        best = best_actions(of.result)[of.s]
        return {of.world.names.actions[a] for a in np.flatnonzero(best)}

    world = of.world
    allowed = (
        world.model.actions[world.places.state_index[of.state]]
        if of.state in world.places.state_index
        else None
    )
    names = [name for a, name in enumerate(world.names.actions) if not allowed or a in allowed]
    options = {name: name[0].upper() + name[1:] for name in names}
    return Quantity(f"The greedy action in {of.place} {of.when}", right, options)


@ask("Every value", "values", ANY, "sweep", "entry", needs="values")
def values(of: Source) -> Quantity:
    return Quantity(f"Every value {of.when}", lambda: of.result)


@ask("Every action's value", "q", ANY, "sweep", "entry", "show_values", needs="q")
def q_table(of: Source) -> Quantity:
    def remark() -> str:
        ahead, *others = right_tables(of.result, "q")
        differ = any(not np.allclose(table, ahead, equal_nan=True) for table in others)
        return f" {_READINGS} is right too." if differ else ""

    return Quantity(f"Every action's value {of.when}", lambda: of.result, remark=remark)


@ask("Every arrow", "policy", ANY, "sweep", "entry", "show_values", needs="policy")
def policy(of: Source) -> Quantity:
    return Quantity(f"Every greedy action {of.when}", lambda: of.result)


@ask(
    "The cells where an action is best",
    "cells",
    ANY,
    "action",
    "sweep",
    "entry",
    "show_values",
    needs="policy",
)
def cells(of: Source) -> Quantity:
    def right() -> set[State]:
        result = of.result
        arrows = result.by_state.arrows if of.learns else best_actions(result)
        return set(result.world.places.where(arrows[:, of.a] & result.world.model.has_choice))

    return Quantity(
        f"The {of.world.names.noun}s where {of.question.action} is greedy {of.when}", right
    )
