"""Results as long tables, for the page and for CSV."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from gridrl.experiments.replay import Replay
from gridrl.experiments.results import Result
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array
from gridrl.reading import as_text, table_text
from gridrl.worlds.base import AnyWorld, Columns
from gridrl.worlds.episodes import COLUMNS, Episodes, named_rows


def values_frame(result: Result) -> pd.DataFrame:
    return _by_state(result, result.by_state.values, ["value"])


def q_frame(result: Result) -> pd.DataFrame:
    return _by_state(result, result.by_state.q, result.world.action_names)


def policy_frame(result: Result) -> pd.DataFrame:
    return _by_state(result, result.by_state.policy, result.world.action_names)


def state_frame(world: AnyWorld, **columns: Array) -> pd.DataFrame:
    return _frame(world.state_columns(list(columns.items())))


def _by_state(result: Result, numbers: Array, names: Sequence[str]) -> pd.DataFrame:
    columns = list(zip(names, numbers.reshape(-1, len(names)).T, strict=True))
    if isinstance(result, Run):
        columns.append(("learned", result.by_state.known))
    return _frame(result.world.state_columns(columns))


def _frame(columns: Columns) -> pd.DataFrame:
    names, entries = zip(*columns, strict=True)
    return pd.DataFrame(dict(enumerate(entries))).set_axis(list(names), axis="columns")


def result_tables(result: Result) -> dict[str, Callable[[], pd.DataFrame]]:
    frames = {"Values": values_frame, "Q": q_frame, "Policy": policy_frame}
    return {name: partial(frame, result) for name, frame in frames.items()}


def stacked(frames: Mapping[Any, pd.DataFrame], *names: str) -> pd.DataFrame:
    """One under another, with their keys in the first columns."""
    return (
        pd.concat(frames, names=[*names, None])
        .reset_index(list(names), allow_duplicates=True)
        .reset_index(drop=True)
    )


def episodes_frame(run: Run) -> pd.DataFrame:
    columns = {"return": run.returns, "steps": run.steps, "largest_change": run.changes}
    return pd.DataFrame({"episode": range(len(run.steps)), **columns, "cut": run.cut})


def updates_frame(replay: Replay) -> pd.DataFrame:
    """Steps count from 1, as on the page."""
    fields = "action", "kind", "old", "target", "error", "step_size", "new"
    rows = [
        (update.step + 1, replay.world.name(update.state), *attrgetter(*fields)(update))
        for update in replay
    ]
    return pd.DataFrame(rows, columns=["step", replay.world.noun, *fields])


def counted_frame(run: Run) -> pd.DataFrame:
    """T(s, a, s′) and R(s, a, s′), as they are counted from the run's steps."""
    steps = experience_frame(run.first_world, run.episodes()).dropna(subset="reward")
    outcomes = steps.fillna({"action": ""}).groupby(["state", "action", "next state"], sort=False)
    table = outcomes.reward.agg(count="size", reward="mean").reset_index()
    tries = table.groupby(["state", "action"])["count"].transform("sum")
    table.insert(3, "probability", table["count"] / tries)
    by_pair = table.groupby(["state", "action"], sort=False).ngroup().argsort(kind="stable")
    return table.iloc[by_pair].reset_index(drop=True)


def result_frame(result: Result) -> pd.DataFrame:
    world, tables = result.world, result.by_state
    names = np.array(world.action_names)
    columns = {"value": tables.values, "action": ["/".join(names[row]) for row in tables.arrows]}
    if not np.isnan(tables.q).all():
        columns |= {f"Q({name})": q for name, q in zip(names, tables.q.T, strict=True)}
    index = pd.Index(world.labels, name="state", tupleize_cols=False)
    return pd.DataFrame(columns, index)


def experience_frame(world: AnyWorld, episodes: Episodes, first: int = 0) -> pd.DataFrame:
    return pd.DataFrame(named_rows(world, episodes, first), columns=list(COLUMNS))


def csv_of(table: pd.DataFrame) -> bytes:
    """As a spreadsheet opens it rightly: marked as UTF-8, and with no cell that is a formula."""
    rows = [table.columns, *table.astype(object).where(table.notna(), "").to_numpy()]
    return table_text(map(as_text, row) for row in rows).encode("utf-8-sig")
