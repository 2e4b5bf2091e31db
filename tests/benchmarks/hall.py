"""A hall: 120 visitors open a cold server at once, with and without workers"""

from statistics import median

from tests.benchmarks.classroom import NAMES, bystander, own_work
from tests.benchmarks.timing import fresh_seed
from tests.benchmarks.visitors import crowd, memory_watched
from tests.serving import server

HALL = 120


def visits():
    """A third follow the lecturer, a third have a seed each, and a third solve their own world."""
    third, lecturers = HALL // 3, fresh_seed()
    following = [own_work(NAMES[n % len(NAMES)], lecturers) for n in range(third)]
    seeded = [own_work(NAMES[n % len(NAMES)], fresh_seed()) for n in range(third)]
    return following + seeded + [bystander() for _ in range(third)]


def main():
    for workers in ("2", "0"):
        with (
            server(env={"GRIDRL_WORKERS": workers}) as (address, process),
            memory_watched(process) as readings,
        ):
            pictures, full = zip(*crowd(address, visits()), strict=True)
        print(
            f"{workers} workers: first picture {median(pictures):.1f} s; "
            f"full {median(full):.1f} s, worst {max(full):.1f}; {max(readings):.0f} MB",
            flush=True,
        )
