"""The versions of a lesson that students can get."""

from itertools import cycle, islice, product
from math import prod
from random import Random

from gridrl.course.lessons import Lesson
from gridrl.course.varying import MOST_VALUES, VARIANT, Picks

MOST_VERSIONS = 2 * MOST_VALUES  # so that a sample has room for every value of every list
VARIANTS_TRIED = 10


def _lists(lesson: Lesson) -> dict[str, list[object]]:
    lists = {name: varied.values for name, varied in lesson.vary.items()}
    if lesson.question.get("variants"):
        lists[VARIANT] = list(range(VARIANTS_TRIED))
    return lists


def count_versions(lesson: Lesson) -> int:
    return prod(len(values) for values in _lists(lesson).values())


def versions_to_try(lesson: Lesson) -> list[Picks]:
    """Every combination or, if there are too many, a sample that is the same each time."""
    lists = _lists(lesson)
    lengths = [len(values) for values in lists.values()]
    if prod(lengths) <= MOST_VERSIONS:
        combinations = list(product(*map(range, lengths)))
    else:
        combinations = _sample(lengths)
    return [
        {name: lists[name][place] for name, place in zip(lists, places, strict=True)}
        for places in combinations
    ]


def _sample(lengths: list[int]) -> list[tuple[int, ...]]:
    """Combinations of places in lists of these lengths. Every place of every list is in one."""
    random = Random(0)
    columns = []
    for length in lengths:
        column = list(islice(cycle(range(length)), max(lengths)))
        random.shuffle(column)
        columns.append(column)
    sample = set(zip(*columns, strict=True))
    while len(sample) < MOST_VERSIONS:
        sample.add(tuple(random.randrange(length) for length in lengths))
    return sorted(sample)
