"""Environment: the map with its legend, and what one action can lead to."""

from html import escape
from urllib.parse import quote

import streamlit as st

from gridrl.charts import grids, palette
from gridrl.charts.figure import Figure
from gridrl.charts.scene import Scene
from gridrl.experiments import tables
from gridrl.ui import picking, show, snippets, state
from gridrl.ui.cache import cached
from gridrl.ui.controls import View
from gridrl.ui.header import Takeaway
from gridrl.wording import number
from gridrl.worlds.describing import counts, kind_text, kinds_in_use, role, rules_sentence
from gridrl.worlds.model import model_of
from gridrl.worlds.naming import Board
from gridrl.worlds.presets import PRESETS
from gridrl.worlds.world import START, Position

MOST_KINDS = 8  # in the legend; tooltips name the rest


@show.cached_figure
def map_figure(board: Board, tallest: int = 470) -> Figure:
    return Scene(board).figure(tallest)


def blindfolded(view: View) -> bool:
    return view["tab"] == "drive" and view["blindfold"]


def sentence(board: Board, view: View) -> str:
    if blindfolded(view):
        return "Blindfolded, you know what a learner does: where you are, and what each step paid."
    return rules_sentence(board.world)


def takeaway(board: Board) -> Takeaway:
    code = snippets.snippet(board.world, snippets.printed("gridrl.solve(world)"))
    return Takeaway(code, {"Model": lambda: tables.model_frame(board.world)})


def overview(board: Board) -> None:
    left, right = st.columns([5, 2], gap="medium")
    show.chart(map_figure(board), left)
    right.html(_legend(board))
    preset = state.settings()["preset"]
    source = f" Source: {PRESETS[preset].source}." if preset else ""
    right.caption(f"Cells are named by {board.key}.{source}")


@cached
def _legend(board: Board) -> str:
    def line(fill: str, drawing: str, text: str) -> str:
        svg = f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='-1.6 -1.6 3.2 3.2'>{drawing}</svg>"
        style = f"background-color:{fill};background-image:url(data:image/svg+xml,{quote(svg)})"
        return f'<i style="{style}"></i><span>{escape(text)}</span>'

    def icon(name: str, ink: str) -> str:
        return f"<path d='{palette.ICONS[name]}' fill='{ink}'/>"

    world, tally, lines = board.world, counts(board.world), []
    if world.find(START):
        letter = "<text x='-.5' y='.5' style='font: 1.5px sans-serif' fill='white'>S</text>"
        lines.append(
            line(palette.FLOOR, f"<circle r='1.1' fill='{palette.INK}'/>{letter}", "Start")
        )
    for kind in list(dict.fromkeys(kinds_in_use(world).values()))[:MOST_KINDS]:
        what = role(world, kind)
        ink = palette.INK if what == "mud" else palette.PAPER
        lines.append(line(palette.ROLES[what], icon(what, ink), kind_text(board, kind)))
    if tally["Walls"]:
        lines.append(line(palette.WALL, "", "Wall: a move into it stays put"))
    if world.wind:
        lines.append(
            line(palette.FLOOR, icon("wind", palette.WIND), "Wind: pushes a move from here")
        )
    figures = " · ".join(
        f"<b>{count:,}</b>&nbsp;{name[: -1 if count == 1 else None].lower()}"
        for name, count in tally.items()
    )
    return f'<p>{figures}</p><div class="legend">{"".join(lines)}</div>'


@show.cached_figure
def _landings(board: Board, cell: Position, action: int) -> Figure:
    scene = Scene(board)
    grids.add_landings(scene, cell, action)
    return scene.figure(430)


def moves(board: Board, view: View) -> None:
    left, right = show.grid_and_panel(board)
    world, model = board.world, model_of(board.world)
    names = [*map(board.name, model.positions), "the end"]
    with right:
        with st.container(horizontal=True):
            cell = picking.cell_box(view, board)
            action = view.among("action", {a: a.capitalize() for a in world.actions}, "buttons")
        rows = model.transitions(model.states[cell], world.actions.index(action))
        st.markdown(f"$P(s' \\mid s, a)$ for **{action}** from **{board.name(cell)}**")
        lines = []
        for row in rows:
            lands = names[row.next_state]
            if lands != board.name(row.arrival) and row.arrival != cell:
                lands = f"{board.name(row.arrival)}, then {lands}"
            lines.append(
                f"| {lands} | {number(row.probability)} | {number(row.reward, sign='+')} |"
            )
        total = f"| **Sum** | **{number(sum(row.probability for row in rows))}** | |"
        st.markdown("\n".join(["| Lands in | Probability | Reward |", "|:-|-:|-:|", *lines, total]))
    with left:
        picking.cell_grid(view, board, _landings(board, cell, world.actions.index(action)))
    if (whole := show.folded("The whole model", "environment.model")).open:
        table = tables.model_frame(world)
        for column, labels in (("state", names), ("action", world.actions), ("next_state", names)):
            table[column] = (
                table[column].astype("category").cat.rename_categories(labels.__getitem__)
            )
        with whole:
            show.table(table.rename(columns=lambda name: name.replace("_", " ").capitalize()))
