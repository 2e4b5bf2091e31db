"""Sampling a world. Learners, walks and Gymnasium all draw their steps here."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator
from math import floor, inf
from typing import Any, NamedTuple

from gridrl.worlds.model import Model, model_of
from gridrl.worlds.world import Position, World

Step = tuple[Any, ...]  # (s, a, r, s_next), and then a_next when looking ahead


class Move(NamedTuple):
    cell: Position
    action: str
    direction: str  # the way really taken, before the wind
    arrival: Position  # where the move ends, before any jump
    reward: float
    next_cell: Position | None  # None when the episode ends

    @classmethod
    def of(cls, model: Model, s: int, a: int, outcome: int) -> "Move":
        reward, s_next = model.outcomes[s][outcome]
        return cls(
            model.positions[s],
            model.world.actions[a],
            model.directions[outcome],
            model.position(model.arrivals[outcome, s]),
            reward,
            None if s_next == model.terminal else model.positions[s_next],
        )


class Sampler:
    """Episodes drawn from a world's model. It keeps count of what happened in them."""

    def __init__(self, model: Model, random: Callable[[], float], cap: float = inf) -> None:
        self.model, self.random, self.cap = model, random, cap
        self.on_move: Callable[[Move], None] | None = None
        self.single_action: set[int] = set()  # states whose first action stands for all
        self.visits = [0] * model.n_states
        self.exits = defaultdict[tuple[Model, int, int], int](int)  # by (model, s, outcome)
        self.returns: list[float] = []
        self.steps: list[int] = []
        self.truncated: list[bool] = []

    def prepare(self, steps_so_far: int) -> None:
        """Called before each episode, which is when a map may change."""

    def start(self, anywhere: bool = False) -> int:
        starts = range(self.model.n_states) if anywhere else self.model.starts
        return starts[floor(self.random() * len(starts))]

    def episode(
        self, s: int, a: int, choose: Callable[[int], int], look_ahead: bool = False
    ) -> Iterator[Step]:
        """Steps from s and a, until a terminal state or the cap. This is the inner loop."""
        outcomes, slips, terminal = self.model.outcomes, self.model.slips, self.model.terminal
        random, visits, on_move, noisy = self.random, self.visits, self.on_move, self.model.noisy
        steps, earned = 0, 0.0
        while True:
            outcome = bisect(slips[a], random()) if noisy else a
            r, s_next = outcomes[s][outcome]
            steps += 1
            earned += r
            visits[s] += 1
            if on_move is not None:
                on_move(Move.of(self.model, s, a, outcome))
            if s_next == terminal:
                yield (s, a, r, s_next, 0) if look_ahead else (s, a, r, s_next)
                self.exits[self.model, s, outcome] += 1
                break
            if look_ahead:  # SARSA chooses its next action before its update, and the rest after
                a_next = choose(s_next)
                yield s, a, r, s_next, a_next
            else:
                yield s, a, r, s_next
                a_next = choose(s_next)
            if steps >= self.cap:
                break
            s, a = s_next, a_next
        self.returns.append(earned)
        self.steps.append(steps)
        self.truncated.append(s_next != terminal)


class Walker:
    """Takes one random number for each start and each step."""

    def __init__(self, world: World, random: Callable[[], float]) -> None:
        self._model, self._random = model_of(world), random
        self._sampler = Sampler(self._model, random)
        self._sampler.on_move = self._moved

    def start(self) -> Position:
        return self._model.positions[self._sampler.start()]

    def step(self, cell: Position, action: int) -> Move:
        if not self._model.noisy:
            self._random()
        next(self._sampler.episode(self._model.states[cell], action, lambda s: action))
        return self._move

    def _moved(self, move: Move) -> None:
        self._move = move
