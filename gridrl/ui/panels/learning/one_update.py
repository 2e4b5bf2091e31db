"""One update: an episode's updates, explained one at a time."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from gridrl.charts import updates
from gridrl.charts.figure import Figure
from gridrl.charts.scene import Span
from gridrl.charts.updates import WhatIf
from gridrl.learning.replay import Replay, Skip, Update
from gridrl.ui import show
from gridrl.ui.browser import components
from gridrl.ui.controls import control, within
from gridrl.ui.panels import notes
from gridrl.ui.panels.learning.runs import RunRequest, run_summary
from gridrl.ui.server.cache import cached
from gridrl.ui.session import state
from gridrl.ui.session.views import LearningView
from gridrl.wording import counted, number
from gridrl.worlds.naming import Board

MAX_EVENTS = 60_000
EXPLANATION = 92  # pixels that it takes beyond a sentence and a player
LINE = 30


@cached
def _replay(request: RunRequest, episode: int) -> Replay:
    return request.run().replay(episode, MAX_EVENTS)


@show.cached_figure
def _figure(
    request: RunRequest, episode: int, step: int | None, what_if: WhatIf, span: Span
) -> Figure:
    replay = _replay(request, episode)
    return updates.episode(
        request.run(), replay, step=step, what_if=what_if, span=span, board=request.board
    )


@cached
def _length(request: RunRequest, episode: int) -> tuple[int, str]:
    replay = _replay(request, episode)
    text = (
        f"Episode {episode:,} has {counted(len(replay.moves), 'step')} and "
        f"{counted(len(replay), 'update')}"
    )
    return len(replay.moves), text + ("." if replay.complete else " before the recording stops.")


def panel(request: RunRequest, view: LearningView) -> None:
    found, session = run_summary(request), state.session()
    left, right = st.columns([4, 1], gap="medium")
    with right:
        episode = within(
            view,
            LearningView.episode,
            0,
            found.episodes - 1,
            found.telling,
            then=partial(setattr, view, "step", None),
        )
        moves, length = _length(request, episode)
        step = control(view, LearningView.step, shown=view.step and min(view.step, moves))
        alpha = request.settings["alpha"]
        control(
            view,
            LearningView.what_if_alpha,
            "dragged",
            resting=0.5 if isinstance(alpha, str) else alpha,
            placeholder="own",
        )
        control(
            view,
            LearningView.what_if_gamma,
            "dragged",
            resting=request.board.world.gamma,
            placeholder="own",
        )
        st.caption(length)
    what_if, step = WhatIf(view.what_if_alpha, view.what_if_gamma), step and step - 1
    figure = _figure(request, episode, step, what_if, found.span)
    session.takeaway, session.description = request.takeaway, length
    with left:
        components.player(figure.captions, figure.opening, (request, episode, step))
        spare = EXPLANATION - 56 + LINE * (what_if != WhatIf()) + 56 * bool(st.context.is_embedded)
        show.chart(figure, st.container(key="played"), spare=spare, played=True)
    notes.settings_footnote(request.board, found.caption)
    for _ in show.folded("The updates as a table", f"{view.scope}.updates"):
        show.table(_table(request, episode, step))


@cached
def _table(request: RunRequest, episode: int, step: int | None) -> pd.DataFrame:
    replay = _replay(request, episode)
    moments = updates.moments(replay)
    shown, _ = updates.window(moments, step)
    rows = [
        _row(request.board, replay, event) for moment in moments[shown] for event in moment.events
    ]
    return pd.DataFrame(rows).dropna(axis="columns", how="all")


def _row(board: Board, replay: Replay, event: Update | Skip) -> dict[str, Any]:
    if isinstance(event, Skip):
        return {
            "Step": event.step + 1,
            "State": board.name(replay.moves[event.step].cell),
            "Note": event.reason,
        }
    numbers = {"Old": event.old, "Target": event.target, "Error": event.error, "α": event.step_size}
    numbers |= {"W": event.weight, "z": event.trace, "New": event.new}
    note = event.table if event.table not in ("Q", "V") else event.kind
    return (
        {"Step": event.step + 1, "State": board.name(event.cell), "Action": event.action}
        | {name: None if value is None else number(value) for name, value in numbers.items()}
        | {"Note": None if note == "real" else note}
    )
