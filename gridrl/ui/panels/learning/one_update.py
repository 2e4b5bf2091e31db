"""One update: an episode's updates, explained one at a time."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from gridrl.charts import updates
from gridrl.charts.frames import frames_of, window
from gridrl.charts.scenes import shared_span
from gridrl.charts.working import WhatIf
from gridrl.experiments.bandits import worded
from gridrl.experiments.replay import Replay, Skip, Update
from gridrl.experiments.scoring import Scorer
from gridrl.experiments.tables import experience_frame, updates_frame
from gridrl.experiments.training import Run, replay_of
from gridrl.settings.views import LearningView
from gridrl.ui import show, snippets
from gridrl.ui.browser import components
from gridrl.ui.content import Content, shown_by
from gridrl.ui.controls import among, control, position
from gridrl.ui.panels import notes
from gridrl.ui.panels.learning.runs import RunRequest, share_settings
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import Ready, key_of
from gridrl.ui.session import state
from gridrl.wording import counted, number
from gridrl.worlds.episodes import LabelledEpisode, episode_labels, episode_name, episodes_of

MAX_EVENTS = 60_000
LIGHT_EPISODE = 300  # steps, up to which an episode is too quick to queue
TELLING_EPISODE = 10  # the tab opens after this many episodes that have changed an estimate
# Pixels of height.
CAPTION = 92
HEADLINE = 56  # the caption takes the headline's place, but a slide has no headline to give up
WHAT_IF_LINE = 30


def panel(request: RunRequest, view: LearningView) -> None:
    early = request.beginning()
    left, right = st.columns([4, 1], gap="medium")
    with right:
        episode = _episode_control(request, view, early.run())
        ready = recorded(request, early.run(), episode)
        replay = ready.result
        _require_recorded_updates(early.run(), replay, episode)
        step = None
        if not request.world.rules.is_bandit:  # a pull has only one step
            step = _step_control(view, replay)
        what_if = _what_if_controls(request, view, replay)
        st.caption(_length(early.run(), replay, episode))
    shown = shown_by(_content, request, early, ready, step, what_if)
    [figure] = shown.figures
    # This tab has no headline, which would give these two to Share and to the figure.
    session = state.session()
    session.on_show.exports = shown.exports
    session.on_show.description = shown.sentence
    with left:
        components.player(figure.captions, figure.opening, (request, episode, step))
        show.chart(figure, st.container(key="played"), spare=_spare(what_if), played=True)
    share_settings(request)
    notes.footnote(request.world)
    if folded := show.folded("The updates as a table", f"{view.scope}.updates"):
        with folded:
            show.table(_table(replay, step))


def recorded(request: RunRequest, beginning: Run, episode: int) -> Ready[Replay]:
    """One episode's replay. The run is repeated only that far, so it spends one budget at most."""
    task = partial(
        replay_of,
        beginning.first_world,
        request.algorithm,
        beginning.settings,
        request.budget,
        episode,
        MAX_EVENTS,
    )
    light = episode < len(beginning.steps) and beginning.steps[episode] <= LIGHT_EPISODE
    replay = jobs.current().call(key_of(replay_of, request, episode), task, light=light)
    return Ready(replay, episode)


def _require_recorded_updates(beginning: Run, replay: Replay, episode: int) -> None:
    """A learner that writes to its table itself has no updates to show, and its run says why."""
    if len(replay) == 0 and episode < len(beginning.steps):
        beginning.replay(episode, MAX_EVENTS)


def _episode_control(request: RunRequest, view: LearningView, beginning: Run) -> int:
    def forget_step() -> None:
        view.step = None

    usual = _telling_episode(beginning)
    labels = episode_labels(beginning.experience)
    count = _episode_count(request, beginning)
    setting = LearningView.episode
    label = worded(request.world, "Episode")
    if labels:  # the setting is still a position, whatever the episode is called
        offered = dict(enumerate(labels[:count]))
        return among(view, setting, offered, usual=usual, label=label, then=forget_step, help=None)
    return position(view, setting, count, usual, label, then=forget_step)


def _episode_count(request: RunRequest, beginning: Run) -> int:
    """A limit on steps, or divergence, can end a run before its setting of episodes."""
    if beginning.complete:
        return len(beginning.steps)
    if request.settings["total_steps"]:
        return len(request.trained().run().steps)
    return request.settings["episodes"]


def _telling_episode(run: Run) -> int:
    """An early episode that changes an estimate, and has earlier changes to build on."""
    changing = np.flatnonzero(run.changes)
    if len(changing) == 0:
        return 0
    return int(changing[min(TELLING_EPISODE, len(changing) - 1)])


def _step_control(view: LearningView, replay: Replay) -> int | None:
    """Returns the step to go to, counted from 0. The box counts from 1."""
    if not view.step:
        control(view, LearningView.step)
        return None
    step = min(view.step, len(replay.moves))
    control(view, LearningView.step, shown=step)
    return max(step - 1, 0)


