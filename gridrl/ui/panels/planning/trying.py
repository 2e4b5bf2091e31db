"""Experiments: the choice between the two experiments, `flips` and `race`."""

import streamlit as st

from gridrl.settings.views import PlanningView, in_phase
from gridrl.ui.controls import control
from gridrl.ui.panels.planning import flips, race
from gridrl.worlds.base import AnyWorld

CHOICE_ROW = 48  # pixels of height


def panel(world: AnyWorld, view: PlanningView) -> None:
    world = in_phase(view.phase, world)
    top = st.container()
    if control(view, PlanningView.experiment, "buttons") == "flips":
        flips.panel(world, view, top, spare=CHOICE_ROW - 20)
    else:
        race.panel(world, view, top, spare=CHOICE_ROW)
