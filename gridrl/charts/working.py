"""The caption that explains one update: what happened, the rule, and the rule with its numbers."""

from collections.abc import Sequence
from typing import NamedTuple

from gridrl.charts import palette, rules
from gridrl.charts.figure import Caption, Phrase
from gridrl.charts.frames import Frame
from gridrl.experiments import arithmetic
from gridrl.experiments.replay import Replay, Skip, Update
from gridrl.experiments.training import Run
from gridrl.learning.priority_queue import SHOWN
from gridrl.wording import counted, listed, number
from gridrl.worlds.base import AnyWorld, State

_WHY_SKIPPED = {
    "revisit": "An earlier step came here too, and only the first visit counts.",
    "stop": "The weight W is now 0, so this step and the earlier ones are not used.",
}
_ROLE_COLOURS = {"old": palette.UPDATED, "reward": palette.REWARD, "ahead": palette.NEXT}


class WhatIf(NamedTuple):
    """Another step size or discount to redo an update with. None keeps the run's own."""

    alpha: float | None = None
    gamma: float | None = None


def caption(run: Run, replay: Replay, frame: Frame, effect: str, what_if: WhatIf) -> Caption:
    """`effect` is a sentence about what the frame's updates did to the table."""
    update = frame.main
    world = replay.world
    if isinstance(update, Skip):
        return [[f"Step {update.step + 1} is passed over."], [_WHY_SKIPPED[update.reason]]]
    if update.kind == "trace":
        title = _trace_title(world, len(frame.events), update)
    elif update.kind == "planned":
        title = _planned_title(world, len(frame.events), update)
    else:
        title = _step_title(run, replay, update)
    lines: list[Sequence[Phrase]] = [
        [f"{title} {effect}".strip()],
        rules.coloured(run.learner, run.settings, update),
        _numbers(run, replay, update, world.gamma),
    ]
    if what_if != WhatIf():
        redone = replay.what_if(update, what_if.alpha, what_if.gamma)
        gamma = world.gamma if what_if.gamma is None else what_if.gamma
        if redone:
            lines.append(["What if: ", *_numbers(run, replay, redone, gamma)])
    return lines


def _name(world: AnyWorld, state: State, action: str | None = None) -> str:
    if state is None:
        return "a terminal state"
    name = world.names.of(state)
    if action:
        name = f"{world.names.of_action(action)} from {name}"
    if state not in world.places.state_index:
        return f"{name} (now blocked)"
    return name


def _step_title(run: Run, replay: Replay, update: Update) -> str:
    world = replay.world
    move = replay.moves[update.step]
    slipped = move.direction not in (move.action, "stay")
    went = f"slips {move.direction} to" if slipped else "leads to"
    action = world.names.of_action(move.action)
    title = (
        f"Step {update.step + 1}: {action} from {world.names.of(move.state)} {went} "
        f"{_name(world, move.next_state)}."
    )
    if world.rules.is_bandit:
        title = f"A pull of arm {move.action} pays {number(move.reward)}."
    if update.horizon > 1:
        onward = _name(world, update.next_state)
        title += f" The target uses {update.horizon:,} rewards, up to {onward}."
    if update.next_state is not None and run.learner.family == "monte_carlo":
        title += " The episode was truncated, so an estimate completes the return."
    return title


def _trace_title(world: AnyWorld, count: int, largest: Update) -> str:
    title = (
        f"{counted(count, 'trace update')} after step {largest.step + 1}. The largest is for "
        f"{_name(world, largest.state, largest.action)}"
    )
    if largest.trace is not None:
        title += f", scaled by its trace z = {number(largest.trace)}"
        if largest.trace > 1:
            title += ", as its visits have added up"
    return f"{title}."


def _planned_title(world: AnyWorld, count: int, largest: Update) -> str:
    entry = _name(world, largest.state, largest.action)
    when = f"after step {largest.step + 1}"
    if count > 1:
        title = f"{count:,} planned updates {when}. The largest is for {entry}"
    else:
        title = f"Planned {when}: {entry}"
    if largest.outcomes > 1:
        title += f", averaged over {largest.outcomes} counted outcomes."
    else:
        title += f", remembered as leading to {_name(world, largest.next_state)}."
    if len(largest.queue) == SHOWN:  # no more are recorded, so more may be waiting
        title += f" In the queue: {SHOWN}+."
    elif largest.queue:
        title += f" In the queue: {len(largest.queue)}."
    return title


def _numbers(run: Run, replay: Replay, update: Update, gamma: float) -> list[Phrase]:
    """The update's arithmetic in the colours of the rule, and then some remarks on the numbers."""
    pieces = arithmetic.update_in_full(replay, update, gamma)
    pieces += _outcome_remark(run, update)
    pieces.append(_factors_remark(replay, update))
    return [_coloured(piece) for piece in pieces]


def _coloured(piece: arithmetic.Piece) -> Phrase:
    if isinstance(piece, str):
        return piece
    return piece.text, _ROLE_COLOURS[piece.role]


def _outcome_remark(run: Run, update: Update) -> list[arithmetic.Piece]:
    if update.target is None:
        return []
    if arithmetic.replaces_estimate(update):
        return [f"{rules.APART}in place of ", arithmetic.old_estimate(update)]
    error = "a TD error" if run.learner.family == "td" else "an error"
    return [f"{rules.APART}{error} of {number(update.error)}"]


def _factors_remark(replay: Replay, update: Update) -> str:
    """The numbers besides α that scale this update."""
    factors = {"W": update.weight, "mean W": update.mean_weight}
    # Weights move along x, which moves the estimate x · x as far.
    if replay.features is not None and number(update.length or 1) != "1":
        factors["the step includes ‖x‖²"] = update.length
    stated = [f"{name} = {number(value)}" for name, value in factors.items() if value is not None]
    return f"{rules.APART}where {listed(stated)}" if stated else ""
