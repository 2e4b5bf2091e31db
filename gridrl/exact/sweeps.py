"""What dynamic programming is given: V, one backup, and sweeps that stop when V has converged."""

from collections.abc import Iterator

import numpy as np

from gridrl.mdp.model import Array, Model, States
from gridrl.progress import report

SWEEPS_PER_BLOCK = 1024  # the history's memory is taken in blocks, which is far faster
SWEEPS_PER_REPORT = 100  # so many sweeps cost about a step of learning for each state


class Sweeps:
    """Each sweep is a list of groups of states. A group is updated at once, from V as it stands.

    With two arrays, all states form one group. In place, the groups give the same values as
    updating one state at a time would, but faster.
    """

    def __init__(
        self,
        model: Model,
        in_place: bool,
        tolerance: float,
        max_sweeps: int,
        start: Array | float = 0.0,
    ) -> None:
        self.model = model
        self.tolerance = tolerance
        self.max_sweeps = max_sweeps
        self.V = np.zeros(model.n_states + 1)  # the terminal state is last, and stays 0
        self.V[:-1] = start
        self.history = [self.V[:-1].copy()]
        self.converged = False
        self._groups: list[States] = [slice(model.n_states)]
        if in_place:
            self._groups = in_place_groups(model)
        # By each group's id, as an array cannot be a key.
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
        V = self.V[:-1]
        fastest = 0  # the state whose value changed most, when all were last compared
        for sweep in range(self.max_sweeps):
            if sweep % SWEEPS_PER_BLOCK == 0:
                block = np.empty((min(SWEEPS_PER_BLOCK, self.max_sweeps), len(V)))
            if sweep % SWEEPS_PER_REPORT == 0:
                report(len(V) if sweep else 0, sweep / self.max_sweeps)
            yield self._groups

            before = self.history[-1]
            after = block[sweep % SWEEPS_PER_BLOCK]
            after[:] = V
            self.history.append(after)
            if abs(V[fastest] - before[fastest]) > self.tolerance:
                continue  # no other state needs a look
            fastest = int(abs(V - before).argmax())
            if abs(V[fastest] - before[fastest]) <= self.tolerance:
                self.converged = True
                return


def in_place_groups(model: Model) -> list[States]:
    """Groups that can each be updated at once, in a sweep that goes in the states' order.

    A state must see the new values of the earlier states that it leads to, so its group comes after
    theirs. It must see the old values of the later ones, so their groups come no sooner.
    """
    outcomes = model.outcomes(np.arange(model.n_states), model.uniform)
    first_outcome = np.searchsorted(outcomes.source, range(model.n_states + 1)).tolist()
    targets = outcomes.target.tolist()
    group = [0] * (model.n_states + 1)
    for s in range(model.n_states):
        next_states = targets[first_outcome[s] : first_outcome[s + 1]]
        after_earlier = [group[other] + 1 for other in next_states if other < s]
        group[s] = max([group[s], *after_earlier])
        for other in next_states:
            if other > s:
                group[other] = max(group[other], group[s])
    groups = np.array(group[:-1])
    return [np.flatnonzero(groups == number) for number in np.unique(groups)]
