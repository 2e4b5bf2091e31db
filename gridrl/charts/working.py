"""The words and numbers that explain one update."""

from collections.abc import Sequence
from typing import NamedTuple

from gridrl.charts import palette, rules
from gridrl.charts.figure import Caption, Phrase
from gridrl.charts.frames import Frame
from gridrl.experiments.replay import Replay, Skip, Update
from gridrl.experiments.training import Run
from gridrl.learning.priority_queue import SHOWN
from gridrl.wording import counted, listed, number
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.walking import running_returns

_SKIPPED = {
    "revisit": "An earlier step came here too, and only the first visit counts.",
    "stop": "The weight W is now 0, so this step and the earlier ones are not used.",
}


class WhatIf(NamedTuple):
    alpha: float | None = None
    gamma: float | None = None


def caption(run: Run, replay: Replay, frame: Frame, effect: str, what_if: WhatIf) -> Caption:
    """`effect` is a sentence about what the frame's updates did to the table."""
    update, world = frame.main, replay.world
    if isinstance(update, Skip):
        return [[f"Step {update.step + 1} is passed over."], [_SKIPPED[update.reason]]]
    if update.kind == "trace":
        title = _trace_title(world, len(frame.events), update)
    elif update.kind == "planned":
        title = _planned_title(world, len(frame.events), update)
    else:
        title = _step_title(run, replay, update)
    lines: list[Sequence[Phrase]] = [
        [f"{title} {effect}".strip()],
        rules.coloured(run.learner, run.settings, update),
        [*_numbers(run, replay, update, world.gamma), _factors(replay, update)],
    ]
    if what_if != WhatIf() and (other := replay.what_if(update, *what_if)):
        gamma = world.gamma if what_if.gamma is None else what_if.gamma
        lines.append(["What if: ", *_numbers(run, replay, other, gamma), _factors(replay, other)])
    return lines


def _name(world: AnyWorld, state: State, action: str | None = None) -> str:
    if state is None:
        return "a terminal state"
    name = ", ".join(filter(None, [world.name(state), action]))
    return name + " (now blocked)" * (state not in world.index)


def _step_title(run: Run, replay: Replay, update: Update) -> str:
    world, move = replay.world, replay.moves[update.step]
    slipped = move.direction not in (move.action, "stay")
    went = f"slips {move.direction} to" if slipped else "leads to"
    title = (
        f"Step {update.step + 1}: {move.action} from {world.name(move.state)} {went} "
        f"{_name(world, move.next_state)}."
    )
    if update.horizon > 1:
        onward = _name(world, update.next_state)
        title += f" The target holds {update.horizon:,} rewards, up to {onward}."
    if update.next_state is not None and run.learner.family == "monte_carlo":
        title += " The episode was truncated, so an estimate completes it."
    return title


def _trace_title(world: AnyWorld, count: int, update: Update) -> str:
    return (
        f"{counted(count, 'trace update')} after step {update.step + 1}. "
        f"The largest is of {_name(world, update.state, update.action)}"
        + (", whose visits have added up to a trace above 1." if (update.trace or 0) > 1 else ".")
    )


def _planned_title(world: AnyWorld, count: int, update: Update) -> str:
    where, after = _name(world, update.state, update.action), f"after step {update.step + 1}"
    title = f"Planned {after}: {where}"
    if count > 1:
        title = f"{count:,} planned updates {after}. The largest is of {where}"
    if update.outcomes > 1:
        title += f", averaged over {update.outcomes} counted outcomes."
    else:
        title += f", remembered as leading to {_name(world, update.next_state)}."
    if update.queue:
        waiting = f"{len(update.queue)}{'+' * (len(update.queue) == SHOWN)}"
        title += f" In the queue: {waiting}."
    return title


def _factors(replay: Replay, update: Update) -> str:
    """The numbers besides α that scale this update."""
    factors = {"W": update.weight, "mean W": update.mean_weight}
    if replay.features is not None:  # weights move along x, which moves the estimate x · x as far
        factors["the step includes ‖x‖²"] = update.length
    stated = [f"{name} = {number(value)}" for name, value in factors.items() if value is not None]
    return f"{rules.APART}where {listed(stated)}" if stated else ""


def _step_size(update: Update) -> str:
    if not (update.alpha and update.weight and update.mean_weight):
        return number(update.step_size, 3)
    alpha = number(update.alpha * update.length, 3)
    return f"{alpha} × {number(update.weight)} / {_term(update.mean_weight)}"


def _numbers(run: Run, replay: Replay, update: Update, gamma: float) -> list[Phrase]:
    old, rate = (_term(update.old), palette.UPDATED), _step_size(update)
    if update.target is None:
        working = f" + {rate} × {_term(update.error)} × {number(update.trace or 0, 3)}"
        return [old, f"{working} = {number(update.new)}"]
    target: list[Phrase] = [_term(update.target)]
    if update.next_estimate is not None:
        earned = running_returns(replay.rewards(update), gamma)[-1]
        target = [(_term(earned - update.bonus), palette.REWARD)]
        if update.bonus:
            target.append(f" + {_term(update.bonus)}")
        if update.next_state is not None or update.horizon == 1:
            target.append(f" + {number(gamma**update.horizon)} × ")
            target.append((_term(update.next_estimate), palette.NEXT))
        if update.target != update.G:
            target = [f"{number(update.weight or 0)} × (", *target, ")"]
    if update.alpha is None and update.step_size == 1:
        return [*target, f" = {number(update.new)}{rules.APART}in place of ", old]
    if update.trace not in (None, 1):
        rate += f" × {number(update.trace or 0, 3)}"
    error = "a TD error" if run.learner.family == "td" else "an error"
    result = f" ] = {number(update.new)}{rules.APART}{error} of {number(update.error)}"
    return [old, f" + {rate} × [ ", *target, " − ", old, result]


def _term(value: float) -> str:
    text = number(value)
    return f"({text})" if value < 0 or "×" in text else text
