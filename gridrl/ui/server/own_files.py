"""Telling a visitor that the server runs an earlier version of a file of learners."""

import streamlit as st

from gridrl.experiments.own_learners import FILES
from gridrl.ui import show


def warn_of_edits() -> None:
    for file in FILES:
        if file.is_outdated:
            text = (
                f"{file.path.name} has changed, and its learners here are still the old ones. "
                "Restart gridrl to run the new ones."
            )
            st.warning(show.plain(text))
