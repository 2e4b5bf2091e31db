"""What every algorithm is given: experience, a way to choose actions, and its estimates.

The agent picks each of the three once, from the settings, and hands them to the algorithm under the
book's names. An algorithm makes any further part that it needs, such as traces, from the agent.
"""

from array import array
from collections.abc import Callable, Container, Iterator, Sequence
from math import floor
from random import Random
from typing import Any, Protocol, cast

import numpy as np

from gridrl.declaring import LearnerSettings
from gridrl.errors import GridRLError
from gridrl.learning.budget import REPORT_STEPS, Budget
from gridrl.learning.estimates import Ahead, Estimates, LargestChange, Table, UpdateRule
from gridrl.learning.exploration import ByState, EpsilonGreedy, exploration_rule, following
from gridrl.learning.linear import LinearEstimates, LinearStateValues, LinearValues
from gridrl.learning.recorder import Recorder
from gridrl.mdp.model import Array
from gridrl.mdp.sampling import GivenExperience, Phase, Sampler, Step

LINEAR_STEP_WORK = 4  # the work of a step with features, besides 1 for each active feature
NOT_A_NUMBER = "An estimate is NaN, so the run was stopped. Check the targets of its updates."
AFTER_TRUNCATION = "the action that was chosen after a truncated episode's last step"


class _Scheduled(Protocol):
    """A part of the agent whose α or ε changes from one episode to the next."""

    def start_episode(self, episode: int, progress: float) -> None: ...


