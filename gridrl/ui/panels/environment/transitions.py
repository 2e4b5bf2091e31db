"""Transitions: what one action in one state can lead to."""

from functools import partial

import streamlit as st

from gridrl.charts import grids
from gridrl.experiments.tables import model_frame
from gridrl.settings.views import EnvironmentView
from gridrl.ui import show
from gridrl.ui.controls import among
from gridrl.ui.panels import notes, picking
from gridrl.ui.panels.environment import legend
from gridrl.wording import counted, number
from gridrl.worlds.base import AnyWorld

_figure = show.cached_figure(grids.landings)


def panel(world: AnyWorld, view: EnvironmentView) -> None:
    state, top = picking.chosen_state(view, world), st.container()
    left, right = st.columns([5, 2] if world.layout.is_wide else [3, 2], gap="medium")
    with right:
        allowed = picking.allowed_actions(world, state)
        action = among(view, EnvironmentView.action, allowed, "buttons", wrap=True)
        rows = world.transitions(state, world.action_names.index(action))
        lines = ["| Next state | Probability | Reward |", "|:-|-:|-:|"]
        for row in rows:
            lands = "terminal" if row.next_state is None else world.name(row.next_state)
            if lands != world.name(row.arrival) and row.arrival != state:
                lands = f"{world.name(row.arrival)}, then {lands}"
            reward = number(row.reward, sign="+")
            lines.append(f"| {lands} | {number(row.probability)} | {reward} |")
        st.markdown("\n".join(lines))
    with top:
        reward = number(sum(row.probability * row.reward for row in rows))
        show.headline(
            f"**{action.capitalize()}** from **{world.name(state)}** has "
            f"{counted(len(rows), 'outcome')}, "
            f"with an expected reward of {reward}. Click any {world.noun} to see its transitions.",
            partial(legend.exports, world),
        )
    with left:
        picking.state_picker(view, _figure(world, state, world.action_names.index(action)), world)
    notes.one_map_footnote(world)
    for _ in show.folded("The whole model", "environment.model"):
        columns = {"cell": "state", "move": "action", "next_cell": "next state"}
        table = model_frame(world)[[*columns, "reward", "probability"]]
        show.table(table.rename(columns=columns).rename(columns=str.capitalize))
