"""Transitions: what one action in one state can lead to."""

from functools import partial

import streamlit as st

from gridrl.charts import grids
from gridrl.settings.views import EnvironmentView
from gridrl.ui import show
from gridrl.ui.panels import notes, picking
from gridrl.ui.panels.environment import legend
from gridrl.wording import counted, number
from gridrl.worlds.base import AnyWorld

MOST_LINES = 10
_figure = show.cached_figure(grids.landings)


def panel(world: AnyWorld, view: EnvironmentView) -> None:
    state, top = picking.chosen_state(view, world), st.container()
    left, right = st.columns([5, 2] if world.layout.is_wide else [3, 2], gap="medium")
    with right:
        action = picking.action_control(view, EnvironmentView.action, world, state)
        rows = world.transitions(state, world.action_names.index(action))
        lines = ["| Next state | Probability | Reward |", "|:-|-:|-:|"]
        for row in rows[:MOST_LINES]:
            lands = world.name(row.next_state)
            if row.arrival not in (row.next_state, state, None):
                lands = f"{world.name(row.arrival)}, then {lands}"
            reward = number(row.reward, sign="+")
            lines.append(f"| {show.plain(lands)} | {number(row.probability)} | {reward} |")
        if rest := rows[MOST_LINES:]:
            lines.append(
                f"| {len(rest):,} more | {number(sum(row.probability for row in rest))} | |"
            )
        st.markdown("\n".join(lines))
    with top:
        reward = number(sum(row.probability * row.reward for row in rows))
        show.headline(
            f"**{show.plain(action[0].upper() + action[1:])}** from "
            f"**{show.plain(world.name(state))}** has "
            f"{counted(len(rows), 'outcome')}, "
            f"with an expected reward of {reward}. Click any {world.noun} to see its transitions.",
            partial(legend.exports, world),
        )
    with left:
        figure = _figure(world, state, world.action_names.index(action))
        picking.state_picker(view, figure, world, EnvironmentView.action)
    notes.one_map_footnote(world)
    for _ in show.folded("The whole model", "environment.model") if legend.is_listed(world) else ():
        table = world.table()
        if "cell" in table:  # it has numbers too
            names = {"cell": "state", "move": "action", "next_cell": "next state"}
            table = table[[*names, "probability", "reward"]].rename(columns=names)
        show.table(table.rename(columns=str.capitalize))
