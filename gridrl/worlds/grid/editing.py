"""Editing a map: painting, resizing, and drawing a random one.

A world that changes has two maps, which share their size and their kinds of cell. With `later`, an
edit goes to the map after the change.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product
from random import Random

from gridrl.errors import GridRLError
from gridrl.parameters import SEED, Count, reward_parameter
from gridrl.worlds.grid.cells import FLOOR, MAX_SIDE, START, WALL, Cell, Position
from gridrl.worlds.grid.describing import kinds_in_either_map, reward_of
from gridrl.worlds.grid.fields import AFTER_STEPS, Change
from gridrl.worlds.grid.maps import LETTERS, UnclearMapError, read_map, symbol_for
from gridrl.worlds.grid.world import World
from gridrl.worlds.roles.rules import Control

Grid = list[list[str]]  # a map whose symbols can be changed in place

HEIGHT = Count("height", "Height", 3, "Rows. New ones go at the bottom.", high=MAX_SIDE)
WIDTH = Count("width", "Width", 4, "Columns. New ones go on the right.", high=MAX_SIDE)
_LETTERED_KINDS = {"G": "Goal", "P": "Pit", "H": "Hole", "C": "Cliff"}
_RANDOM_PERCENTS = {FLOOR: 76, WALL: 18, "P": 6}


def controls(world: World) -> list[Control]:
    """For the map's size, and for the rewards of its lettered cells."""
    height, width = world.size
    offered = [Control(WIDTH, width, _with_width), Control(HEIGHT, height, _with_height)]
    kinds = kinds_in_either_map(world)
    for symbol, name in _LETTERED_KINDS.items():
        if symbol in kinds:
            offered.append(reward_control(world, symbol, f"{name} reward"))
    return offered


def _with_width(world: World, width: int) -> World:
    height, _ = world.size
    return resize(world, height, width)


def _with_height(world: World, height: int) -> World:
    _, width = world.size
    return resize(world, height, width)


def reward_control(world: World, symbol: str, label: str) -> Control:
    def edit(old: World, reward: float) -> World:
        return with_cell_reward(old, symbol, reward)

    name = str(ord(symbol))  # it becomes part of a widget's key, and a symbol may be any character
    parameter = reward_parameter(name, label, "Replaces the step reward there.")
    return Control(replace(parameter, step=1), reward_of(world, world.cells[symbol]), edit)


def with_cell_reward(world: World, symbol: str, reward: float) -> World:
    kinds = dict(world.cells)
    kinds[symbol] = kinds[symbol]._replace(reward=reward)
    return world.replace(cells=kinds)


def named_kind(world: World, letters: str) -> str | Cell:
    """The brush for a goal, a pit or a cliff, which may go by any of these letters.

    It is the first letter that the world uses in that sense, or else the usual kind of cell.
    """
    usual = LETTERS[letters[0]]
    for letter in letters:
        if letter in world.cells and world.cells[letter].to == usual.to:
            return letter
    return usual


def paint(world: World, cells: Iterable[Position], brush: str | Cell, later: bool = False) -> World:
    """Paint one of the world's symbols, or a kind of cell. Painting the start moves the start."""
    kinds = dict(world.cells)
    if isinstance(brush, Cell):
        symbol = symbol_for(brush, kinds)
        kinds[symbol] = brush
    else:
        symbol = str(brush)
    grids = _grids(world)
    edited = -1 if later else 0
    if brush == START:
        grids[edited] = _floored(grids[edited], [START])
    for row, column in cells:
        grids[edited][row][column] = symbol
    return _redrawn(world, grids, kinds)


def resize(world: World, height: int, width: int) -> World:
    """Keep what still fits. A start that is cut off moves to the nearest floor."""
    height = HEIGHT.check(height)
    width = WIDTH.check(width)
    grids = [_resized(world, grid, height, width) for grid in _grids(world)]
    return _redrawn(world, grids, world.cells)


def retype(world: World, text: str, later: bool = False) -> World:
    """A map typed anew, in the world's symbols and the usual letters.

    Typing one of two maps never crops the other. Walls fill up a smaller map, and a larger map
    adds floor to the other.
    """
    try:
        typed, kinds = read_map(text, {symbol: symbol for symbol in world.cells}, world.cells)
    except UnclearMapError as error:
        raise GridRLError(f"{error.cause} Import can take a legend for it.") from None
    if world.change:
        typed = _padded(typed, *world.size, symbol=WALL)
    grids = [_resized(world, grid, len(typed), len(typed[0])) for grid in _grids(world)]
    edited = -1 if later else 0
    grids[edited] = typed
    return _redrawn(world, grids, kinds)


