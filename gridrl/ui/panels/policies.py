"""Planning: where the best policy flips, and a policy painted by hand."""

import streamlit as st

from gridrl.charts import playback
from gridrl.charts.grids import value_scene
from gridrl.exact.evaluation import evaluate
from gridrl.exact.flips import RULE, policy_flips
from gridrl.exact.linear_system import DENSE_STATES
from gridrl.exact.optimum import solve
from gridrl.exact.policies import ARROWS
from gridrl.exact.remarks import trapped_sentence
from gridrl.ui import header, picking, show, snippets
from gridrl.ui.cache import cached
from gridrl.ui.controls import View
from gridrl.wording import counted, number
from gridrl.worlds.model import model_of
from gridrl.worlds.naming import Board
from gridrl.worlds.world import Position, World

_RANGES = {"step_reward": (-2.0, 0.0), "gamma": (0.0, 1.0), "noise": (0.0, 1.0)}


@cached
def _flips(board: Board, rule: str, low: float, high: float) -> tuple[show.Packed, str]:
    most = 30 if model_of(board.world).n_states < DENSE_STATES else 8
    found = policy_flips(board.world, rule, low, high, max_flips=most)
    points = ", ".join(f"{point:.4f}".replace("-", "−") for point in found.points)
    text = f"The best policy flips **{counted(len(found.points), 'time')}**, at {points}."
    if not found.points:
        text = "One policy is best over this whole range."
    if not found.complete:
        text += (
            f" The search stopped at {number(found.stretches[-1].high)}. Raise **From** to go on."
        )
    return show.pack(playback.flips(found, rule, board=board)), text


def flips(board: Board, view: View) -> None:
    left, right = st.columns([2, 1], gap="medium")
    with right:
        rule = view.show(RULE, view["rule"], resets=["low", "high"])
        low, high = (
            view.show(view.declared[name], usual if view[name] is None else view[name])
            for name, usual in zip(("low", "high"), _RANGES[rule], strict=True)
        )
        figure, text = _flips(board, rule, low, high)
        st.markdown(text)
    show.chart(figure, left)


def _fitted(painted: str, world: World) -> list[str]:
    """The painted arrows, made to fit a world that may have changed. The rest is its first move."""
    (rows, columns), arrows = world.shape, [ARROWS[action] for action in world.actions]
    lines = (painted.split() + [""] * rows)[:rows]
    return [
        "".join(a if a in arrows else arrows[0] for a in line[:columns].ljust(columns))
        for line in lines
    ]


@cached
def _painted(board: Board, rows: list[str]) -> tuple[show.Packed, str]:
    result, best = evaluate(board.world, rows), solve(board.world)
    text = (
        f"Your policy is worth **{number(result.start_value)}** from the start, and the best one "
        f"**{number(best.start_value)}**. {trapped_sentence(board, result.policy)}"
    )
    return show.pack(value_scene(board, result, "", None).figure(brush=True)), text


def painted_headline(board: Board, view: View) -> None:
    rows = _fitted(view["painted"], board.world)

    def takeaway() -> header.Takeaway:
        call = snippets.call("evaluate", "world", repr(rows))
        lines = [f"mine = {call}", "print(mine.start_value)", snippets.printed("mine")]
        tables = header.result_tables(evaluate(board.world, rows))
        return header.Takeaway(snippets.snippet(board.world, *lines), tables)

    header.headline(_painted(board, rows)[1], takeaway)


def paint(board: Board, view: View) -> None:
    world, rows = board.world, _fitted(view["painted"], board.world)
    left, right = st.columns([3, 2], gap="medium")
    with right:
        action = view.among("action", {a: a.capitalize() for a in world.actions}, "buttons")
        st.caption("Click a cell, or drag a rectangle, to give it this arrow.")
        figure, _ = _painted(board, rows)

    def stroke(cells: list[Position]) -> None:
        grid = [list(row) for row in rows]
        for row, column in cells:
            grid[row][column] = ARROWS[action]
        view.values["painted"] = " ".join(map("".join, grid))

    with left:
        picking.clickable(figure, stroke, board)
