"""The entries of a comparison, and their trials.

An entry is an algorithm with its settings. A trial is one seed of one entry, boiled down to what a
comparison needs.
"""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import isinf
from typing import NamedTuple

import numpy as np

from gridrl.algorithms import find_learner
from gridrl.declaring import Learner, in_effect, is_stated
from gridrl.errors import GridRLError, quote
from gridrl.exact.linear_system import DENSE_STATES
from gridrl.experiments.arguments import EntryLike
from gridrl.experiments.results import Result
from gridrl.experiments.running import SettingValues
from gridrl.experiments.scoring import Score, Scorer
from gridrl.experiments.snapshots import Snapshot
from gridrl.experiments.training import Run, train
from gridrl.mdp.model import Array
from gridrl.worlds.base import AnyWorld

CURVE_POINTS = 50

# A trial's curve has a column for each point, and four rows: the episodes so far, the steps so
# far, the updates so far, and the measure.
EPISODES_ROW = 0
STEPS_ROW = 1
MEASURE_ROW = 3


@dataclass(frozen=True)
class Entry:
    algorithm: str | Learner
    settings: SettingValues  # every setting of the algorithm, checked
    label: str

    @property
    def learner(self) -> Learner:
        return find_learner(self.algorithm)

    def with_setting(self, name: str, value: object) -> "Entry":
        return Entry(self.algorithm, self.settings | {name: value}, self.label)


@dataclass(frozen=True)
class Trial:
    seed: int
    score: Score
    curves: dict[str, Array]  # by measure
    total_return: float
    episodes: int
    diverged: bool
    changed: bool  # True if the run ended after its world had changed
    late_return: float  # the mean over the last fifth of the episodes
    late_best: float  # the share of those late episodes that began with an optimal action
    steps: int
    work: int  # steps, updates and exact evaluations
    result: Result | None  # what the run ended with, if that was kept

    @property
    def is_optimal(self) -> bool:
        """Whether the run ended with a policy that earns the optimum."""
        return bool(_equal_but_for_rounding(self.score.policy_value, self._optimum))

    @property
    def _optimum(self) -> float:
        if isinf(self.score.gap):
            return np.nan
        return self.score.policy_value + self.score.gap

    def optimal_from(self, axis_row: int) -> float:
        """Where on an axis an optimal run's policy was first seen to be optimal for good."""
        curve = self.curves["policy_value"]
        was_optimal = _equal_but_for_rounding(curve[MEASURE_ROW], self._optimum)
        lapses = np.flatnonzero(~was_optimal)
        first = lapses[-1] + 1 if len(lapses) else 0
        return float(curve[axis_row, first])


def _equal_but_for_rounding(values: Array | float, optimum: float) -> Array:
    return np.asarray(np.isclose(values, optimum, rtol=1e-9, atol=1e-12))


class Unfinished(NamedTuple):
    """A trial that its budget stopped."""

    work: int


def make_entries(given: Sequence[EntryLike], shared: Mapping[str, object]) -> list[Entry]:
    """Checked and labelled entries. A `shared` setting goes to every entry that takes it."""
    if not isinstance(given, list | tuple) or not given:
        raise GridRLError(
            'Give a list of entries: ["sarsa", {"algorithm": "sarsa", "alpha": 0.1}].'
        )
    entries = [_unlabelled_entry(item, shared) for item in given]
    for name in shared:
        if not any(name in entry.settings for entry in entries):
            raise GridRLError(
                f"None of these algorithms has a setting {quote(name)}. Leave it out."
            )
    return _labelled_by_algorithm(entries)


def _unlabelled_entry(item: EntryLike, shared: Mapping[str, object]) -> Entry:
    own: SettingValues = dict(item) if isinstance(item, Mapping) else {"algorithm": item}
    algorithm = own.pop("algorithm", None)
    learner = find_learner(algorithm)
    settings = learner.settings(learner.accepted(shared) | own)
    return Entry(algorithm, settings, label="")


def apart_from(entries: list[Entry], name: str) -> list[Entry]:
    """The entries that still differ once one setting is made the same in all, labelled anew."""
    distinct: dict[tuple[int, str], Entry] = {}
    for entry in entries:
        alike = entry.with_setting(name, entries[0].settings[name])
        # A dict cannot be a key, and a setting may be an array, so the settings go as text.
        settings_text = json.dumps(alike.settings, default=np.ndarray.tolist)
        distinct.setdefault((id(entry.learner), settings_text), alike)
    return _labelled_by_algorithm(list(distinct.values()))


def _labelled_by_algorithm(entries: list[Entry]) -> list[Entry]:
    return labelled(entries, [entry.learner.title for entry in entries])


