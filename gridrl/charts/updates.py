"""One episode's updates, each explained: the rule, its numbers, and where they are drawn."""

import numpy as np

from gridrl.charts import palette
from gridrl.charts.changing_table import ChangingTable
from gridrl.charts.figure import Caption, Figure, Spec
from gridrl.charts.frames import Frame, frames_of, window
from gridrl.charts.grids import q_span
from gridrl.charts.palette import Span
from gridrl.charts.scene import Scene
from gridrl.charts.scenes import scene_of
from gridrl.charts.working import WhatIf, caption
from gridrl.errors import GridRLError
from gridrl.experiments.replay import Replay, Skip, Update
from gridrl.experiments.training import Run
from gridrl.learning.exploration import softmax
from gridrl.mdp.model import Array
from gridrl.wording import counted, number
from gridrl.worlds.base import Move

MARKED_REWARDS = 6  # the most rewards of one target that get a tag
TRAIL_OPACITY = 0.3  # of the moves made so far


def episode(
    run: Run,
    replay: Replay,
    *,
    step: int | None = None,
    what_if: WhatIf | None = None,
    span: Span | None = None,
) -> Figure:
    """An episode's updates around one step, counted from 0."""
    scene = scene_of(replay.world)
    everything = frames_of(replay)
    if not everything and not replay.complete:
        raise GridRLError("No update was recorded in this episode. Choose another.")
    shown, opening = window(replay, everything, step)
    table = ChangingTable(replay, run.learner.learns_policy, earlier=everything[: shown.start])

    captions = []
    trail: set[Move] = set()  # a repeated move is drawn once
    moves_drawn = 0
    for index, frame in enumerate(everything[shown]):
        for move in replay.moves[moves_drawn : frame.moves]:
            if move not in trail:
                scene.step(move, opacity=TRAIL_OPACITY, first=index)
                trail.add(move)
        moves_drawn = frame.moves
        _mark_frame(scene, table, frame, index)
        before = table.values.copy()
        table.play(frame, index)
        effect = _effect(table, before, frame)
        captions.append(caption(run, replay, frame, effect, what_if or WhatIf()))
    if not everything:
        for move in dict.fromkeys(replay.moves):
            scene.step(move, opacity=TRAIL_OPACITY)
        captions = [_no_update_caption(run)]

    if run.learner.learns_policy:
        title = "Preference H"
        largest = float(np.nanmax(abs(table.values))) or 1.0
        span = (-largest, largest)
    else:
        title = "V" if run.learner.predicts else "Q"
        span = q_span(run, span)
    scene.estimates(table.rows(), span, title, of_states=run.learner.predicts)
    return scene.figure(captions=captions, opening=opening)


# Words


def _no_update_caption(run: Run) -> Caption:
    reason = ""
    if "threshold" in run.settings:
        reason = "No error was above the threshold θ, so the queue stayed empty."
    return [["No update was recorded in this episode."], [reason]]


def _effect(table: ChangingTable, before: Array, frame: Frame) -> str:
    """What a frame did beyond its own numbers: to the policy, and to other states."""
    main = frame.main
    if isinstance(main, Skip):
        return ""
    sentences = []
    entry = table.entry(main)
    if main.kind == "preference" and entry:
        s, a = entry
        allowed = table.world.model.actions[s]
        old = number(_probability(before[s], allowed, a), 3)
        new = number(_probability(table.values[s], allowed, a), 3)
        sentences.append(f"The action's probability goes from {old} to {new}.")
    elif table.of_preferences:
        sentences.append("V learns from it.")
    also_moved = _also_moved(table.replay, main)
    if also_moved:
        others = counted(len(also_moved), f"other {table.world.names.noun}")
        sentences.append(f"The update moves {others} too.")
    return " ".join(sentences)


def _probability(preferences: Array, allowed: list[int], a: int) -> float:
    probabilities = softmax(preferences[allowed].tolist())
    return probabilities[allowed.index(a)]


def _also_moved(replay: Replay, update: Update) -> dict[int, float]:
    """The other states that shared features move. Each has its move as a share of the largest."""
    if replay.features is None:
        return {}
    moved = replay.moved(update)
    largest = abs(moved).max()
    states = np.flatnonzero(abs(moved) > 1e-9 * largest).tolist()
    updated = replay.world.places.state_index.get(update.state)
    return {s: moved[s] / largest for s in states if s != updated}


# Marks


def _mark_frame(scene: Scene, table: ChangingTable, frame: Frame, index: int) -> None:
    """Marks what the frame's updates read and write."""
    this_frame: Spec = {"first": index, "last": index + 1}
    replay = table.replay
    main = frame.main
    if isinstance(main, Skip):
        scene.outline(replay.moves[main.step].state, palette.MUTED, **this_frame)
        return

    learns_from_step = main.kind in ("real", "preference")
    if not learns_from_step:
        _mark_updated(scene, frame, this_frame)
    _mark_also_moved(scene, replay, main, this_frame)
    _highlight_entries(table, main, index)
    scene.outline(main.state, **this_frame)
    scene.queue([(state, action) for state, action, _ in main.queue], **this_frame)
    if learns_from_step:
        rewards = min(main.horizon, MARKED_REWARDS)
        for move in replay.moves[main.step : main.step + rewards]:
            scene.step(move, **this_frame)
            scene.reward_tag(move, **this_frame)


def _mark_updated(scene: Scene, frame: Frame, this_frame: Spec) -> None:
    """A diamond for each planned update, or a dot that grows with each trace."""
    for update in frame.updates:
        if update.trace is None:
            shape = "diamond"
            size = 0.2
        else:
            shape = "circle"
            size = 0.08 + 0.2 * min(update.trace, 4) ** 0.5
        scene.mark(update.state, shape=shape, size=size, fill=palette.ACCENT, **this_frame)


def _mark_also_moved(scene: Scene, replay: Replay, update: Update, this_frame: Spec) -> None:
    """A dot on each state that moved the same way as the updated state, and a ring otherwise."""
    for s, share in _also_moved(replay, update).items():
        state = replay.world.nonterminal[s]
        size = 0.06 + 0.16 * abs(share)
        if share * (update.new - update.old) > 0:
            scene.mark(state, size=size, fill=palette.ACCENT, **this_frame)
        else:
            scene.mark(state, size=size, stroke=palette.ACCENT, **this_frame)


def _highlight_entries(table: ChangingTable, update: Update, index: int) -> None:
    """Colours the entries that the update's target reads, and the entry that the update writes."""
    entry = table.entry(update)
    if entry is None:
        return
    has_one_next_state = (
        update.next_state in table.world.places.state_index and update.outcomes == 1
    )
    if has_one_next_state and update.next_estimate is not None:
        s_next = table.world.places.state_index[update.next_state]
        values = table.values[s_next]
        is_read = np.isclose(values, update.next_estimate, rtol=1e-12, atol=0)
        if not is_read.any():  # the estimate is no single entry, so all allowed actions are marked
            is_read = ~np.isnan(values)
        for a in np.flatnonzero(is_read).tolist():
            table.highlight(s_next, a, palette.NEXT, index)
    table.highlight(*entry, palette.UPDATED, index)
