"""Asking about a learner's updates and scores, and which of several learners leads."""

from collections.abc import Callable
from functools import partial

import numpy as np

from gridrl.course import evidence
from gridrl.course.asks import ask
from gridrl.course.forms.choices import OneOf
from gridrl.course.forms.numbers import OneNumber
from gridrl.course.forms.states import States
from gridrl.course.quantity import Quantity
from gridrl.course.rounding import as_written
from gridrl.course.source import LEARNING, Source
from gridrl.errors import GridRLError
from gridrl.experiments import arithmetic, scoring
from gridrl.experiments.solving import linear_fit
from gridrl.wording import counted, listed, number
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.episodes import episode_name

MOST_COUNTED = 100_000
# The settings that decide how many updates a given path makes.
_UPDATE_COUNT = ("first_visit", "n", "planning_steps", "threshold", "trace_decay", "traces")
# Each measure, as a sentence names it.
MEASURES = {
    "policy_value": "value of the learned policy",
    "late_return": "return late in training",
    "cumulative_reward": "total reward",
    "value_error": "final RMS error",
    "steps": "number of steps",
}


@ask("The result of one update", OneNumber, LEARNING, "episode", "update", "entry")
def update(of: Source) -> Quantity:
    replay = of.replay
    index = of.question.update - 1
    if index >= len(replay):
        raise GridRLError(f"That episode has only {counted(len(replay), 'update')}.")
    made = replay[index]
    entry = arithmetic.entry_name(of.world, made.state, made.action)
    path = [] if made.kind == "planned" else replay.moves[made.step : made.step + 1]
    ingredients, by_hand = arithmetic.update_by_hand(replay, made, as_written)
    return Quantity(
        f"{made.table}({entry}) after this update by {of.learner}",
        lambda: by_hand if of.rounded else made.new,
        path=path,
        given=f"The old value is {number(made.old)}. Here {listed(ingredients)}.",
        at=(made.state, "" if path else made.action or ""),  # a path shows its action already
        working=lambda: arithmetic.update_as_text(replay, made),
        depends_on=(),  # every number is given
    )


@ask("The number of updates in an episode", OneNumber, LEARNING, "episode", "entry")
def updates(of: Source) -> Quantity:
    steps = counted(len(of.replay.moves), "step")
    subject = f"The number of updates that {of.learner} makes in these {steps}"
    return Quantity(
        subject,
        lambda: len(of.replay),
        path=of.replay.moves,
        depends_on=_UPDATE_COUNT,
        evidence=partial(evidence.updated_states, of),
    )


@ask("The cells that an episode changes", States, LEARNING, "episode", "entry")
def changed(of: Source) -> Quantity:
    def right() -> set[State]:
        replay = of.replay
        return {state for made in replay for state in replay.world.places.where(replay.moved(made))}

    name = episode_name(of.given_episodes, of.question.episode)
    episode = f"episode {name} of {of.learner}"
    return Quantity(f"The {of.world.names.noun}s whose estimates change in {episode}", right)


@ask("A cell's visits", OneNumber, LEARNING, "cell", "entry")
def visits(of: Source) -> Quantity:
    subject = f"The number of visits that {of.learner} makes to {of.place}"
    # Visits are kept by place, since a state that a change of map removes has had its own.
    place = of.world.places.index(of.state)
    return _of_steps(of, subject, lambda: of.run.visits.flat[place], of.state)


def _of_steps(of: Source, subject: str, right: Callable[[], float], at: State) -> Quantity:
    """A number that the steps alone decide. If the steps are given, no setting plays a part."""
    return Quantity(subject, right, at=(at, ""), depends_on=() if of.is_given else None)


