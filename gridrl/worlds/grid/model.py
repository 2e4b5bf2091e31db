"""A grid's model.

Noise is the same in every cell, so P(s′ | s, a) comes in two parts. An action has a probability for
each outcome (the direction really taken, and the gust), and an outcome has one next state. A sweep
in that form is about twice as fast as through one sparse matrix.

A map with pick-ups has a copy for each set of them that may have been taken: bit k of a copy's
number says whether pick-up k is gone. Cells are numbered in reading order, copy after copy. The
number after the last cell stands for the end of the episode.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gridrl.lazy import lazy
from gridrl.mdp.model import ALL, Array, Draws, Model, Operator, Outcomes, States, thresholds
from gridrl.mdp.sampling import Phase
from gridrl.worlds.grid.cells import FLOOR, START, WALL, Position
from gridrl.worlds.grid.moving import (
    direction_probabilities,
    move_ends,
    possible_directions,
    symbols_of,
)

if TYPE_CHECKING:
    from gridrl.worlds.grid.world import World


@dataclass(frozen=True, eq=False)
class GridModel(Model):
    """`probabilities` is (action, outcome). Next states and rewards are (outcome, state)."""

    cells: Array  # (state,) the number of the state's cell
    walls: Array  # in the world's shape
    directions: list[str]  # (outcome,)
    arrivals: Array  # (outcome, state) the cell where the move ends, before any jump
    jumps: Array  # (state,) True where every action does the same, as the cell jumps on leaving

    def expectation(self, discount: float = 1.0, states: States = ALL) -> Operator:
        weights = discount * self.probabilities
        next_states = self.next_states[:, states]
        return lambda values: weights @ values.take(next_states)

    def mean(self, by_outcome: Array) -> Array:
        return self.probabilities @ by_outcome

    def outcomes(self, states: Array, policy: Array) -> Outcomes:
        probability = policy @ self.probabilities
        source, outcome = np.nonzero(probability)
        flat_index = outcome * self.n_states + states[source]  # into (outcome, state)
        target = self.next_states.take(flat_index)
        reward = self.outcome_rewards.take(flat_index)
        return Outcomes(source, target, probability[source, outcome], reward)

    def chances(self, s: int, action: int) -> list[float]:
        return self.probabilities[action].tolist()

    @lazy
    def table(self) -> Draws:
        by_state = self._outcomes_by_state()
        if not self.noisy:  # action a always has outcome a, so it needs no thresholds
            return [[((), (outcome,)) for outcome in outcomes] for outcomes in by_state]
        by_action = [thresholds(row) for row in self.probabilities.tolist()]
        return [[(cuts, outcomes) for cuts in by_action] for outcomes in by_state]

    def _outcomes_by_state(self) -> list[list[tuple[float, int]]]:
        """Each outcome's (r, s_next). Equal pairs share one tuple, for a tenth of the memory."""
        rewards = self.outcome_rewards.T.tolist()
        next_states = self.next_states.T.tolist()
        shared: dict[tuple[float, int], tuple[float, int]] = {}
        by_state = []
        for s in range(self.n_states):
            pairs = zip(rewards[s], next_states[s], strict=True)
            by_state.append([shared.setdefault(pair, pair) for pair in pairs])
        return by_state

    @lazy
    def noisy(self) -> bool:
        return bool(self.probabilities.diagonal().min() < 1)

    @property
    def acts(self) -> Array:
        return ~self.jumps

    @lazy
    def places(self) -> list[Any]:
        """Each cell's key: (row, column), or (row, column, copy) once a pick-up is taken."""
        height, width = self.walls.shape[-2:]
        n_copies = self.walls.size // (height * width)
        positions = list(product(range(height), range(width)))
        places: list[tuple[int, ...]] = [*positions]
        for copy in range(1, n_copies):
            places += [(row, column, copy) for row, column in positions]
        return places

    @lazy
    def positions(self) -> list[Position]:
        """Each state's key."""
        return [self.places[cell] for cell in self.cells.tolist()]

    @lazy
    def index(self) -> dict[Position, int]:
        return {position: s for s, position in enumerate(self.positions)}


