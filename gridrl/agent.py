"""What every algorithm is given: experience, a way to choose actions, and its estimates.

Each of the three is a part in `gridrl/learning/`. The agent picks them once, from the settings,
and hands them to the algorithm under the book's names.
"""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from math import floor
from random import Random
from typing import Any, cast

import numpy as np

from gridrl.errors import GridRLError
from gridrl.learning.budget import Budget
from gridrl.learning.estimates import Estimates, LargestChange, Table, UpdateRule, initial_table
from gridrl.learning.exploration import ByState, exploration_rule, following
from gridrl.learning.given import GivenExperience
from gridrl.learning.importance import GreedyPolicy, ImportanceSampling
from gridrl.learning.learned_model import LearnedModel
from gridrl.learning.linear import LinearEstimates, LinearStateValues, LinearValues
from gridrl.learning.priority_queue import PriorityQueue
from gridrl.learning.recorder import Recorder
from gridrl.learning.softmax_policy import SoftmaxPolicy
from gridrl.learning.traces import FAINT, SMALLEST, Traces
from gridrl.worlds.changing import ChangingSampler
from gridrl.worlds.features import TABLE, feature_matrix, is_table
from gridrl.worlds.model import Array, Model
from gridrl.worlds.sampling import Sampler, Step

NOT_A_NUMBER = "An estimate is NaN, so the run was stopped. Check the targets of its updates."


def _source_of_experience(
    model: Model, settings: Mapping[str, Any], random: Callable[[], float], cap: int
) -> Sampler:
    if "experience" in settings:
        return GivenExperience(model, settings["experience"])
    if model.world.change:
        return ChangingSampler(model.world, random, cap)
    return Sampler(model, random, cap)