def _counted(of: Source, column: str) -> float:
    if of.run.steps.sum() > MOST_COUNTED:
        raise GridRLError(f"Only a run of at most {MOST_COUNTED:,} steps is counted.")
    table = of.run.counted_model()
    world = of.world
    tried = table[
        (table.state == world.names.stored(of.state)) & (table.action == of.question.action)
    ]
    seen = tried[tried["next state"] == world.names.stored(_written(world, of.next_state))]
    if tried.empty or (seen.empty and column == "reward"):
        return np.nan
    return seen[column].sum()


def _written(world: AnyWorld, place: State) -> State:
    return place if place in world.places.state_index else world.places.ending(place)


@ask("A counted probability", OneNumber, LEARNING, "cell", "action", "next_cell", "entry")
def counted_probability(of: Source) -> Quantity:
    subject = f"The counted T({of.place}, {of.question.action}, {of.world.names.of(of.next_state)})"
    return _of_steps(of, subject, partial(_counted, of, "probability"), of.next_state)


@ask("A counted reward", OneNumber, LEARNING, "cell", "action", "next_cell", "entry")
def counted_reward(of: Source) -> Quantity:
    subject = f"The counted R({of.place}, {of.question.action}, {of.world.names.of(of.next_state)})"
    return _of_steps(of, subject, partial(_counted, of, "reward"), of.next_state)


@ask("An action's probability", OneNumber, LEARNING, "cell", "action", "entry", needs="policy")
def action_probability(of: Source) -> Quantity:
    subject = f"The learned policy's probability of {of.move} {of.when}"
    return Quantity(
        subject,
        lambda: of.result.by_state.policy[of.s, of.a],
        at=of.pair,
        evidence=partial(evidence.probabilities, of),
    )


@ask("TD's error beyond the best fit's", OneNumber, LEARNING, "entry", needs="fit")
def fit_gap(of: Source) -> Quantity:
    def right() -> float:
        _, chosen = of.training
        fit = partial(linear_fit, of.world, chosen["policy"], features=chosen["features"])
        return fit(method="td").error - fit(method="best").error

    subject = "The error of TD's fixed point minus the error of the best fit"
    return Quantity(subject, right, depends_on=("policy", "features"))


@ask("A score", OneNumber, LEARNING, "measure", "entry")
def score(of: Source) -> Quantity:
    measure = of.question.measure

    def right() -> float:
        if of.question.page == "compare":
            return of.comparison.summary[measure].iloc[of.question.entry - 1]
        totals = {"steps": of.run.steps.sum(), "cumulative_reward": of.run.returns.sum()}
        return totals[measure] if measure in totals else getattr(scoring.score(of.run), measure)

    if of.question.page == "compare":
        return Quantity(f"The mean {MEASURES[measure]} for {of.learner}", right)
    subject = f"The {MEASURES[measure]} for {of.learner}"
    return Quantity(subject, right, evidence=partial(evidence.values, of))


def _extreme(of: Source, end: str) -> Quantity:
    """An entry is right unless Compare's own verdict says that it is behind or trails."""
    options = {str(place): entry.label for place, entry in enumerate(of.entries, 1)}
    measure = of.question.measure
    is_lowest = end == "lowest"

    def right() -> set[str]:
        behind = of.comparison.behind(measure, is_lowest)
        behind += of.comparison.trailing(measure, is_lowest)
        if of.settings.compare.seeds == 1:  # there are no intervals
            means = of.comparison.summary[measure]
            best = means.min() if is_lowest else means.max()
            behind = list(means.index[means != best])
        return {place for place, label in options.items() if label not in behind}

    def remark() -> str:
        means = of.comparison.summary[measure].items()
        return " ".join(f"{label} averages {number(mean, 3)}." for label, mean in means)

    subject = f"The learner with the {end} {MEASURES[measure]}"
    return Quantity(subject, right, options, remark=remark)


@ask("The entry that scores highest", OneOf, ["compare"], "measure")
def highest(of: Source) -> Quantity:
    return _extreme(of, "highest")


@ask("The entry that scores lowest", OneOf, ["compare"], "measure")
def lowest(of: Source) -> Quantity:
    return _extreme(of, "lowest")
