"""What the Environment tabs share: the world's picture, its legend and its exports."""

from collections.abc import Sequence
from html import escape
from urllib.parse import quote as url_quote

from gridrl.charts import grids
from gridrl.charts.figure import Figure
from gridrl.charts.palette import LegendEntry
from gridrl.experiments.solving import solve
from gridrl.mdp.model import MOST_LISTED
from gridrl.ui import show, snippets
from gridrl.ui.server.cache import cached
from gridrl.worlds.base import AnyWorld, State


@show.cached_figure
def canvas(world: AnyWorld, overlay: bool = False, waiting: Sequence[State] = ()) -> Figure:
    """`overlay` adds the optimum. The `waiting` cells are a teleport with no destination yet."""
    optimum = solve(world) if overlay else None
    return grids.selection(world, waiting, optimum)


def _line(entry: LegendEntry) -> str:
    fill, text, icon, ink = entry
    drawing = f"<path d='{icon}' fill='{ink}'/>"
    svg = f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='-1.6 -1.6 3.2 3.2'>{drawing}</svg>"
    style = f"background-color:{fill};background-image:url(data:image/svg+xml,{url_quote(svg)})"
    return f'<i style="{style}"></i><span>{escape(text)}</span>'


@cached
def legend_html(world: AnyWorld, agent: bool = True) -> str:
    entries = grids.legend(world)
    if not agent:
        entries = entries[1:]  # the agent's entry comes first
    lines = "".join(map(_line, entries))
    return f'<div class="legend">{lines}</div>'


def is_listed(world: AnyWorld) -> bool:
    """Whether the world's model is small enough to list as a table."""
    return world.model.n_outcomes <= MOST_LISTED


def exports(world: AnyWorld) -> show.Exports:
    code = snippets.snippet(world, snippets.printed(values="gridrl.solve(world).values"))
    tables = {"Model": world.table} if is_listed(world) else {}
    return show.Exports(code, tables)
