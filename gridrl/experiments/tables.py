"""Results as long tables, for the page and for CSV."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gridrl.experiments.results import Result
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.episodes import COLUMNS, TERMINAL, Episodes, named_rows


def values_frame(result: Result) -> pd.DataFrame:
    return _by_state(result, result.by_state.values, ["value"])


def q_frame(result: Result) -> pd.DataFrame:
    return _by_state(result, result.by_state.q, result.world.actions)


def policy_frame(result: Result) -> pd.DataFrame:
    return _by_state(result, result.by_state.policy, result.world.actions)


def _by_state(result: Result, numbers: Array, names: Sequence[str]) -> pd.DataFrame:
    world = result.world
    keys = pd.DataFrame(world.key_columns(), range(len(numbers)))
    frame = keys.join(pd.DataFrame(numbers, columns=list(names)))
    if isinstance(result, Run):
        frame["learned"] = result.by_state.known
    return frame.assign(**{world.noun: list(map(world.name, world.states))})


def episodes_frame(run: Run) -> pd.DataFrame:
    columns = {"return": run.returns, "steps": run.steps, "largest_change": run.changes}
    return pd.DataFrame({"episode": range(len(run.steps)), **columns, "cut": run.cut})


def model_frame(world: AnyWorld) -> pd.DataFrame:
    """Every P(s′, r | s, a) above 0, by number and by name. The end is the last state."""
    pair, next_state, probability, reward = world.model.listed()
    state, action = np.divmod(pair, len(world.actions))
    keys = {"state": state, "action": action, "next_state": next_state, "reward": reward}
    frame = pd.DataFrame(keys | {"probability": probability}).groupby([*keys]).sum().reset_index()
    names = pd.Index([*map(world.name, world.states), TERMINAL])
    return frame.assign(
        cell=pd.Categorical.from_codes(frame.state, names),
        move=pd.Categorical.from_codes(frame.action, pd.Index(world.actions)),
        next_cell=pd.Categorical.from_codes(frame.next_state, names),
    )


def experience_frame(world: AnyWorld, episodes: Episodes, first: int = 0) -> pd.DataFrame:
    return pd.DataFrame(named_rows(world, episodes, first), columns=list(COLUMNS))
