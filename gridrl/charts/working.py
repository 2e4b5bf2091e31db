"""The words and numbers that explain one update."""

from collections.abc import Sequence
from typing import NamedTuple

from gridrl.charts import palette
from gridrl.charts.figure import Caption, Phrase
from gridrl.charts.moments import Moment
from gridrl.experiments.replay import Replay, Skip, Update
from gridrl.experiments.training import Run
from gridrl.learning.priority_queue import SHOWN
from gridrl.wording import counted, number, superscript
from gridrl.worlds.grid.cells import Position
from gridrl.worlds.naming import Board
from gridrl.worlds.walking import running_returns

_SKIPPED = {
    "revisit": "An earlier step came here too, and only the first visit counts.",
    "stop": "The weight W is now 0, so this step and the earlier ones are not used.",
}


class WhatIf(NamedTuple):
    alpha: float | None = None
    gamma: float | None = None


def caption(
    board: Board, run: Run, replay: Replay, moment: Moment, effect: str, what_if: WhatIf
) -> Caption:
    """`effect` is a sentence about what the moment did to the table."""
    update = moment.main
    if isinstance(update, Skip):
        return [[f"Step {update.step + 1} is passed over."], [_SKIPPED[update.reason]]]
    title = _TITLES[update.kind](board, run, replay, moment, update)
    lines: list[Sequence[Phrase]] = [
        [f"{title} {effect}".strip()],
        _symbols(run, replay, update),
        _numbers(run, replay, update, run.world.gamma),
    ]
    if what_if != WhatIf():
        gamma = run.world.gamma if what_if.gamma is None else what_if.gamma
        other = replay.what_if(
            update, _step_size(run, replay, update, what_if.alpha), what_if.gamma
        )
        lines.append(["What if: ", *_numbers(run, replay, other, gamma)])
    return lines


def _is_critics(run: Run, update: Update) -> bool:
    return run.learner.learns_policy and update.table == "V"


def _step_size(run: Run, replay: Replay, update: Update, alpha: float | None) -> float | None:
    """The share of its error that an update would move at this α, or None if it has no α."""
    if alpha is None or "alpha" not in run.settings or _is_critics(run, update):
        return None
    if replay.features is None:
        return alpha
    x = replay.features[[replay.world.model.states[update.cell]]].data
    return alpha * float(x @ x)


def _name(board: Board, cell: Position | None, action: str | None = None) -> str:
    if cell is None:
        return "a terminal state"
    name = ", ".join(filter(None, [board.name(cell), action]))
    return name + " (now a wall)" * bool(board.world.model.walls[cell])


def _step_title(board: Board, run: Run, replay: Replay, moment: Moment, update: Update) -> str:
    move = replay.moves[update.step]
    slipped = move.direction not in (move.action, "stay")
    went = f"slips {move.direction} to" if slipped else "leads to"
    title = (
        f"Step {update.step + 1}: {move.action} from {board.name(move.cell)} {went} "
        f"{_name(board, move.next_cell)}."
    )
    if update.horizon > 1:
        onward = _name(board, update.next_cell)
        title += f" The target holds {update.horizon:,} rewards, up to {onward}."
    if update.next_cell and run.learner.family == "monte_carlo":
        title += " The episode was truncated, so an estimate completes it."
    return title


def _trace_title(board: Board, run: Run, replay: Replay, moment: Moment, update: Update) -> str:
    return (
        f"{counted(len(moment.events), 'trace update')} after step {update.step + 1}. "
        f"The largest is of {_name(board, update.cell, update.action)}"
        + (", whose visits have added up to a trace above 1." if (update.trace or 0) > 1 else ".")
    )


def _planned_title(board: Board, run: Run, replay: Replay, moment: Moment, update: Update) -> str:
    where, after = _name(board, update.cell, update.action), f"after step {update.step + 1}"
    title = f"Planned {after}: {where}"
    if len(moment.events) > 1:
        title = f"{len(moment.events):,} planned updates {after}. The largest is of {where}"
    if update.outcomes > 1:
        title += f", averaged over {update.outcomes} counted outcomes."
    else:
        title += f", remembered as leading to {_name(board, update.next_cell)}."
    if update.queue:
        waiting = f"{len(update.queue)}{'+' * (len(update.queue) == SHOWN)}"
        title += f" In the queue: {waiting}."
    return title


_TITLES = {
    "real": _step_title,
    "preference": _step_title,
    "trace": _trace_title,
    "planned": _planned_title,
}


def _symbols(run: Run, replay: Replay, update: Update) -> list[Phrase]:
    name = update.table + ("(S)" if update.action is None else "(S, A)")
    old = name, palette.UPDATED
    # The weights move along x, which moves the estimate x · x times as far.
    rate = ("β" if _is_critics(run, update) else "α") + " ‖x‖²" * (replay.features is not None)
    if update.kind == "trace":
        return [name, " ← ", old, " + α δ z"]
    if update.kind == "preference":
        signal = "δ" if run.settings.get("baseline", True) else "G"
        return [name, " ← ", old, f" + {rate} × γᵗ {signal} × (1 − π(A | S))"]
    target: list[Phrase] = ["target"]
    if update.next_estimate is not None:
        rewards = "R" if update.horizon == 1 else "R₁ + γ R₂" + " + …" * (update.horizon > 2)
        rewards = "mean R" if update.outcomes > 1 else rewards
        discount = "γ" + ("" if update.horizon == 1 else superscript(update.horizon))
        estimate = run.learner.next_estimate
        if update.outcomes > 1 and not run.learner.predicts:
            estimate = f"mean {estimate}"
        target = [(rewards, palette.REWARD), " + κ √τ" * bool(update.bonus)]
        if update.next_cell or run.learner.family != "monte_carlo":
            target += [f" + {discount} ", (estimate, palette.NEXT)]
    if "alpha" not in run.settings:
        return [old, " ← ", *target, ",  with V solved from the counts"]
    if update.weight is not None and run.settings["sampling"] == "ordinary":
        target = ["W × (", *target, ")"]
    elif update.weight is not None:
        rate += " W / mean W"
    weight = "" if update.weight is None else f",  where W = {number(update.weight)}"
    return [name, " ← ", old, f" + {rate} × [ ", *target, " − ", old, " ]", weight]


def _numbers(run: Run, replay: Replay, update: Update, gamma: float) -> list[Phrase]:
    old, rate = (_term(update.old), palette.UPDATED), number(update.step_size, 3)
    if update.target is None:
        working = f" + {rate} × {_term(update.error)} × {number(update.trace or 0, 3)}"
        return [old, f"{working} = {number(update.new)}"]
    target: list[Phrase] = [_term(update.target)]
    if update.next_estimate is not None:
        earned = running_returns(replay.rewards(update), gamma)[-1]
        target = [(_term(earned - update.bonus), palette.REWARD)]
        if update.bonus:
            target.append(f" + {_term(update.bonus)}")
        if update.next_cell or update.horizon == 1:
            target += [
                f" + {number(gamma**update.horizon)} × ",
                (_term(update.next_estimate), palette.NEXT),
            ]
        if update.target != update.G:
            target = [f"{number(update.weight or 0)} × (", *target, ")"]
    if "alpha" not in run.settings:
        return [*target, f" = {number(update.new)},  in place of ", old]
    error = "a TD error" if run.learner.family == "td" else "an error"
    result = f" ] = {number(update.new)},  {error} of {number(update.error)}"
    return [old, f" + {rate} × [ ", *target, " − ", old, result]


def _term(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)
