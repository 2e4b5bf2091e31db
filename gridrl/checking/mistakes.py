"""The mistakes that people really make, each as a function that makes the mistake on purpose.

A planner's mistake is given a `Calculation`, and a learner's mistake is given `Reruns`. A function
yields nothing where its mistake cannot be made. Mistakes are tried in the order of this file.
A world adds the mistakes that get its own rules wrong.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from types import UnionType
from typing import NamedTuple

import numpy as np

from gridrl.algorithms import LEARNERS
from gridrl.checking.replanning import Calculation, beside_likeliest, merged, selected
from gridrl.checking.reruns import Reruns, is_plain_monte_carlo, title
from gridrl.errors import GridRLError
from gridrl.experiments.results import Result
from gridrl.mdp.sampling import Step
from gridrl.wording import counted
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.episodes import Episodes, GivenStep

# Each way to make a mistake: words that end "This is the answer ...", and what then comes out.
Ways = Iterator[tuple[str, Result]]


class KnownMistake(NamedTuple):
    make: Callable[..., Ways]
    applies_to: type | UnionType  # Calculation, Reruns, or either
    advice: str


KNOWN: list[KnownMistake] = []
# The algorithms that people write in place of one another. None needs luck or settings of its own.
RIVALS = ("q_learning", "sarsa", "expected_sarsa", "mc_control", "td_prediction", "mc_prediction")
ONE_STEP_CONTROL = ("q_learning", "sarsa", "expected_sarsa")


def known(applies_to: type | UnionType, advice: str = "") -> Callable[[Callable[..., Ways]], None]:
    """A decorator that adds a mistake to `KNOWN`. The mistake has the name of its function."""

    def add(make: Callable[..., Ways]) -> None:
        KNOWN.append(KnownMistake(make, applies_to, advice))

    return add


@known(Reruns)
def other_algorithm(reruns: Reruns) -> Ways:
    own = reruns.run.learner
    if own.learns_policy:
        return
    for name in RIVALS:
        learner = LEARNERS[name]
        if learner.predicts != own.predicts:
            continue
        variants: list[dict[str, bool]] = [{}]
        if "first_visit" in learner.parameters:
            variants = [{"first_visit": True}, {"first_visit": False}]
        for settings in variants:
            with suppress(GridRLError):  # not every learner can use every experience
                rival = reruns.changed(learner=learner, settings=settings)
                yield f"that {title(rival)} learns from the same experience", rival


@known(Calculation)
def sweep_count(calculation: Calculation) -> Ways:
    due = calculation.sweeps
    if due:
        for made, wrong_by in [(due - 1, "one too few"), (due + 1, "one too many")]:
            how = f"after {counted(made, 'sweep')}, which is {wrong_by}"
            yield how, replace(calculation, sweeps=made).result


@known(
    Calculation,
    "With two arrays, a sweep uses only the previous sweep's values. In place, it uses each new "
    "value at once.",
)
def in_place(calculation: Calculation) -> Ways:
    if calculation.sweeps:
        how = "with two arrays" if calculation.in_place else "by sweeping in place"
        yield how, replace(calculation, in_place=not calculation.in_place).result


@known(Calculation | Reruns, "Multiply the value that follows a reward by γ.")
def no_discount(method: Calculation | Reruns) -> Ways:
    if method.world.gamma < 1:
        yield "with no discount", method.under(gamma=1)


@known(Calculation, "Count it once: a terminal state is worth 0.")
def terminal_twice(calculation: Calculation) -> Ways:
    how = "if a terminal reward is paid on arriving, and again as that state's value"
    world = calculation.world
    if world.rules.terminal_values:  # a grid has this mistake among its own rules
        listed = world.model.listed()
        times_paid = np.where(listed.target == world.model.terminal, 1 + world.gamma, 1)
        yield how, calculation.backing_up(listed._replace(reward=times_paid * listed.reward))


@known(Calculation, "The optimum takes the best action's value.")
def mean_for_max(calculation: Calculation) -> Ways:
    if calculation.policy is None:
        how = "with the mean of the actions in place of the max"
        world = calculation.world
        uniform = world.places.view(world.model.uniform)
        yield how, replace(calculation, policy=uniform).result


@known(Calculation, "A backup uses the value of the next state, V(s′).")
def own_value(calculation: Calculation) -> Ways:
    how = "with V(s) in place of V(s′)"
    model = calculation.world.model
    outcomes = model.listed()
    own_state = outcomes.source // len(calculation.world.actions)
    yield how, calculation.backing_up(outcomes._replace(target=own_state))
    # The same, in code that still gives the terminal state its value of 0.
    own_or_terminal = np.where(outcomes.target == model.terminal, model.terminal, own_state)
    yield how, calculation.backing_up(outcomes._replace(target=own_or_terminal))


@known(Calculation, "Each outcome's probability multiplies its reward too: p × (r + γ V(s′)).")
def reward_outside(calculation: Calculation) -> Ways:
    how = "with the reward outside the probability"
    listed = calculation.world.model.listed()
    # r + Σ p γ V(s′), with the reward of the intended move.
    intended_reward = listed.reward[beside_likeliest(listed, 0)]
    yield how, calculation.backing_up(listed._replace(reward=intended_reward))
    # Σ (r + p γ V(s′)). Dividing r by p undoes the p that a backup multiplies it by.
    for outcomes in (listed, merged(listed)):
        unweighted_reward = outcomes.reward / outcomes.probability
        yield how, calculation.backing_up(outcomes._replace(reward=unweighted_reward))


@known(Calculation, "Add up all the outcomes. In code, use += instead of =.")
def last_outcome(calculation: Calculation) -> Ways:
    how = "if only an action's last outcome is counted"
    listed = calculation.world.model.listed()
    for outcomes in (listed, merged(listed)):
        is_last = np.diff(outcomes.source, append=-1) != 0
        yield how, calculation.backing_up(selected(outcomes, is_last))
    # Code that lists the intended move and then its slips may end on the slip to either side.
    for side in (-1, 1):
        slips = np.unique(beside_likeliest(listed, side))
        yield how, calculation.backing_up(selected(listed, slips))


@known(Reruns, "Move the estimate only α of the way to its target.")
def no_alpha(reruns: Reruns) -> Ways:
    if reruns.run.settings.get("alpha", 1) != 1:
        yield "with α left out", reruns.changed(settings={"alpha": 1})


@known(
    Reruns,
    "Q-learning uses the best action in the next state. SARSA uses the action that is taken there.",
)
def same_action(reruns: Reruns) -> Ways:
    if reruns.run.learner.name in ONE_STEP_CONTROL and reruns.world.model.allowed.all():
        how = "with Q(s′, a) of the same action in the target"
        yield how, reruns.one_step(lambda Q, s, a, s_next: Q[s_next][a])


@known(Reruns, "The target looks at the next state, s′.")
def max_at_s(reruns: Reruns) -> Ways:
    if reruns.run.learner.name in ONE_STEP_CONTROL:
        yield "with the max taken at s", reruns.one_step(lambda Q, s, a, s_next: max(Q[s]))


@known(Reruns, "A terminal state is worth 0.")
def past_the_end(reruns: Reruns) -> Ways:
    how = "if an episode's last target bootstraps past the end"
    world = reruns.world
    initial = reruns.run.settings["initial_value"]
    if isinstance(initial, float) and initial != 0:
        # The terminal state keeps its first estimate, which is like a larger last reward.
        paid_more = _with_last_rewards_raised(world, reruns.episodes, world.gamma * initial)
        yield how, reruns.changed(experience=paid_more)
    yield how, reruns.changed(experience=_leading_to_next_start(world, reruns.episodes))


def _with_last_rewards_raised(world: AnyWorld, episodes: Episodes, extra: float) -> Episodes:
    raised = []
    for *earlier, last in episodes:
        if _is_terminal_step(world, last):
            last = last._replace(reward=(last.reward or 0) + extra)
        raised.append([*earlier, last])
    return raised


def _leading_to_next_start(world: AnyWorld, episodes: Episodes) -> Episodes:
    """Each terminal step leads to the next episode's start, as if the environment reset itself."""
    changed = []
    for number, steps in enumerate(episodes):
        *earlier, last = steps
        if _is_terminal_step(world, last):
            next_episode = episodes[(number + 1) % len(episodes)]
            start = next_episode[0]
            onward = last._replace(next_state=start.state)
            next_action = GivenStep(start.state, start.action, reward=None, next_state=None)
            steps = [*earlier, onward, next_action]
        changed.append(steps)
    return changed


