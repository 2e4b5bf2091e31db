"""Environment: a sampled trajectory, and driving the agent by hand."""

import streamlit as st

from gridrl.charts import grids
from gridrl.exact.policies import ARROWS
from gridrl.experiments import walking
from gridrl.experiments.walking import running_returns, walk_on
from gridrl.ui import show
from gridrl.ui.controls import View
from gridrl.ui.settings import MAX_DRIVE
from gridrl.wording import counted, number
from gridrl.worlds.naming import Board
from gridrl.worlds.sampling import Move

LONGEST_TRAJECTORY = 200
_KEYS = {"up": "Up", "right": "Right", "down": "Down", "left": "Left"}


def _lands(board: Board, move: Move) -> str:
    return board.name(move.next_cell) if move.next_cell else "end"


def trajectory(board: Board, view: View) -> None:
    left, right = show.grid_and_panel(board)
    with right:
        with st.container(horizontal=True):
            policy, seed = view.control("policy"), view.control("seed")
        moves = walking.trajectory(board.world, policy, seed, LONGEST_TRAJECTORY)
        returns = running_returns(moves, board.world.gamma)
        slips = counted(sum(move.action != move.direction for move in moves), "slip")
        how = "is cut off" if moves[-1].next_cell else "ends"
        st.markdown(
            f"It {how} after **{counted(len(moves), 'step')}** and {slips}, with a discounted "
            f"return of **{number(returns[-1])}**."
        )
        rows = [
            {"t": t, "From": board.name(m.cell), "Meant": m.action, "Went": m.direction}
            | {"To": _lands(board, m), "Reward": number(m.reward), "Return so far": number(G)}
            for t, (m, G) in enumerate(zip(moves, returns, strict=True))
        ]
        show.table(rows, 7)
    show.chart(show.pack(grids.path(board, moves, moves[-1].next_cell)), left)


def drive(board: Board, view: View) -> None:
    world = board.world
    moves, at = walking.drive(world, [], view["seed"], walk_on(world, view["walk"]))

    # The tab or the menu that led here would otherwise keep the arrow keys for itself.
    show.script("setTimeout(() => document.activeElement.blur(), 100)")

    def append(action: int) -> None:
        earlier = walk_on(world, view["walk"])
        view.values["walk"] = walking.drive(world, [action], view["seed"], earlier)[0][:MAX_DRIVE]

    left, right = show.grid_and_panel(board)
    with right:
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
            for index, action in enumerate(world.actions):
                st.button(
                    ARROWS[action] if "-" in action else action.capitalize(),
                    key=f"drive.{action}",
                    shortcut=_KEYS.get(action),
                    on_click=append,
                    args=(index,),
                    disabled=len(moves) >= MAX_DRIVE,
                )
        with st.container(horizontal=True, vertical_alignment="center"):
            blind = view.control("blindfold")
            st.button("Start again", on_click=lambda: view.values.update(walk=[]))
        st.markdown(_drive_sentence(moves, world.gamma))
        if moves:
            rows = [
                {
                    "s": board.name(m.cell),
                    "a": m.action,
                    "r": number(m.reward),
                    "s′": _lands(board, m),
                }
                for m in reversed(moves)
            ]
            show.table(rows, 6)
    show.chart(show.pack(grids.path(board, moves, at, blind)), left)


def _drive_sentence(moves: list[Move], gamma: float) -> str:
    if not moves:
        return "Press an arrow key, or a button."
    began = max((t + 1 for t, move in enumerate(moves[:-1]) if not move.next_cell), default=0)
    earned = running_returns(moves[began:], gamma)
    so_far = f"**{counted(len(earned), 'step')}**, return **{number(earned[-1])}**"
    full = f" That is the limit of {MAX_DRIVE} moves." if len(moves) >= MAX_DRIVE else ""
    if moves[-1].next_cell:
        return f"This episode so far: {so_far}. The newest step is on top.{full}"
    return f"The episode ended: {so_far}. A new one begins.{full}"
