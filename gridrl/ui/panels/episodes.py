"""Monte Carlo and TD: one episode, update by update, and one update as a what-if."""

from math import ceil
from typing import Any

import pandas as pd
import streamlit as st

from gridrl.charts import curves, playback
from gridrl.charts.scene import Span
from gridrl.learning.replay import Replay, Skip, Update
from gridrl.ui import show
from gridrl.ui.cache import cached
from gridrl.ui.controls import View
from gridrl.ui.panels.runs import Request, Summary
from gridrl.wording import counted, number
from gridrl.worlds.naming import Board
from gridrl.worlds.sampling import Move

MAX_EVENTS, PART_MOMENTS, PART_EVENTS = 60_000, 300, 3000
_COLUMNS = ("Step", "Of", "G", "W", "Old", "Target", "Error", "α", "New", "Note")


@cached
def _replay(request: Request, episode: int) -> Replay:
    return request.run().replay(episode, MAX_EVENTS)


@cached
def _part(
    request: Request, episode: int, part: int, span: Span
) -> tuple[show.Packed, pd.DataFrame, int, str]:
    replay = _replay(request, episode)
    moments = playback.moments(replay)
    length = max(2, min(PART_MOMENTS, PART_EVENTS * len(moments) // len(replay.events)))
    parts = ceil(len(moments) / length)
    window = slice((min(part, parts) - 1) * length, min(part, parts) * length)
    figure = playback.episode(request.run(), replay, window=window, span=span, board=request.board)
    events = [
        event for moment in moments[window] for event in moment if not isinstance(event, Move)
    ]
    text = f"{counted(len(replay.moves), 'step')} and {counted(len(replay), 'update')}"
    text += "." if replay.complete else ": the recording stops there, before the episode does."
    table = pd.DataFrame([_row(request.board, replay, event) for event in events])
    table = table[[name for name in _COLUMNS if name in table]]
    if request.settings.get("behaviour") is None and request.algorithm != "mc_off_policy":
        table = table.drop(columns="W", errors="ignore")  # on-policy, it is always 1
    if all(event.target == event.G for event in events if isinstance(event, Update)):
        table = table.drop(columns="Target", errors="ignore")
    return show.pack(figure), table, parts, text


def _row(board: Board, replay: Replay, event: Update | Skip) -> dict[str, Any]:
    if isinstance(event, Skip):
        move = replay.moves[event.step]
        return {
            "Step": event.step + 1,
            "Of": f"{board.name(move.cell)} {move.action}",
            "Note": event.reason,
        }
    numbers = {"G": event.G, "W": event.weight, "Old": event.old, "Target": event.target}
    numbers |= {"Error": event.error, "α": event.step_size, "New": event.new}
    note = {"Note": event.kind} if event.kind != "real" else {}
    return (
        {"Step": event.step + 1, "Of": f"{board.name(event.cell)} {event.action or ''}"}
        | {name: number(value, 3) for name, value in numbers.items() if value is not None}
        | ({"Note": event.table} if event.table not in ("Q", "V") else note)
    )


def episode(request: Request, found: Summary, view: View) -> None:
    left, right = show.grid_and_panel(request.board)
    with right:
        row = st.container(horizontal=True, vertical_alignment="bottom")
        with row:
            chosen = view.within("episode", 0, found.episodes - 1, width=150)
        figure, rows, parts, text = _part(request, chosen, view["part"], found.span)
        with row:
            if parts > 1:
                view.within("part", 1, parts, width=130)
            st.markdown(text, width="stretch")
        if len(rows):
            show.table(rows, 9)
    show.chart(figure, left)


def what_if(request: Request, found: Summary, view: View) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        with st.container(horizontal=True):
            replay = _replay(request, view.within("episode", 0, found.episodes - 1))
            t = view.within("step", 1, len(replay.moves)) - 1
        update = next((u for u in replay if u.step == t and u.kind == "real"), None)
        if update is None:
            st.markdown("No update is made from this step.")
            return
        alpha = _slider(view, "what_if_alpha", update.step_size)
        gamma = _slider(view, "what_if_gamma", request.board.world.gamma)
        changed = replay.what_if(update, alpha, gamma)
        old, target = update.old, update.old + changed.error
        st.markdown(f"Target = **{number(target)}**, from {counted(update.horizon, 'reward')}")
        error = f"{number(target)} {'−' if old >= 0 else '+'} {number(abs(old))}"
        st.markdown(
            f"New estimate = {number(old)} + {alpha:g} × ({error}) = **{number(changed.new)}**"
        )
    show.chart(show.pack(curves.what_if(old, target, alpha)), right)


def _slider(view: View, name: str, of_run: float) -> float:
    return view.show(view.declared[name], of_run if view[name] is None else view[name], "slider")
