"""Play: the world, with an agent that you or a policy drive."""

from functools import partial
from statistics import fmean
from typing import Any

import streamlit as st

from gridrl.charts import grids
from gridrl.experiments.solving import solve
from gridrl.experiments.tables import experience_frame
from gridrl.settings.views import MAX_DRIVE, EnvironmentView
from gridrl.ui import show
from gridrl.ui.browser import components
from gridrl.ui.controls import among, control
from gridrl.ui.course.navigation import start_course
from gridrl.ui.panels import notes, picking
from gridrl.ui.panels.environment import legend
from gridrl.ui.panels.learning import given_episodes
from gridrl.ui.server.cache import cached
from gridrl.ui.session import state
from gridrl.ui.session.state import Session
from gridrl.wording import counted, number
from gridrl.worlds.base import AnyWorld, Move, State
from gridrl.worlds.episodes import episodes_of, given_step
from gridrl.worlds.policies import policy_names
from gridrl.worlds.presets import PRESETS
from gridrl.worlds.walking import (
    LONGEST_TRAJECTORY,
    drive,
    last_episode,
    running_returns,
    trajectory,
    walk_on,
)

WELCOME = (
    "**See reinforcement learning work:** drive an agent, solve its world, and watch it learn."
)
FEW_STATES = 12
WELCOME_HEIGHT = 46
_figure = show.cached_figure(grids.path)


def panel(session: Session, view: EnvironmentView) -> None:
    world = session.settings.named_world
    welcome = not (session.settings.lesson or session.settings.exercise or st.context.is_embedded)
    if welcome:
        with st.container(horizontal=True, vertical_alignment="center", key="welcome", wrap=False):
            st.markdown(WELCOME, width="stretch")
            st.button("Start the course", type="primary", on_click=start_course, args=(session,))
    top = st.container()
    left, right = st.columns([5, 2], gap="medium")
    with right:
        by_hand = control(view, EnvironmentView.driver, "buttons") == "you"
        moves, at = _by_hand(world, view) if by_hand else _by_policy(world, view)
        blind = by_hand and view.blindfold
        sentence = _sentence(world, moves, at, by_hand, blind)
        if moves and st.context.is_embedded:  # a slide has no headline to give the return
            st.markdown(sentence)
        if not blind:
            st.html(legend.legend_html(world))
    with top:
        show.headline(sentence, partial(_exports, world, moves))
    episode = last_episode(moves)
    figure = _figure(world, moves if blind or world.model.n_states == 1 else episode, at, blind)
    show.chart(figure, left, spare=WELCOME_HEIGHT * welcome)
    if not blind:
        preset = session.settings.preset
        sizes = ", ".join(counted(n, name.lower()[:-1]) for name, n in world.layout.counts.items())
        source = f" Source: {PRESETS[preset].source}." if preset else ""
        notes.footnote(world, f"{notes.first_map_note(world)} {sizes}. {world.naming_note}{source}")
    for _ in show.folded("Each step of the episode", "environment.steps") if episode else ():
        show.table(_rows(world, episode))


def _by_hand(world: AnyWorld, view: EnvironmentView) -> tuple[list[Move], State]:
    def step(session: Session, action: str) -> None:
        world, view = session.settings.world, session.settings.environment
        walk, at = drive(world, [], view.seed, walk_on(world, view.walk))
        if action in picking.allowed_actions(world, at):
            view.walk = drive(world, [world.action_names.index(action)], view.seed, walk)[0][
                :MAX_DRIVE
            ]

    moves, at = drive(world, [], view.seed, walk_on(world, view.walk))
    components.pad(list(picking.allowed_actions(world, at)), step)
    with st.container(horizontal=True, vertical_alignment="center"):
        control(view, EnvironmentView.blindfold)
        st.button("Start again", type="tertiary", on_click=setattr, args=(view, "walk", []))
    if view.walk and not st.context.is_embedded:
        teach = partial(given_episodes.teach_walk_on_td, state.session())
        st.button(
            "Teach an agent this walk", type="tertiary", icon=":material/school:", on_click=teach
        )
    return moves, at


def _by_policy(world: AnyWorld, view: EnvironmentView) -> tuple[list[Move], State]:
    policy = among(view, EnvironmentView.policy, policy_names(world))
    moves = trajectory(world, policy, control(view, EnvironmentView.seed), LONGEST_TRAJECTORY)
    return moves, moves[-1].next_state


def _exports(world: AnyWorld, moves: list[Move]) -> show.Exports:
    snippet, tables = legend.exports(world)
    walk = (
        {"Experience": partial(experience_frame, world, episodes_of(world, moves))} if moves else {}
    )
    return show.Exports(snippet, {**tables, **walk})


def _where(world: AnyWorld, at: State) -> str:
    """Among many named states, the picture alone does not tell which one the agent is in."""
    if world.layout.shape or len(world.places) <= FEW_STATES:
        return ""
    return f" You are now at **{show.plain(world.name(at))}**."


def _sentence(world: AnyWorld, moves: list[Move], at: State, by_hand: bool, blind: bool) -> str:
    if not moves:
        known = show.plain(world.describe()) + " You drive on the first map." * bool(
            world.changes_at
        )
        if blind:
            known = "You know what a learner does: where you are, and each reward."
        return f"{known}{_where(world, at)} **{world.prompt}**"
    episode = last_episode(moves)
    earned = number(running_returns([move.reward for move in episode], world.gamma)[-1])
    steps, last = counted(len(episode), "step"), episode[-1]
    if world.model.n_states == 1 and by_hand and last.next_state is None:
        paid = [move.reward for move in moves if move.action == last.action]
        return (
            f"You chose {show.plain(last.action)}, which paid **{number(last.reward, 3)}**. It has "
            f"averaged **{number(fmean(paid), 3)}** in {counted(len(paid), 'turn')}. All your "
            f"choices have averaged {number(fmean(move.reward for move in moves), 3)}."
        )
    if last.next_state is not None and by_hand:
        slipped = last.direction != last.action and not blind
        slip = f" and slipped {last.direction}" if slipped else ""
        full = f" That is the limit of {MAX_DRIVE} moves." if len(moves) >= MAX_DRIVE else ""
        reward = number(last.reward, sign="+")
        chose = f"You chose {show.plain(last.action)}{slip}, for a reward of {reward}."
        return f"{chose}{_where(world, at)} After **{steps}**, your return is **{earned}**.{full}"
    how = "ended" if last.next_state is None else "was truncated"
    whose = "Your" if by_hand else "Its"
    sentence = f"The episode {how} after **{steps}**. {whose} return is **{earned}**"
    if blind:
        return f"{sentence}."
    best = number(_best_return(world, episode[0].state))
    return (
        f"{sentence}, and the optimal policy's expected return is **{best}**."
        + _where(world, at) * by_hand
    )


@cached
def _best_return(world: AnyWorld, start: State) -> float:
    return float(solve(world).by_state.values[world.index[start]])


def _rows(world: AnyWorld, moves: list[Move]) -> list[dict[str, Any]]:
    returns = running_returns([move.reward for move in moves], world.gamma)
    return [
        {
            "t": t,
            "State": world.name(move.state),
            "Action": move.action,
            "Went": move.direction,
            "Reward": number(move.reward),
            "Next state": world.name(given_step(world, move).next_state),
            "Return so far": number(G),
        }
        for t, (move, G) in enumerate(zip(moves, returns, strict=True))
    ]