def with_change(world: World, after_steps: int = AFTER_STEPS.default) -> World:
    """The world changing after so many steps. A new change starts as a copy of the first map."""
    return world.replace(change=Change(after_steps, world.after_change().map))


def without_change(world: World) -> World:
    unchanging = world.replace(change=None)
    return _redrawn(unchanging, _grids(unchanging), world.cells)


def _grids(world: World) -> list[Grid]:
    """A copy of the first map, and of the later map if there is one."""
    maps = [world.map]
    if world.change:
        maps.append(world.change.map)
    return [[list(row) for row in rows] for rows in maps]


def _floored(grid: Grid, symbols: list[str]) -> Grid:
    """With floor in place of these symbols."""
    return [[FLOOR if symbol in symbols else symbol for symbol in row] for row in grid]


def _padded(grid: Grid, height: int, width: int, symbol: str) -> Grid:
    """With the symbol added below and to the right, until the grid has at least this size."""
    width = max(width, len(grid[0]))
    rows = [row + [symbol] * (width - len(row)) for row in grid]
    while len(rows) < height:
        rows.append([symbol] * width)
    return rows


def _resized(world: World, old: Grid, height: int, width: int) -> Grid:
    cropped = [row[:width] for row in old[:height]]
    grid = _padded(cropped, height, width, FLOOR)
    grid = _floored(grid, _teleports_beyond(world, height, width))
    if _start_in(grid) is None:
        old_start = _start_in(old)
        # A map with no start begins on any floor cell, so it needs a start only if it has no floor.
        has_floor = any(FLOOR in row for row in grid)
        if old_start is not None or not has_floor:
            row, column = _nearest_floor(grid, old_start or (0, 0))
            grid[row][column] = START
    return grid


def _teleports_beyond(world: World, height: int, width: int) -> list[str]:
    """The symbols of the teleports that would lead off a map of this size."""
    return [
        symbol
        for symbol, kind in world.cells.items()
        if isinstance(kind.to, tuple) and (kind.to[0] >= height or kind.to[1] >= width)
    ]


def _start_in(grid: Grid) -> Position | None:
    for row, symbols in enumerate(grid):
        if START in symbols:
            return row, symbols.index(START)
    return None


def _nearest_floor(grid: Grid, target: Position) -> Position:
    """The floor cell that is nearest to the target. With no floor, the nearest cell of any kind."""

    def distance(cell: Position) -> int:
        return abs(cell[0] - target[0]) + abs(cell[1] - target[1])

    cells = list(product(range(len(grid)), range(len(grid[0]))))
    floor = [(row, column) for row, column in cells if grid[row][column] == FLOOR]
    return min(floor or cells, key=distance)


def _redrawn(world: World, grids: list[Grid], kinds: Mapping[str, Cell]) -> World:
    """The world with these maps, and without the kinds of cell that have left them."""
    maps = [tuple(map("".join, grid)) for grid in grids]
    used = {symbol for grid in grids for row in grid for symbol in row}
    kept = {}
    for symbol, kind in kinds.items():
        # A lettered kind stays anyway, so that it still has its reward when it is painted again.
        is_lettered = symbol in LETTERS and not isinstance(kind.to, tuple)
        if symbol in used or is_lettered:
            kept[symbol] = kind
    wind = world.wind
    if wind:
        width = max(map(len, maps[0]), default=0)
        wind = wind[:width] + (0,) * (width - len(wind))
    change = world.change
    if change:
        change = change._replace(map=maps[-1])
    return world.replace(map=maps[0], cells=kept, wind=wind, change=change)


def random_world(height: int, width: int, seed: int = 0, **rules: object) -> World:
    """Random walls and pits, with a clear way from the bottom left to a goal at the top right."""
    height = HEIGHT.check(height)
    width = WIDTH.check(width)
    draw = Random(SEED.check(seed))
    if height * width < 2:
        raise GridRLError("One cell cannot hold both a start and a goal. Make the world larger.")
    symbols = list(_RANDOM_PERCENTS)
    percents = list(_RANDOM_PERCENTS.values())
    grid = [draw.choices(symbols, percents, k=width) for _ in range(height)]

    steps = ["up"] * (height - 1) + ["right"] * (width - 1)
    draw.shuffle(steps)
    row = height - 1
    column = 0
    grid[row][column] = START
    for step in steps:
        if step == "up":
            row -= 1
        else:
            column += 1
        grid[row][column] = FLOOR
    grid[row][column] = "G"
    cells = {letter: LETTERS[letter] for letter in "GP"}
    return World(tuple(map("".join, grid)), cells).replace(**rules)
