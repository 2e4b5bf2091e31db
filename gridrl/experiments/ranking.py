"""Which of several means are the best, going by their 95% intervals."""

from typing import NamedTuple

import numpy as np

from gridrl.mdp.model import Array

ROUNDING = 1e-9  # means that differ by less than this share of their size are equal


class Ranking(NamedTuple):
    """Each array has a flag for each mean. A mean with neither flag is among the best."""

    behind: Array  # clearly worse than the best
    trailing: Array  # worse too, but with an interval too wide to say so clearly

    @property
    def best(self) -> Array:
        return ~self.behind & ~self.trailing


def rank(means: Array, margins: Array, lower_is_better: bool, may_win: Array) -> Ranking:
    """An interval is a mean ± its margin. The best is the best of the means that `may_win`.

    A worse mean never ranks above a better one, however wide its interval is.
    """
    if lower_is_better:
        means = -means
    candidates = np.flatnonzero(may_win)
    best = candidates[means[candidates].argmax()]
    best_size = abs(np.nan_to_num(means[best], posinf=0, neginf=0))
    best_low = means[best] - margins[best] - ROUNDING * best_size

    behind = means + margins < best_low
    if behind.any():
        behind = means <= means[behind].max()
    # These would be behind, if their intervals were as narrow as the best one's.
    falls_short = means + margins[best] < best_low
    return Ranking(behind, trailing=falls_short & ~behind)
