"""Walks through a world: a chosen action at a time, or one episode under a policy."""

from collections.abc import Sequence
from itertools import accumulate
from random import Random

from gridrl.exact.policies import policy_table
from gridrl.learning.exploration import following
from gridrl.worlds.model import model_of
from gridrl.worlds.sampling import Move, Sampler, Walker
from gridrl.worlds.world import Position, World


def drive(
    world: World, actions: Sequence[int], seed: int, earlier: Sequence[Move] = ()
) -> tuple[list[Move], Position]:
    """The earlier moves as they were, then those that the actions make, and where they lead."""
    random, moves = Random(seed).random, list(earlier)
    walker = Walker(world, random)
    cell = walker.start()
    for move in earlier:
        random()
        cell = move.next_cell or walker.start()
    for action in actions:
        moves.append(walker.step(cell, action))
        cell = moves[-1].next_cell or walker.start()
    return moves, cell


def trajectory(world: World, policy: str, seed: int, max_steps: int) -> list[Move]:
    """One episode under a named policy."""
    model, random, moves = model_of(world), Random(seed).random, list[Move]()
    sampler = Sampler(model, random, max_steps)
    sampler.on_move = moves.append
    choose, s = (
        following(policy_table(world, policy).tolist(), model.n_states, random),
        sampler.start(),
    )
    for _ in sampler.episode(s, choose(s), choose):
        pass
    return moves


def running_returns(rewards: Sequence[float], gamma: float) -> list[float]:
    return list(accumulate(gamma**t * reward for t, reward in enumerate(rewards)))


def walk_on(world: World, moves: Sequence[Move]) -> list[Move]:
    """A walk made earlier, or none if the map has changed under it."""
    model = model_of(world)
    stood = {cell for move in moves for cell in (move.cell, move.next_cell) if cell}
    fits = all(
        row < world.shape[0] and column < world.shape[1]
        for row, column in (m.arrival for m in moves)
    )
    return list(moves) if fits and stood <= model.states.keys() else []
