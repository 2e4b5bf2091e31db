"""Compare: learners side by side over many seeds, beside the optimum."""

from gridrl.ui import shell, show
from gridrl.ui.panels.compare import entries, progress_curves, routes, studies
from gridrl.ui.session import state

sidebar_top = shell.enter()
session = state.session()
view = session.settings.compare
with sidebar_top:
    request = entries.controls(session, view)

show.tabs(
    view,
    {
        "policies": lambda: routes.panel(request, view),
        "curves": lambda: progress_curves.panel(request, view),
        "study": lambda: studies.panel(request, view),
    },
)
