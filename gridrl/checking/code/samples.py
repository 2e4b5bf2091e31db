"""What a learner did in one call, and how its table compares with a right learner's."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridrl.checking.code.student import Attempt
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array
from gridrl.worlds.episodes import Episodes, GivenStep

TOLERANCE = 0.0051  # a table may be rounded to two decimals
RELATIVE_TOLERANCE = 1e-4  # single precision is good enough


class Sample(NamedTuple):
    """What the function did in one call, and what it learned."""

    attempt: Attempt
    episodes: Episodes
    yours: Array  # by (state, action), or (state, 1) for V
    initial: object  # where its estimates started, as `train` takes that


def has_ended(steps: list[GivenStep]) -> bool:
    return steps[-1].next_state is None


def length(sample: Sample) -> int:
    return sum(map(len, sample.episodes))


def starting_table(sample: Sample) -> Array:
    if isinstance(sample.initial, float):
        return np.full(sample.yours.shape, sample.initial)
    places = sample.attempt.probe.world.places
    return places.by_state(np.array(sample.initial)).reshape(sample.yours.shape)


def visited(sample: Sample) -> Array:
    """True for each entry of the table that a step was taken from."""
    world = sample.attempt.probe.world
    is_q = sample.yours.shape[1] > 1
    is_visited = np.zeros(sample.yours.shape, bool)
    visits = {(step.state, step.action) for steps in sample.episodes for step in steps}
    for state, action in visits:
        a = world.names.actions.index(action) if is_q else 0
        is_visited[world.places.state_index[state], a] = True
    return is_visited


def completions(sample: Sample, algorithm: str) -> Iterator[Episodes]:
    """The episodes as our learner can take them, where the function has left some unfinished."""
    episodes = sample.episodes
    ended = [steps for steps in episodes if has_ended(steps)]
    if ended == episodes or algorithm not in ("sarsa", "mc_control", "mc_prediction"):
        yield episodes
    elif algorithm == "sarsa":  # the next action was chosen, but never taken
        for action in sample.attempt.probe.actions:
            yield [
                steps
                if has_ended(steps)
                else [*steps, GivenStep(steps[-1].next_state, action, None, None)]
                for steps in episodes
            ]
    else:  # an unfinished return is left out, or is taken as it stands
        if ended:
            yield ended
        yield [[*steps[:-1], steps[-1]._replace(next_state=None)] for steps in episodes]


def table_of(run: Run, sample: Sample) -> Array:
    """Q or V, whichever the function returned."""
    if sample.yours.shape[1] > 1:
        return run.by_state.q
    return run.by_state.values[:, None]


def wrong_entries(sample: Sample, run: Run) -> Array:
    """Only the entries that the steps could change count, since a table may leave others out."""
    is_near = np.isclose(
        sample.yours, table_of(run, sample), rtol=RELATIVE_TOLERANCE, atol=TOLERANCE
    )
    return visited(sample) & ~is_near
