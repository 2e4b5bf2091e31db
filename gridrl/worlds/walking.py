"""Walks through a world: a chosen action at a time, or one episode under a policy."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from random import Random

from gridrl.learning.exploration import following
from gridrl.mdp.model import as_lists
from gridrl.mdp.sampling import Phase, Sampler
from gridrl.worlds.base import AnyWorld, Move
from gridrl.worlds.names import State
from gridrl.worlds.policies import policy_table

LONGEST_TRAJECTORY = 200


class Walker:
    """Takes one random number for each start and each step, and one for a reward's deviation."""

    def __init__(self, world: AnyWorld, random: Callable[[], float]) -> None:
        self._world = world
        self._places = world.places
        self._random = random
        self._sampler = Sampler(Phase.only(world.model), random)
        self._sampler.on_step = self._note_step

    def start(self) -> State:
        return self._world.nonterminal[self._sampler.start()]

    def step(self, state: State, action: int) -> Move:
        model = self._sampler.model
        s = self._places.state_index[state]
        a = model.actions[s].index(action)
        if not model.noisy:
            self._random()  # the sampler takes none here, and every step must take one
        # Only the first step of this episode is taken, so the later actions do not matter.
        next(self._sampler.episode(s, a, lambda s_next: 0))
        return self._last_move

    def after(self, move: Move) -> State:
        """Where the next move begins: the next state, or a new start if the episode has ended."""
        return self.start() if move.next_state is None else move.next_state

    def _note_step(self, s: int, a: int, outcome: int, r: float) -> None:
        self._last_move = _sampled_move(self._world, s, a, outcome, r)


def _sampled_move(world: AnyWorld, s: int, a: int, outcome: int, r: float) -> Move:
    """The move with the reward that was drawn, where `world.move` gives the mean reward."""
    return world.move(world.nonterminal[s], a, outcome)._replace(reward=r)


def drive(
    world: AnyWorld, actions: Sequence[int], seed: int, earlier: Sequence[Move] = ()
) -> tuple[list[Move], State]:
    """The earlier moves followed by a move for each action, and the state that they lead to."""
    random = Random(seed).random
    walker = Walker(world, random)
    state = walker.start()
    # Use up the random numbers that the earlier moves took, so that the walk goes on from there.
    rewards_deviate = bool(world.model.spreads)
    for move in earlier:
        random()
        if rewards_deviate:
            random()
        state = walker.after(move)
    moves = list(earlier)
    for action in actions:
        move = walker.step(state, action)
        moves.append(move)
        state = walker.after(move)
    return moves, state


def trajectory(
    world: AnyWorld, policy: str, seed: int, max_steps: int = LONGEST_TRAJECTORY
) -> list[Move]:
    """One episode under a named policy."""
    model = world.model
    random = Random(seed).random
    moves: list[Move] = []

    def note_step(s: int, a: int, outcome: int, r: float) -> None:
        moves.append(_sampled_move(world, s, a, outcome, r))

    sampler = Sampler(Phase.only(model), random, max_steps)
    sampler.on_step = note_step
    probabilities = as_lists(policy_table(world, policy), model.allowed)
    choose = following(probabilities, model.n_states, random)
    s = sampler.start()
    for _ in sampler.episode(s, choose(s), choose):
        pass  # `note_step` collects the moves
    return moves


def last_episode(moves: list[Move]) -> list[Move]:
    """The moves of the latest episode, whether or not it has ended."""
    first = 0
    for t, move in enumerate(moves[:-1]):
        if move.next_state is None:
            first = t + 1
    return moves[first:]


def running_returns(rewards: Sequence[float], gamma: float) -> list[float]:
    """The discounted sum of the rewards so far, after each step."""
    return list(accumulate(gamma**t * reward for t, reward in enumerate(rewards)))


def walk_on(world: AnyWorld, moves: Sequence[Move]) -> list[Move]:
    """A walk that was made earlier, or no moves if that walk could not happen in this world."""
    is_possible = all(move.reward in _possible_rewards(world, move) for move in set(moves))
    return list(moves) if is_possible else []


def carried_over(moves: Sequence[Move], before: AnyWorld, after: AnyWorld) -> list[Move]:
    """What is left of a walk once its world has been edited: all of its moves, or none."""
    if not moves or after.file.written != before.file.written:
        return []
    # A reward with a deviation could come from any mean, so compare the worlds instead.
    if after.model.spreads and after.replace(gamma=before.gamma) != before:
        return []
    return walk_on(after, moves)


def paid_by(world: AnyWorld, moves: Sequence[Move]) -> list[Move]:
    """The same moves with this world's rewards. A move that cannot happen keeps its reward."""
    paid = []
    for move in moves:
        rewards = _possible_rewards(world, move)
        if rewards:
            move = move._replace(reward=rewards[0])
        paid.append(move)
    return paid


def _possible_rewards(world: AnyWorld, move: Move) -> list[float]:
    """What the world can pay for a move. The list is empty if the move cannot happen."""
    s = world.places.state_index.get(move.state)
    if s is None or move.action not in world.names.actions:
        return []
    action = world.names.actions.index(move.action)
    if not world.model.allowed[s, action]:
        return []
    means = [
        transition.reward
        for transition in world.transitions(move.state, action)
        if transition.arrival == move.arrival and transition.next_state == move.next_state
    ]
    if means and world.model.spreads:
        return [move.reward]  # with a deviation, any reward can be drawn
    return means
