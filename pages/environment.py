"""Environment: what the world is, and how to make your own."""

from gridrl.ui import shell, show
from gridrl.ui.panels.environment import editor, play, transitions
from gridrl.ui.session import state

shell.enter()
session = state.session()
world = session.settings.named_world
view = session.settings.environment

show.tabs(
    view,
    {
        "play": lambda: play.panel(session, view),
        "transitions": lambda: transitions.panel(world, view),
        "edit": lambda: editor.panel(session, view),
    },
)
