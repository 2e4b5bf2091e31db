"""A grid's model.

Noise is the same in every cell, so P(s′ | s, a) comes in two parts. An action has a probability for
each outcome (the direction really taken, and the gust), and an outcome has one next state. A sweep
in that form is about twice as fast as through one sparse matrix.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from gridrl.lazy import lazy
from gridrl.mdp.model import ALL, Array, Draws, Model, Operator, Outcomes, States, thresholds
from gridrl.mdp.sampling import Phase
from gridrl.worlds.grid.cells import DIRECTIONS, FLOOR, START, WALL, Position

if TYPE_CHECKING:
    from gridrl.worlds.grid.world import World


@dataclass(frozen=True, eq=False)
class GridModel(Model):
    """`probabilities` is (action, outcome). Next states and rewards are (outcome, state)."""

    cells: Array  # (state,) the cell's index in reading order
    walls: Array  # in the world's shape
    directions: list[str]  # (outcome,)
    arrivals: Array  # (outcome, state) the cell where the move ends, before any jump
    jumps: Array  # (state,) True where every action does the same, as the cell jumps on leaving

    def expectation(self, discount: float = 1.0, states: States = ALL) -> Operator:
        weights, next_states = discount * self.probabilities, self.next_states[:, states]
        return lambda values: weights @ values.take(next_states)

    def mean(self, by_outcome: Array) -> Array:
        return self.probabilities @ by_outcome

    def outcomes(self, states: Array, policy: Array) -> Outcomes:
        probability = policy @ self.probabilities
        source, outcome = np.nonzero(probability)
        taken = outcome * self.n_states + states[source]
        target, reward = self.next_states.take(taken), self.outcome_rewards.take(taken)
        return Outcomes(source, target, probability[source, outcome], reward)

    def odds(self, s: int, action: int) -> list[float]:
        return self.probabilities[action].tolist()

    @lazy
    def table(self) -> Draws:
        pairs = zip(self.outcome_rewards.T.tolist(), self.next_states.T.tolist(), strict=True)
        shared: dict[tuple[float, int], tuple[float, int]] = {}  # a tenth of the memory
        by_state = [
            [shared.setdefault(one, one) for one in zip(*row, strict=True)] for row in pairs
        ]
        if not self.noisy:
            return [[((), (one,)) for one in outcomes] for outcomes in by_state]
        slips = [thresholds(row) for row in self.probabilities.tolist()]
        return [[(cuts, outcomes) for cuts in slips] for outcomes in by_state]

    @lazy
    def noisy(self) -> bool:
        return bool(self.probabilities.diagonal().min() < 1)

    @property
    def acts(self) -> Array:
        return ~self.jumps

    @lazy
    def places(self) -> list[Any]:
        *copies, rows, columns = map(range, self.walls.shape)
        cells = list(product(rows, columns))
        return cells + [(*cell, taken) for each in copies for taken in each[1:] for cell in cells]

    @lazy
    def positions(self) -> list[Position]:
        return [self.places[cell] for cell in self.cells.tolist()]

    @lazy
    def index(self) -> dict[Position, int]:
        return {position: s for s, position in enumerate(self.positions)}


def build_model(world: "World", cells: Array | None = None) -> GridModel:
    """`cells` are the states, if they are to be more than this map needs."""
    symbols, taking = _copies(world)
    here, end = np.arange(symbols.size), symbols.size  # a jump to `end` ends the episode
    reward, jump = _cell_effects(world, symbols)
    directions, slip = _slip(world)
    gusts = (-1, 0, 1) if world.gusts and world.wind else (0,)
    arrivals = np.array([_move(world, way, gust) for way in directions for gust in gusts])
    copy_starts = np.arange(0, end, arrivals.shape[1])
    arrivals = (arrivals[:, None] + copy_starts[:, None]).reshape(len(arrivals), end)
    stands = symbols != WALL
    if world.reward_on == "enter":
        jump = jump + taking
        outcome_rewards, next_states = reward[arrivals], jump[arrivals]
        # A jump onto a terminal cell earns its reward too. Any other cell has no second effect.
        onto_terminal = (next_states != arrivals) & (np.append(jump, -1)[next_states] == end)
        outcome_rewards += np.where(onto_terminal, np.append(reward, 0)[next_states], 0)
        next_states = np.where(onto_terminal, end, next_states)
        stands &= (jump == here) | (np.isin(here, jump[jump != here]) & (jump != end))
        bumps, jumps = arrivals == here, np.zeros(symbols.size, bool)
    else:
        jumps = np.isin(symbols, [s for s, cell in world.cells.items() if cell.to is not None])
        arrivals = np.where(jumps, here, arrivals)
        outcome_rewards = np.broadcast_to(reward, arrivals.shape)
        next_states = np.where(jumps, jump, arrivals + taking)
        bumps = (arrivals == here) & ~jumps
    if world.moves == 5:  # here, choosing to stay is not a bump
        bumps[np.repeat(directions, len(gusts)) == "stay"] = False
    if world.bump_reward is not None:
        outcome_rewards = np.where(bumps, world.bump_reward, outcome_rewards)
    cells = np.flatnonzero(stands) if cells is None else cells
    state_of = np.full(end + 1, len(cells))
    state_of[cells] = np.arange(len(cells))
    starts = (symbols == (START if START in symbols else FLOOR)) & (here < end // len(copy_starts))
    return GridModel(
        world.gamma,
        start=starts[cells] / starts.sum(),
        allowed=np.ones((len(cells), world.moves), bool),
        probabilities=np.repeat(slip, len(gusts), axis=1) / len(gusts),
        next_states=state_of[next_states.take(cells, axis=1)],
        outcome_rewards=outcome_rewards.take(cells, axis=1),
        cells=cells,
        walls=symbols.reshape(world.shape) == WALL,
        directions=[way for way in directions for _ in gusts],
        arrivals=arrivals.take(cells, axis=1),
        jumps=jumps[cells],
    )


# Models are kept here and not on their worlds, of which each visitor holds many.
model_of = lru_cache(maxsize=3)(build_model)


@lru_cache(maxsize=2)
def phases_of(world: "World") -> tuple[list[Phase], Array]:
    """A phase for each map of a world that changes, and the cells that are states in either."""
    maps = {0: world, world.changes_at or 0: world.after_change()}
    cells = np.union1d(*(each.slots for each in maps.values()))
    return [
        Phase(build_model(each, cells), np.searchsorted(cells, each.slots), after_steps)
        for after_steps, each in maps.items()
    ], cells


def _symbols(world: "World") -> Array:
    return np.array(world.map).view("U1").reshape(world.size)


def _copies(world: "World") -> tuple[Array, Array]:
    """Every place's symbol, and for a pick-up how far it is to the same cell once taken."""
    symbols = np.stack([_symbols(world)] * (1 << len(world.pickups)))
    taking = np.zeros(symbols.shape, int)
    for k, (row, column) in enumerate(world.pickups):
        is_taken = np.arange(len(symbols)) >> k & 1 == 1
        symbols[is_taken, row, column] = FLOOR
        taking[~is_taken, row, column] = symbols[0].size << k
    return symbols.ravel(), taking.ravel()


def _cell_effects(world: "World", symbols: Array) -> tuple[Array, Array]:
    """Each cell's reward, and the cell it jumps to: itself if none, one past the last to end."""
    reward, jump = np.full(symbols.size, world.step_reward), np.arange(symbols.size)
    own_copy = jump - jump % np.prod(world.size)  # a jump does not bring pick-ups back
    for symbol, cell in world.cells.items():
        where = symbols == symbol
        if cell.reward is not None:
            reward[where] = cell.reward
        if isinstance(cell.to, tuple):
            jump[where] = own_copy[where] + np.ravel_multi_index(cell.to, world.size)
        elif cell.to == "start":
            jump[where] = own_copy[where] + np.argmax(symbols == START)
        elif cell.to == "end":
            jump[where] = symbols.size
    return reward, jump


def _slip(world: "World") -> tuple[list[str], Array]:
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


def _move(world: "World", direction: str, gust: int) -> Array:
    """The cell that each cell's move ends in: add the wind, clamp, and stay put at a wall."""
    height, width = world.size
    row, column = np.indices(world.size)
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
