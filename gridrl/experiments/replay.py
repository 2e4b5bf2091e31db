"""One episode as the algorithm lived it: each move, and each update with its working."""

from math import isclose
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gridrl.experiments.snapshots import Snapshot
from gridrl.lazy import lazy
from gridrl.learning.importance import weighted_step
from gridrl.mdp.model import Array
from gridrl.worlds.base import Move, State

ROUNDING = 1e-9  # as a share of a number's size

EntryAt = tuple[State, str | None, int]  # a state, an action and a step


class Update(NamedTuple):
    """new = old + step_size × error. If there is a trace, the error is multiplied by the trace."""

    state: State
    action: str | None  # None when a state's value is updated
    old: float
    target: float | None  # None for a trace or a preference, which share a real update's error
    error: float
    step_size: float  # α, times W / mean W under weighted sampling, and times `length`
    new: float
    table: str  # "Q", "V", or a table that the algorithm added
    step: int  # the move that the update learns from, counted from 0
    kind: str = "real"  # or "planned", "trace" or "preference"
    alpha: float | None = None  # None if the learner's α plays no part in the update
    length: float = 1.0  # ‖x‖², where estimates are linear

    # What the target is made of
    G: float | None = None  # the discounted rewards and next estimate, before any weight
    horizon: int = 1  # how many rewards G holds
    reward: float = 0.0  # the first of those rewards
    next_state: State = None  # the state after the last of those rewards
    next_estimate: float | None = None  # stands for the rest of the return, if the algorithm says

    # Importance sampling
    weight: float | None = None  # the importance weight W
    earlier_weight: float | None = None  # mean W before this update, under weighted sampling

    # Traces
    trace: float | None = None  # z, or for a preference the gradient of ln π
    shares: "Update | None" = None  # the real update whose error a trace passes back

    # Planning
    bonus: float = 0.0  # the part of a planned reward that is Dyna-Q+'s bonus
    outcomes: int = 1  # how many outcomes are averaged; next_state is then the likeliest
    queue: tuple[tuple[State, str, float], ...] = ()  # (state, action, priority), still waiting

    # Features
    weight_changes: tuple[tuple[int, float], ...] = ()  # (feature, the change in its weight)

    @property
    def cell(self) -> State:
        """On a grid, a state is a cell."""
        return self.state

    @property
    def mean_weight(self) -> float | None:
        """The running mean of W, with this update's own W taken in."""
        if self.earlier_weight is None or self.alpha is None or self.weight is None:
            return None
        _, mean_weight = weighted_step(self.alpha, self.weight, self.earlier_weight)
        return mean_weight


class Skip(NamedTuple):
    """A step that Monte Carlo passed over."""

    step: int
    reason: str  # "revisit", or "stop" at an importance weight of 0


class Replay(list[Update]):
    """An episode's updates in order. `events` has the moves and skips among the updates too."""

    def __init__(self, before: Snapshot, features: sparse.csr_array | None) -> None:
        self.world = before.world
        self.before = before  # what the agent held when the episode began
        self.features = features  # (state, feature), unless the estimates are a table
        self.events: list[Move | Update | Skip] = []
        self.moves: list[Move] = []
        self.complete = True  # False if the limit on events cut the recording short

    def moved(self, update: Update) -> Array:
        """How far an update moved each state's estimate. With features, many estimates move."""
        if self.features is None:
            change = np.zeros(len(self.before.table))
            change[self.world.places.state_index[update.state]] = update.new - update.old
            return change
        weight_changes = np.zeros(self.features.shape[1])
        for feature, size in update.weight_changes:
            weight_changes[feature] = size
        return self.features @ weight_changes

    def rewards(self, update: Update) -> list[float]:
        """The rewards in an update's target."""
        later_moves = self.moves[update.step + 1 : update.step + update.horizon]
        return [update.reward] + [move.reward for move in later_moves]

    def discounted(self, update: Update, ahead: float, gamma: float) -> float:
        """The return G: the update's rewards and then the estimate `ahead`, discounted."""
        G = ahead
        for reward in reversed(self.rewards(update)):
            G = reward + gamma * G
        return G

    def what_if(
        self, update: Update, alpha: float | None = None, gamma: float | None = None
    ) -> Update | None:
        """The same update with another step size or discount, and all else as it was.

        For another discount the answer is None, unless the algorithm says what its target is
        made of.
        """
        if gamma is not None:
            redone = self._at_discount(update, gamma)
            if redone is not None:
                update = redone
            elif gamma != self.world.gamma:
                return None
        if alpha is not None:
            update = _at_step_size(update, alpha)
        trace = 1.0 if update.trace is None else update.trace
        change = update.step_size * trace * update.error
        return update._replace(new=update.old + change)

    def _at_discount(self, update: Update, gamma: float) -> Update | None:
        """The update with the error that this γ gives, or None if that error is unknown."""
        if update.shares is not None:
            return self._shared_at_discount(update, update.shares, gamma)
        if update.next_estimate is None:
            return None
        G = self.discounted(update, update.next_estimate, gamma)
        target = G
        # Ordinary importance sampling weights the target. Weighted sampling weights the step.
        if update.weight is not None and update.earlier_weight is None:
            target = update.weight * G
        return update._replace(G=G, target=target, error=target - update.old)

    def _shared_at_discount(self, update: Update, real: Update, gamma: float) -> Update | None:
        """A trace's update, which passes back the error of the `real` update."""
        if not isclose(update.error, real.error, rel_tol=ROUNDING):
            return None  # the algorithm passes back another error, whose form is unknown
        redone = self._at_discount(real, gamma)
        trace = self._trace_at(update, gamma)
        if redone is None or trace is None:
            return None
        return update._replace(error=redone.error, trace=trace)

    def _trace_at(self, update: Update, gamma: float) -> float | None:
        """The update's trace at another γ, or None if the episode does not show how it arose.

        At each step a visit adds 1 to the trace, which then fades by a multiple of γ. That multiple
        is read from the recorded traces, so it may vary, and a trace that was cut starts afresh.
        """
        state = update.state
        action = update.action
        first_step = update.step
        while (state, action, first_step) in self._traces:
            first_step -= 1

        trace = 0.0
        for t in range(first_step, update.step):
            visit = 1.0 if (state, action, t) in self._visits else 0.0
            before = self._traces.get((state, action, t), 0.0) + visit
            after = self._traces[state, action, t + 1]
            discounted = self.world.gamma * before
            if discounted == 0 or after > discounted * (1 + ROUNDING):
                return None  # it comes from an earlier episode, or does not fade by γ
            multiple = after / discounted
            trace = (trace + visit) * gamma * multiple
        return trace

    @lazy
    def _traces(self) -> dict[EntryAt, float]:
        """The trace that each entry had from its earlier visits, at each step where it had one."""
        traces = {}
        for update in self:
            if update.kind == "trace" and update.trace is not None:
                traces[update.state, update.action, update.step] = update.trace
        return traces

    @lazy
    def _visits(self) -> set[EntryAt]:
        real_updates = [update for update in self if update.kind == "real"]
        return {(update.state, update.action, update.step) for update in real_updates}


def _at_step_size(update: Update, alpha: float) -> Update:
    """The update with the step size that this α gives, if α plays a part in it."""
    if update.alpha is None:
        return update
    step_size = alpha
    if update.earlier_weight is not None and update.weight is not None:
        step_size, _ = weighted_step(alpha, update.weight, update.earlier_weight)
    return update._replace(alpha=alpha, step_size=step_size * update.length)
