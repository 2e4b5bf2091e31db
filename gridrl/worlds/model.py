"""A world as a Markov decision process. Planners and learners both use this one model.

Noise is the same in every cell, so P(s′ | s, a) comes in two parts. An action has a probability for
each outcome (the direction really taken, and the gust), and an outcome has one next state.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridrl.errors import GridRLError, quote
from gridrl.lazy import lazy
from gridrl.worlds.world import DIRECTIONS, FLOOR, START, WALL, Position, World

Array = NDArray[Any]
_TERMINAL_VALUE = np.zeros(1)


class Transition(NamedTuple):
    probability: float
    arrival: Position  # where the move ends, before any jump
    reward: float
    next_state: int


@dataclass(frozen=True, eq=False)
class Model:
    """States are the cells that the agent can stand in."""

    world: World
    cells: Array  # (state,) the cell's index in reading order
    starts: list[int]
    directions: list[str]  # (outcome,)
    probabilities: Array  # (action, outcome) probabilities
    arrivals: Array  # (outcome, state) the cell where the move ends, before any jump
    next_states: Array  # (outcome, state) the next state
    outcome_rewards: Array  # (outcome, state) the reward

    @lazy
    def n_states(self) -> int:
        return len(self.cells)

    @lazy
    def terminal(self) -> int:
        """The one state that follows every terminal cell. It is numbered after the others."""
        return self.n_states

    @property
    def can_end(self) -> bool:
        return bool((self.next_states == self.terminal).any())

    @lazy
    def rewards(self) -> Array:
        """The expected reward, (action, state)."""
        return self.probabilities @ self.outcome_rewards

    @lazy
    def outcomes(self) -> list[list[tuple[float, int]]]:
        """(reward, next state) by state and outcome, as lists, which sampling reads fastest."""
        pairs = zip(self.outcome_rewards.T.tolist(), self.next_states.T.tolist(), strict=True)
        shared: dict[tuple[float, int], tuple[float, int]] = {}  # a tenth of the memory
        return [[shared.setdefault(pair, pair) for pair in zip(*row, strict=True)] for row in pairs]

    @lazy
    def slips(self) -> list[list[float]]:
        """For each action, the thresholds that turn a random number into an outcome."""
        return [thresholds(row) for row in self.probabilities.tolist()]

    @lazy
    def noisy(self) -> bool:
        return bool(self.probabilities.diagonal().min() < 1)

    @lazy
    def positions(self) -> list[Position]:
        return [self.position(cell) for cell in self.cells.tolist()]

    @lazy
    def states(self) -> dict[Position, int]:
        return {position: state for state, position in enumerate(self.positions)}

    @lazy
    def walls(self) -> Array:
        return _symbols(self.world) == WALL

    @lazy
    def has_choice(self) -> Array:
        """False where every action does the same, as in a cell that jumps on leaving."""
        if self.world.reward_on == "enter":
            return np.ones(self.n_states, bool)
        jumping = [symbol for symbol, cell in self.world.cells.items() if cell.to is not None]
        return ~np.isin(_symbols(self.world).ravel()[self.cells], jumping)

    def position(self, cell: int) -> Position:
        return divmod(int(cell), self.world.shape[1])

    def exit_cell(self, state: int, outcome: int) -> Position:
        """The terminal cell in which this outcome ends the episode."""
        row, column = cell = self.position(self.arrivals[outcome, state])
        to = self.world.cells[self.world.map[row][column]].to
        return to if isinstance(to, tuple) else cell

    def expect(self, values: Array, discount: float = 1.0) -> Array:
        """discount × Σ P(s′ | s, a) values(s′), as (action, state). The terminal value is 0."""
        return (discount * self.probabilities) @ np.concatenate((values, _TERMINAL_VALUE)).take(
            self.next_states
        )

    def transitions(self, state: int, action: int) -> list[Transition]:
        """One row of P(s′ | s, a), with outcomes that come to the same thing merged."""
        merged: dict[tuple[Position, float, int], float] = {}
        for outcome in np.flatnonzero(self.probabilities[action]):
            reward, next_state = self.outcomes[state][outcome]
            key = self.position(self.arrivals[outcome, state]), reward, next_state
            merged[key] = merged.get(key, 0.0) + float(self.probabilities[action, outcome])
        rows = [Transition(probability, *key) for key, probability in merged.items()]
        return sorted(rows, key=lambda row: -row.probability)

    def to_grid(self, by_state: Array) -> Array:
        """(state, ...) laid out as (row, column, ...). Other cells get 0, and float walls NaN."""
        grid = np.zeros((self.walls.size, *by_state.shape[1:]), by_state.dtype)
        grid[self.cells] = by_state
        if grid.dtype.kind == "f":
            grid[self.walls.ravel()] = np.nan
        return grid.reshape(*self.world.shape, *by_state.shape[1:])

    def from_grid(self, grid: Array) -> Array:
        return grid.reshape(self.walls.size, *grid.shape[2:])[self.cells]

    def start_value(self, values: Array) -> float:
        """The mean over the starts. It is NaN if their values include both +∞ and −∞."""
        with np.errstate(invalid="ignore"):
            return float(values[self.starts].mean())


def thresholds(probabilities: Sequence[float]) -> list[float]:
    """For `bisect(thresholds, random())`. Rounding can never pick an index of probability 0."""
    last = max(index for index, probability in enumerate(probabilities) if probability > 0)
    return list(accumulate(probabilities[:last]))


def model_of(world: World) -> Model:
    if not isinstance(world, World):
        raise GridRLError(f"{quote(world)} is not a world. Make one with preset, load or parse.")
    return _model(world)


def build_model(world: World, cells: Array | None = None) -> Model:
    """`cells` are the states, if they are to be more than this map needs."""
    symbols = _symbols(world).ravel()
    here, end = np.arange(symbols.size), symbols.size  # a jump to `end` ends the episode
    reward, jump = _cell_effects(world, symbols)
    directions, slip = _slip(world)
    gusts = (-1, 0, 1) if world.gusts and world.wind else (0,)
    arrivals = np.array([_move(world, way, gust) for way in directions for gust in gusts])
    stands = symbols != WALL
    if world.reward_on == "enter":
        outcome_rewards, next_states = reward[arrivals], jump[arrivals]
        # A jump onto a terminal cell earns its reward too. Any other cell has no second effect.
        onto_terminal = (next_states != arrivals) & (np.append(jump, -1)[next_states] == end)
        outcome_rewards = outcome_rewards + np.where(
            onto_terminal, np.append(reward, 0)[next_states], 0
        )
        next_states = np.where(onto_terminal, end, next_states)
        stands &= (jump == here) | (np.isin(here, jump[jump != here]) & (jump != end))
        bumps = arrivals == here
    else:
        jumps = np.isin(symbols, [s for s, cell in world.cells.items() if cell.to is not None])
        arrivals = np.where(jumps, here, arrivals)
        outcome_rewards, next_states = (
            np.broadcast_to(reward, arrivals.shape),
            np.where(jumps, jump, arrivals),
        )
        bumps = (arrivals == here) & ~jumps
    if world.moves == 5:  # here, choosing to stay is not a bump
        bumps[np.repeat(directions, len(gusts)) == "stay"] = False
    if world.bump_reward is not None:
        outcome_rewards = np.where(bumps, world.bump_reward, outcome_rewards)
    cells = np.flatnonzero(stands) if cells is None else cells
    state_of = np.full(end + 1, len(cells))
    state_of[cells] = np.arange(len(cells))
    starts = symbols == (START if START in symbols else FLOOR)
    return Model(
        world,
        cells,
        starts=state_of[here[starts]].tolist(),
        directions=[way for way in directions for _ in gusts],
        probabilities=np.repeat(slip, len(gusts), axis=1) / len(gusts),
        arrivals=arrivals.take(cells, axis=1),
        next_states=state_of[next_states.take(cells, axis=1)],
        outcome_rewards=outcome_rewards.take(cells, axis=1),
    )


_model = lru_cache(maxsize=3)(build_model)


def _symbols(world: World) -> Array:
    return np.array(world.map).view("U1").reshape(world.shape)


def _cell_effects(world: World, symbols: Array) -> tuple[Array, Array]:
    """Each cell's reward, and the cell it jumps to: itself if none, one past the last to end."""
    reward, jump = np.full(symbols.size, world.step_reward), np.arange(symbols.size)
    for symbol, cell in world.cells.items():
        where = symbols == symbol
        if cell.reward is not None:
            reward[where] = cell.reward
        if isinstance(cell.to, tuple):
            jump[where] = np.ravel_multi_index(cell.to, world.shape)
        elif cell.to is not None:
            jump[where] = symbols.size if cell.to == "end" else np.argmax(symbols == START)
    return reward, jump


