"""Grids that play: sweeps, rounds, training, one episode, and the policy as a rule changes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from gridrl.charts import palette
from gridrl.charts.figure import Figure
from gridrl.charts.grids import known_values, q_span, wedge_table
from gridrl.charts.scene import Scene, Span, value_span
from gridrl.exact.flips import RULE, Flips
from gridrl.exact.operators import greedy_on
from gridrl.exact.results import Result, difference
from gridrl.experiments.planning import Plan
from gridrl.experiments.scoring import mistakes
from gridrl.experiments.training import Run, thinned
from gridrl.learning.replay import Replay, Skip, Update
from gridrl.wording import counted, number
from gridrl.worlds.model import Array, model_of
from gridrl.worlds.naming import Board
from gridrl.worlds.sampling import Move
from gridrl.worlds.world import World

TALLEST = 312  # leaves room for the controls on a projector
TRAINING_TALLEST = TALLEST - 25  # it has a title too
_REASONS = {
    "revisit": "Only the first visit counts",
    "stop": "The weight is now 0, so no earlier step is updated",
}
Event = Move | Update | Skip


def frame_count(world: World) -> int:
    """As many frames as keep the data sent to the browser near a megabyte."""
    return int(np.clip(60_000 // model_of(world).walls.size, 20, 80))


def _flipped(arrows: list[Array]) -> list[Array]:
    return [
        (now != before).any(axis=-1)
        for now, before in zip(arrows, arrows[:1] + arrows, strict=False)
    ]


def sweeps(plan: Plan, *, board: Board | None = None) -> Figure:
    """A plan's history. Policy iteration outlines the arrows that each round flipped."""
    scene, model, history = Scene(board or plan.world), model_of(plan.world), plan.state_history
    last, grid = len(history) - 1, model.to_grid
    shown = thinned(last, frame_count(plan.world))
    values = [grid(history[k]) for k in shown]
    # A starting policy can be far worse than the rest, and would wash them out.
    scene.values(values, value_span(plan.world, *values[-2 if plan.round_policies else 0 :]))
    scene.changes([grid(difference(history[k], history[max(k - 1, 0)])) for k in shown])
    moved = ["", *(f"Largest change {number(change, 3)}" for change in plan.changes)]
    if policies := plan.round_policies:
        flips = _flipped([grid(policy) for policy in policies])
        scene.arrows([grid(policies[k]) for k in shown], [flips[k] for k in shown])
        scene.params["mark_colour"] = palette.ACCENT
        notes = [f"{counted(int(flips[k].sum()), 'cell')} changed arrows, outlined" for k in shown]
        notes[0] = "The starting policy and its exact values"
        scene.captions(
            [(f"Round {k + 1} of {last + 1}", n) for k, n in zip(shown, notes, strict=True)]
        )
    else:
        fixed = plan.fixed_policy
        scene.arrows([plan.arrows if fixed else grid(greedy_on(model, history[k])) for k in shown])
        scene.captions(
            [(f"Sweep {k:,} of {last:,}", moved[k] or "Every value starts at 0") for k in shown]
        )
    return scene.figure(TALLEST if plan.world.shape[0] <= 12 else TALLEST + 50)


def training(
    run: Run, *, span: Span | None = None, exact: Result | None = None, board: Board | None = None
) -> Figure:
    """A run's snapshots. Train with `snapshots=60` to have some."""
    scene, grid = Scene(board or run.world, run.learner.title), model_of(run.world).to_grid
    shots = run.snapshots
    values = [grid(np.where(shot.known, shot.values, np.nan)) for shot in shots]
    scene.values(values, span or value_span(run.world, known_values(run)))
    if not run.learner.predicts:
        arrows = [grid((shot.policy > 0) & shot.known[:, None]) for shot in shots]
        scene.arrows(arrows, [mistakes(frame, exact) for frame in arrows] if exact else ())
    steps, total = np.append(0, run.steps.cumsum()), len(run.steps)
    scene.captions(
        [
            (
                f"After {shot.episodes:,} of {counted(total, 'episode')}",
                counted(steps[shot.episodes], "step"),
            )
            for shot in shots
        ]
    )
    return scene.figure(TRAINING_TALLEST)


def flips(found: Flips, rule: str, *, board: Board | None = None) -> Figure:
    """Each optimal policy in turn, with the arrows that flipped outlined."""
    optima = [stretch.optimum for stretch in found.stretches]
    scene, arrows = Scene(board or optima[0].world), [optimum.arrows for optimum in optima]
    values = [optimum.values for optimum in optima]
    scene.values(values, value_span(scene.world, *values))
    scene.arrows(arrows, _flipped(arrows))
    scene.params["mark_colour"] = palette.ACCENT
    scene.captions(
        [
            (
                f"{RULE.options[rule]} from {number(s.low, 5)} to {number(s.high, 5)}",
                f"Policy {index} of {len(optima)}, valued at {number((s.low + s.high) / 2)}",
            )
            for index, s in enumerate(found.stretches, 1)
        ]
    )
    return scene.figure(TALLEST - 10)