def labelled(entries: list[Entry], names: list[str]) -> list[Entry]:
    """The entries, each with a label that begins with its name. A repeated label is numbered."""
    named = list(zip(entries, names, strict=True))
    result = []
    uses: Counter[str] = Counter()
    for entry, name in named:
        namesakes = [other for other, other_name in named if other_name == name]
        label = ", ".join([name, *_differences(entry, namesakes)])
        uses[label] += 1
        if uses[label] > 1:
            label += f" ({uses[label]})"
        result.append(replace(entry, label=label))
    return result


def _differences(entry: Entry, entries: list[Entry]) -> list[str]:
    """In words, the settings that tell an entry from the other entries of its algorithm."""
    twins = [other for other in entries if other.learner is entry.learner]
    settings = in_effect(entry.learner, entry.settings)
    differing = []
    stated = []
    for name, parameter in entry.learner.parameters.items():
        if name not in settings:
            continue
        descriptions = {parameter.describe(twin.settings[name]) for twin in twins}
        if len(descriptions) > 1:
            description = parameter.describe(settings[name])
            differing.append(description)
            if is_stated(parameter, settings[name]):
                stated.append(description)
    # A default goes without saying, unless nothing else sets this entry apart.
    return stated or differing


def policy_kind(entries: list[Entry]) -> str:
    """The word for the policies that are scored. A stochastic policy is scored as it is."""
    return "learned" if any(entry.learner.learns_policy for entry in entries) else "greedy"


def checkpoints(world: AnyWorld) -> int:
    """How many times a run's policy is evaluated exactly. That is slow in a large world."""
    return 30 if world.model.n_states < DENSE_STATES else 12


def run_trial(
    world: AnyWorld, entry: Entry, budget: float, keep_result: bool
) -> Trial | Unfinished:
    """Train an entry on the seed in its settings, and measure the run."""
    # One step more, so that the work of a stopped run is over the budget and not just on it.
    limit = None if isinf(budget) else int(budget) + 1
    run = train(
        world, entry.algorithm, snapshots=checkpoints(world), budget=limit, **entry.settings
    )
    if not run.complete:
        return Unfinished(run.work)
    scorer = Scorer(run)
    curves = _curves(run, scorer)
    best_openings = scorer.best_openings()
    score = scorer.score()
    first_late = len(run.returns) * 4 // 5
    return Trial(
        seed=entry.settings["seed"],
        score=score,
        curves=curves,
        total_return=float(run.returns.sum()),
        episodes=len(run.steps),
        diverged=run.diverged,
        changed=run.changed,
        late_return=float(run.returns[first_late:].mean()),
        late_best=float(best_openings[first_late:].mean()),
        steps=int(run.steps.sum()),
        work=run.work + scorer.work,
        result=run.alone() if keep_result else None,
    )


def _curves(run: Run, scorer: Scorer) -> dict[str, Array]:
    """A curve for each measure."""
    # Entry k of each of these is the total after k episodes.
    steps_by = np.append(0, run.steps.cumsum())
    episodes_by = np.arange(len(steps_by))
    updates_by = np.append(0, run.work_by)
    reward_by = np.append(0, run.returns.cumsum())
    axes = np.array([episodes_by, steps_by, updates_by])

    def curve(episodes: Array | list[int], values: Array | list[float]) -> Array:
        return np.vstack([axes[:, episodes], values])

    def at_snapshots(measure: Callable[[Snapshot], float]) -> Array:
        episodes = [snapshot.episodes for snapshot in run.snapshots]
        values = [measure(snapshot) for snapshot in run.snapshots]
        return curve(episodes, values)

    def in_bins(by_episode: Array) -> Array:
        bin_ends, means = binned(by_episode, CURVE_POINTS)
        return curve(bin_ends, means)

    spaced = _spaced_by_steps(steps_by)
    return {
        "policy_value": at_snapshots(scorer.policy_value),
        "value_error": at_snapshots(scorer.value_error),
        "start_error": at_snapshots(scorer.start_error),
        "best_action": in_bins(scorer.best_openings()),
        "return": in_bins(run.returns),
        "steps": in_bins(run.steps),
        "cumulative_reward": curve(spaced, reward_by[spaced]),
    }


def _spaced_by_steps(steps_by: Array) -> Array:
    """The episodes on both sides of evenly spaced steps. A long episode then shows as a flat."""
    even_steps = np.linspace(0, steps_by[-1], CURVE_POINTS)
    after = np.searchsorted(steps_by, even_steps)
    before = np.maximum(after - 1, 0)
    return np.unique([before, after])


def binned(series: Array, most: int) -> tuple[Array, Array]:
    """A series cut into at most `most` bins: where each bin ends, counted from 1, and its mean."""
    n_bins = min(most, len(series))
    edges = np.linspace(0, len(series), n_bins + 1).round().astype(int)
    sums = np.add.reduceat(series, edges[:-1])
    return edges[1:], sums / np.diff(edges)
