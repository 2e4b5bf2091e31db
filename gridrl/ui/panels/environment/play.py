"""Play: the world, with an agent that you or a policy drive."""

from functools import partial

import streamlit as st

from gridrl.charts import grids
from gridrl.experiments.tables import experience_frame
from gridrl.settings.views import MAX_DRIVE, EnvironmentView
from gridrl.ui import device, show
from gridrl.ui.browser import components
from gridrl.ui.controls import among, control
from gridrl.ui.course.navigation import start_course
from gridrl.ui.panels import notes, picking
from gridrl.ui.panels.environment import legend, telling
from gridrl.ui.panels.environment.telling import Drive
from gridrl.ui.panels.learning import given_episodes
from gridrl.ui.session.state import Session
from gridrl.wording import counted
from gridrl.worlds.base import AnyWorld, Move, State
from gridrl.worlds.episodes import episodes_of
from gridrl.worlds.policies import policy_names
from gridrl.worlds.presets import PRESETS
from gridrl.worlds.walking import LONGEST_TRAJECTORY, drive, last_episode, trajectory, walk_on

WELCOME = (
    "**See reinforcement learning work:** drive an agent, solve its world, and watch it learn."
)
WELCOME_HEIGHT = 46  # pixels
PHONE_HEIGHT = 250  # pixels that a phone gives to the pad, and to the further lines of sentences
_figure = show.cached_figure(grids.path)


def panel(session: Session, view: EnvironmentView) -> None:
    settings = session.settings
    world = settings.named_world
    spare = 0
    if not (settings.lesson or settings.exercise or st.context.is_embedded):
        _welcome(session)
        spare = WELCOME_HEIGHT
    if device.is_narrow():
        spare += PHONE_HEIGHT
    top = st.container()
    left, right = st.columns([5, 2], gap="medium")
    with right:
        if control(view, EnvironmentView.driver, "buttons") == "you":
            driven = _by_hand(session, view)
        else:
            driven = _by_policy(world, view)
        sentence = telling.sentence(world, driven)
        if driven.moves and st.context.is_embedded:  # a slide has no headline to give the return
            st.markdown(sentence)
        if not driven.blindfolded:
            st.html(legend.legend_html(world))
            _all_rules(world)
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
            show.table(telling.rows(world, driven))


def _welcome(session: Session) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="welcome", wrap=False):
        st.markdown(WELCOME, width="stretch")
        st.button("Start the course", type="primary", on_click=start_course, args=(session,))


def _all_rules(world: AnyWorld) -> None:
    with st.popover("All the rules", type="tertiary"):
        st.markdown(show.plain(f"{world.describe()} {world.rules.conventions}"), width=420)


def _by_hand(session: Session, view: EnvironmentView) -> Drive:
    def start_again() -> None:
        view.walk = []
        view.restarts += 1

    world = session.settings.named_world
    moves, state = _walk_so_far(world, view)
    # style.css gives a pad whose buttons come and go one size on a phone.
    with st.container(key="same-actions" if world.model.allowed.all() else "changing-actions"):
        components.pad(list(picking.allowed_actions(world, state)), _take_step)
    with st.container(horizontal=True, vertical_alignment="center"):
        control(view, EnvironmentView.blindfold)
        st.button("Start again", type="tertiary", on_click=start_again)
    if view.walk and not st.context.is_embedded:
        teach = partial(given_episodes.teach_walk_on_td, session)
        label = (
            "Teach an agent these pulls" if world.rules.is_bandit else "Teach an agent this walk"
        )
        st.button(label, type="tertiary", icon=":material/school:", on_click=teach)
    return Drive(moves, state, view.walk_seed, by_hand=True, blindfolded=view.blindfold)


def _walk_so_far(world: AnyWorld, view: EnvironmentView) -> tuple[list[Move], State]:
    return drive(world, [], view.walk_seed, walk_on(world, view.walk))


def _take_step(session: Session, action: str) -> None:
    world = session.settings.world
    view = session.settings.environment
    walk, state = _walk_so_far(world, view)
    if action in picking.allowed_actions(world, state):
        longer_walk, _ = drive(world, [world.names.actions.index(action)], view.walk_seed, walk)
        view.walk = longer_walk[:MAX_DRIVE]


def _by_policy(world: AnyWorld, view: EnvironmentView) -> Drive:
    policy = among(view, EnvironmentView.policy, policy_names(world))
    seed = control(view, EnvironmentView.seed)
    control(view, EnvironmentView.blindfold)
    moves = trajectory(world, policy, seed, LONGEST_TRAJECTORY)
    return Drive(moves, moves[-1].next_state, seed, by_hand=False, blindfolded=view.blindfold)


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
    if world.rules.is_bandit:
        sizes = [counted(len(world.actions), "arm")]
    text = f"{notes.first_map_note(world)} {', '.join(sizes)}. {world.names.note}"
    if preset:
        text += f" Source: {PRESETS[preset].source}."
    return text
