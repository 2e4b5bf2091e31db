"""One episode's updates, each explained: the rule, its numbers, and where they are on the grid."""

from typing import Any

import numpy as np
import pandas as pd

from gridrl.charts import palette
from gridrl.charts.figure import Caption, Figure
from gridrl.charts.grids import q_span, wedge_table
from gridrl.charts.moments import Moment, moments, window
from gridrl.charts.overlay import ALWAYS
from gridrl.charts.scene import Scene, Span, on_map
from gridrl.charts.working import WhatIf, caption
from gridrl.errors import GridRLError
from gridrl.experiments.replay import Replay, Skip, Update
from gridrl.experiments.training import Run
from gridrl.learning.exploration import softmax
from gridrl.mdp.model import Array
from gridrl.wording import counted, number
from gridrl.worlds.base import Move
from gridrl.worlds.grid.cells import DIRECTIONS
from gridrl.worlds.naming import Board

MARKED_REWARDS = 6
NUMBERED_PAIRS = 9  # of a queue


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
    scene, everything = Scene(on_map(board, replay.world)), moments(replay)
    if not everything and not replay.complete:
        raise GridRLError("No update was recorded in this episode. Choose another.")
    shown, opening = window(replay, everything, step)
    table = _ChangingTable(scene, replay, run.learner.learns_policy)
    for moment in everything[: shown.start]:
        table.apply(moment)
    table.begin()
    captions, drawn = [], set[Move]()
    for frame, moment in enumerate(everything[shown]):
        for move in set(replay.moves[: moment.moves]) - drawn:
            scene.edge_arrow(move, opacity=0.3, first=frame)
            drawn.add(move)
        _mark(scene, table, replay, moment, frame)
        before = table.values.copy()
        table.apply(moment, frame)
        effect = _effect(table, before, moment)
        captions.append(caption(scene.board, run, replay, moment, effect, what_if or WhatIf()))
    if not everything:
        for move in set(replay.moves):
            scene.edge_arrow(move, opacity=0.3)
        captions = [_no_update(run)]
    scene.wedges(table.rows(), whole_cells=run.learner.predicts)
    if run.learner.learns_policy:
        largest = float(abs(table.values).max()) or 1.0
        scene.colour_scale((-largest, largest), "Preference H")
    else:
        scene.colour_scale(q_span(run, span), "V" if run.learner.predicts else "Q")
    return scene.figure(captions=captions, opening=opening)


def _no_update(run: Run) -> Caption:
    reason = "No error was above the threshold θ, so the queue stayed empty."
    return [["No update was recorded in this episode."], [reason * ("threshold" in run.settings)]]


def _effect(table: "_ChangingTable", before: Array, moment: Moment) -> str:
    """What a moment did beyond its own numbers: to the policy, and to other cells."""
    main, sentences = moment.main, []
    if isinstance(main, Skip):
        return ""
    if main.kind == "preference" and (slot := table.slot(main)):
        s, a = slot
        old, new = (number(softmax(H[s].tolist())[a], 3) for H in (before, table.values))
        sentences.append(f"The action's probability goes from {old} to {new}.")
    elif table.of_preferences:
        sentences.append("V learns from it.")
    if others := len(_also_moved(table.replay, table.model.states.get(main.cell), main)):
        sentences.append(f"The update moves {counted(others, 'other cell')} too.")
    return " ".join(sentences)


def _also_moved(replay: Replay, own: int | None, update: Update) -> dict[int, float]:
    """The other states that shared features carry along, each by its share of the largest move."""
    if replay.features is None:
        return {}
    moved = replay.moved(update)
    largest = abs(moved).max()
    states = np.flatnonzero(abs(moved) > 1e-9 * largest).tolist()
    return {s: moved[s] / largest for s in states if s != own}


class _ChangingTable:
    """A row for each entry of the table, and a further row each time that it changes."""

    def __init__(self, scene: Scene, replay: Replay, of_preferences: bool) -> None:
        self.model, self.values, self.known = scene.model, replay.before.copy(), replay.known.copy()
        self.replay, self.of_preferences = replay, of_preferences

    def begin(self) -> None:
        self._start = wedge_table(self.values, self.known).assign(first=0.0, colour="")
        self._later: list[tuple[Any, ...]] = []
        self._marks: list[tuple[Any, ...]] = []

    def slot(self, update: Update) -> tuple[int, int] | None:
        """None for a critic's update, and for a cell that is no longer on the map."""
        if update.cell not in self.model.states or (self.of_preferences and update.table == "V"):
            return None
        action = self.model.world.actions.index(update.action) if update.action else 0
        return self.model.states[update.cell], action

    def apply(self, moment: Moment, frame: int | None = None) -> None:
        changed = set()
        for update in moment.updates:
            if not (slot := self.slot(update)):
                continue
            s, a = slot
            states = [s]
            if self.replay.features is not None:
                moved = self.replay.moved(update)
                self.values[:, a] += moved
                states += np.flatnonzero(moved).tolist()
            else:  # an algorithm with two tables of its own acts on their mean
                tables = 1 if update.table in ("Q", "V", "H") else 2
                self.values[s, a] += (update.new - update.old) / tables
            self.known[states] = True
            changed.update(states)
        for s in changed if frame is not None else ():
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
    from_step = main.kind in ("real", "preference")
    for update in () if from_step else moment.updates:
        size = 0.2 if update.trace is None else 0.08 + 0.2 * min(update.trace, 4) ** 0.5
        shape = "diamond" if update.trace is None else "circle"
        scene.mark(update.cell, shape=shape, size=size, fill=palette.ACCENT, **now)
    states = scene.model.states
    for s, share in _also_moved(replay, states.get(main.cell), main).items():
        # A dot moved the same way as the updated cell, and a ring moved the other way.
        look = "fill" if share * (main.new - main.old) > 0 else "stroke"
        size = 0.06 + 0.16 * abs(share)
        scene.mark(scene.model.positions[s], size=size, **{look: palette.ACCENT}, **now)
    if slot := table.slot(main):
        if main.next_cell in states and main.next_estimate is not None and main.outcomes == 1:
            s = states[main.next_cell]
            used = np.isclose(table.values[s], main.next_estimate, rtol=1e-12, atol=0)
            for a in np.flatnonzero(used).tolist() or range(len(used)):
                table.highlight(s, a, palette.NEXT, frame)
        table.highlight(*slot, palette.UPDATED, frame)
    scene.outline(main.cell, **now)
    _mark_queue(scene, main, now)
    if from_step:
        for move in replay.moves[main.step : main.step + min(main.horizon, MARKED_REWARDS)]:
            scene.edge_arrow(move, **now)
            scene.reward_tag(move, **now)


def _mark_queue(scene: Scene, update: Update, now: dict[str, Any]) -> None:
    """A dot beside the estimate of each waiting pair. The most urgent have their place in it."""
    for place, ((row, column), action, _) in enumerate(update.queue, 1):
        down, right = DIRECTIONS[action]
        at = row + 0.34 * down + 0.26 * right, column + 0.34 * right - 0.3 * down
        numbered = place <= NUMBERED_PAIRS
        scene.mark(at, size=0.3 if numbered else 0.12, fill=palette.MARKED, **now)
        if numbered:
            scene.label(at, str(place), size=0.2, colour=palette.PAPER, least=30, **now)
