"""One seed of one entry, boiled down to what a comparison needs."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isinf
from typing import Any, NamedTuple

import numpy as np

from gridrl.algorithms import find_learner
from gridrl.declaring import Learner, in_effect, is_stated
from gridrl.errors import GridRLError, quote
from gridrl.exact.linear_system import DENSE_STATES
from gridrl.experiments.results import Result
from gridrl.experiments.scoring import Score, Scorer
from gridrl.experiments.training import train
from gridrl.mdp.model import Array
from gridrl.worlds.base import AnyWorld

CURVE_POINTS = 50


@dataclass(frozen=True)
class Entry:
    algorithm: str | Learner
    settings: dict[str, Any]  # all of them
    label: str

    @property
    def learner(self) -> Learner:
        return find_learner(self.algorithm)

    def with_setting(self, name: str, value: Any) -> "Entry":
        return Entry(self.algorithm, self.settings | {name: value}, self.label)


@dataclass(frozen=True)
class Trial:
    seed: int
    score: Score
    # For each measure, four rows: the episodes, steps and updates so far, and the measure.
    curves: dict[str, Array]
    total_return: float
    episodes: int
    diverged: bool
    changed: bool  # True if it ended after its world's change
    late_return: float  # over the last fifth of the episodes
    late_best: float  # the share of those that began with an optimal action
    steps: int
    work: int  # steps, updates and exact evaluations
    result: Result | None  # what the run ended with, if that was kept


class Unfinished(NamedTuple):
    """A trial that its budget stopped."""

    work: int


def make_entries(given: Sequence[Any], shared: Mapping[str, Any]) -> list[Entry]:
    """Entries from names, learners, or dicts with "algorithm" and that entry's own settings."""
    if not isinstance(given, list | tuple) or not given:
        raise GridRLError(
            'Give a list of entries: ["sarsa", {"algorithm": "sarsa", "alpha": 0.1}].'
        )
    entries = []
    for item in given:
        own = dict(item) if isinstance(item, Mapping) else {"algorithm": item}
        learner = find_learner(algorithm := own.pop("algorithm", None))
        entries.append(Entry(algorithm, learner.settings(learner.accepted(shared) | own), ""))
    for name in shared:
        if not any(name in entry.settings for entry in entries):
            raise GridRLError(
                f"None of these algorithms has a setting {quote(name)}. Leave it out."
            )
    return _labelled(entries)


def apart_from(entries: list[Entry], name: str) -> list[Entry]:
    """The entries that still differ once one setting is made the same in all, labelled anew."""
    distinct: dict[tuple[int, str], Entry] = {}
    for entry in entries:
        alike = entry.with_setting(name, entries[0].settings[name])
        key = id(entry.learner), json.dumps(alike.settings, default=np.ndarray.tolist)
        distinct.setdefault(key, alike)
    return _labelled(list(distinct.values()))


def _labelled(entries: list[Entry]) -> list[Entry]:
    """Entries of one algorithm are told apart by the settings in which they differ."""
    labelled, used = [], Counter[str]()
    for entry in entries:
        twins = [other for other in entries if other.learner is entry.learner]
        differing = [
            (parameter, entry.settings[name])
            for name, parameter in entry.learner.parameters.items()
            if name in in_effect(entry.learner, entry.settings)
            and len({parameter.describe(twin.settings[name]) for twin in twins}) > 1
        ]
        # A default goes without saying, unless nothing else sets this entry apart.
        stated = [setting for setting in differing if is_stated(*setting)] or differing
        differences = (parameter.describe(value) for parameter, value in stated)
        label = ", ".join([entry.learner.title, *differences])
        used[label] += 1
        suffix = f" ({used[label]})" if used[label] > 1 else ""
        labelled.append(Entry(entry.algorithm, entry.settings, label + suffix))
    return labelled


def policy_kind(entries: list[Entry]) -> str:
    """The word for the policies that are scored. A stochastic one is scored as it is."""
    return "learned" if any(entry.learner.learns_policy for entry in entries) else "greedy"


def checkpoints(world: AnyWorld) -> int:
    """How many times a run's policy is evaluated exactly."""
    return 30 if world.model.n_states < DENSE_STATES else 12


def run_trial(
    world: AnyWorld, entry: Entry, budget: float, keep_result: bool
) -> Trial | Unfinished:
    limit = None if isinf(budget) else int(budget) + 1
    run = train(
        world, entry.algorithm, snapshots=checkpoints(world), budget=limit, **entry.settings
    )
    if not run.complete:
        return Unfinished(run.work)
    scorer, steps_by = Scorer(run), np.append(0, run.steps.cumsum())
    axes = np.array([np.arange(len(steps_by)), steps_by, np.append(0, run.work_by)])
    checked = [snapshot.episodes for snapshot in run.snapshots]
    # The episodes on both sides of evenly spaced steps, so that one long episode shows as a flat.
    spaced = np.searchsorted(steps_by, np.linspace(0, steps_by[-1], CURVE_POINTS))
    spaced = np.unique([np.maximum(spaced - 1, 0), spaced])
    measured: dict[str, tuple[Any, Any]] = {
        "policy_value": (checked, list(map(scorer.policy_value, run.snapshots))),
        "value_error": (checked, list(map(scorer.value_error, run.snapshots))),
        "start_error": (checked, list(map(scorer.start_error, run.snapshots))),
        "best_action": binned(best_openings := scorer.best_openings(), CURVE_POINTS),
        "return": binned(run.returns, CURVE_POINTS),
        "steps": binned(run.steps, CURVE_POINTS),
        "cumulative_reward": (spaced, np.append(0, run.returns.cumsum())[spaced]),
    }
    curves = {name: np.vstack([axes[:, at], values]) for name, (at, values) in measured.items()}
    return Trial(
        seed=entry.settings["seed"],
        score=scorer.score(),
        curves=curves,
        total_return=float(run.returns.sum()),
        episodes=len(run.steps),
        diverged=run.diverged,
        changed=run.changed,
        late_return=float(run.returns[len(run.returns) * 4 // 5 :].mean()),
        late_best=float(best_openings[len(run.returns) * 4 // 5 :].mean()),
        steps=int(steps_by[-1]),
        work=run.work + scorer.work,
        result=run.alone() if keep_result else None,
    )


def binned(series: Array, most: int) -> tuple[Array, Array]:
    """At most `most` runs of neighbours: where each ends, counted from 1, and its mean."""
    edges = np.linspace(0, len(series), min(most, len(series)) + 1).round().astype(int)
    return edges[1:], np.add.reduceat(series, edges[:-1]) / np.diff(edges)
