"""One episode as the algorithm lived it: each move, and each update with its working."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from gridrl.experiments.snapshots import Snapshot
from gridrl.learning.importance import weighted_step
from gridrl.mdp.model import Array
from gridrl.worlds.base import Move, State


class Update(NamedTuple):
    """new = old + step_size × error, times the trace if there is one."""

    state: State
    action: str | None  # None when a state's value is updated
    old: float
    target: float | None  # None for a trace or a preference, which share a real update's error
    error: float
    step_size: float  # α, times W / mean W under weighted sampling, and times `length`
    new: float
    table: str  # "Q", "V", or one that the algorithm added
    step: int  # the move that it learns from, counted from 0
    kind: str = "real"  # or "planned", "trace" or "preference"
    alpha: float | None = None  # None if the learner's α plays no part in it
    length: float = 1.0  # ‖x‖², where estimates are linear
    G: float | None = None  # the discounted rewards and next estimate, before any weight
    horizon: int = 1  # how many rewards G holds
    reward: float = 0.0  # the first of them
    next_state: State = None  # where they lead
    next_estimate: float | None = None  # what stands for the rest, if the algorithm says
    weight: float | None = None  # the importance weight W
    earlier_weight: float | None = None  # mean W before this update, under weighted sampling
    trace: float | None = None  # z, or for a preference the gradient of ln π
    decay: tuple[float, bool] = (0.0, False)  # a trace's γλ, and whether it accumulates
    shares: "Update | None" = None  # the real update whose error a trace passes back
    bonus: float = 0.0  # the part of a planned reward that is Dyna-Q+'s bonus
    outcomes: int = 1  # how many a planned update averages; next_state is then the likeliest
    queue: tuple[tuple[State, str, float], ...] = ()  # the pairs still waiting, by priority
    weight_changes: tuple[tuple[int, float], ...] = ()  # by feature, where estimates are linear

    @property
    def cell(self) -> State:
        """On a grid, a state is a cell."""
        return self.state

    @property
    def mean_weight(self) -> float | None:
        """The running mean of W, with this update's own taken in."""
        if self.earlier_weight is None or self.alpha is None or self.weight is None:
            return None
        return weighted_step(self.alpha, self.weight, self.earlier_weight)[1]


class Skip(NamedTuple):
    """A step that Monte Carlo passed over: a "revisit", or the "stop" at a weight of 0."""

    step: int
    reason: str


class Replay(list[Update]):
    """An episode's updates in order. `events` has the moves and skips among them too."""

    def __init__(self, before: Snapshot, features: sparse.csr_array | None) -> None:
        self.world, self.before = before.world, before
        self.features = features  # (state, feature), unless the estimates are a table
        self.events: list[Move | Update | Skip] = []
        self.moves: list[Move] = []
        self.complete = True  # False if the limit on events cut the recording short

    def moved(self, update: Update) -> Array:
        """How far an update moved each state's estimate. With features, that is many of them."""
        if self.features is None:
            change = np.zeros(len(self.before.table))
            change[self.world.index[update.state]] = update.new - update.old
            return change
        weights = np.zeros(self.features.shape[1])
        for index, size in update.weight_changes:
            weights[index] = size
        return self.features @ weights

    def rewards(self, update: Update) -> list[float]:
        """The rewards in an update's target."""
        later = self.moves[update.step + 1 : update.step + update.horizon]
        return [update.reward, *(move.reward for move in later)]

    def discounted(self, update: Update, ahead: float, gamma: float) -> float:
        """G, from the update's rewards and what follows them."""
        for reward in reversed(self.rewards(update)):
            ahead = reward + gamma * ahead
        return ahead

    def what_if(
        self, update: Update, alpha: float | None = None, gamma: float | None = None
    ) -> Update | None:
        """The same update with another step size or discount, all else as it was.

        None for another discount, if the algorithm does not say what its target is made of.
        """
        if gamma is not None and (redone := self._at_discount(update, gamma)):
            update = redone
        elif gamma not in (None, self.world.gamma):
            return None
        if alpha is not None and update.alpha is not None:
            step = alpha
            if update.earlier_weight is not None and update.weight is not None:
                step = weighted_step(alpha, update.weight, update.earlier_weight)[0]
            update = update._replace(alpha=alpha, step_size=step * update.length)
        change = update.step_size * (1.0 if update.trace is None else update.trace) * update.error
        return update._replace(new=update.old + change)

    def _at_discount(self, update: Update, gamma: float) -> Update | None:
        if update.shares and (real := self._at_discount(update.shares, gamma)):
            return update._replace(error=real.error, trace=self._trace_at(update, gamma))
        if update.next_estimate is None:
            return None
        G = self.discounted(update, update.next_estimate, gamma)
        # Ordinary importance sampling weights the target. Weighted sampling weights the step.
        weighs_target = update.weight is not None and update.earlier_weight is None
        target = (update.weight or 0.0) * G if weighs_target else G
        return update._replace(G=G, target=target, error=target - update.old)

    def _trace_at(self, update: Update, gamma: float) -> float:
        """A trace is the sum of (γλ)ᵏ over the visits k steps ago, or only over the latest."""
        (factor, accumulates), own = update.decay, self.world.gamma
        ages = [
            update.step - t
            for t, move in enumerate(self.moves[: update.step])
            if move.state == update.state and update.action in (None, move.action)
        ]
        ages = ages if accumulates else ages[-1:]
        was, now = (sum((factor * g / own) ** age for age in ages) for g in (own, gamma))
        return (update.trace or 0.0) * now / was if was else 0.0
