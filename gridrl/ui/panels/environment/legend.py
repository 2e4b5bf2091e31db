"""The key to a map."""

from html import escape
from urllib.parse import quote as url_quote

from gridrl.charts import palette
from gridrl.experiments.tables import model_frame
from gridrl.ui import show, snippets
from gridrl.ui.server.cache import cached
from gridrl.worlds.grid.describing import kind_text, kinds_in_use, role
from gridrl.worlds.naming import Board
from gridrl.worlds.world import WALL

MOST_KINDS = 6  # tooltips name the rest


def _line(fill: str, drawing: str, text: str) -> str:
    svg = f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='-1.6 -1.6 3.2 3.2'>{drawing}</svg>"
    style = f"background-color:{fill};background-image:url(data:image/svg+xml,{url_quote(svg)})"
    return f'<i style="{style}"></i><span>{escape(text)}</span>'


def _icon(name: str, ink: str) -> str:
    return f"<path d='{palette.ICONS[name]}' fill='{ink}'/>"


@cached
def legend_html(board: Board) -> str:
    world = board.world
    lines = [_line(palette.FLOOR, f"<circle r='1' fill='{palette.ACCENT}'/>", "The agent")]
    for kind in list(dict.fromkeys(kinds_in_use(world).values()))[:MOST_KINDS]:
        what = role(world, kind)
        ink = palette.INK if what == "mud" else palette.PAPER
        lines.append(_line(palette.ROLES[what], _icon(what, ink), kind_text(board, kind)))
    if world.find(WALL):
        lines.append(_line(palette.WALL, "", "Wall: a move into it stays put"))
    if world.wind:
        lines.append(
            _line(palette.FLOOR, _icon("wind", palette.WIND), "Wind: pushes a move from here")
        )
    return f'<div class="legend">{"".join(lines)}</div>'


def exports(board: Board) -> show.Exports:
    code = snippets.snippet(board.world, snippets.printed("gridrl.solve(world)"))
    return show.Exports(code, {"Model": lambda: model_frame(board.world)})
