"""What every algorithm is given: experience, a way to choose actions, and its estimates.

Each of the three is a part in `gridrl/learning/`. The agent picks them once, from the settings,
and hands them to the algorithm under the book's names.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import floor
from random import Random
from typing import Any

import numpy as np

from gridrl.learning.budget import Budget
from gridrl.learning.estimates import Estimates, Table, Update
from gridrl.learning.experience import Sampler, Step
from gridrl.learning.exploration import ByState, EpsilonGreedy, following
from gridrl.learning.recorder import Recorder
from gridrl.model import Model

__all__ = ["Agent", "Step", "Table"]


class Agent:
    """States and actions are numbers from 0. `s_next == agent.terminal` ends an episode."""

    def __init__(
        self,
        model: Model,
        settings: Mapping[str, Any],
        *,
        budget: int | None = None,
        recorder: Recorder | None = None,
        between_episodes: Callable[["Agent"], None] = lambda agent: None,
    ) -> None:
        self._settings, self._between_episodes = settings, between_episodes
        self._watched = recorder is not None
        self.recorder = recorder or Recorder(model)
        self.gamma = recorder.gamma() if recorder else model.world.gamma
        self.terminal, self.actions = model.end, range(model.world.moves)
        self.random = Random(settings["seed"]).random
        alpha = settings.get("alpha")
        self.alpha = None if isinstance(alpha, str) else alpha  # None while it decays

        self.experience = Sampler(model, self.random, settings["max_steps"])
        self.budget = Budget(self.experience, settings["episodes"], budget)
        self.spend = self.budget.spend
        self.tables: list[Estimates] = []
        self.Q, self.update = self.new_table("Q")
        self.estimates = self.tables[0]
        self.exploration = EpsilonGreedy(self.Q, settings.get("epsilon", 0.0), self.random)
        self.expected = self.exploration.expected

        self.V: list[float] | None = None
        self.policy: ByState | None = None  # set by an algorithm whose result is not greedy on Q

    @property
    def epsilon(self) -> float:
        return self.exploration.epsilon

    def new_table(self, name: str) -> tuple[Table, Update]:
        """Action values, and `update(s, a, target)` for them."""
        return self._table(name, len(self.actions))

    def state_values(self) -> tuple[list[float], Update]:
        """For a prediction: V, and `update(s, target)`."""
        column, update = self.Q, self.update = self._table("V", 1)
        self.estimates = self.tables[-1]
        self.V = V = [row[0] for row in column]

        def update_action(s: int, a: int, target: float, *alpha: float) -> float:
            step_size = update(s, 0, target, *alpha)
            V[s] = column[s][0]
            return step_size

        def update_value(s: int, target: float, *alpha: float) -> float:
            return update_action(s, 0, target, *alpha)

        self.update = update_action
        return V, update_value

    def _table(self, name: str, width: int) -> tuple[Table, Update]:
        initial = np.full((self.terminal, width), self._settings["initial_value"])
        estimates = Estimates(initial, self._settings.get("alpha", "1/n"))
        self.tables.append(estimates)
        if self._watched:
            return estimates.values, self.recorder.watched(name, estimates.values, estimates.update)
        return estimates.values, estimates.update

    def greedy(self, q: Sequence[float]) -> int:
        """The action with the greatest value. Ties are broken at random."""
        best, draw = max(q), self.random()
        if q.count(best) == 1:
            return q.index(best)
        ties = [a for a, value in enumerate(q) if value == best]
        return ties[floor(draw * len(ties))]

    def episodes(
        self, policy: ByState | None = None, *, look_ahead: bool = False, exploring: bool = False
    ) -> Iterator[Iterator[Step]]:
        """Episodes under `policy[s][a]`, or else exploring on Q. Each yields (s, a, r, s_next).

        With `look_ahead`, a step ends with a_next, the action that is really taken next.
        With `exploring`, an episode starts from a random state and action.
        """
        experience, recorder = self.experience, self.recorder
        follow = None if policy is None else following(policy, self.random)
        for number, progress in self.budget.episodes():
            self._between_episodes(self)
            for table in self.tables:
                table.start_episode(number, progress)
            choose = follow or self.exploration.chooser(number, progress)
            s = experience.start(anywhere=exploring)
            first = floor(self.random() * len(self.actions)) if exploring else None
            a = choose(s)
            episode = experience.episode(s, a if first is None else first, choose, look_ahead)
            yield recorder.steps(episode) if recorder.on else episode
            for _ in episode:  # an algorithm that stops reading still lives the episode out
                pass
        self._between_episodes(self)
