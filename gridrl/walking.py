"""One walk through a world, a chosen action at a time."""

from bisect import bisect
from collections.abc import Callable
from random import Random

from gridrl.model import model_of
from gridrl.recording import Move, describe_move
from gridrl.training import train
from gridrl.world import Position, World


class Walker:
    def __init__(self, world: World, random: Callable[[], float]) -> None:
        self._model, self._random = model_of(world), random
        self.start_episode()

    def start_episode(self) -> None:
        start = self._model.starts[int(self._random() * len(self._model.starts))]
        self.cell: Position | None = self._model.positions[start]  # None once the episode ends

    def step(self, action: int) -> Move:
        assert self.cell is not None
        outcome = bisect(self._model.slips[action], self._random())
        move = describe_move(self._model, self._model.states[self.cell], action, outcome)
        self.cell = move.next_cell
        return move


def drive(world: World, actions: list[int], seed: int) -> tuple[list[Move], Position]:
    """The moves that these actions make, and where they lead. An ending starts a new episode."""
    walker, moves = Walker(world, Random(seed).random), []
    for action in actions:
        moves.append(walker.step(action))
        if walker.cell is None:
            walker.start_episode()
    assert walker.cell is not None
    return moves, walker.cell


def trajectory(world: World, policy: str, seed: int, max_steps: int) -> list[Move]:
    """One episode under a named policy."""
    run = train(world, "td_prediction", policy=policy, seed=seed, episodes=1, max_steps=max_steps)
    return run.replay(0).moves
