"""Compare's sidebar: the entries, and what they share."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from gridrl.experiments.bandits import idle_limits, with_book_names, worded, worded_parameter
from gridrl.experiments.trials import make_entries
from gridrl.settings.learners import MAX_ENTRIES, Chosen
from gridrl.settings.views import CompareView
from gridrl.ui import show, sidebar
from gridrl.ui.controls import control
from gridrl.ui.panels.compare.comparisons import CompareRequest
from gridrl.ui.session.state import Session
from gridrl.worlds.base import AnyWorld


@dataclass
class _OpenEntry:
    serial: int | None = None  # of the entry whose settings are on show


def controls(session: Session, view: CompareView) -> CompareRequest:
    request = CompareRequest.of(session.settings)
    entries = session.settings.learners.entries
    named = with_book_names(request.world, make_entries(request.entries, {}))
    labels = [entry.label for entry in named]
    for entry, label in zip(entries, labels, strict=True):
        _entry(session, entry, label)
    if len(entries) < MAX_ENTRIES:
        # The key changes with the number of entries, so a double click adds only one entry.
        key = f"entries.{len(entries)}.add"
        add = partial(_add, session)
        st.button("Add an entry", key=key, icon=":material/add:", on_click=add, type="tertiary")
    _shared_controls(request.world, view)
    return request


def _shared_controls(world: AnyWorld, view: CompareView) -> None:
    """A run is limited by episodes or by steps. The limit that is in force is on show."""
    left, right = st.columns(2, gap="xsmall")
    with left:
        if view.total_steps:
            control(view, CompareView.total_steps)
        else:
            episodes = worded_parameter(world, CompareView.episodes.parameter)
            control(view, CompareView.episodes, parameter=episodes)
    with right:
        control(view, CompareView.seeds)
    idle = idle_limits(world, view.total_steps)
    if folded := show.folded(worded(world, "Seed and step cap"), "compare.more"):
        with folded:
            control(view, CompareView.seed)
            if "max_steps" not in idle:
                control(view, CompareView.max_steps)
            if "total_steps" not in idle and not view.total_steps:
                control(view, CompareView.total_steps)


def _entry(session: Session, entry: Chosen, label: str) -> None:
    """Keys follow the entry itself, so a new label or a removal disturbs no other widget."""
    scope = f"entry.{entry.serial}"
    is_open = session.panel_state(_OpenEntry).serial == entry.serial

    def toggle() -> None:
        session.panel_state(_OpenEntry).serial = None if is_open else entry.serial

    icon = ":material/expand_more:" if is_open else ":material/chevron_right:"
    st.button(show.plain(label), key=scope, icon=icon, on_click=toggle, width="stretch", wrap=True)
    if is_open:
        with st.container(border=True):
            sidebar.learner(entry, scope)
            if len(session.settings.learners.entries) > 1:
                st.button("Remove", key=f"{scope}.remove", on_click=_remove, args=(session, entry))


def _add(session: Session) -> None:
    entries = session.settings.learners.entries
    last = entries[-1]
    copy = Chosen(last.algorithm, dict(last.given))
    entries.append(copy)
    session.panel_state(_OpenEntry).serial = copy.serial


def _remove(session: Session, entry: Chosen) -> None:
    learners = session.settings.learners
    others = [other for other in learners.entries if other is not entry]
    if others:  # the only entry is never removed
        learners.entries = others
