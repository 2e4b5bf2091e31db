"""Editing a map: painting, resizing, and drawing a random one.

A world that changes has two maps, which share their size and their kinds of cell. With `later`, an
edit goes to the map after the change.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from random import Random
from typing import Any

from gridrl.errors import GridRLError
from gridrl.parameters import SEED, Count, reward_parameter
from gridrl.worlds.base import Control
from gridrl.worlds.grid.cells import FLOOR, MAX_SIDE, START, WALL, Cell, Position
from gridrl.worlds.grid.describing import kinds_in_either_map, reward_of
from gridrl.worlds.grid.fields import AFTER_STEPS, Change
from gridrl.worlds.grid.maps import LETTERS, UnclearMapError, read_map, symbol_for
from gridrl.worlds.grid.world import World

Grid = list[list[str]]

HEIGHT = Count("height", "Height", 3, "Rows. New ones go at the bottom.", high=MAX_SIDE)
WIDTH = Count("width", "Width", 4, "Columns. New ones go on the right.", high=MAX_SIDE)


def controls(world: World) -> list[Control]:
    """Its size, and the rewards of its lettered cells."""
    kinds = kinds_in_either_map(world)
    lettered = {"G": "Goal", "P": "Pit", "H": "Hole", "C": "Cliff"}
    return [
        Control(WIDTH, world.size[1], lambda old, width: resize(old, old.size[0], width)),
        Control(HEIGHT, world.size[0], lambda old, height: resize(old, height, old.size[1])),
        *(reward_control(world, s, f"{name} reward") for s, name in lettered.items() if s in kinds),
    ]


def reward_control(world: World, symbol: str, label: str) -> Control:
    def edit(old: World, reward: float) -> World:
        return old.replace(cells={**old.cells, symbol: old.cells[symbol]._replace(reward=reward)})

    parameter = reward_parameter(str(ord(symbol)), label, "Replaces the step reward there.")
    return Control(replace(parameter, step=1), reward_of(world, world.cells[symbol]), edit)


def named_kind(world: World, letters: str) -> str | Cell:
    """The brush for a goal, pit or cliff: the first of these letters that the world uses so."""
    usual = LETTERS[letters[0]]
    own = (letter for letter in letters if letter in world.cells)
    return next((letter for letter in own if world.cells[letter].to == usual.to), usual)


def paint(world: World, cells: Iterable[Position], brush: str | Cell, later: bool = False) -> World:
    """Paint one of the world's symbols, or a kind of cell. Painting the start moves it."""
    symbol, kinds, grids = brush, dict(world.cells), _grids(world)
    if isinstance(brush, Cell):
        kinds[symbol := symbol_for(brush, kinds)] = brush
    edited = -1 if later else 0
    if brush == START:
        grids[edited] = _floored(grids[edited], [START])
    for row, column in cells:
        grids[edited][row][column] = str(symbol)
    return _redrawn(world, grids, kinds)


def resize(world: World, height: int, width: int) -> World:
    """Keep what still fits. A start that is cut off moves to the nearest floor."""
    height, width = HEIGHT.check(height), WIDTH.check(width)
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
        typed = _walled(typed, *world.size)
    grids = [_resized(world, grid, len(typed), len(typed[0])) for grid in _grids(world)]
    grids[-1 if later else 0] = typed
    return _redrawn(world, grids, kinds)


def with_change(world: World, after_steps: int = AFTER_STEPS.default) -> World:
    """The world changing after so many steps. A new change starts as a copy of the first map."""
    return world.replace(change=Change(after_steps, world.after_change().map))


def without_change(world: World) -> World:
    return _redrawn(world.replace(change=None), _grids(world)[:1], world.cells)


def _grids(world: World) -> list[Grid]:
    maps = [world.map, world.change.map] if world.change else [world.map]
    return [[list(row) for row in rows] for rows in maps]


def _floored(grid: Grid, symbols: list[str]) -> Grid:
    return [[FLOOR if symbol in symbols else symbol for symbol in row] for row in grid]


def _walled(grid: Grid, height: int, width: int) -> Grid:
    """With walls added below and to the right, until it has at least this size."""
    width = max(width, len(grid[0]))
    rows = [row + [WALL] * (width - len(row)) for row in grid]
    while len(rows) < height:
        rows.append([WALL] * width)
    return rows


def _resized(world: World, old: Grid, height: int, width: int) -> Grid:
    stranded = [
        symbol
        for symbol, kind in world.cells.items()
        if isinstance(kind.to, tuple) and (kind.to[0] >= height or kind.to[1] >= width)
    ]
    rows = (old + [[]] * height)[:height]
    grid = _floored([(row + [FLOOR] * width)[:width] for row in rows], stranded)
    starts = [(number, row.index(START)) for number, row in enumerate(old) if START in row]
    text = "".join(map("".join, grid))
    if START not in text and (starts or FLOOR not in text):
        old_row, old_column = starts[0] if starts else (0, 0)
        row, column = min(
            (divmod(index, width) for index in range(height * width)),
            key=lambda p: (grid[p[0]][p[1]] != FLOOR, abs(p[0] - old_row) + abs(p[1] - old_column)),
        )
        grid[row][column] = START
    return grid


def _redrawn(world: World, grids: list[Grid], kinds: Mapping[str, Cell]) -> World:
    """Kinds that left the maps go too, but the lettered ones keep their rewards for next time."""
    maps = [tuple(map("".join, grid)) for grid in grids]
    used = {symbol for grid in grids for row in grid for symbol in row}
    kept = {
        symbol: kind
        for symbol, kind in kinds.items()
        if symbol in used or (symbol in LETTERS and not isinstance(kind.to, tuple))
    }
    width = max(map(len, maps[0]), default=0)
    wind = world.wind and (world.wind + (0,) * width)[:width]
    change = world.change and world.change._replace(map=maps[-1])
    return world.replace(map=maps[0], cells=kept, wind=wind, change=change)


def random_world(height: int, width: int, seed: int = 0, **rules: Any) -> World:
    """Random walls and pits, with a clear way from the bottom left to a goal at the top right."""
    height, width, draw = HEIGHT.check(height), WIDTH.check(width), Random(SEED.check(seed))
    if height * width < 2:
        raise GridRLError("One cell cannot hold both a start and a goal. Make the world larger.")
    grid = [draw.choices([FLOOR, WALL, "P"], [76, 18, 6], k=width) for _ in range(height)]
    way = [(-1, 0)] * (height - 1) + [(0, 1)] * (width - 1)
    draw.shuffle(way)
    row, column = height - 1, 0
    grid[row][column] = START
    for down, right in way:
        row, column = row + down, column + right
        grid[row][column] = FLOOR
    grid[row][column] = "G"
    cells = {letter: LETTERS[letter] for letter in "GP"}
    return World(tuple(map("".join, grid)), cells).replace(**rules)
