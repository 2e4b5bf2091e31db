"""Planning: solving the world exactly, with its model in hand."""

from gridrl.ui import shell, show
from gridrl.ui.panels.planning import bellman, iterate, plans, trying, your_policy
from gridrl.ui.session import state

sidebar_top = shell.enter()
session = state.session()
world = session.settings.named_world
view = session.settings.planning
with sidebar_top:
    request = plans.controls(world, view)

show.tabs(
    view,
    {
        "iterate": lambda: iterate.panel(request),
        "backup": lambda: bellman.panel(request, view),
        "paint": lambda: your_policy.panel(session, view),
        "experiments": lambda: trying.panel(world, view),
    },
)
