"""What a learner holds in place of the world: a counted model, or features and their fit."""

from collections import Counter

from gridrl.charts import grids
from gridrl.charts.figure import Figure
from gridrl.charts.scenes import scene_of
from gridrl.exact.chains import Chain
from gridrl.experiments.solving import Fit, linear_fit
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld, State

Chances = dict[State, float]  # by next state


def counted_chances(run: Run, state: State) -> Chances:
    """How often each next state followed this state in the run, as a share of all its steps."""
    times = Counter[State]()
    for (_, next_state), count in run.counted.get(state, {}).items():
        times[next_state] += count
    return {next_state: count / times.total() for next_state, count in times.items()}


def true_chances(run: Run, state: State) -> Chances:
    """P(s′ | s) under the run's policy, in the world that the run ended in."""
    world = run.world
    matrix = Chain(world.model, run.by_state.policy).matrix()
    row = matrix[
        [world.places.state_index[state]]
    ]  # sparse, so it holds only the possible next states
    return {world.places.state_at(s): float(p) for s, p in zip(row.indices, row.data, strict=True)}


def transitions(world: AnyWorld, state: State, chances: Chances, title: str) -> Figure:
    """Arrows to the next states. The terminal state has no place, so the title gives its share."""
    if None in chances:
        title += f" · terminal {number(chances[None], 2)}"
    scene = scene_of(world, title)
    placed = {to: chance for to, chance in chances.items() if to is not None}
    scene.chances(state, placed)
    return scene.figure()


def shared_with(features: Array, s: int) -> Array:
    """How far each state's estimate moves when an update moves the estimate of state s by 1."""
    overlap = features @ features[s]
    own_overlap = overlap[s] or 1.0  # a state with no features moves nothing
    return (overlap / own_overlap).round(12)


def around(world: AnyWorld, state: State, by_state: Array, title: str) -> Figure:
    """A number for each state, on a scale that includes 0, with one state outlined."""
    low = min(float(by_state.min()), 0.0)
    high = max(float(by_state.max()), 0.0)
    return grids.numbers(world, by_state, title, (low, high), outlined=[state])


def fits(run: Run) -> tuple[Fit, Fit]:
    """For a prediction's policy and features: the best fit, and TD's fixed point."""
    best = linear_fit(run.world, run.policy, features=run.features, method="best")
    fixed_point = linear_fit(run.world, run.policy, features=run.features, method="td")
    return best, fixed_point