class Agent:
    """States are numbers from 0, and `s_next == agent.terminal` ends an episode.

    `Q[s]` holds the actions that s allows, and an action `a` is an index into `Q[s]`.
    """

    def __init__(
        self,
        phases: Sequence[Phase],
        settings: LearnerSettings,
        *,
        budget: int | None = None,
        recorder: Recorder | None = None,
        pauses: Container[int] = (),
        pause: Callable[["Agent"], None] = lambda agent: None,
        checkpoint: Callable[["Agent"], None] = lambda agent: None,
    ) -> None:
        """Any table or features in `settings` must already be indexed by the states' numbers.

        `pause` is called before each episode whose number is in `pauses`.
        `checkpoint` is called between two episodes, after every so much work.
        """
        model = phases[0].model
        self._settings = settings
        self._pauses = pauses
        self._pause = pause
        self._checkpoint = checkpoint
        self._has_recorder = recorder is not None
        self.recorder = recorder or Recorder()
        self.gamma = model.gamma
        self.terminal = model.terminal
        self._allowed = model.allowed
        self.random = Random(settings["seed"]).random
        alpha = settings.get("alpha")
        self.alpha = None if isinstance(alpha, str) else alpha  # None while it decays

        self.given = "experience" in settings  # True if its episodes are given, and not sampled
        self.from_a_table = np.ndim(settings["initial_value"]) > 0
        self.experience: Sampler
        if self.given:
            self.experience = GivenExperience(model, settings["experience"])
        else:
            self.experience = Sampler(phases, self.random, settings["max_steps"])
        self.budget = Budget(self.experience, settings["episodes"], budget, settings["total_steps"])
        self.changes = array("d")  # the largest change in each episode
        self._largest = LargestChange(self.budget.stop_diverged)
        self.features = settings.get("features")
        if self.features is not None:
            active_per_state = self.features.nnz // model.n_states
            self.budget.step_work = LINEAR_STEP_WORK + active_per_state

        self.tables: dict[str, Estimates] = {}
        self.Q, self.update = self.new_table("Q")
        self.estimates = self.tables["Q"]  # the estimates that the run reports
        self.exploration = exploration_rule(self.Q, settings, self.random)
        self.expected = self.exploration.expected

        self.V: list[float] | None = None  # a prediction's table, which an algorithm may write to
        self.policy: ByState | None = None  # set by an algorithm whose result is not greedy on Q
        self.learned_model: Any = None  # a LearnedModel puts itself here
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
        self.Q = self.estimates.values
        self.V = V if self.features is None else None
        constant = self.alpha

        def update_action(
            s: int, a: int, target: float, ahead: Ahead = None, alpha: float | None = constant
        ) -> float:
            """For parts such as traces, which name an action in every update."""
            return update_value(s, target, ahead, alpha)

        self.update = update_action
        return V, update_value

    def critic(self, step_size: float | str) -> tuple[list[float], UpdateRule]:
        """V beside the estimates that the run reports, and `update(s, target, ahead)` for it."""
        one_action = np.ones((self.terminal, 1), bool)
        table, update = self._table("V", one_action, None, step_size)
        if isinstance(table, LinearValues):
            linear = cast(list[float], LinearStateValues(table))  # it is read as a list is
            return linear, lambda s, *rest, **named: update(s, 0, *rest, **named)
        V = [q[0] for q in table]
        constant = None if isinstance(step_size, str) else step_size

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
        if initial is None:
            initial = self._settings["initial_value"]
        start = np.full(allowed.shape, initial)
        if self.features is None:
            estimates = Estimates(start, allowed, alpha, self._largest)
        else:
            estimates = LinearEstimates(
                start, allowed, alpha, self._largest, self.features, self.recorder
            )
        self.tables[name] = estimates
        update = estimates.update
        if self._has_recorder:
            update = self.recorder.watched(name, estimates.values, update)
        return estimates.values, update

    def greedy(self, q: Sequence[float]) -> int:
        """The action with the greatest value. Ties are broken at random."""
        best = max(q)
        a = q.index(best)
        ties_to_skip = self.random() * q.count(best)
        while ties_to_skip >= 1.0:
            a = q.index(best, a + 1)
            ties_to_skip -= 1.0
        return a

    def episodes(
        self, policy: ByState | None = None, *, look_ahead: bool = False, exploring: bool = False
    ) -> Iterator[Iterator[Step]]:
        """Episodes under `policy[s][a]`, or else exploring on Q. Each yields (s, a, r, s_next).

        With `look_ahead`, a step ends with a_next, the action that is really taken next.
        With `exploring`, an episode starts from a random state and action.
        """
        experience = self.experience
        budget = self.budget
        recorder = self.recorder
        largest = self._largest
        n_actions = self._allowed.sum(axis=1).tolist()
        if policy is None:
            choose = self.exploration.chooser(n_actions)
        else:
            choose = following(policy, self.terminal, self.random)
        scheduled = self._scheduled_parts()
        table_before: Array | None = self.table()  # kept until the algorithm first calls `update`
        self._looks_ahead = look_ahead
        next_checkpoint = REPORT_STEPS

        for number in budget.episodes():
            if budget.work >= next_checkpoint:
                next_checkpoint = budget.work + REPORT_STEPS
                self._checkpoint(self)
            experience.prepare(budget.steps)
            if number in self._pauses:
                self._pause(self)
            for part in scheduled:
                part.start_episode(number, budget.progress)

            s = experience.start(exploring)
            if exploring:
                a = floor(self.random() * n_actions[s])
                choose(s)  # its action is unused, but without its draws a seed's run would change
            else:
                a = choose(s)
            episode = experience.episode(s, a, choose, look_ahead)
            yield recorder.steps(episode) if recorder.on else episode
            for _ in episode:  # the episode runs to its end even if the algorithm stops reading
                pass

            if experience.single_action:
                self._copy_single_actions()
            if table_before is not None:
                table_before = self._see_direct_writes(table_before)
            self.changes.append(largest.size)
            largest.size = 0.0

        # A change of NaN never counts as the largest, so nothing has stopped the run for it.
        if np.isnan(self.table()[self.estimates.allowed]).any():
            raise GridRLError(NOT_A_NUMBER)

    def _scheduled_parts(self) -> list[_Scheduled]:
        parts: list[_Scheduled] = []
        for table in self.tables.values():
            if table.schedule.by_episode:
                parts.append(table)
        rule = self.exploration
        if isinstance(rule, EpsilonGreedy) and rule.schedule.kind != "constant":
            parts.append(rule)
        return parts

    def _copy_single_actions(self) -> None:
        """In a state whose first action stands for all, every action gets that action's value."""
        for s in self.experience.single_action:
            for table in self.tables.values():
                q = table.values[s]
                q[:] = [q[0]] * len(q)

    def table(self) -> Array:
        """The estimates now: (state, action) with NaN where not allowed, or (state, 1)."""
        if self.V is None:
            return self.estimates.array()
        return np.array(self.V[:-1], float)[:, None]

    def _see_direct_writes(self, before: Array) -> Array | None:
        """An algorithm may write Q[s][a] += ... itself, and then only the table shows a change.

        Returns the table to compare with next time, or None once the algorithm has called `update`.
        """
        if any(any(table.updated) for table in self.tables.values()):
            return None
        now = self.table()
        changes = abs(now - before)[self.estimates.allowed]
        self._largest.record(float(changes.max()))
        return now
