"""Telling a step size that decays in an unknown way from a mistake in the target.

Under any schedule, an update moves its estimate toward the right target, by a share that is no
greater than at the start.
"""

from typing import Literal, NamedTuple

import numpy as np

from gridrl.mdp.model import Array

ROUNDING = 1e-4


class Change(NamedTuple):
    """One episode that updates each estimate at most once. Each array is laid out as the table."""

    before: Array
    after: Array
    targets: Array  # what a right learner with α = 1 would have
    is_updated: Array


def explanation(changes: list[Change]) -> Literal["schedule", "mistake", "unknown"]:
    """`changes` has the last episode of a run of 1 episode, of a run of 2, and so on."""
    if not changes or not all(map(_continues_the_shorter_run, changes)):
        return "unknown"
    greatest = min(_shares(changes[0]).max(initial=0), 1)
    shares = np.concatenate([_shares(change) for change in changes])
    is_possible = (shares > -ROUNDING) & (shares < greatest + ROUNDING)
    if greatest > 0 and is_possible.all():
        return "schedule"
    return "mistake"


def _continues_the_shorter_run(change: Change) -> bool:
    """False if a schedule is spread over the whole run, as then each run has its own history."""
    is_kept = np.isclose(change.before, change.after)
    return bool((is_kept | change.is_updated).all())


def _shares(change: Change) -> Array:
    """How much of the way to its target each estimate has moved."""
    errors = change.targets - change.before
    can_tell = change.is_updated & (abs(errors) > 0.1)
    return (change.after - change.before)[can_tell] / errors[can_tell]
