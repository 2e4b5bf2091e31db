"""Results as long tables, for the page and for CSV. Cells appear as numbers, never as map text."""

import numpy as np
import pandas as pd

from gridrl.exact.results import Result
from gridrl.experiments.training import Run
from gridrl.worlds.episodes import COLUMNS, Episodes, named_rows
from gridrl.worlds.model import Array, model_of
from gridrl.worlds.naming import Board
from gridrl.worlds.world import World


def values_frame(result: Result) -> pd.DataFrame:
    return _by_state(result, result.values[..., None], ["value"])


def q_frame(result: Result) -> pd.DataFrame:
    return _by_state(result, result.q, list(result.world.actions))


def policy_frame(result: Result) -> pd.DataFrame:
    return _by_state(result, result.policy, list(result.world.actions))


def episodes_frame(run: Run) -> pd.DataFrame:
    columns = {"return": run.returns, "steps": run.steps, "largest_change": run.changes}
    return pd.DataFrame({"episode": range(len(run.steps)), **columns, "cut": run.cut})


def model_frame(world: World) -> pd.DataFrame:
    """Every P(s′, r | s, a) above 0, with states as numbers. The end is the last state."""
    model = model_of(world)
    action, outcome = np.nonzero(model.probabilities)
    frame = pd.DataFrame({
        "state": np.tile(np.arange(model.n_states), len(action)),
        "action": np.repeat(action, model.n_states),
        "next_state": model.next_states[outcome].ravel(),
        "reward": model.outcome_rewards[outcome].ravel(),
        "probability": np.repeat(model.probabilities[action, outcome], model.n_states),
    })  # fmt: skip
    return frame.groupby(["state", "action", "next_state", "reward"]).sum().reset_index()


def with_cell_names(table: pd.DataFrame, board: Board) -> pd.DataFrame:
    """A table of cells or of states, with the names that a page gives them."""
    if "row" in table:
        return table.assign(cell=list(map(board.name, zip(table.row, table.column, strict=True))))
    if "next_state" not in table:
        return table
    names = [*map(board.name, model_of(board.world).positions), "terminal"]
    return table.assign(
        cell=pd.Categorical.from_codes(table.state, pd.Index(names)),
        move=pd.Categorical.from_codes(table.action, pd.Index(board.world.actions)),
        next_cell=pd.Categorical.from_codes(table.next_state, pd.Index(names)),
    )


def _by_state(result: Result, grid: Array, names: list[str]) -> pd.DataFrame:
    model = model_of(result.world)
    cells = pd.DataFrame(model.positions, columns=["row", "column"])
    frame = cells.join(pd.DataFrame(model.from_grid(grid), columns=names))
    if isinstance(result, Run):
        frame["learned"] = model.from_grid(result.known)
    return frame


def experience_frame(board: Board, episodes: Episodes, first: int = 0) -> pd.DataFrame:
    return pd.DataFrame(named_rows(board, episodes, first), columns=list(COLUMNS))