def moments(replay: Replay) -> list[list[Event]]:
    """An episode's events, with each step's planned or trace updates gathered into one moment."""
    grouped: list[list[Event]] = []
    for event in replay.events:
        kind = getattr(event, "kind", "real")
        if kind != "real" and grouped and getattr(grouped[-1][0], "kind", "") == kind:
            grouped[-1].append(event)
        else:
            grouped.append([event])
    return grouped


def episode(
    run: Run,
    replay: Replay,
    *,
    window: slice = slice(0, 400),
    span: Span | None = None,
    board: Board | None = None,
) -> Figure:
    """The moments of one episode that lie in `window`: each move, and each update."""
    scene, everything = Scene(board or run.world), moments(replay)
    shown, skipped = everything[window], everything[: window.start]
    moves_before = sum(isinstance(moment[0], Move) for moment in skipped)
    _draw_tables(scene, run, replay, skipped, shown)
    scene.colour_scale(q_span(run, span), "Value")
    for move in dict.fromkeys(replay.moves[:moves_before]):
        scene.move(move, opacity=0.2)
    captions, step = [], moves_before
    for frame, moment in enumerate(shown):
        event = moment[0]
        now: dict[str, Any] = {"first": frame, "last": frame + 1}
        if isinstance(event, Move):
            step += 1
            scene.move(event, opacity=0.2, first=float(frame))
            scene.move(event, opacity=0.5, **now)
        elif isinstance(event, Skip):
            scene.outline(replay.moves[event.step].cell, palette.MUTED, **now)
        elif event.kind == "real":
            scene.outline(event.cell, **now)
        else:
            for update in [item for item in moment if isinstance(item, Update)]:
                look = {"shape": "diamond", "size": 0.3, "fill": palette.ROLES["goal"]}
                if update.trace is not None:
                    look = {
                        "size": 0.1 + 0.6 * update.trace**0.5,
                        "fill": palette.MARKED,
                        "opacity": 0.6,
                    }
                scene.mark(update.cell, **look, **now)
        last_move = replay.moves[step - 1]
        scene.agent(last_move.next_cell or last_move.arrival, 0.18, **now)
        captions.append(_caption(scene.board, replay, moment, step))
    scene.captions(captions)
    return scene.figure(TALLEST - 10)


def _draw_tables(
    scene: Scene, run: Run, replay: Replay, skipped: list[list[Event]], shown: list[list[Event]]
) -> None:
    """The table as it changes: a row for each entry, and a further row each time it is updated."""
    table, known, predicts = replay.before.copy(), replay.known.copy(), run.learner.predicts

    def apply(moment: Sequence[Event]) -> set[int]:
        states = set()
        for update in moment:
            if isinstance(update, Update):
                s = scene.model.states[update.cell]
                a = run.world.actions.index(update.action) if update.action else 0
                # An algorithm with tables of its own acts on their mean.
                own = update.table in ("Q", "V")
                table[s, a] = update.new if own else table[s, a] + (update.new - update.old) / 2
                known[s] = True
                states.add(s)
        return states

    for moment in skipped:
        apply(moment)
    rows = wedge_table(table, known).assign(first=0.0, last=1e9).to_numpy(float).tolist()
    current = list(range(len(rows)))
    for frame, moment in enumerate(shown):
        for s in apply(moment):
            for a, q in enumerate(table[s].tolist()):
                slot = s * table.shape[1] + a
                rows[current[slot]][-1], current[slot] = frame, len(rows)
                rows.append([s, a, q, float(q == table[s].max()), frame, 1e9])
    drawn = pd.DataFrame(rows, columns=["state", "action", "q", "best", "first", "last"])
    scene.wedges(drawn.astype({"state": int, "action": int}), whole_cells=predicts)


def _caption(board: Board, replay: Replay, moment: list[Event], step: int) -> tuple[str, str]:
    event = moment[0]
    if isinstance(event, Move):
        lands = board.name(event.next_cell) if event.next_cell else "the end"
        slip = f"It slips {event.direction}. " if event.direction != event.action else ""
        return (
            f"Step {step}: {event.action} from {board.name(event.cell)} to {lands}",
            f"{slip}The reward is {number(event.reward, sign='+')}.",
        )
    if isinstance(event, Skip):
        return f"Step {event.step + 1} is passed over", _REASONS.get(event.reason, event.reason)
    if event.kind != "real":
        drawn = "circles show the traces" if event.kind == "trace" else "diamonds show where"
        return (
            f"{counted(len(moment), event.kind + ' update')} after step {step}",
            drawn.capitalize(),
        )
    name = f"{event.table}({', '.join(filter(None, [board.name(event.cell), event.action]))})"
    notes = "".join(
        f", {symbol} = {number(value)}"
        for symbol, value in (("W", event.weight),)
        if value is not None
    )
    assert event.target is not None
    old, target = (f"({number(x)})" if x < 0 else number(x) for x in (event.old, event.target))
    sum_ = f"{number(event.old)} + {number(event.step_size, 3)} × [{target} − {old}]"
    return f"Update {name} from step {event.step + 1}{notes}", f"{sum_} = {number(event.new)}"
