"""The sidebar's world, which all pages share, and the controls of one learner."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gridrl.declaring import FAMILY, RULE_SETTINGS, in_effect
from gridrl.parameters import Choice, Number
from gridrl.settings.learners import SHARED, Chosen, algorithm_choice, learner_parameters
from gridrl.settings.requests import fitted
from gridrl.ui import show
from gridrl.ui.controls import widget
from gridrl.ui.panels.environment import drafts
from gridrl.ui.session import state
from gridrl.ui.session.state import Session
from gridrl.worlds.base import Control
from gridrl.worlds.policies import behaviour_table, policy_names
from gridrl.worlds.presets import GROUPS, NEW_MDP, PRESETS

OPEN_RULES = 3
# These show, in this order: how long a learner runs, α, how it explores, and what defines it.
_LEADING = (
    *("episodes", "alpha", *RULE_SETTINGS.values()),
    *("policy", "n", "trace_decay", "planning_steps", "baseline"),
)


def world_control(control: Control, scope: str = "world") -> None:
    session, (parameter, value, edit) = state.session(), control
    is_share = isinstance(parameter, Number) and (parameter.low, parameter.high) == (0, 1)

    def store(new: Any) -> None:
        session.edit_world(lambda world: edit(world, new))

    widget(parameter, f"{scope}.{parameter.name}", value, store, "dragged" * is_share)


def undo_and_redo(session: Session, scope: str) -> None:
    for label, act, versions in (
        ("Undo", session.undo, session.history.earlier),
        ("Redo", session.redo, session.history.undone),
    ):
        hint = f"{label} the last change to the world, your policy or your episodes."
        st.button(
            label,
            key=f"{scope}.{label.lower()}",
            help=hint,
            on_click=act,
            disabled=not versions,
            type="tertiary",
            icon=f":material/{label.lower()}:",
        )


def world_menu(session: Session) -> None:
    """The menu lists one group of presets, which is that of the world on show."""
    current, name = session.settings.world, session.settings.preset
    group, groups = current.group, Choice("group", "Kind of world", options={g: g for g in GROUPS})

    def open_group(chosen: str) -> None:
        session.choose_preset(next(iter(GROUPS[chosen].options)))

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="kinds"):
        widget(groups, "world.group", group, open_group, "buttons")
        st.button("New MDP", type="tertiary", on_click=_new_mdp, args=(session,))
    unchanged = name is not None and current == PRESETS[name].world
    own = f"{PRESETS[name].title}, edited" if name else "Your own world"
    look: dict[str, Any] = {"index": None, "placeholder": own, "label_visibility": "collapsed"}
    widget(
        GROUPS[group], "world.preset", name if unchanged else None, session.choose_preset, **look
    )
    if drafts.mistake(session.settings) and not _shows_table(session):
        st.warning("Your table has a mistake, so this page uses its last valid version.")
        st.button("Back to the table", on_click=_open_table, args=(session,))


def _shows_table(session: Session) -> bool:
    view = session.settings.environment
    is_editing = session.page == "environment" and view.tab == "edit" and view.tool != "load"
    return is_editing and not session.settings.exercise


def _open_table(session: Session) -> None:
    session.go_to = "environment"
    session.settings.environment.tab = "edit"
    session.settings.environment.tool = "paint"


def _new_mdp(session: Session) -> None:
    session.bring(NEW_MDP)
    _open_table(session)


def world_rules(session: Session) -> None:
    """The pages about one learner fold them away, as that learner needs the room."""
    world = session.settings.world
    controls = [*map(world.control, world.main_rules), *world.more_controls()]
    shown = 0 if session.page in FAMILY.options else OPEN_RULES
    for control in controls[:shown]:
        world_control(control)
    if controls[shown:]:
        label, key = ("More rules", "world.more") if shown else ("γ and other rules", "world.rules")
        for _ in show.folded(label, key):
            for control in controls[shown:]:
                world_control(control)
    with st.container(horizontal=True):
        undo_and_redo(session, "world")


def learner(
    chosen: Chosen,
    scope: str,
    family: str | None = None,
    given: bool = False,
    more: Callable[[], object] = lambda: None,
) -> None:
    """An algorithm and its settings. Without a family it is an entry of a comparison.

    `more` draws the page's own controls among the folded ones.
    """
    world = state.settings().world
    experience: dict[str, Any] = {"experience": []} if given else {}
    settings = in_effect(chosen.learner, fitted(chosen.settings, world) | experience)

    def setting(name: str) -> None:
        def store(new: Any) -> None:
            if name == "behaviour" and new is not None:
                behaviour_table(world, new)
            chosen.given[name] = new

        parameter = learner_parameters(chosen.algorithm)[name]
        if name == "policy" and isinstance(parameter, Choice):
            parameter = replace(parameter, options=policy_names(world))
        if name == "features" and isinstance(parameter, Choice):
            parameter = replace(parameter, options=world.feature_sets)
        if name == "exploration":  # ε's own label is Exploration
            parameter = replace(parameter, label="Exploration rule")
        widget(parameter, f"{scope}.{name}", settings[name], store)

    switch = partial(state.settings().switch, chosen)
    widget(algorithm_choice(family), f"{scope}.algorithm", chosen.algorithm, switch)
    st.caption(show.plain(chosen.learner.running(chosen.settings).idea))
    names = [name for name in settings if family or name not in SHARED]
    names = [name for name in names if name != "features" or len(world.feature_sets) > 1]
    # Total steps take the place of the episodes.
    leading = ("total_steps", *_LEADING) if settings.get("total_steps") else _LEADING
    for name in leading:
        if name in names:
            setting(name)
    for _ in show.folded("More settings", f"{scope}.more"):
        more()
        for name in names:
            if name not in leading:
                setting(name)
