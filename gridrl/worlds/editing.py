"""Changing a map: painting, resizing, and drawing a random one."""

from collections.abc import Iterable
from random import Random
from typing import Any

from gridrl.errors import GridRLError
from gridrl.parameters import SEED, Number
from gridrl.worlds.maps import LETTERS, UnclearMapError, read_map, symbol_for
from gridrl.worlds.world import FLOOR, MAX_SIDE, START, WALL, Cell, Position, World

HEIGHT = Number(
    "height",
    label="Height",
    default=3,
    help="Rows. New ones go at the bottom.",
    low=1,
    high=MAX_SIDE,
    step=1,
    whole=True,
)
WIDTH = Number(
    "width",
    label="Width",
    default=4,
    help="Columns. New ones go on the right.",
    low=1,
    high=MAX_SIDE,
    step=1,
    whole=True,
)


def named_kind(world: World, letters: str) -> Cell:
    """The world's own goal, pit or cliff, going by the first of these letters that it uses so."""
    usual = LETTERS[letters[0]]
    own = (world.cells[letter] for letter in letters if letter in world.cells)
    return next((kind for kind in own if kind.to == usual.to), usual)


def paint(world: World, cells: Iterable[Position], brush: str | Cell) -> World:
    """Paint floor, wall, start or a kind of cell. Painting the start moves it."""
    symbol, kinds = brush, dict(world.cells)
    if isinstance(brush, Cell):
        kinds[symbol := symbol_for(brush, kinds)] = brush
    grid = [list(row.replace(START, FLOOR) if brush == START else row) for row in world.map]
    for row, column in cells:
        grid[row][column] = str(symbol)
    return _redrawn(world, grid, kinds)


def resize(world: World, height: int, width: int) -> World:
    """Keep what still fits. A start that is cut off moves to the nearest floor."""
    height, width = HEIGHT.check(height), WIDTH.check(width)
    rows = [*world.map, *[""] * height][:height]
    stranded = [
        symbol
        for symbol, kind in world.cells.items()
        if isinstance(kind.to, tuple) and (kind.to[0] >= height or kind.to[1] >= width)
    ]
    grid = [
        [FLOOR if s in stranded else s for s in row[:width].ljust(width, FLOOR)] for row in rows
    ]
    text = "".join(map("".join, grid))
    if START not in text and (world.find(START) or FLOOR not in text):
        old_row, old_column = (world.find(START) or [(0, 0)])[0]
        row, column = min(
            (divmod(index, width) for index in range(height * width)),
            key=lambda p: (grid[p[0]][p[1]] != FLOOR, abs(p[0] - old_row) + abs(p[1] - old_column)),
        )
        grid[row][column] = START
    kinds = {symbol: kind for symbol, kind in world.cells.items() if symbol not in stranded}
    return _redrawn(world, grid, kinds)


def retype(world: World, text: str) -> World:
    """The world with its map typed anew, in its own symbols and the usual letters."""
    try:
        grid, kinds = read_map(text, {symbol: symbol for symbol in world.cells}, world.cells)
    except UnclearMapError as error:
        raise GridRLError(f"{error.cause} Import can take a legend for it.") from None
    return _redrawn(world, grid, kinds)


def _redrawn(world: World, grid: list[list[str]], kinds: dict[str, Cell]) -> World:
    """Kinds that left the map go too, but the lettered ones keep their rewards for next time."""
    rows = ["".join(row) for row in grid]
    used = set("".join(rows))
    kept = {
        symbol: kind
        for symbol, kind in kinds.items()
        if symbol in used or (symbol in LETTERS and not isinstance(kind.to, tuple))
    }
    width = max(map(len, rows), default=0)
    wind = world.wind and (world.wind + (0,) * width)[:width]
    return world.replace(map=rows, cells=kept, wind=wind)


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
