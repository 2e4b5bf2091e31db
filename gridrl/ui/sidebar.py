"""The sidebar's world, which all pages share, and the controls of one learner."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from gridrl.declaring import FAMILY, RULE_SETTINGS, in_effect
from gridrl.parameters import Choice, Parameter, reward_parameter
from gridrl.settings.learners import SHARED, Chosen, algorithm_choice, learner_parameters
from gridrl.settings.requests import fitted
from gridrl.ui import show
from gridrl.ui.controls import widget
from gridrl.ui.session import state
from gridrl.ui.session.state import Session
from gridrl.worlds.grid.describing import kinds_in_either_map, reward_of
from gridrl.worlds.grid.editing import HEIGHT, WIDTH, resize
from gridrl.worlds.grid.world import World
from gridrl.worlds.policies import behaviour_table, policy_names
from gridrl.worlds.presets import PRESET, PRESETS

# These show, in this order: how long a learner runs, α, how it explores, and what defines it.
_LEADING = (
    *("episodes", "alpha", *RULE_SETTINGS.values()),
    *("policy", "n", "trace_decay", "planning_steps", "baseline"),
)


def world_control(
    parameter: Parameter, key: str, value: Any, edit: Callable[[World, Any], World], style: str = ""
) -> None:
    session = state.session()
    widget(parameter, key, value, lambda new: session.edit_world(lambda w: edit(w, new)), style)


def rule_control(world: World, name: str, style: str = "") -> None:
    def edit(world: World, new: Any) -> World:
        return world.replace(**{name: new})

    world_control(world.rules[name], f"world.{name}", getattr(world, name), edit, style)


def reward_control(world: World, symbol: str, label: str, scope: str) -> None:
    def edit(world: World, reward: float) -> World:
        kind = world.cells[symbol]._replace(reward=reward)
        return world.replace(cells={**world.cells, symbol: kind})

    parameter = reward_parameter("reward", label, "Replaces the step reward there.")
    reward = reward_of(world, world.cells[symbol])
    world_control(replace(parameter, step=1), f"{scope}.{ord(symbol)}", reward, edit)


def undo_and_redo(session: Session, scope: str) -> None:
    for label, act, versions in (
        ("Undo", session.undo, session.history.earlier),
        ("Redo", session.redo, session.history.undone),
    ):
        hint = f"{label} the last change to the world or to your policy."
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
    current, name = session.settings.world, session.settings.preset
    # The options never change, so the browser cannot send one that no longer exists.
    unchanged = name is not None and current == PRESETS[name].world
    own = f"{PRESETS[name].title}, edited" if name else "Your own world"
    shown = name if unchanged else None
    widget(PRESET, "world.preset", shown, session.choose_preset, index=None, placeholder=own)


def world_rules(session: Session) -> None:
    """The pages about one learner fold them all away, as that learner needs the room."""
    world = session.settings.world
    if session.page in FAMILY.options:
        for _ in show.folded("γ, noise and other rules", "world.rules"):
            _main_rules(world)
            _more_rules(session, world)
    else:
        _main_rules(world)
        for _ in show.folded("Size and more rules", "world.more"):
            _more_rules(session, world)
    with st.container(horizontal=True):
        undo_and_redo(session, "world")


def _main_rules(world: World) -> None:
    rule_control(world, "gamma", "dragged")
    rule_control(world, "noise", "dragged")
    rule_control(world, "step_reward")


def _more_rules(session: Session, world: World) -> None:
    def resized(world: World, height: int, width: int) -> World:
        smaller = resize(world, height, width)
        before, after = kinds_in_either_map(world), kinds_in_either_map(smaller)
        if any(isinstance(before[lost].to, tuple) for lost in before.keys() - after.keys()):
            session.notice = "A teleport no longer fits, and was removed. Undo brings it back."
        return smaller

    rows, columns = world.shape
    world_control(WIDTH, "world.width", columns, lambda w, new: resized(w, w.shape[0], new))
    world_control(HEIGHT, "world.height", rows, lambda w, new: resized(w, new, w.shape[1]))
    for symbol, name in {"G": "Goal", "P": "Pit", "H": "Hole", "C": "Cliff"}.items():
        if symbol in kinds_in_either_map(world):
            reward_control(world, symbol, f"{name} reward", "world")
    rule_control(world, "slip")
    rule_control(world, "reward_on")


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
            parameter = replace(parameter, options=policy_names(world.action_names))
        if name == "exploration":  # ε's own label is Exploration
            parameter = replace(parameter, label="Exploration rule")
        widget(parameter, f"{scope}.{name}", settings[name], store)

    switch = partial(state.settings().switch, chosen)
    widget(algorithm_choice(family), f"{scope}.algorithm", chosen.algorithm, switch)
    st.caption(show.plain(chosen.learner.running(chosen.settings).idea))
    names = [name for name in settings if family or name not in SHARED]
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
