"""Play: the world, with an agent that you or a policy drive."""

from functools import partial
from statistics import fmean
from typing import NamedTuple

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
WELCOME_HEIGHT = 46  # pixels
_figure = show.cached_figure(grids.path)


class Drive(NamedTuple):
    """The moves that the agent has made, and who chose them."""

    moves: list[Move]
    state: State  # where the agent is now
    by_hand: bool
    blindfolded: bool = False


def panel(session: Session, view: EnvironmentView) -> None:
    settings = session.settings
    world = settings.named_world
    spare = 0
    if not (settings.lesson or settings.exercise or st.context.is_embedded):
        _welcome(session)
        spare = WELCOME_HEIGHT
    top = st.container()
    left, right = st.columns([5, 2], gap="medium")
    with right:
        if control(view, EnvironmentView.driver, "buttons") == "you":
            driven = _by_hand(session, view)
        else:
            driven = _by_policy(world, view)
        sentence = _sentence(world, driven)
        if driven.moves and st.context.is_embedded:  # a slide has no headline to give the return
            st.markdown(sentence)
        if not driven.blindfolded:
            st.html(legend.legend_html(world))
    with top:
        show.headline(sentence, partial(_exports, world, driven.moves))
    episode = last_episode(driven.moves)
    # A blindfolded driver, and a bandit's player, learn from the earlier episodes too.
    drawn = driven.moves if driven.blindfolded or world.rules.is_bandit else episode
    show.chart(_figure(world, drawn, driven.state, driven.blindfolded), left, spare=spare)
    if not driven.blindfolded:
        notes.footnote(world, _about(world, settings.preset))
    if not episode:
        return
    if folded := show.folded("Each step of the episode", "environment.steps"):
        with folded:
            show.table(_rows(world, episode))


def _welcome(session: Session) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="welcome", wrap=False):
        st.markdown(WELCOME, width="stretch")
        st.button("Start the course", type="primary", on_click=start_course, args=(session,))


def _by_hand(session: Session, view: EnvironmentView) -> Drive:
    def start_again() -> None:
        view.walk = []

    world = session.settings.named_world
    moves, state = _walk_so_far(world, view)
    components.pad(list(picking.allowed_actions(world, state)), _take_step)
    with st.container(horizontal=True, vertical_alignment="center"):
        control(view, EnvironmentView.blindfold)
        st.button("Start again", type="tertiary", on_click=start_again)
    if view.walk and not st.context.is_embedded:
        teach = partial(given_episodes.teach_walk_on_td, session)
        st.button(
            "Teach an agent this walk", type="tertiary", icon=":material/school:", on_click=teach
        )
    return Drive(moves, state, by_hand=True, blindfolded=view.blindfold)


def _walk_so_far(world: AnyWorld, view: EnvironmentView) -> tuple[list[Move], State]:
    return drive(world, [], view.seed, walk_on(world, view.walk))


def _take_step(session: Session, action: str) -> None:
    world = session.settings.world
    view = session.settings.environment
    walk, state = _walk_so_far(world, view)
    if action in picking.allowed_actions(world, state):
        longer_walk, _ = drive(world, [world.names.actions.index(action)], view.seed, walk)
        view.walk = longer_walk[:MAX_DRIVE]


def _by_policy(world: AnyWorld, view: EnvironmentView) -> Drive:
    policy = among(view, EnvironmentView.policy, policy_names(world))
    seed = control(view, EnvironmentView.seed)
    moves = trajectory(world, policy, seed, LONGEST_TRAJECTORY)
    return Drive(moves, moves[-1].next_state, by_hand=False)


def _exports(world: AnyWorld, moves: list[Move]) -> show.Exports:
    exports = legend.exports(world)
    tables = dict(exports.tables)
    if moves:
        tables["Experience"] = partial(experience_frame, world, episodes_of(world, moves))
    return show.Exports(exports.snippet, tables)


