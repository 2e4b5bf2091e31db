from random import Random, randrange
from statistics import median
from time import perf_counter

import gridrl


def timed(work):
    start = perf_counter()
    result = work()
    return perf_counter() - start, result


def interleaved(ours, theirs, repeats=5):
    """The medians of two measurements taken in turn, and of their ratio, theirs to ours."""
    pairs = [(ours(), theirs()) for _ in range(repeats)]
    return median(a for a, _ in pairs), median(b for _, b in pairs), median(b / a for a, b in pairs)


def fresh_seed():
    """Worlds are drawn anew on each run, so that nothing can be tuned to them."""
    return randrange(10**9)


def lake_rows(side, holes=0.1):
    """A FrozenLake map with that share of holes, and a way to the goal."""
    draw = Random(fresh_seed())
    while True:
        cells = "S" + "".join(draw.choices("FH", [1 - holes, holes], k=side * side - 2)) + "G"
        rows = [cells[start : start + side] for start in range(0, side * side, side)]
        if gridrl.solve(lake(rows)).start_value > 0:
            return rows


def lake(rows):
    return gridrl.parse("\n".join(rows)).replace(noise=2 / 3, gamma=0.99)


def fresh_world(side):
    return gridrl.random_world(side, side, fresh_seed(), noise=0.2, step_reward=-0.04, gamma=0.99)


def winding_maze(side):
    """One corridor that turns at each end of every other row."""
    ends = ["#" * (side - 1) + ".", "." + "#" * (side - 1)]
    cells = "".join(ends[row // 2 % 2] if row % 2 else "." * side for row in range(side))
    cells = f"S{cells[1:-1]}G"
    return gridrl.parse("\n".join(cells[at : at + side] for at in range(0, side * side, side)))
