"""One update: an episode's updates, explained one at a time."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gridrl.charts import updates
from gridrl.charts.frames import frames_of, window
from gridrl.charts.scenes import shared_span
from gridrl.charts.working import WhatIf
from gridrl.experiments.replay import Replay, Skip, Update
from gridrl.experiments.scoring import Scorer
from gridrl.experiments.tables import experience_frame, updates_frame
from gridrl.experiments.training import Run, replay_of
from gridrl.settings.views import LearningView
from gridrl.ui import show, snippets
from gridrl.ui.browser import components
from gridrl.ui.content import Content, shown_by
from gridrl.ui.controls import control, within
from gridrl.ui.panels import notes
from gridrl.ui.panels.learning.runs import RunRequest, share_settings
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import Ready, key_of
from gridrl.ui.session import state
from gridrl.wording import counted, number
from gridrl.worlds.episodes import episodes_of

MAX_EVENTS = 60_000
LIGHT_EPISODE = 300  # steps
TELLING_EPISODE = 10
EXPLANATION = 92  # pixels that it takes beyond a sentence and a player
LINE = 30


def recorded(request: RunRequest, beginning: Run, episode: int) -> Ready[Replay]:
    """The run goes only as far as this episode, so it spends one budget at most."""
    world, settings = beginning.first_world, beginning.settings
    task = partial(
        replay_of, world, request.algorithm, settings, request.budget, episode, MAX_EVENTS
    )
    light = episode < len(beginning.steps) and beginning.steps[episode] <= LIGHT_EPISODE
    replay = jobs.current().call(key_of(replay_of, request, episode), task, light=light)
    return Ready(replay, episode)


def _content(
    request: RunRequest, early: RunRequest, ready: Ready[Replay], step: int | None, what_if: WhatIf
) -> Content:
    run, replay, episode = early.run(), ready.result, ready.extent
    exact = Scorer(run).exact().by_state.values
    span = shared_span(run.world, [exact], [run.by_state.known_values])
    figure = updates.episode(run, replay, step=step, what_if=what_if, span=span)
    lines = [
        f"replay = run.replay({episode}{'' if replay.complete else f', {MAX_EVENTS}'})",
        snippets.printed(updates="np.array([[u.old, u.error, u.new] for u in replay])"),
    ]
    if what_if != WhatIf():
        redone = f"replay.what_if(u, alpha={what_if.alpha}, gamma={what_if.gamma})"
        lines.append(f"print([getattr({redone}, 'new', None) for u in replay])")
    code = (early if run.complete else request).snippet(*lines)
    episodes = episodes_of(replay.world, replay.moves)
    tables = {
        "Updates": partial(updates_frame, replay),
        "This episode": partial(experience_frame, request.world, episodes, episode),
    }
    return Content(_length(replay, episode), [figure], code, tables)


def _telling_episode(run: Run) -> int:
    """An early one that changes an estimate, and has some to build on."""
    changing = np.flatnonzero(run.changes)
    return int(changing[: TELLING_EPISODE + 1][-1]) if len(changing) else 0


def _episode_count(request: RunRequest, beginning: Run) -> int:
    """A limit on steps, or divergence, can end a run before its setting of episodes."""
    if beginning.complete:
        return len(beginning.steps)
    if request.settings["total_steps"]:
        return len(request.trained().run().steps)
    return request.settings["episodes"]


def _what_if(request: RunRequest, view: LearningView, replay: Replay) -> WhatIf:
    """The sliders that apply. Another γ needs an algorithm that says what its target is made of."""
    slider, gamma_used = partial(control, view, style="dragged"), request.world.gamma
    alpha = gamma = None
    if isinstance(alpha_used := request.settings.get("alpha"), str):  # a schedule
        alpha = slider(LearningView.what_if_alpha, resting=0.5, placeholder="varies")
    elif alpha_used is not None:
        alpha = slider(LearningView.what_if_alpha, resting=alpha_used, placeholder=alpha_used)
    if any(update.next_estimate is not None for update in replay):
        gamma = slider(LearningView.what_if_gamma, resting=gamma_used, placeholder=gamma_used)
    return WhatIf(alpha, gamma)


def _length(replay: Replay, episode: int) -> str:
    text = f"{counted(len(replay.moves), 'step')} and {counted(len(replay), 'update')}"
    cut = "" if replay.complete else " before the recording stops"
    return f"Episode {episode:,} has {text}{cut}."


def panel(request: RunRequest, view: LearningView) -> None:
    early, session = request.beginning(), state.session()
    left, right = st.columns([4, 1], gap="medium")
    with right:
        last, usual = _episode_count(request, early.run()) - 1, _telling_episode(early.run())
        forget_step = partial(setattr, view, "step", None)
        episode = within(view, LearningView.episode, 0, last, usual, then=forget_step)
        replay = recorded(request, early.run(), episode)
        moves, length = len(replay.result.moves), _length(replay.result, episode)
        step = control(view, LearningView.step, shown=view.step and min(view.step, moves))
        what_if = _what_if(request, view, replay.result)
        st.caption(length)
    step = step and step - 1
    shown = shown_by(_content, request, early, replay, step, what_if)
    [figure] = shown.figures
    session.exports, session.description = shown.exports, shown.sentence
    with left:
        components.player(figure.captions, figure.opening, (request, episode, step))
        spare = EXPLANATION - 56 + LINE * (what_if != WhatIf()) + 56 * bool(st.context.is_embedded)
        show.chart(figure, st.container(key="played"), spare=spare, played=True)
    share_settings(request)
    notes.footnote(request.world)
    for _ in show.folded("The updates as a table", f"{view.scope}.updates"):
        show.table(_table(replay.result, step))


def _table(replay: Replay, step: int | None) -> pd.DataFrame:
    everything = frames_of(replay)
    shown, _ = window(replay, everything, step)
    rows = [_row(replay, event) for frame in everything[shown] for event in frame.events]
    return pd.DataFrame(rows).dropna(axis="columns", how="all")


def _row(replay: Replay, event: Update | Skip) -> dict[str, Any]:
    if isinstance(event, Skip):
        name = replay.world.name(replay.moves[event.step].state)
        return {"Step": event.step + 1, "State": name, "Note": event.reason}
    numbers = {"Old": event.old, "Target": event.target, "Error": event.error, "α": event.step_size}
    if event.mean_weight is not None:  # the step is α W / mean W
        numbers["α"] = event.length * (event.alpha or 0)
    numbers |= {"W": event.weight, "Mean W": event.mean_weight, "Bonus": event.bonus or None}
    numbers |= {"z": None, "∇ ln π": None, "New": event.new}
    numbers["∇ ln π" if event.kind == "preference" else "z"] = event.trace
    note = event.table if event.table not in ("Q", "V", "H") else event.kind
    return (
        {"Step": event.step + 1, "State": replay.world.name(event.state), "Action": event.action}
        | {name: None if value is None else number(value) for name, value in numbers.items()}
        | {"Note": None if note == "real" else note}
    )