def _is_terminal_step(world: AnyWorld, step: GivenStep) -> bool:
    """A step with no reward is not terminal. It only names the next action."""
    return step.next_state not in world.places.state_index and step.reward is not None


@known(Reruns, "Use the first visit. If your loop goes backwards, it reaches that visit last.")
def last_visit(reruns: Reruns) -> Ways:
    def last_visits(steps: list[Step]) -> list[int]:
        time_of = {}
        for t, (s, a, _, _) in enumerate(steps):
            time_of[s, a] = t
        return list(time_of.values())

    if is_plain_monte_carlo(reruns.run):
        yield (
            "if an episode's last visit is counted, and not its first",
            reruns.monte_carlo(last_visits),
        )


@known(Reruns, "Update every state of the episode, each with its own return.")
def first_state_only(reruns: Reruns) -> Ways:
    if is_plain_monte_carlo(reruns.run):
        yield "if only an episode's first state is updated", reruns.monte_carlo(lambda steps: [0])


@known(Reruns, "Count first visits for each pair of a state and an action.")
def first_visit_by_state(reruns: Reruns) -> Ways:
    def first_visits(steps: list[Step]) -> list[int]:
        time_of = {}
        for t in reversed(range(len(steps))):
            s, _, _, _ = steps[t]
            time_of[s] = t
        return list(time_of.values())

    if is_plain_monte_carlo(reruns.run) and not reruns.run.learner.predicts:
        yield "if first visits are counted by state", reruns.monte_carlo(first_visits)


@known(Reruns, "Set every trace to 0 when an episode starts.")
def traces_kept(reruns: Reruns) -> Ways:
    if "traces" in reruns.run.settings:
        yield "if traces are kept between episodes", reruns.keeping_traces()
