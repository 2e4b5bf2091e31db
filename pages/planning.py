"""Planning: solving the world exactly, with its model in hand."""

import streamlit as st

from gridrl.ui import header, shell, show, state
from gridrl.ui.controls import View
from gridrl.ui.panels import backups, plans, policies

shell.enter()
board, view = state.board(), View("planning")

with st.sidebar:
    request = plans.controls(board, view)
answer = plans.answer(request)

if view["tab"] == "paint":
    policies.painted_headline(board, view)
else:
    header.headline(answer.sentence, lambda: plans.takeaway(request), plans.caption(request, view))
show.tabs(
    view,
    {
        "values": lambda: plans.values(answer),
        "playback": lambda: plans.history(request),
        "backup": lambda: backups.panel(request, view),
        "race": lambda: plans.race(board, view),
        "flips": lambda: policies.flips(board, view),
        "paint": lambda: policies.paint(board, view),
    },
)