def _what_if_controls(request: RunRequest, view: LearningView, replay: Replay) -> WhatIf:
    """The sliders that apply. Another γ needs an algorithm that says what its target is made of."""
    slider = partial(control, view, style="dragged")
    alpha = None
    alpha_used = request.settings.get("alpha")
    if isinstance(alpha_used, str):  # a schedule
        alpha = slider(LearningView.what_if_alpha, resting=0.5, placeholder="varies")
    elif alpha_used is not None:
        alpha = slider(LearningView.what_if_alpha, resting=alpha_used, placeholder=alpha_used)
    gamma = None
    gamma_used = request.world.gamma
    if any(update.next_estimate is not None for update in replay):
        gamma = slider(LearningView.what_if_gamma, resting=gamma_used, placeholder=gamma_used)
    return WhatIf(alpha, gamma)


def _spare(what_if: WhatIf) -> int:
    spare = CAPTION
    if not st.context.is_embedded:
        spare -= HEADLINE
    if what_if != WhatIf():
        spare += WHAT_IF_LINE
    return spare


def _length(run: Run, replay: Replay, episode: int) -> str:
    name = show.plain(episode_name(run.experience, episode))
    update_count = counted(len(replay), "update")
    if run.world.rules.is_bandit:
        return f"Pull {name} makes {update_count}."
    text = f"{counted(len(replay.moves), 'step')} and {update_count}"
    if not replay.complete:
        text += " before the recording stops"
    return f"Episode {name} has {text}."


def _content(
    request: RunRequest, early: RunRequest, ready: Ready[Replay], step: int | None, what_if: WhatIf
) -> Content:
    """`early` is the request with the beginning of its run."""
    run = early.run()
    replay = ready.result
    episode = ready.extent
    exact = Scorer(run).exact().by_state.values
    span = shared_span(run.world, [exact], [run.by_state.known_values])
    figure = updates.episode(run, replay, step=step, what_if=what_if, span=span)
    whole = early if run.complete else request  # the code must not stop where the beginning does
    code = whole.snippet(*_code(replay, episode, what_if))
    episodes = episodes_of(replay.world, replay.moves)
    if labels := episode_labels(run.experience):
        episodes = [LabelledEpisode(labels[episode], steps) for steps in episodes]
    tables = {
        "Updates": partial(updates_frame, replay),
        "This episode": partial(experience_frame, request.world, episodes, episode + 1),
    }
    return Content(_length(run, replay, episode), [figure], code, tables)


def _code(replay: Replay, episode: int, what_if: WhatIf) -> list[str]:
    arguments = f"{episode}" if replay.complete else f"{episode}, {MAX_EVENTS}"
    lines = [
        f"replay = run.replay({arguments})",
        snippets.printed(updates="np.array([[u.old, u.error, u.new] for u in replay])"),
    ]
    if what_if != WhatIf():
        redone = f"replay.what_if(u, alpha={what_if.alpha}, gamma={what_if.gamma})"
        lines.append(f"print([getattr({redone}, 'new', None) for u in replay])")
    return lines


def _table(replay: Replay, step: int | None) -> pd.DataFrame:
    """A row for each update that the player holds. Columns that no row uses are dropped."""
    frames = frames_of(replay)
    in_player, _ = window(replay, frames, step)
    rows = []
    for frame in frames[in_player]:
        for event in frame.events:
            if isinstance(event, Skip):
                rows.append(_skip_row(replay, event))
            else:
                rows.append(_update_row(replay, event))
    return pd.DataFrame(rows).dropna(axis="columns", how="all")


def _skip_row(replay: Replay, skip: Skip) -> dict[str, object]:
    name = replay.world.names.of(replay.moves[skip.step].state)
    return {"Step": skip.step + 1, "State": name, "Note": skip.reason}


def _update_row(replay: Replay, update: Update) -> dict[str, object]:
    alpha = update.step_size
    if update.mean_weight is not None:  # the step size is α W / mean W, and W has its own column
        alpha = update.length * (update.alpha or 0)
    is_preference = update.kind == "preference"
    numbers = {
        "Old": update.old,
        "Target": update.target,
        "Error": update.error,
        "α": alpha,
        "W": update.weight,
        "Mean W": update.mean_weight,
        "Bonus": update.bonus or None,
        "z": None if is_preference else update.trace,
        "∇ ln π": update.trace if is_preference else None,
        "New": update.new,
    }
    row: dict[str, object] = {
        "Step": update.step + 1,
        "State": replay.world.names.of(update.state),
        "Action": update.action,
    }
    for heading, value in numbers.items():
        row[heading] = None if value is None else number(value)
    row["Note"] = _note(update)
    return row


def _note(update: Update) -> str | None:
    if update.table not in ("Q", "V", "H"):  # a table that the algorithm added, such as Q1
        return update.table
    if update.kind != "real":
        return update.kind
    return None
