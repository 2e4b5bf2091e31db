"""Compare's sidebar: the entries, and what they share."""

from functools import partial

import streamlit as st

from gridrl.experiments.trials import make_entries
from gridrl.settings.learners import MAX_ENTRIES, Chosen
from gridrl.settings.views import CompareView
from gridrl.ui import show, sidebar
from gridrl.ui.controls import control
from gridrl.ui.panels.compare.comparisons import CompareRequest
from gridrl.ui.session.state import Session


def controls(session: Session, view: CompareView) -> CompareRequest:
    chosen, request = session.settings.learners.entries, CompareRequest.of(session.settings)
    for item, entry in zip(chosen, make_entries(request.entries, {}), strict=True):
        _entry(session, item, entry.label)
    if len(chosen) < MAX_ENTRIES:
        key = f"entries.{len(chosen)}.add"  # a second click on the same button finds it gone
        add = partial(_add, session)
        st.button("Add an entry", key=key, icon=":material/add:", on_click=add, type="tertiary")
    episodes, seeds = st.columns(2, gap="xsmall")
    with episodes:
        if view.total_steps:
            control(view, CompareView.total_steps)
        else:
            control(view, CompareView.episodes)
    with seeds:
        control(view, CompareView.seeds)
    for _ in show.folded("Seed and step cap", "compare.more"):
        control(view, CompareView.seed)
        control(view, CompareView.max_steps)
        if not view.total_steps:
            control(view, CompareView.total_steps)
    return request


def _entry(session: Session, item: Chosen, label: str) -> None:
    """Keys follow the entry itself, so a new label or a removal disturbs no other widget."""
    scope, is_open = f"entry.{item.serial}", session.open_entry == item.serial
    icon = ":material/expand_more:" if is_open else ":material/chevron_right:"
    toggle = partial(setattr, session, "open_entry", None if is_open else item.serial)
    st.button(show.plain(label), key=scope, icon=icon, on_click=toggle, width="stretch", wrap=True)
    if is_open:
        with st.container(border=True):
            sidebar.learner(item, scope)
            if len(session.settings.learners.entries) > 1:
                st.button("Remove", key=f"{scope}.remove", on_click=_remove, args=(session, item))


def _add(session: Session) -> None:
    entries = session.settings.learners.entries
    entries.append(Chosen(entries[-1].algorithm, dict(entries[-1].given)))
    session.open_entry = entries[-1].serial


def _remove(session: Session, item: Chosen) -> None:
    learners = session.settings.learners
    learners.entries = [other for other in learners.entries if other is not item] or [item]
