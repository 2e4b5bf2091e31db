"""What every algorithm is given: experience, a way to choose actions, and its estimates.

The agent picks each of the three once, from the settings, and hands them to the algorithm under the
book's names. An algorithm makes any further part that it needs, such as traces, from the agent.
"""

from array import array
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from math import floor
from random import Random
from typing import Any, cast

import numpy as np

from gridrl.errors import GridRLError
from gridrl.learning.budget import REPORT_STEPS, Budget
from gridrl.learning.estimates import Ahead, Estimates, LargestChange, Table, UpdateRule
from gridrl.learning.exploration import ByState, exploration_rule, following
from gridrl.learning.linear import LinearEstimates, LinearStateValues, LinearValues
from gridrl.learning.recorder import Recorder
from gridrl.mdp.model import Array
from gridrl.mdp.sampling import GivenExperience, Phase, Sampler, Step

NOT_A_NUMBER = "An estimate is NaN, so the run was stopped. Check the targets of its updates."
AFTER_TRUNCATION = "the action that was chosen after a truncated episode's last step"


class Agent:
    """States are numbers from 0, and `s_next == agent.terminal` ends an episode.

    `Q[s]` holds the actions that s allows, and an action `a` is a place in it.
    """

    def __init__(
        self,
        phases: Sequence[Phase],
        settings: Mapping[str, Any],
        *,
        budget: int | None = None,
        recorder: Recorder | None = None,
        pauses: Container[int] = (),
        pause: Callable[["Agent"], None] = lambda agent: None,
        checkpoint: Callable[["Agent"], None] = lambda agent: None,
    ) -> None:
        """Tables and features among the settings are by state.

        `pause` is called before each episode whose number is in `pauses`.
        `checkpoint` is called between two episodes, after every so much work.
        """
        model = phases[0].model
        self._settings, self._pauses, self._pause = settings, pauses, pause
        self._checkpoint = checkpoint
        self._watched, self.recorder = recorder is not None, recorder or Recorder()
        self.gamma, self.terminal, self._allowed = model.gamma, model.terminal, model.allowed
        self.random = Random(settings["seed"]).random
        alpha = settings.get("alpha")
        self.alpha = None if isinstance(alpha, str) else alpha  # None while it decays

        self.given = "experience" in settings
        self.from_a_table = np.ndim(settings["initial_value"]) > 0
        self.experience = (
            GivenExperience(model, settings["experience"])
            if self.given
            else Sampler(phases, self.random, settings["max_steps"])
        )
        self.budget = Budget(self.experience, settings["episodes"], budget, settings["total_steps"])
        self.changes = array("d")  # each episode's largest
        self._largest = LargestChange(self.budget.stop_diverged)
        self.features = settings.get("features")
        if self.features is not None:
            self.budget.step_work = 4 + self.features.nnz // model.n_states
        self.tables: dict[str, Estimates] = {}
        self.Q, self.update = self.new_table("Q")
        self.estimates = self.tables["Q"]  # those that the run reports
        self.exploration = exploration_rule(self.Q, settings, self.random)
        self.expected = self.exploration.expected

        self.V: list[float] | None = None  # a prediction's table, which it may write to itself
        self.policy: ByState | None = None  # set by an algorithm whose result is not greedy on Q
        self.learned_model: Any = None
        self._arbitrary = ""
        self._looks_ahead = False

    @property
    def arbitrary(self) -> str:
        """A choice that has shaped the estimates, and that the experience does not show."""
        if self._arbitrary:
            return self._arbitrary
        if self._looks_ahead and not self.given and any(self.experience.truncated):
            return AFTER_TRUNCATION
        return ""

    def depends_on(self, choice: str) -> None:
        """Note a choice that shapes the estimates, and that the experience does not show."""
        self._arbitrary = self._arbitrary or choice

    def new_table(self, name: str, initial: float | None = None) -> tuple[Table, UpdateRule]:
        """Action values, and `update(s, a, target, ahead)` for them."""
        return self._table(name, self._allowed, initial, self._settings.get("alpha", "1/n"))

    def state_values(self) -> tuple[list[float], UpdateRule]:
        """For a prediction: V, and `update(s, target, ahead)`."""
        V, update_value = self.critic(self._settings.get("alpha", "1/n"))
        self.estimates = self.tables["V"]
        self.Q, self.V = self.estimates.values, V if self.features is None else None
        constant = self.alpha

        def update_action(
            s: int, a: int, target: float, ahead: Ahead = None, alpha: float | None = constant
        ) -> float:
            return update_value(s, target, ahead, alpha)

        self.update = update_action
        return V, update_value

    def critic(self, step_size: float | str) -> tuple[list[float], UpdateRule]:
        """V beside the estimates that the run reports, and `update(s, target, ahead)` for it."""
        table, update = self._table("V", np.ones((self.terminal, 1), bool), None, step_size)
        if isinstance(table, LinearValues):
            linear = cast(list[float], LinearStateValues(table))
            return linear, lambda s, *rest, **named: update(s, 0, *rest, **named)
        V, constant = [v for (v,) in table], None if isinstance(step_size, str) else step_size

        def update_value(
            s: int, target: float, ahead: Ahead = None, alpha: float | None = constant
        ) -> float:
            alpha = update(s, 0, target, ahead, alpha)
            V[s] = table[s][0]
            return alpha

        return V, update_value

    def _table(
        self, name: str, allowed: Array, initial: float | None, alpha: float | str
    ) -> tuple[Table, UpdateRule]:
        start = self._settings["initial_value"] if initial is None else initial
        parts = np.full(allowed.shape, start), allowed, alpha, self._largest
        self.tables[name] = estimates = (
            Estimates(*parts)
            if self.features is None
            else LinearEstimates(*parts, self.features, self.recorder)
        )
        if self._watched:
            return estimates.values, self.recorder.watched(name, estimates.values, estimates.update)
        return estimates.values, estimates.update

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
        sizes, tables = self._allowed.sum(axis=1).tolist(), self.tables.values()
        choose = (
            self.exploration.chooser(sizes)
            if policy is None
            else following(policy, self.terminal, self.random)
        )
        scheduled: list[Any] = [table for table in tables if table.schedule.by_episode]
        scheduled += [self.exploration] * (self.exploration.schedule.kind != "constant")
        unwatched: Array | None = self.table()  # until the algorithm first calls update
        self._looks_ahead = look_ahead
        next_checkpoint = REPORT_STEPS
        for number in self.budget.episodes():
            if self.budget.work >= next_checkpoint:
                next_checkpoint = self.budget.work + REPORT_STEPS
                self._checkpoint(self)
            experience.prepare(self.budget.steps)
            if number in self._pauses:
                self._pause(self)
            for part in scheduled:
                part.start_episode(number, self.budget.progress)
            s = experience.start(exploring)
            first = floor(self.random() * sizes[s]) if exploring else None
            a = choose(s)
            episode = experience.episode(s, a if first is None else first, choose, look_ahead)
            yield recorder.steps(episode) if recorder.on else episode
            for _ in episode:  # an algorithm that stops reading still lives the episode out
                pass
            for s in experience.single_action:
                for table in tables:
                    table.values[s][1:] = table.values[s][:1] * (len(table.values[s]) - 1)
            if unwatched is not None:
                unwatched = self._see_direct_writes(unwatched)
            self.changes.append(largest.size)
            largest.size = 0.0
        # A change of NaN never counts as the largest, so nothing has stopped the run for it.
        if np.isnan(self.table()[self.estimates.allowed]).any():
            raise GridRLError(NOT_A_NUMBER)

    def table(self) -> Array:
        """The estimates now: (state, action) with NaN where not allowed, or (state, 1)."""
        return self.estimates.array() if self.V is None else np.array(self.V[:-1], float)[:, None]

    def _see_direct_writes(self, before: Array) -> Array | None:
        """An algorithm may write Q[s][a] += ... itself, and then only the table shows a change."""
        if any(any(table.updated) for table in self.tables.values()):
            return None
        now = self.table()
        self._largest.saw(float(abs(now - before)[self.estimates.allowed].max()))
        return now
