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
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.episodes import COLUMNS, TERMINAL, Episodes, named_rows


def values_frame(result: Result) -> pd.DataFrame:
    return _by_state(result, result.by_state.values, ["value"])


def q_frame(result: Result) -> pd.DataFrame:
    return _by_state(result, result.by_state.q, result.world.action_names)


def policy_frame(result: Result) -> pd.DataFrame:
    return _by_state(result, result.by_state.policy, result.world.action_names)


def state_frame(world: AnyWorld, **columns: Array) -> pd.DataFrame:
    """A row for each state, with its key and its name around these columns."""
    keys = pd.DataFrame(world.key_columns(), range(len(world.nonterminal)))
    return keys.assign(**columns, **{world.noun: list(map(world.name, world.nonterminal))})


def _by_state(result: Result, numbers: Array, names: Sequence[str]) -> pd.DataFrame:
    columns = dict(zip(names, numbers.reshape(-1, len(names)).T, strict=True))
    if isinstance(result, Run):
        columns["learned"] = result.by_state.known
    return state_frame(result.world, **columns)


def result_tables(result: Result) -> dict[str, Callable[[], pd.DataFrame]]:
    frames = {"Values": values_frame, "Q": q_frame, "Policy": policy_frame}
    return {name: partial(frame, result) for name, frame in frames.items()}


def stacked(frames: Mapping[Any, pd.DataFrame], *names: str) -> pd.DataFrame:
    """One under another, with their keys in the first columns."""
    return pd.concat(frames, names=[*names, None]).reset_index(list(names)).reset_index(drop=True)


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


def model_frame(world: AnyWorld) -> pd.DataFrame:
    """Every P(s′, r | s, a) above 0, by number and by name. The end is the last state."""
    pair, next_state, probability, reward = world.model.listed()
    state, action = np.divmod(pair, len(world.actions))
    keys = {"state": state, "action": action, "next_state": next_state, "reward": reward}
    frame = pd.DataFrame(keys | {"probability": probability}).groupby([*keys]).sum().reset_index()
    names = pd.Index([*map(world.name, world.nonterminal), TERMINAL])
    return frame.assign(
        cell=pd.Categorical.from_codes(frame.state, names),
        move=pd.Categorical.from_codes(frame.action, pd.Index(world.action_names)),
        next_cell=pd.Categorical.from_codes(frame.next_state, names),
    )


def experience_frame(world: AnyWorld, episodes: Episodes, first: int = 0) -> pd.DataFrame:
    return pd.DataFrame(named_rows(world, episodes, first), columns=list(COLUMNS))
