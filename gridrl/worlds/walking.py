"""Walks through a world: a chosen action at a time, or one episode under a policy."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from random import Random

from gridrl.learning.exploration import following
from gridrl.mdp.model import as_lists
from gridrl.mdp.sampling import Phase, Sampler
from gridrl.worlds.base import AnyWorld, Move, State
from gridrl.worlds.policies import policy_table

LONGEST_TRAJECTORY = 200


class Walker:
    """Takes one random number for each start and each step, and one for a reward's deviation."""

    def __init__(self, world: AnyWorld, random: Callable[[], float]) -> None:
        self._world, self._random = world, random
        self._sampler = Sampler(Phase.only(world.model), random)
        self._sampler.on_step = self._stepped

    def start(self) -> State:
        return self._world.nonterminal[self._sampler.start()]

    def step(self, state: State, action: int) -> Move:
        model, s = self._sampler.model, self._world.index[state]
        if not model.noisy:
            self._random()
        next(self._sampler.episode(s, model.actions[s].index(action), lambda s: 0))
        return self._move

    def after(self, move: Move) -> State:
        return self.start() if move.next_state is None else move.next_state

    def _stepped(self, s: int, a: int, outcome: int, r: float) -> None:
        self._move = self._world.move(self._world.nonterminal[s], a, outcome)._replace(reward=r)


def drive(
    world: AnyWorld, actions: Sequence[int], seed: int, earlier: Sequence[Move] = ()
) -> tuple[list[Move], State]:
    """The earlier moves as they were, then those that the actions make, and where they lead."""
    random, moves = Random(seed).random, list(earlier)
    walker = Walker(world, random)
    state = walker.start()
    for move in earlier:
        for _ in range(2 if world.model.spreads else 1):
            random()
        state = walker.after(move)
    for action in actions:
        moves.append(walker.step(state, action))
        state = walker.after(moves[-1])
    return moves, state


def trajectory(
    world: AnyWorld, policy: str, seed: int, max_steps: int = LONGEST_TRAJECTORY
) -> list[Move]:
    """One episode under a named policy."""
    model, random, moves = world.model, Random(seed).random, list[Move]()
    sampler = Sampler(Phase.only(model), random, max_steps)

    def stepped(s: int, a: int, outcome: int, r: float) -> None:
        moves.append(world.move(world.nonterminal[s], a, outcome)._replace(reward=r))

    sampler.on_step = stepped
    choose = following(as_lists(policy_table(world, policy), model.allowed), model.n_states, random)
    s = sampler.start()
    for _ in sampler.episode(s, choose(s), choose):
        pass
    return moves


def last_episode(moves: list[Move]) -> list[Move]:
    ends = [t + 1 for t, move in enumerate(moves[:-1]) if move.next_state is None]
    return moves[max(ends, default=0) :]


def running_returns(rewards: Sequence[float], gamma: float) -> list[float]:
    return list(accumulate(gamma**t * reward for t, reward in enumerate(rewards)))


def walk_on(world: AnyWorld, moves: Sequence[Move]) -> list[Move]:
    """A walk made earlier, or none if it could not happen in this world."""
    possible = all(move.reward in _rewards(world, move) for move in set(moves))
    return list(moves) if possible else []


def carried_over(moves: Sequence[Move], before: AnyWorld, after: AnyWorld) -> list[Move]:
    """What is left of a walk once its world has been edited: all of it, or none."""
    if not moves or after.written != before.written:
        return []
    # A reward with a deviation could come from any mean, so compare the worlds instead.
    if after.model.spreads and after.replace(gamma=before.gamma) != before:
        return []
    return walk_on(after, moves)


def paid_by(world: AnyWorld, moves: Sequence[Move]) -> list[Move]:
    """The same moves, with the rewards that this world gives for them."""
    return [move._replace(reward=[*_rewards(world, move), move.reward][0]) for move in moves]


def _rewards(world: AnyWorld, move: Move) -> list[float]:
    """What the world can pay for a move. None at all, if the move cannot happen."""
    if move.state not in world.index or move.action not in world.action_names:
        return []
    action = world.action_names.index(move.action)
    if not world.model.allowed[world.index[move.state], action]:
        return []
    outcomes = world.transitions(move.state, action)
    ends = move.arrival, move.next_state
    means = [row.reward for row in outcomes if (row.arrival, row.next_state) == ends]
    return [move.reward] if means and world.model.spreads else means
