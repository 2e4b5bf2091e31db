"""One episode's updates, each explained: the rule, its numbers, and where they are on the grid."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gridrl.charts import palette
from gridrl.charts.figure import Caption, Figure, Phrase
from gridrl.charts.grids import q_span, wedge_table
from gridrl.charts.overlay import ALWAYS
from gridrl.charts.scene import Scene, Span
from gridrl.errors import GridRLError
from gridrl.experiments.training import Run
from gridrl.experiments.walking import running_returns
from gridrl.learning.replay import Replay, Skip, Update
from gridrl.wording import counted, number, superscript
from gridrl.worlds.naming import Board
from gridrl.worlds.sampling import Move

WINDOW = 300  # the most frames in one figure
WINDOW_UPDATES = 3000
MARKED_REWARDS = 6
_SKIPPED = {
    "revisit": "An earlier step came here too, and only the first visit counts.",
    "stop": "The weight W is now 0, so this step and the earlier ones are not used.",
}


class Moment(NamedTuple):
    """A real update or a skip, or all the planned or trace updates that follow one step."""

    events: list[Update | Skip]
    moves: int  # how many moves had been made

    @property
    def updates(self) -> list[Update]:
        return [event for event in self.events if isinstance(event, Update)]

    @property
    def main(self) -> Update | Skip:
        return max(self.updates, key=lambda u: abs(u.new - u.old), default=None) or self.events[0]


class WhatIf(NamedTuple):
    alpha: float | None = None
    gamma: float | None = None


def moments(replay: Replay) -> list[Moment]:
    found: list[Moment] = []
    moves, kind = 0, "real"
    for event in replay.events:
        before, kind = kind, getattr(event, "kind", "real")
        if isinstance(event, Move):
            moves += 1
        elif kind == before != "real":
            found[-1].events.append(event)
        else:
            found.append(Moment([event], moves))
    return found


def window(everything: list[Moment], step: int | None) -> tuple[slice, int]:
    """The moments to show, and the one to open on: that step's, or one that changes something."""

    def interest(index: int) -> tuple[bool, bool, float]:
        main = everything[index].main
        if isinstance(main, Skip):
            return main.step == step, False, 0.0
        change = abs(main.new - main.old) * (main.kind == "real")
        return (
            main.step == step and main.kind == "real",
            bool(change and main.next_estimate),
            change,
        )

    opening = max(range(len(everything)), key=interest)
    events = sum(len(moment.events) for moment in everything)
    length = max(2, min(WINDOW, WINDOW_UPDATES * len(everything) // events))
    first = max(0, min(opening - length // 2, len(everything) - length))
    return slice(first, first + length), opening - first


def episode(
    run: Run,
    replay: Replay,
    *,
    step: int | None = None,
    what_if: WhatIf | None = None,
    span: Span | None = None,
    board: Board | None = None,
) -> Figure:
    """An episode's updates around one step, counted from 0."""
    scene, everything = Scene(board or run.world), moments(replay)
    if not everything:
        raise GridRLError("No update was recorded in this episode. Choose another.")
    shown, opening = window(everything, step)
    table = _ChangingTable(scene, replay)
    for moment in everything[: shown.start]:
        table.apply(moment)
    table.begin()
    captions, drawn = [], set[Move]()
    for frame, moment in enumerate(everything[shown]):
        for move in set(replay.moves[: moment.moves]) - drawn:
            scene.edge_arrow(move, opacity=0.3, first=frame)
            drawn.add(move)
        _mark(scene, table, replay, moment, frame)
        table.apply(moment, frame)
        captions.append(_caption(scene.board, run, replay, moment, what_if or WhatIf()))
    scene.wedges(table.rows(), whole_cells=run.learner.predicts)
    scene.colour_scale(q_span(run, span), "V" if run.learner.predicts else "Q")
    return scene.figure(captions=captions, opening=opening)


class _ChangingTable:
    """A row for each entry of the table, and a further row each time that it changes."""

    def __init__(self, scene: Scene, replay: Replay) -> None:
        self.model, self.values, self.known = scene.model, replay.before.copy(), replay.known.copy()

    def begin(self) -> None:
        self._start = wedge_table(self.values, self.known).assign(first=0.0, colour="")
        self._later: list[tuple[Any, ...]] = []
        self._marks: list[tuple[Any, ...]] = []

    def slot(self, update: Update) -> tuple[int, int]:
        action = self.model.world.actions.index(update.action) if update.action else 0
        return self.model.states[update.cell], action

    def apply(self, moment: Moment, frame: int | None = None) -> None:
        for update in moment.updates:
            s, a = self.slot(update)
            # An algorithm with two tables of its own acts on their mean.
            self.values[s, a] += (update.new - update.old) / (
                1 if update.table in ("Q", "V") else 2
            )
            self.known[s] = True
        for s in {self.slot(update)[0] for update in moment.updates if frame is not None}:
            q = self.values[s].tolist()
            self._later += [(s, a, value, value == max(q), frame, "") for a, value in enumerate(q)]

    def highlight(self, s: int, a: int, colour: str, frame: int) -> None:
        self._marks.append((s, a, np.nan, False, frame, colour))

    def rows(self) -> pd.DataFrame:
        later, marks = (
            pd.DataFrame(rows, columns=self._start.columns).astype(self._start.dtypes)
            for rows in (self._later, self._marks)
        )
        rows = pd.concat([self._start, later], ignore_index=True)
        rows["last"] = rows.groupby(["state", "action"])["first"].shift(-1).fillna(ALWAYS["last"])
        return pd.concat([rows, marks.assign(last=marks["first"] + 1)], ignore_index=True)


def _mark(scene: Scene, table: _ChangingTable, replay: Replay, moment: Moment, frame: int) -> None:
    now: dict[str, Any] = {"first": frame, "last": frame + 1}
    main = moment.main
    if isinstance(main, Skip):
        scene.outline(replay.moves[main.step].cell, palette.MUTED, **now)
        return
    for update in moment.updates if main.kind != "real" else ():
        size = 0.2 if update.trace is None else 0.08 + 0.2 * update.trace**0.5
        shape = "diamond" if update.trace is None else "circle"
        scene.mark(update.cell, shape=shape, size=size, fill=palette.ACCENT, **now)
    if main.next_cell and main.next_estimate is not None:
        s = scene.model.states[main.next_cell]
        used = np.flatnonzero(np.isclose(table.values[s], main.next_estimate, rtol=1e-12, atol=0))
        for a in used.tolist() or range(table.values.shape[1]):
            table.highlight(s, a, palette.NEXT, frame)
    table.highlight(*table.slot(main), palette.UPDATED, frame)
    scene.outline(main.cell, **now)
    if main.kind == "real":
        for move in replay.moves[main.step : main.step + min(main.horizon, MARKED_REWARDS)]:
            scene.edge_arrow(move, **now)
            scene.reward_tag(move, **now)


def _caption(board: Board, run: Run, replay: Replay, moment: Moment, what_if: WhatIf) -> Caption:
    update = moment.main
    if isinstance(update, Skip):
        return [[f"Step {update.step + 1} is passed over."], [_SKIPPED[update.reason]]]
    where = ", ".join(filter(None, [board.name(update.cell), update.action]))
    onward = board.name(update.next_cell) if update.next_cell else "a terminal state"
    if update.kind == "real":
        move = replay.moves[update.step]
        went = (
            f"slips {move.direction} to"
            if move.direction not in (move.action, "stay")
            else "leads to"
        )
        arrival = board.name(move.next_cell) if move.next_cell else "a terminal state"
        title = (
            f"Step {update.step + 1}: {move.action} from {board.name(move.cell)} {went} {arrival}."
        )
        if update.horizon > 1:
            title += f" The target holds {update.horizon:,} rewards, up to {onward}."
        if update.next_cell and run.learner.family == "monte_carlo":
            title += " The episode was truncated, so an estimate completes it."
    else:
        title = (
            f"{counted(len(moment.events), update.kind + ' update')} after step {update.step + 1}."
        )
        title += f" The largest is of {where}"
        title += f", remembered as leading to {onward}." if update.kind == "planned" else "."
    lines: list[Sequence[Phrase]] = [
        [title],
        _symbols(run, update),
        _numbers(run, replay, update, run.world.gamma),
    ]
    if what_if != WhatIf():
        gamma = run.world.gamma if what_if.gamma is None else what_if.gamma
        lines.append(["What if: ", *_numbers(run, replay, replay.what_if(update, *what_if), gamma)])
    return lines


def _symbols(run: Run, update: Update) -> list[Phrase]:
    name = update.table + ("(S)" if update.action is None else "(S, A)")
    old = name, palette.UPDATED
    if update.kind == "trace":
        return [name, " ← ", old, " + α δ z"]
    target: list[Phrase] = ["target"]
    if update.next_estimate is not None:
        rewards = "R" if update.horizon == 1 else "R₁ + γ R₂" + " + …" * (update.horizon > 2)
        discount = "γ" + ("" if update.horizon == 1 else superscript(update.horizon))
        estimate = run.learner.next_estimate
        target = [(rewards, palette.REWARD)]
        if update.next_cell or run.learner.family != "monte_carlo":
            target += [f" + {discount} ", (estimate, palette.NEXT)]
    rate = "α"
    if update.weight is not None and run.settings["sampling"] == "ordinary":
        target = ["W × (", *target, ")"]
    elif update.weight is not None:
        rate = "α W / mean W"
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
        target = [(_term(earned), palette.REWARD)]
        if update.next_cell or update.horizon == 1:
            target += [
                f" + {number(gamma**update.horizon)} × ",
                (_term(update.next_estimate), palette.NEXT),
            ]
        if update.target != update.G:
            target = [f"{number(update.weight or 0)} × (", *target, ")"]
    error = "a TD error" if run.learner.family == "td" else "an error"
    result = f" ] = {number(update.new)},  {error} of {number(update.error)}"
    return [old, f" + {rate} × [ ", *target, " − ", old, result]


def _term(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)
