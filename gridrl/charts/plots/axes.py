"""Where names and numbers go on a plot's axes, and which of them are labelled."""

from collections.abc import Sequence
from math import ceil, floor, log10

import numpy as np

from gridrl.mdp.model import Array
from gridrl.wording import number
from gridrl.worlds.names import Name
from gridrl.worlds.tables.layout import is_number

ALL_NAMED = 12  # with more states or actions, an axis has round numbers
MOST_STEPS = 200  # along an axis. Numbers that are closer together than one step overlap.


def round_numbers(low: float, high: float) -> Array:
    """A few, evenly spaced, from at most `low` to at least `high`."""
    rough_step = ((high - low) or 1) / 5
    power = 10.0 ** floor(log10(rough_step))
    # The small tolerances keep rounding errors from widening the step, or adding a number.
    step = next(n * power for n in (1, 2, 5, 10) if n * power >= rough_step * 0.999)
    first = floor(low / step + 1e-6)
    last = max(first + 1, ceil(high / step - 1e-6))
    return step * np.arange(first, last + 1)


class Axis:
    """Names along a line from 0 to 1: numbers by their size, and words in their order."""

    def __init__(self, names: Sequence[Name]) -> None:
        is_numeric = all(map(is_number, names))
        sizes = np.array(names if is_numeric else range(len(names)), float)
        low = sizes.min()
        high = sizes.max()
        smallest_gap = np.diff(np.sort(sizes)).min(initial=(high - low) or 1)
        step = max(smallest_gap, (high - low) / MOST_STEPS)
        length = high - low + step  # with half a step to spare at each end

        self.room = step / length  # of one name
        self.positions = (sizes - low + step / 2) / length
        self.tick_texts = list(map(str, names))
        self.tick_positions = self.positions
        if is_numeric and self.room < 1 / ALL_NAMED:
            ticks = [n for n in round_numbers(low, high) if low <= n <= high]
            self.tick_texts = [number(n, 6) for n in ticks]
            self.tick_positions = np.interp(ticks, np.sort(sizes), np.sort(self.positions))


def lengths_needed(texts: Sequence[str], upright: bool) -> list[float]:
    """For each tick, the shortest axis on which it is drawn, in pixels.

    A short axis keeps only every second, fifth or tenth tick, so those need less length.
    """
    longest = max(map(len, texts))
    tick_room = 14 if upright else 6 + 7 * min(8, longest)
    if len(texts) > 12:
        strides = [20, 10, 5, 1]
    elif len(texts) == 10:
        strides = [6, 3, 1]
    else:
        strides = [4, 2, 1]
    lengths = []
    for index in range(len(texts)):
        stride = max(stride for stride in strides if index % stride == 0)
        lengths.append(len(texts) * tick_room / stride)
    return lengths
