"""What dynamic programming is given: V, one backup, and sweeps that stop when V has converged."""

from collections.abc import Iterator

import numpy as np

from gridrl.mdp.model import Array, Model, States
from gridrl.progress import report

KEPT_TOGETHER = 1024  # sweeps; fresh memory comes far cheaper in one piece than bit by bit
REPORTED_TOGETHER = 100  # so many sweeps cost about a step of learning for each state


class Sweeps:
    """Each sweep is a list of groups of states. A group is updated at once, from V as it stands.

    With two arrays, all states form one group. In place, the groups give the values that one state
    at a time in their order would, and are only faster.
    """

    def __init__(
        self,
        model: Model,
        in_place: bool,
        tolerance: float,
        max_sweeps: int,
        start: Array | float = 0.0,
    ) -> None:
        self.model, self.tolerance, self.max_sweeps = model, tolerance, max_sweeps
        self.V = np.zeros(model.n_states + 1)  # the terminal state is last, and stays 0
        self.V[:-1] = start
        self.history = [self.V[:-1].copy()]
        self.converged = False
        self._groups = in_place_groups(model) if in_place else [slice(model.n_states)]
        self._parts = {
            id(s): (model.expectation(model.gamma, s), model.rewards[:, s]) for s in self._groups
        }

    def action_values(self, s: States) -> Array:
        """Σ p(s′, r | s, a) [r + γ V(s′)], as (action, state)."""
        expected, rewards = self._parts[id(s)]
        Q = expected(self.V)
        Q += rewards
        return Q

    def __iter__(self) -> Iterator[list[States]]:
        """Until a sweep changes no value by more than the tolerance, or until the cap."""
        V, moved_most = self.V[:-1], 0
        for sweep in range(self.max_sweeps):
            if sweep % KEPT_TOGETHER == 0:
                kept = np.empty((min(KEPT_TOGETHER, self.max_sweeps), len(V)))
            if sweep % REPORTED_TOGETHER == 0:
                report(len(V) * bool(sweep), sweep / self.max_sweeps)
            yield self._groups
            before, after = self.history[-1], kept[sweep % KEPT_TOGETHER]
            after[:] = V
            self.history.append(after)
            # While the state that moved most last time still moves, no other needs a look.
            if abs(V[moved_most] - before[moved_most]) <= self.tolerance:
                moved_most = int(abs(V - before).argmax())
                if abs(V[moved_most] - before[moved_most]) <= self.tolerance:
                    self.converged = True
                    return


def in_place_groups(model: Model) -> list[States]:
    """Each state comes after the earlier states that it reads, and never after the later ones."""
    group = [0] * (model.n_states + 1)
    source, target, _, _ = model.outcomes(np.arange(model.n_states), model.uniform)
    bounds, targets = np.searchsorted(source, range(model.n_states + 1)).tolist(), target.tolist()
    for s in range(model.n_states):
        next_states = targets[bounds[s] : bounds[s + 1]]
        group[s] = max([group[s], *(group[other] + 1 for other in next_states if other < s)])
        for other in next_states:
            if other > s:
                group[other] = max(group[other], group[s])
    groups = np.array(group[:-1])
    return [np.flatnonzero(groups == number) for number in np.unique(groups)]
