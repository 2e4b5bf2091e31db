"""One episode as the algorithm lived it: each move, and each update with its working."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from gridrl.worlds.model import Array, model_of
from gridrl.worlds.sampling import Move
from gridrl.worlds.world import Position, World


class Update(NamedTuple):
    """new = old + step_size × error, times the trace if there is one."""

    cell: Position
    action: str | None  # None when a state's value is updated
    old: float
    target: float | None  # None for a trace or a preference, which share a real update's error
    error: float
    step_size: float
    new: float
    table: str  # "Q", "V", or one that the algorithm added
    step: int  # the move that it learns from, counted from 0
    kind: str = "real"  # or "planned", "trace" or "preference"
    G: float | None = None  # the discounted rewards and next estimate, before any weight
    weight: float | None = None  # the importance weight W
    trace: float | None = None  # z, or for a preference the gradient of ln π
    horizon: int = 1  # how many rewards G holds
    reward: float = 0.0  # the first of them
    next_cell: Position | None = None  # where they lead; None for a terminal state
    next_estimate: float | None = None  # what stands for the rest; None if G has another form
    bonus: float = 0.0  # the part of a planned reward that is Dyna-Q+'s bonus
    outcomes: int = 1  # how many a planned update averages; next_cell is then the likeliest
    queue: tuple[tuple[Position, str, float], ...] = ()  # the pairs still waiting, by priority
    weight_changes: tuple[tuple[int, float], ...] = ()  # by feature, where estimates are linear


class Skip(NamedTuple):
    """A step that Monte Carlo passed over: a "revisit", or the "stop" at a weight of 0."""

    step: int
    reason: str


class Replay(list[Update]):
    """An episode's updates in order. `events` has the moves and skips among them too."""

    def __init__(self, world: World, before: Array, known: Array) -> None:
        self.world = world  # with the map that was in force
        self.before = before  # the table at the episode's start, (state, action) or (state, 1)
        self.known = known  # the states updated by then
        self.features: sparse.csr_array | None = None  # (state, feature), unless it is a table
        self.events: list[Move | Update | Skip] = []
        self.moves: list[Move] = []
        self.complete = True  # False if the limit on events cut the recording short

    def moved(self, update: Update) -> Array:
        """How far an update moved each state's estimate. With features, that is many of them."""
        if self.features is None:
            change = np.zeros(len(self.before))
            change[model_of(self.world).states[update.cell]] = update.new - update.old
            return change
        weights = np.zeros(self.features.shape[1])
        for index, size in update.weight_changes:
            weights[index] = size
        return self.features @ weights

    def rewards(self, update: Update) -> list[float]:
        """The rewards in an update's target."""
        later = self.moves[update.step + 1 : update.step + update.horizon]
        return [update.reward, *(move.reward for move in later)]

    def what_if(
        self, update: Update, alpha: float | None = None, gamma: float | None = None
    ) -> Update:
        """The same update with another step size or discount."""
        if gamma is not None and update.next_estimate is not None:
            G = update.next_estimate
            for reward in reversed(self.rewards(update)):
                G = reward + gamma * G
            # Ordinary importance sampling weights the target. Weighted sampling weights the step.
            target = G if update.target == update.G else (update.weight or 0.0) * G
            update = update._replace(G=G, target=target, error=target - update.old)
        step_size = update.step_size if alpha is None else alpha
        change = step_size * (1.0 if update.trace is None else update.trace) * update.error
        return update._replace(step_size=step_size, new=update.old + change)