def _slip(world: World) -> tuple[list[str], Array]:
    """The directions that can be taken, the actions first, and each action's chance of each."""
    named = {step: name for name, step in DIRECTIONS.items()}
    directions = list(world.actions)
    if world.moves == 2 and world.slip == "sideways" and world.noise:
        directions += ["up", "down"]
    slip = np.eye(world.moves, len(directions)) * (1 - world.noise)
    for a, action in enumerate(world.actions if world.noise else ()):
        down, right = DIRECTIONS[action]
        strays = [named[right, -down], named[-right, down]]
        if world.slip == "any":
            strays = [other for other in world.actions if other != action]
        for stray in strays:
            slip[a, directions.index(stray)] += world.noise / len(strays)
    return directions, slip


def _move(world: World, direction: str, gust: int) -> Array:
    """The cell that each cell's move ends in: add the wind, clamp, and stay put at a wall."""
    height, width = world.shape
    row, column = np.indices(world.shape)
    down, right = DIRECTIONS[direction]
    wind = np.array(world.wind or [0] * width)
    to_row = np.clip(row + down - wind - gust * (wind != 0), 0, height - 1)
    to_column = np.clip(column + right, 0, width - 1)
    # The move sweeps the rows that it enters, in the column where it ends.
    first = row + np.sign(to_row - row)
    walls_above = np.pad(np.cumsum(_symbols(world) == WALL, axis=0), ((1, 0), (0, 0)))
    top, bottom = np.minimum(first, to_row), np.maximum(first, to_row)
    blocked = walls_above[bottom + 1, to_column] > walls_above[top, to_column]
    return np.where(blocked, row * width + column, to_row * width + to_column).ravel()