class Agent:
    """States and actions are numbers from 0. `s_next == agent.terminal` ends an episode."""

    def __init__(
        self,
        model: Model,
        settings: Mapping[str, Any],
        *,
        budget: int | None = None,
        recorder: Recorder | None = None,
        pauses: Container[int] = (),
        pause: Callable[["Agent"], None] = lambda agent: None,
    ) -> None:
        """`pause` is called before each episode whose number is in `pauses`."""
        self._settings, self._pauses, self._pause = settings, pauses, pause
        self._watched = recorder is not None
        self.recorder = recorder or Recorder(model)
        self.gamma = recorder.gamma() if recorder else model.world.gamma
        self.terminal, self.actions = model.terminal, range(model.world.moves)
        self.random = Random(settings["seed"]).random
        alpha = settings.get("alpha")
        self.alpha = None if isinstance(alpha, str) else alpha  # None while it decays

        self._model, self.max_steps = model, settings["max_steps"] or 2 * model.n_states
        self.experience = _source_of_experience(model, settings, self.random, self.max_steps)
        self._given = "experience" in settings
        self.arbitrary = ""
        self.has_starting_table = isinstance(settings["initial_value"], list)
        self.budget = Budget(self.experience, settings["episodes"], budget, settings["total_steps"])
        self.changes: list[float] = []  # each episode's largest
        self._largest = LargestChange(self.budget.stop_diverged)
        features = settings.get("features", TABLE)
        if model.world.change and isinstance(features, str) and features == "view":
            raise GridRLError(
                "Features stay fixed during a run, so the view cannot follow walls that move. "
                "Use other features, or a world that does not change."
            )
        self.features = None if is_table(features) else feature_matrix(model, features)
        if self.features is not None:
            self.budget.step_work = 4 + self.features.nnz // model.n_states
        self.tables: list[Estimates] = []
        self.Q, self.update = self.new_table("Q")
        self.estimates = self.tables[0]
        self.exploration = exploration_rule(self.Q, settings, self.random)
        self.expected = self.exploration.expected

        self.model: LearnedModel | None = None
        self.V: list[float] | None = None  # a prediction's table, which it may write to itself
        self.critic_estimates: Estimates | None = None
        self.policy: ByState | None = None  # set by an algorithm whose result is not greedy on Q

    @property
    def epsilon(self) -> float:
        return getattr(self.exploration, "epsilon", 0.0)

    def depends_on(self, choice: str) -> None:
        """Note a choice that shapes the estimates, and that the experience does not show."""
        self.arbitrary = self.arbitrary or choice

    def new_table(self, name: str) -> tuple[Table, UpdateRule]:
        """Action values, and `update(s, a, target)` for them."""
        return self._table(name, self._initial(len(self.actions)))

    def state_values(self) -> tuple[list[float], UpdateRule]:
        """For a prediction: V, and `update(s, target)`."""
        V, update_value = self._state_table(self._settings.get("alpha", "1/n"))
        self.estimates, constant = self.tables[-1], self.alpha
        self.Q, self.V = self.estimates.values, V if self.features is None else None

        def update_action(s: int, a: int, target: float, alpha: float | None = constant) -> float:
            return update_value(s, target, alpha)

        self.update = update_action
        return V, update_value

    def critic(self) -> tuple[list[float], UpdateRule]:
        """For a learner of a policy: V, and `update(s, target)` at the value step size."""
        V, update = self._state_table(self._settings["value_alpha"])
        self.critic_estimates = self.tables[-1]
        return V, update

    def softmax_policy(self) -> SoftmaxPolicy:
        """A policy to learn. It is what the run reports, and its preferences start at 0."""
        H, update = self._table("H", np.zeros((self.terminal, len(self.actions))))
        self.policy = policy = SoftmaxPolicy(H, update, self.recorder)
        self.estimates, self.budget.step_work = self.tables[-1], 3 * (self.budget.step_work + 2)
        return policy

    def greedy_policy(self) -> GreedyPolicy:
        """An off-policy learner's target policy. It is what the run reports."""
        all_known, exits = self._given or self.has_starting_table, self.experience.single_action
        self.policy = policy = GreedyPolicy(self.Q, all_known, exits, self.depends_on)
        return policy

    def _state_table(self, schedule: float | str) -> tuple[list[float], UpdateRule]:
        column, update = self._table("V", self._initial(1), schedule)
        if isinstance(column, LinearValues):
            return cast(list[float], LinearStateValues(column)), lambda s, *rest: update(
                s, 0, *rest
            )
        V, constant = [row[0] for row in column], None if isinstance(schedule, str) else schedule

        def update_value(s: int, target: float, alpha: float | None = constant) -> float:
            alpha = update(s, 0, target, alpha)
            V[s] = column[s][0]
            return alpha

        return V, update_value

    def _initial(self, width: int) -> Array:
        return initial_table(self._model, self._settings["initial_value"], width)

    def _table(
        self, name: str, initial: Array, alpha: float | str | None = None
    ) -> tuple[Table, UpdateRule]:
        alpha = self._settings.get("alpha", "1/n") if alpha is None else alpha
        if self.features is None:
            estimates = Estimates(initial, alpha, self._largest)
        else:
            estimates = LinearEstimates(initial, alpha, self._largest, self.features, self.recorder)
        self.tables.append(estimates)
        if self._watched:
            return estimates.values, self.recorder.watched(name, estimates.values, estimates.update)
        return estimates.values, estimates.update

    def new_traces(self, kind: str) -> Traces:
        accumulating, faint = kind == "accumulating", SMALLEST if self._given else FAINT
        return Traces(self.Q, self.update, self.recorder, self.budget, accumulating, faint)

    def new_queue(self, threshold: float) -> PriorityQueue:
        return PriorityQueue(threshold, self.recorder, self.depends_on)

    def new_model(self, kind: str = "counted") -> LearnedModel:
        self.model = LearnedModel(self.random, self.recorder, self.budget, last=kind == "last")
        return self.model

    def importance_sampling(self, sampling: str) -> ImportanceSampling:
        return ImportanceSampling(sampling, self.estimates, self.update, self.recorder)

    def greedy(self, q: Sequence[float]) -> int:
        """The action with the greatest value. Ties are broken at random."""
        best = max(q)
        a, skip = q.index(best), self.random() * q.count(best)
        while skip >= 1.0:
            a, skip = q.index(best, a + 1), skip - 1.0
        return a

    def episodes(
        self, policy: ByState | None = None, *, look_ahead: bool = False, exploring: bool = False
    ) -> Iterator[Iterator[Step]]:
        """Episodes under `policy[s][a]`, or else exploring on Q. Each yields (s, a, r, s_next).

        With `look_ahead`, a step ends with a_next, the action that is really taken next.
        With `exploring`, an episode starts from a random state and action.
        """
        experience, recorder, largest = self.experience, self.recorder, self._largest
        choose = (
            self.exploration.chooser()
            if policy is None
            else following(policy, self.terminal, self.random)
        )
        scheduled: list[Any] = [table for table in self.tables if table.schedule.by_episode]
        scheduled += [self.exploration] * (self.exploration.schedule.kind != "constant")
        unwatched: Array | None = self.table()  # until the algorithm first calls update
        for number in self.budget.episodes():
            experience.prepare(self.budget.steps)
            if number in self._pauses:
                self._pause(self)
            for part in scheduled:
                part.start_episode(number, self.budget.progress)
            s = experience.start(exploring)
            first = floor(self.random() * len(self.actions)) if exploring else None
            a = choose(s)
            episode = experience.episode(s, a if first is None else first, choose, look_ahead)
            yield recorder.steps(episode) if recorder.on else episode
            for _ in episode:  # an algorithm that stops reading still lives the episode out
                pass
            for s in experience.single_action:
                for table in self.tables:
                    table.values[s][1:] = table.values[s][:1] * (len(table.values[s]) - 1)
            if unwatched is not None:
                unwatched = self._see_direct_writes(unwatched)
            self.changes.append(largest.size)
            largest.size = 0.0
        if look_ahead and not self._given and any(experience.truncated):
            self.depends_on("the action that was chosen after a truncated episode's last step")
        if np.isnan(self.table()).any():  # a change of NaN never counts as the largest
            raise GridRLError(NOT_A_NUMBER)

    def table(self) -> Array:
        """The estimates as they stand: (state, action), or (state, 1) for V."""
        return self.estimates.array() if self.V is None else np.array(self.V[:-1], float)[:, None]

    def _see_direct_writes(self, before: Array) -> Array | None:
        """An algorithm may write Q[s][a] += ... itself, and then only the table shows a change."""
        if any(any(table.updated) for table in self.tables):
            return None
        now = self.table()
        self._largest.saw(float(abs(now - before).max()))
        return now