def _about(world: AnyWorld, preset: str | None) -> str:
    """The world's size, how its states are named, and where the world comes from."""
    sizes = []
    for plural, count in world.layout.counts.items():
        sizes.append(counted(count, plural.lower().removesuffix("s")))
    text = f"{notes.first_map_note(world)} {', '.join(sizes)}. {world.names.note}"
    if preset:
        text += f" Source: {PRESETS[preset].source}."
    return text


def _sentence(world: AnyWorld, driven: Drive) -> str:
    if not driven.moves:
        return _before_moving(world, driven)
    has_ended = driven.moves[-1].next_state is None
    if driven.by_hand and not has_ended:
        return _after_step(world, driven)
    if driven.by_hand and world.rules.is_bandit:
        return _after_pull(driven.moves)
    return _after_episode(world, driven)


def _before_moving(world: AnyWorld, driven: Drive) -> str:
    if driven.blindfolded:
        known = "You know what a learner does: where you are, and each reward."
    else:
        known = show.plain(world.describe())
        if world.timeline.changes_at:
            known += " You drive on the first map."
    return f"{known}{_where(world, driven.state)} **{world.layout.prompt}**"


def _after_step(world: AnyWorld, driven: Drive) -> str:
    episode = last_episode(driven.moves)
    last = episode[-1]
    chose = f"You chose {show.plain(last.action)}"
    if last.direction != last.action and not driven.blindfolded:
        chose += f" and slipped {last.direction}"
    sentence = (
        f"{chose}, for a reward of {number(last.reward, sign='+')}.{_where(world, driven.state)} "
        f"After **{counted(len(episode), 'step')}**, your return is "
        f"**{number(_returns(world, episode)[-1])}**."
    )
    if len(driven.moves) >= MAX_DRIVE:
        sentence += f" That is the limit of {MAX_DRIVE} moves."
    return sentence


def _after_pull(moves: list[Move]) -> str:
    """On a bandit, each move is a whole episode, so the averages say more than the return."""
    last = moves[-1]
    paid = [move.reward for move in moves if move.action == last.action]
    overall = fmean(move.reward for move in moves)
    return (
        f"You chose {show.plain(last.action)}, which paid **{number(last.reward, 3)}**. It has "
        f"averaged **{number(fmean(paid), 3)}** in {counted(len(paid), 'turn')}. All your "
        f"choices have averaged {number(overall, 3)}."
    )


def _after_episode(world: AnyWorld, driven: Drive) -> str:
    episode = last_episode(driven.moves)
    ended = "ended" if episode[-1].next_state is None else "was truncated"
    whose = "Your" if driven.by_hand else "Its"
    sentence = (
        f"The episode {ended} after **{counted(len(episode), 'step')}**. "
        f"{whose} return is **{number(_returns(world, episode)[-1])}**"
    )
    if driven.blindfolded:
        return f"{sentence}."
    best = _best_return(world, episode[0].state)
    sentence += f", and the optimal policy's expected return is **{number(best)}**."
    if driven.by_hand:
        sentence += _where(world, driven.state)
    return sentence


def _where(world: AnyWorld, state: State) -> str:
    """Among many named states, the picture alone does not tell which state the agent is in."""
    if world.layout.locates_agent:
        return ""
    return f" You are now at **{show.plain(world.names.of(state))}**."


def _returns(world: AnyWorld, episode: list[Move]) -> list[float]:
    """The return so far, after each move."""
    return running_returns([move.reward for move in episode], world.gamma)


@cached
def _best_return(world: AnyWorld, start: State) -> float:
    return float(solve(world).by_state.values[world.places.state_index[start]])


def _rows(world: AnyWorld, episode: list[Move]) -> list[dict[str, object]]:
    returns = _returns(world, episode)
    return [
        {
            "t": t,
            "State": world.names.of(move.state),
            "Action": move.action,
            "Went": move.direction,
            "Reward": number(move.reward),
            "Next state": world.names.of(given_step(world, move).next_state),
            "Return so far": number(returns[t]),
        }
        for t, move in enumerate(episode)
    ]
