"""Transitions: what one action in one state can lead to."""

from functools import partial

import pandas as pd
import streamlit as st

from gridrl.charts import grids
from gridrl.settings.views import EnvironmentView
from gridrl.ui import show
from gridrl.ui.panels import notes, picking
from gridrl.ui.panels.environment import legend
from gridrl.wording import counted, number
from gridrl.worlds.base import AnyWorld, State, Transition

MOST_LINES = 10  # in the table of outcomes
_figure = show.cached_figure(grids.landings)


def panel(world: AnyWorld, view: EnvironmentView) -> None:
    state = picking.chosen_state(view, world)
    top = st.container()
    left, right = st.columns([5, 2] if world.layout.is_wide else [3, 2], gap="medium")
    with right:
        action = picking.action_control(view, EnvironmentView.action, world, state)
        a = world.names.actions.index(action)
        outcomes = world.transitions(state, a)
        st.markdown(_outcomes_table(world, state, outcomes))
    with top:
        show.headline(_sentence(world, state, action, outcomes), partial(legend.exports, world))
    with left:
        picking.state_picker(view, _figure(world, state, a), world, EnvironmentView.action)
    notes.one_map_footnote(world)
    if not legend.is_listed(world):
        return
    if folded := show.folded("The whole model", "environment.model"):
        with folded:
            show.table(_whole_model(world))


def _sentence(world: AnyWorld, state: State, action: str, outcomes: list[Transition]) -> str:
    words = world.names.of_action(action)
    capitalised = words[0].upper() + words[1:]  # str.capitalize would lower the other letters
    reward = sum(outcome.probability * outcome.reward for outcome in outcomes)
    return (
        f"**{show.plain(capitalised)}** from **{show.plain(world.names.of(state))}** has "
        f"{counted(len(outcomes), 'outcome')}, with an expected reward of {number(reward)}. "
        f"Click any {world.names.noun} to see its transitions."
    )


def _outcomes_table(world: AnyWorld, state: State, outcomes: list[Transition]) -> str:
    lines = ["| Next state | Probability | Reward |", "|:-|-:|-:|"]
    for outcome in outcomes[:MOST_LINES]:
        lands = world.names.of(outcome.next_state)
        if outcome.arrival not in (outcome.next_state, state, None):  # as on a teleport or a cliff
            lands = f"{world.names.of(outcome.arrival)}, then {lands}"
        reward = number(outcome.reward, sign="+")
        lines.append(f"| {show.plain(lands)} | {number(outcome.probability)} | {reward} |")
    if rest := outcomes[MOST_LINES:]:
        probability = sum(outcome.probability for outcome in rest)
        lines.append(f"| {len(rest):,} more | {number(probability)} | |")
    return "\n".join(lines)


def _whole_model(world: AnyWorld) -> pd.DataFrame:
    table = world.table()
    if "cell" in table:  # a grid's table also numbers its states and actions, but names are clearer
        names = {"cell": "state", "move": "action", "next_cell": "next state"}
        table = table[[*names, "probability", "reward"]].rename(columns=names)
    return table.rename(columns=str.capitalize)
