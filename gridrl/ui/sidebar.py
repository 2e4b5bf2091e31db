"""The sidebar's world, which all pages share, and the controls of one learner."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import streamlit as st

from gridrl.algorithms import LEARNERS
from gridrl.declaring import in_effect
from gridrl.parameters import Parameter
from gridrl.ui import show, state
from gridrl.ui.controls import bound, widget
from gridrl.ui.settings import algorithm_choice, defaults, entry, learner_parameters, own_settings
from gridrl.worlds.describing import kinds_in_use, reward_of
from gridrl.worlds.editing import HEIGHT, WIDTH, resize
from gridrl.worlds.presets import PRESET, PRESETS
from gridrl.worlds.world import RULES, World, reward_parameter

_FOLDED = ("max_steps", "initial_value", "seed")


def world_control(
    parameter: Parameter, key: str, value: Any, edit: Callable[[World, Any], World]
) -> None:
    widget(parameter, key, value, lambda new: state.edit_world(lambda world: edit(world, new)))


def rule_control(world: World, name: str) -> None:
    world_control(
        RULES[name], f"world.{name}", getattr(world, name), lambda w, new: w.replace(**{name: new})
    )


def reward_control(world: World, symbol: str, label: str, scope: str) -> None:
    def edit(world: World, reward: float) -> World:
        kind = world.cells[symbol]._replace(reward=reward)
        return world.replace(cells={**world.cells, symbol: kind})

    parameter = replace(
        reward_parameter("reward", label, "Replaces the step reward there."), step=1
    )
    world_control(parameter, f"{scope}.{ord(symbol)}", reward_of(world, world.cells[symbol]), edit)


def in_pairs(items: Iterable[Callable[[], object]]) -> None:
    for index, draw in enumerate(items):
        if index % 2 == 0:
            columns = st.columns(2, gap="xsmall")
        with columns[index % 2]:
            draw()


def world() -> None:
    current, preset = state.settings()["world"], state.settings()["preset"]
    choice, shown = PRESET, preset
    if preset is None or current != PRESETS[preset].world:
        title = f"{PRESETS[preset].title}, edited" if preset else "Your own world"
        choice, shown = replace(PRESET, options={"own": title, **PRESET.options}), "own"
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        widget(choice, "world.preset", shown, state.choose_preset)
        if state.can_undo():
            st.button(
                "Undo", key="world.undo", on_click=state.undo, help="Undo the last change of world."
            )
    in_pairs([lambda: rule_control(current, "gamma"), lambda: rule_control(current, "noise")])
    rule_control(current, "step_reward")
    if (more := show.folded("Size and more rules", "world.more")).open:
        with more:
            _more_rules(current)


def _more_rules(world: World) -> None:
    rows, columns = world.shape
    world_control(WIDTH, "world.width", columns, lambda w, new: resize(w, w.shape[0], new))
    world_control(HEIGHT, "world.height", rows, lambda w, new: resize(w, new, w.shape[1]))
    for symbol, name in {"G": "Goal", "P": "Pit", "H": "Hole", "C": "Cliff"}.items():
        if symbol in kinds_in_use(world):
            reward_control(world, symbol, f"{name} reward", "world")
    rule_control(world, "slip")
    rule_control(world, "reward_on")


def learner(item: dict[str, Any], scope: str, family: str | None = None) -> None:
    """An algorithm and its settings. Without a family it is an entry of a comparison."""

    def switch(algorithm: str) -> None:
        usual = defaults(learner_parameters(item["algorithm"]))
        chosen = {name: value for name, value in item.items() if value != usual.get(name, ...)}
        item.clear()
        item.update(entry(algorithm, **chosen))

    widget(algorithm_choice(family), f"{scope}.algorithm", item["algorithm"], switch)
    active = in_effect(LEARNERS[item["algorithm"]], own_settings(item))
    declared = {name: learner_parameters(item["algorithm"])[name] for name in active}
    last = {name: declared.pop(name) for name in _FOLDED}
    episodes = declared.pop("episodes")
    if family:
        bound(episodes, item, scope)
    rates = [declared.pop(name) for name in ("alpha", "epsilon") if name in declared]
    in_pairs(lambda rate=rate: bound(rate, item, scope) for rate in rates)
    for parameter in declared.values():
        bound(parameter, item, scope)
    if not family:
        bound(last["initial_value"], item, scope)
    elif (more := show.folded("Seed and more", f"{scope}.more")).open:
        with more:
            for parameter in reversed(last.values()):
                bound(parameter, item, scope)
