"""Where experience comes from. Learners, walks and Gymnasium all draw their steps here.

Here an action is a number: its place in the list of actions that its state allows.
"""

from array import array
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from math import floor, inf
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from gridrl.errors import GridRLError
from gridrl.mdp.model import Array, Model, thresholds

Step = tuple[Any, ...]  # (s, a, r, s_next), and then a_next when looking ahead
Choose = Callable[[int], int]
standard_normal = NormalDist().inv_cdf  # of one uniform number


class Phase(NamedTuple):
    """A world may change. Each of its models is a phase, and all number their states alike."""

    model: Model
    states: Array  # those that exist in this phase
    after_steps: int = 0  # the phase begins with the first episode after so many steps

    @classmethod
    def only(cls, model: Model) -> list["Phase"]:
        return [cls(model, np.arange(model.n_states))]


class Sampler:
    """Episodes drawn from a model. It keeps count of what happened in them."""

    def __init__(
        self, phases: Sequence[Phase], random: Callable[[], float], cap: float = inf
    ) -> None:
        self.phases = phases
        self.random = random
        self.cap = cap  # on the steps of an episode
        # If set, this is told each step's state, action, outcome and reward.
        self.on_step: Callable[[int, int, int, float], None] | None = None
        self.single_action: set[int] = set()  # states whose first action stands for all
        self.visits = [0] * phases[0].model.n_states
        self.returns = array("d")  # a list of a million would take four times the memory
        self.openings = array("i")  # each episode's first s and a
        self.steps: list[int] = []
        self.truncated: list[bool] = []
        self.last_rewards: set[float] = set()  # of the steps that ended an episode
        self._enter(0)

    def _enter(self, phase: int) -> None:
        self.phase = phase
        self.model = self.phases[phase].model
        self._start_thresholds = thresholds(self.model.start[self.model.starts].tolist())
        later_phases = self.phases[phase + 1 :]
        self._next_phase_at = min((later.after_steps for later in later_phases), default=inf)

    def prepare(self, steps_so_far: int) -> None:
        """Called before each episode, which is when the model may change."""
        while steps_so_far >= self._next_phase_at:
            self._enter(self.phase + 1)

    def start(self, anywhere: bool = False) -> int:
        if anywhere:
            states = self.phases[self.phase].states
            return int(states[floor(self.random() * len(states))])
        return self.model.starts[bisect(self._start_thresholds, self.random())]

    def episode(self, s: int, a: int, choose: Choose, look_ahead: bool = False) -> Iterator[Step]:
        """Steps from s and a, until a terminal state or the cap. This is the inner loop."""
        # Local names are faster to read than attributes.
        table = self.model.table
        noisy = self.model.noisy
        spreads = self.model.spreads
        terminal = self.model.terminal
        random = self.random
        visits = self.visits
        on_step = self.on_step
        steps = 0
        earned = 0.0
        outcome = 0
        self.openings.extend((s, a))
        while True:
            cuts, outcomes = table[s][a]
            if noisy:
                outcome = bisect(cuts, random())
            r, s_next = outcomes[outcome]
            if spreads:
                r += spreads[s][a][outcome] * standard_normal(random() or 0.5)  # 0 is −∞
            steps += 1
            earned += r
            visits[s] += 1
            if on_step is not None:
                on_step(s, a, outcome, r)
            if s_next == terminal:
                yield (s, a, r, s_next, 0) if look_ahead else (s, a, r, s_next)
                self.last_rewards.add(outcomes[outcome][0])
                break
            if look_ahead:  # SARSA chooses its next action before its update, and the rest after
                a_next = choose(s_next)
                yield s, a, r, s_next, a_next
            else:
                yield s, a, r, s_next
                a_next = choose(s_next)
            if steps >= self.cap:
                break
            s = s_next
            a = a_next
        self.returns.append(earned)
        self.steps.append(steps)
        self.truncated.append(s_next != terminal)


class Given(NamedTuple):
    """Episodes of (s, a, r, s_next, a_next). The last a_next is None if it was not given."""

    episodes: list[list[Step]]
    single_action: set[int]
    labels: Sequence[str] = ()  # what the episodes are called, if they are not just numbered from 1


class GivenExperience(Sampler):
    """The episodes in order, and round again if the run has more. Nothing is drawn or chosen."""

    def __init__(self, model: Model, given: Given) -> None:
        super().__init__(Phase.only(model), lambda: 0.0)
        self.given = given.episodes
        self.single_action = given.single_action
        self.labels = given.labels

    def episode(self, s: int, a: int, choose: Choose, look_ahead: bool = False) -> Iterator[Step]:
        number = len(self.steps) % len(self.given)
        steps = self.given[number]
        *_, last_state, last_action = steps[-1]
        if look_ahead and last_action is None:
            name = self.labels[number] if self.labels else number + 1
            raise GridRLError(
                f"This algorithm needs the next action, and episode {name} stops before it. End "
                "the episode, or add a last step with only that state and action."
            )
        self.openings.extend(steps[0][:2])
        for s, a, r, s_next, a_next in steps:
            self.visits[s] += 1
            if self.on_step:
                self.on_step(s, a, 0, r)
            yield (s, a, r, s_next, a_next) if look_ahead else (s, a, r, s_next)
        self.returns.append(sum(r for _, _, r, _, _ in steps))
        self.steps.append(len(steps))
        self.truncated.append(last_state != self.model.terminal)
