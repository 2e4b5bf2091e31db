"""The sidebar's world, which all pages share, and the controls of one learner."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from gridrl.declaring import FAMILY, RULE_SETTINGS, in_effect
from gridrl.experiments.bandits import idle_limits, worded_parameter
from gridrl.parameters import Choice, Number, Parameter
from gridrl.settings.learners import SHARED, Chosen, algorithm_choice, learner_parameters
from gridrl.settings.requests import fitted
from gridrl.ui import blindfold, show
from gridrl.ui.controls import widget
from gridrl.ui.panels.environment import drafts
from gridrl.ui.session import state
from gridrl.ui.session.state import Session
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.policies import behaviour_table, policy_names
from gridrl.worlds.presets import GROUPS, NEW_MDP, PRESETS
from gridrl.worlds.roles.rules import Control

NEW_MDP_OPTION = "new-mdp"  # in the World menu, beside the names of the presets
OPEN_RULES = 3  # the rest of a world's rules are folded away
# The settings of a learner that are not folded away, in their order.
_LEADING = (
    "episodes",
    "alpha",
    *RULE_SETTINGS.values(),  # how the learner explores
    "policy",
    "n",
    "trace_decay",
    "planning_steps",
    "baseline",
)


def world_menu(session: Session) -> None:
    """The groups of presets, and a menu of the presets in the group of the world on show."""
    world = session.settings.world
    groups = Choice("group", "Kind of world", options={group: group for group in GROUPS})

    def open_group(group: str) -> None:
        first_preset = next(iter(GROUPS[group].options))
        session.choose_preset(first_preset)

    widget(groups, "world.group", world.editor.menu, open_group, "buttons")
    _preset_menu(session)
    if drafts.mistake(session.settings) and not _shows_table(session):
        st.warning("Your table has a mistake, so this page uses its last valid version.")
        st.button("Back to the table", on_click=_open_table, args=(session,))


def _preset_menu(session: Session) -> None:
    """An edited world selects no preset, so that choosing its preset again restores the world."""
    world = session.settings.world
    preset = session.settings.preset
    is_unedited = preset is not None and world == PRESETS[preset].world
    presets = GROUPS[world.editor.menu]

    def choose(name: str) -> None:
        if name == NEW_MDP_OPTION:
            _new_mdp(session)
        else:
            session.choose_preset(name)

    widget(
        replace(presets, options={NEW_MDP_OPTION: "New MDP…", **presets.options}),
        "world.preset",
        preset if is_unedited else None,
        choose,
        index=None,
        placeholder=f"{PRESETS[preset].title}, edited" if preset else "Your own world",
        label_visibility="collapsed",
    )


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
    """A page about one learner folds all the rules away, as the learner needs the room."""
    world = session.settings.world
    controls = [world.rules.control(rule) for rule in world.rules.main]
    controls += world.rules.more_controls()
    if blindfold.hides_means(session):
        st.caption("The blindfold hides the arms' means.")
    elif session.page in FAMILY.options:
        _folded_controls("γ and other rules", "world.rules", controls)
    else:
        for control in controls[:OPEN_RULES]:
            world_control(control)
        _folded_controls("More rules", "world.more", controls[OPEN_RULES:])
    with st.container(horizontal=True):
        undo_and_redo(session, "world")


def _folded_controls(label: str, key: str, controls: Sequence[Control]) -> None:
    if not controls:
        return
    if folded := show.folded(label, key):
        with folded:
            for control in controls:
                world_control(control)


def world_control(control: Control, scope: str = "world") -> None:
    """A number from 0 to 1 gets a slider."""
    session = state.session()
    parameter = control.parameter
    is_share = isinstance(parameter, Number) and parameter.low == 0 and parameter.high == 1
    style = "dragged" if is_share else ""

    def store(new: object) -> None:
        session.edit_world(lambda world: control.edit(world, new))

    widget(parameter, f"{scope}.{parameter.name}", control.value, store, style)


def undo_and_redo(session: Session, scope: str) -> None:
    history = session.history
    _history_button("Undo", scope, history.undo, disabled=not history.steps.earlier)
    _history_button("Redo", scope, history.redo, disabled=not history.steps.undone)


def _history_button(label: str, scope: str, on_click: Callable[[], None], disabled: bool) -> None:
    st.button(
        label,
        key=f"{scope}.{label.lower()}",
        help=f"{label} the last change to the world, your policy or your episodes.",
        on_click=on_click,
        disabled=disabled,
        type="tertiary",
        icon=f":material/{label.lower()}:",
    )


def learner(
    chosen: Chosen,
    scope: str,
    family: str | None = None,
    given: bool = False,
    more: Callable[[], object] = lambda: None,
) -> None:
    """An algorithm and its settings. Without a family, the learner is an entry of a comparison.

    With `given`, it learns from the visitor's episodes. `more` draws the page's own controls among
    the folded settings.
    """
    world = state.settings().world
    values = fitted(chosen.settings, world)
    if given:
        values = values | {"experience": []}  # given episodes put some settings out of effect
    values = in_effect(chosen.learner, values)

    switch = partial(state.settings().switch, chosen)
    widget(algorithm_choice(family), f"{scope}.algorithm", chosen.algorithm, switch)
    st.caption(show.plain(chosen.learner.running(chosen.settings).idea))

    names = _names_with_a_control(values, world, is_entry=not family)
    # Total steps take the place of the episodes.
    leading = ("total_steps", *_LEADING) if values.get("total_steps") else _LEADING
    for name in leading:
        if name in names:
            _learner_setting(chosen, world, scope, name, values[name])
    if folded := show.folded("More settings", f"{scope}.more"):
        with folded:
            more()
            for name in names:
                if name not in leading:
                    _learner_setting(chosen, world, scope, name, values[name])


def _names_with_a_control(
    values: Mapping[str, object], world: AnyWorld, is_entry: bool
) -> list[str]:
    idle = idle_limits(world, values.get("total_steps"))
    names = [name for name in values if name not in idle]
    if is_entry:  # the comparison has one control for each setting that its entries share
        names = [name for name in names if name not in SHARED]
    if "features" in names and not world.rules.offer_features:  # there is nothing to choose
        names.remove("features")
    return names


def _learner_setting(chosen: Chosen, world: AnyWorld, scope: str, name: str, value: object) -> None:
    def store(new: object) -> None:
        if name == "behaviour" and isinstance(new, str):
            behaviour_table(world, new)  # raises an error if the text does not fit the world
        chosen.given[name] = new

    widget(_learner_parameter(chosen, world, name), f"{scope}.{name}", value, store)


def _learner_parameter(chosen: Chosen, world: AnyWorld, name: str) -> Parameter:
    """The declared parameter, with the options that this world has."""
    parameter = learner_parameters(chosen.algorithm)[name]
    if name == "policy" and isinstance(parameter, Choice):
        return replace(parameter, options=policy_names(world))
    if name == "features" and isinstance(parameter, Choice):
        return replace(parameter, options=world.rules.feature_sets)
    if name == "exploration":  # ε's own label is Exploration
        return replace(parameter, label="Exploration rule")
    return worded_parameter(world, parameter)
