"""One episode's updates, each explained: the rule, its numbers, and where they are drawn."""

from math import isnan
from typing import Any

import numpy as np
import pandas as pd

from gridrl.charts import palette
from gridrl.charts.figure import Caption, Figure
from gridrl.charts.frames import Frame, frames_of, window
from gridrl.charts.grids import estimate_rows, q_span
from gridrl.charts.palette import Span
from gridrl.charts.scenes import Scene, scene_of
from gridrl.charts.working import WhatIf, caption
from gridrl.errors import GridRLError
from gridrl.experiments.replay import Replay, Skip, Update
from gridrl.experiments.training import Run
from gridrl.learning.exploration import softmax
from gridrl.mdp.model import Array
from gridrl.wording import counted, number
from gridrl.worlds.base import Move

MARKED_REWARDS = 6


def episode(
    run: Run,
    replay: Replay,
    *,
    step: int | None = None,
    what_if: WhatIf | None = None,
    span: Span | None = None,
) -> Figure:
    """An episode's updates around one step, counted from 0."""
    scene, everything = scene_of(replay.world), frames_of(replay)
    if not everything and not replay.complete:
        raise GridRLError("No update was recorded in this episode. Choose another.")
    shown, opening = window(replay, everything, step)
    table = _ChangingTable(replay, run.learner.learns_policy)
    for frame in everything[: shown.start]:
        table.apply(frame)
    table.begin()
    captions, drawn = [], set[Move]()
    for index, frame in enumerate(everything[shown]):
        for move in set(replay.moves[: frame.moves]) - drawn:
            scene.step(move, opacity=0.3, first=index)
            drawn.add(move)
        _mark(scene, table, frame, index)
        before = table.values.copy()
        table.apply(frame, index)
        effect = _effect(table, before, frame)
        captions.append(caption(run, replay, frame, effect, what_if or WhatIf()))
    if not everything:
        for move in set(replay.moves):
            scene.step(move, opacity=0.3)
        captions = [_no_update(run)]
    if run.learner.learns_policy:
        largest = float(np.nanmax(abs(table.values))) or 1.0
        span, title = (-largest, largest), "Preference H"
    else:
        span, title = q_span(run, span), "V" if run.learner.predicts else "Q"
    scene.estimates(table.rows(), span, title, of_states=run.learner.predicts)
    return scene.figure(captions=captions, opening=opening)


def _no_update(run: Run) -> Caption:
    reason = "No error was above the threshold θ, so the queue stayed empty."
    return [["No update was recorded in this episode."], [reason * ("threshold" in run.settings)]]


def _effect(table: "_ChangingTable", before: Array, frame: Frame) -> str:
    """What a frame did beyond its own numbers: to the policy, and to other states."""
    main, sentences = frame.main, []
    if isinstance(main, Skip):
        return ""
    if main.kind == "preference" and (slot := table.slot(main)):
        s, a = slot
        allowed = table.world.model.actions[s]
        old, new = (
            number(softmax(H[s, allowed].tolist())[allowed.index(a)], 3)
            for H in (before, table.values)
        )
        sentences.append(f"The action's probability goes from {old} to {new}.")
    elif table.of_preferences:
        sentences.append("V learns from it.")
    if others := len(_also_moved(table.replay, main)):
        sentences.append(f"The update moves {counted(others, f'other {table.world.noun}')} too.")
    return " ".join(sentences)


def _also_moved(replay: Replay, update: Update) -> dict[int, float]:
    """The other states that shared features carry along, each by its share of the largest move."""
    if replay.features is None:
        return {}
    moved = replay.moved(update)
    largest = abs(moved).max()
    states = np.flatnonzero(abs(moved) > 1e-9 * largest).tolist()
    return {s: moved[s] / largest for s in states if s != replay.world.index.get(update.state)}


class _ChangingTable:
    """A row for each entry of the table, and a further row each time that it changes."""

    def __init__(self, replay: Replay, of_preferences: bool) -> None:
        self.values, self.known = replay.before.table.copy(), replay.before.known.copy()
        self.world, self.replay, self.of_preferences = replay.world, replay, of_preferences

    def begin(self) -> None:
        rows = estimate_rows(self.world, self.values, self.known)
        self._start = rows.assign(first=0.0, colour="")
        self._later: list[tuple[Any, ...]] = []
        self._marks: list[tuple[Any, ...]] = []

    def slot(self, update: Update) -> tuple[int, int] | None:
        """None for a critic's update, and for a state that the world no longer has."""
        if update.state not in self.world.index or (self.of_preferences and update.table == "V"):
            return None
        action = self.world.action_names.index(update.action) if update.action else 0
        return self.world.index[update.state], action

    def apply(self, frame: Frame, index: int | None = None) -> None:
        changed = set()
        for update in frame.updates:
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
        for s in changed if index is not None else ():
            q = {a: value for a, value in enumerate(self.values[s].tolist()) if not isnan(value)}
            self._later += [(s, a, q[a], q[a] == max(q.values()), index, "") for a in q]

    def highlight(self, s: int, a: int, colour: str, index: int) -> None:
        self._marks.append((s, a, np.nan, False, index, colour))

    def rows(self) -> pd.DataFrame:
        later, marks = (
            pd.DataFrame(rows, columns=self._start.columns).astype(self._start.dtypes)
            for rows in (self._later, self._marks)
        )
        rows = pd.concat([self._start, later], ignore_index=True)
        rows["last"] = rows.groupby(["state", "action"])["first"].shift(-1)
        return pd.concat([rows, marks.assign(last=marks["first"] + 1)], ignore_index=True)


def _mark(scene: Scene, table: _ChangingTable, frame: Frame, index: int) -> None:
    now: dict[str, Any] = {"first": index, "last": index + 1}
    replay, main = table.replay, frame.main
    if isinstance(main, Skip):
        scene.outline(replay.moves[main.step].state, palette.MUTED, **now)
        return
    from_step = main.kind in ("real", "preference")
    for update in () if from_step else frame.updates:
        size = 0.2 if update.trace is None else 0.08 + 0.2 * min(update.trace, 4) ** 0.5
        shape = "diamond" if update.trace is None else "circle"
        scene.mark(update.state, shape=shape, size=size, fill=palette.ACCENT, **now)
    states = replay.world.index
    for s, share in _also_moved(replay, main).items():
        # A dot moved the same way as the updated state, and a ring moved the other way.
        look = "fill" if share * (main.new - main.old) > 0 else "stroke"
        size = 0.06 + 0.16 * abs(share)
        scene.mark(replay.world.nonterminal[s], size=size, **{look: palette.ACCENT}, **now)
    if slot := table.slot(main):
        if main.next_state in states and main.next_estimate is not None and main.outcomes == 1:
            s = states[main.next_state]
            used = np.isclose(table.values[s], main.next_estimate, rtol=1e-12, atol=0)
            allowed = ~np.isnan(table.values[s])
            for a in np.flatnonzero(used if used.any() else allowed).tolist():
                table.highlight(s, a, palette.NEXT, index)
        table.highlight(*slot, palette.UPDATED, index)
    scene.outline(main.state, **now)
    scene.queue([(state, action) for state, action, _ in main.queue], **now)
    if from_step:
        for move in replay.moves[main.step : main.step + min(main.horizon, MARKED_REWARDS)]:
            scene.step(move, **now)
            scene.reward_tag(move, **now)
