"""Results as data frames, for the page and for CSV."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gridrl.experiments.replay import Replay
from gridrl.experiments.results import Result
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array
from gridrl.reading import as_text, table_text
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.episodes import COLUMNS, Episodes, named_rows
from gridrl.worlds.roles.names import Columns

UPDATE_FIELDS = ("action", "kind", "old", "target", "error", "step_size", "new")


def values_frame(result: Result) -> pd.DataFrame:
    return _by_state(result, result.by_state.values, ["value"])


def q_frame(result: Result) -> pd.DataFrame:
    return _by_state(result, result.by_state.q, result.world.names.actions)


def policy_frame(result: Result) -> pd.DataFrame:
    return _by_state(result, result.by_state.policy, result.world.names.actions)


def state_frame(world: AnyWorld, **columns: Array) -> pd.DataFrame:
    """These arrays by state, beside the columns that say which state each row is."""
    return _frame(world.names.columns(world.nonterminal, list(columns.items())))


def _by_state(result: Result, numbers: Array, names: Sequence[str]) -> pd.DataFrame:
    """`numbers` has a row for each state, and a column for each of the `names`."""
    by_column = numbers.reshape(-1, len(names)).T
    columns = list(zip(names, by_column, strict=True))
    if isinstance(result, Run):
        columns.append(("learned", result.by_state.known))
    return _frame(result.world.names.columns(result.world.nonterminal, columns))


def _frame(columns: Columns) -> pd.DataFrame:
    """Two columns may share a name, so they are numbered first and named afterwards."""
    names = [name for name, _ in columns]
    contents = [content for _, content in columns]
    numbered = pd.DataFrame(dict(enumerate(contents)))
    return numbered.set_axis(names, axis="columns")


def result_tables(result: Result) -> dict[str, Callable[[], pd.DataFrame]]:
    """By title, a function that makes each of a result's tables when it is wanted."""
    return {
        "Values": partial(values_frame, result),
        "Q": partial(q_frame, result),
        "Policy": partial(policy_frame, result),
    }


def stacked(frames: Mapping[Any, pd.DataFrame], *names: str) -> pd.DataFrame:
    """The frames one under another. Their keys come first, in columns with these `names`."""
    joined = pd.concat(frames, names=[*names, None])
    with_keys = joined.reset_index(list(names), allow_duplicates=True)
    return with_keys.reset_index(drop=True)


def episodes_frame(run: Run) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "episode": range(1, len(run.steps) + 1),
            "return": run.returns,
            "steps": run.steps,
            "largest_change": run.changes,
            "cut": run.cut,
        }
    )


def updates_frame(replay: Replay) -> pd.DataFrame:
    """A row for each update. Steps count from 1, as on the page."""
    world = replay.world
    rows = []
    for update in replay:
        fields = [getattr(update, name) for name in UPDATE_FIELDS]
        rows.append((update.step + 1, world.names.stored(update.state), *fields))
    return pd.DataFrame(rows, columns=["step", world.names.noun, *UPDATE_FIELDS])


def counted_frame(run: Run) -> pd.DataFrame:
    """T(s, a, s′) and R(s, a, s′), as they are counted from the run's steps."""
    steps = experience_frame(run.first_world, run.episodes())
    steps = steps.dropna(subset="reward")  # such a row only names the next action
    steps = steps.fillna({"action": ""})  # or grouping would drop a step that has no action
    outcomes = steps.groupby(["state", "action", "next state"], sort=False)
    table = outcomes.reward.agg(count="size", reward="mean").reset_index()

    pairs = table.groupby(["state", "action"], sort=False)
    tries = pairs["count"].transform("sum")
    # The outcomes of a pair stand together, and the pairs are in the order of their first tries.
    order = pairs.ngroup().argsort(kind="stable")
    table.insert(3, "probability", table["count"] / tries)
    return table.iloc[order].reset_index(drop=True)


def result_frame(result: Result) -> pd.DataFrame:
    """By state name: the value, the policy's actions, and any Q."""
    world = result.world
    tables = result.by_state
    names = np.array(world.names.actions)
    actions = ["/".join(names[arrows]) for arrows in tables.arrows]
    columns = {"value": tables.values, "action": actions}
    if not np.isnan(tables.q).all():
        for name, q in zip(names, tables.q.T, strict=True):
            columns[f"Q({name})"] = q
    index = pd.Index(world.names.labels(world.nonterminal), name="state", tupleize_cols=False)
    return pd.DataFrame(columns, index)


def experience_frame(world: AnyWorld, episodes: Episodes, first: int = 1) -> pd.DataFrame:
    """A row for each step. The episodes are numbered from `first`."""
    return pd.DataFrame(named_rows(world, episodes, first), columns=list(COLUMNS))


def csv_of(table: pd.DataFrame) -> bytes:
    """A file that a spreadsheet opens rightly: marked as UTF-8, with no cell that is a formula."""
    cells = table.astype(object).where(table.notna(), "")  # NaN becomes a blank
    rows = [table.columns, *cells.to_numpy()]
    text = table_text(map(as_text, row) for row in rows)
    return text.encode("utf-8-sig")