class _Cells(NamedTuple):
    """What each cell is and does, in every copy of the map."""

    symbol: Array
    reward: Array
    jump_to: Array  # the cell itself, if it has no jump
    pickup_shift: Array  # from a pick-up to the same cell in the copy without it; 0 elsewhere


class _Effects(NamedTuple):
    """What the moves lead to, once the cells have had their effect."""

    # (outcome, cell)
    arrivals: Array
    next_cells: Array
    rewards: Array
    is_bump: Array
    # (cell,)
    is_state: Array
    jumps_on_leaving: Array


def build_model(world: "World", state_cells: Array | None = None) -> GridModel:
    """`state_cells` are the cells to make states of, if those are more than this map needs."""
    cells = _cells_of(world)
    directions = possible_directions(world)
    gusts = (-1, 0, 1) if world.gusts and world.wind else (0,)
    outcomes = list(product(directions, gusts))
    outcome_directions = [direction for direction, _ in outcomes]
    by_direction = direction_probabilities(world, directions)
    probabilities = np.repeat(by_direction, len(gusts), axis=1) / len(gusts)

    arrivals = _arrivals(world, outcomes)
    if world.reward_on == "enter":
        effects = _effects_on_entering(cells, arrivals)
    else:
        effects = _effects_on_leaving(world, cells, arrivals)
    rewards = _with_bump_reward(world, effects, outcome_directions)

    if state_cells is None:
        state_cells = np.flatnonzero(effects.is_state)
    n_states = len(state_cells)
    state_of_cell = np.full(len(cells.symbol) + 1, n_states)  # the rest are the terminal state
    state_of_cell[state_cells] = np.arange(n_states)
    is_start = _is_start(world, cells)
    return GridModel(
        world.gamma,
        start=is_start[state_cells] / is_start.sum(),
        allowed=np.ones((n_states, world.moves), bool),
        probabilities=probabilities,
        next_states=state_of_cell[effects.next_cells.take(state_cells, axis=1)],
        outcome_rewards=rewards.take(state_cells, axis=1),
        cells=state_cells,
        walls=cells.symbol.reshape(world.shape) == WALL,
        directions=outcome_directions,
        arrivals=effects.arrivals.take(state_cells, axis=1),
        jumps=effects.jumps_on_leaving[state_cells],
    )


# Models are kept here and not on their worlds, because each visitor holds many worlds.
model_of = lru_cache(maxsize=3)(build_model)


@lru_cache(maxsize=2)
def phases_of(world: "World") -> tuple[list[Phase], Array]:
    """A phase for each map of a world that changes, and the cells that are states in either."""
    later_world = world.after_change()
    state_cells = np.union1d(world.places.slots, later_world.places.slots)
    first = _phase(world, state_cells, after_steps=0)
    second = _phase(later_world, state_cells, after_steps=world.timeline.changes_at or 0)
    return [first, second], state_cells


def _phase(world: "World", state_cells: Array, after_steps: int) -> Phase:
    own_states = np.searchsorted(state_cells, world.places.slots)
    return Phase(build_model(world, state_cells), own_states, after_steps)


def _n_copies(world: "World") -> int:
    return 2 ** len(world.pickups)


def _cells_per_copy(world: "World") -> int:
    height, width = world.size
    return height * width


def _cells_of(world: "World") -> _Cells:
    symbols, pickup_shift = _copies_of_map(world)
    end = len(symbols)
    reward = np.full(end, world.step_reward)
    jump_to = np.arange(end)
    # A jump stays in its own copy of the map, so it does not bring pick-ups back.
    first_of_copy = jump_to - jump_to % _cells_per_copy(world)
    for symbol, kind in world.cells.items():
        of_kind = symbols == symbol
        if kind.reward is not None:
            reward[of_kind] = kind.reward
        if isinstance(kind.to, tuple):
            jump_to[of_kind] = first_of_copy[of_kind] + np.ravel_multi_index(kind.to, world.size)
        elif kind.to == "start":
            first_start = np.argmax(symbols == START)
            jump_to[of_kind] = first_of_copy[of_kind] + first_start
        elif kind.to == "end":
            jump_to[of_kind] = end
    return _Cells(symbols, reward, jump_to, pickup_shift)


def _copies_of_map(world: "World") -> tuple[Array, Array]:
    """Each cell's symbol and its pick-up shift. A pick-up that has been taken is floor."""
    copies = np.arange(_n_copies(world))
    symbols = np.stack([symbols_of(world)] * len(copies))
    pickup_shift = np.zeros(symbols.shape, int)
    for k, (row, column) in enumerate(world.pickups):
        bit = 2**k
        is_taken = (copies & bit) != 0
        symbols[is_taken, row, column] = FLOOR
        pickup_shift[~is_taken, row, column] = bit * _cells_per_copy(world)
    return symbols.ravel(), pickup_shift.ravel()


def _arrivals(world: "World", outcomes: list[tuple[str, int]]) -> Array:
    """(outcome, cell): where the move ends, in the same copy of the map."""
    in_first_copy = np.array([move_ends(world, direction, gust) for direction, gust in outcomes])
    offsets = [copy * _cells_per_copy(world) for copy in range(_n_copies(world))]
    return np.hstack([in_first_copy + offset for offset in offsets])


def _effects_on_entering(cells: _Cells, arrivals: Array) -> _Effects:
    """A cell pays, and sends the agent on, as soon as the agent arrives."""
    end = len(cells.symbol)
    here = np.arange(end)
    sends_to = cells.jump_to + cells.pickup_shift
    next_cells = sends_to[arrivals]
    rewards = cells.reward[arrivals]

    # A jump onto a terminal cell earns that cell's reward too. No other cell has a second effect.
    # The end is no cell, so it gets an entry of its own in these two look-ups.
    is_terminal = np.append(sends_to == end, False)
    landing_reward = np.append(cells.reward, 0)
    jumps_onto_terminal = (next_cells != arrivals) & is_terminal[next_cells]
    rewards += np.where(jumps_onto_terminal, landing_reward[next_cells], 0)
    next_cells = np.where(jumps_onto_terminal, end, next_cells)

    # The agent acts from a cell that sends it on only if a jump can land it there.
    keeps_agent = sends_to == here
    is_landed_on = np.isin(here, sends_to[~keeps_agent]) & (sends_to != end)
    return _Effects(
        arrivals,
        next_cells,
        rewards,
        is_bump=arrivals == here,
        is_state=(cells.symbol != WALL) & (keeps_agent | is_landed_on),
        jumps_on_leaving=np.zeros(end, bool),
    )


def _effects_on_leaving(world: "World", cells: _Cells, arrivals: Array) -> _Effects:
    """A cell pays when the agent acts from it. If the cell jumps, the jump replaces the move."""
    here = np.arange(len(cells.symbol))
    jumping_symbols = [symbol for symbol, kind in world.cells.items() if kind.to is not None]
    jumps = np.isin(cells.symbol, jumping_symbols)
    arrivals = np.where(jumps, here, arrivals)
    return _Effects(
        arrivals,
        next_cells=np.where(jumps, cells.jump_to, arrivals + cells.pickup_shift),
        rewards=np.broadcast_to(cells.reward, arrivals.shape),
        is_bump=(arrivals == here) & ~jumps,
        is_state=cells.symbol != WALL,
        jumps_on_leaving=jumps,
    )


def _with_bump_reward(world: "World", effects: _Effects, outcome_directions: list[str]) -> Array:
    """The rewards, (outcome, cell), with any bump reward for the moves that go nowhere."""
    if world.bump_reward is None:
        return effects.rewards
    is_bump = effects.is_bump.copy()
    if world.moves == 5:  # with the compass moves and stay, choosing to stay is not a bump
        is_bump[np.array(outcome_directions) == "stay"] = False
    return np.where(is_bump, world.bump_reward, effects.rewards)


def _is_start(world: "World", cells: _Cells) -> Array:
    """Episodes start on any S, or on any floor if the map has no S."""
    start_symbol = START if START in cells.symbol else FLOOR
    is_start = cells.symbol == start_symbol
    is_start[_cells_per_copy(world) :] = False  # no pick-up has been taken yet
    return is_start
