"""The mistakes that people really make, each as a way to make it on purpose.

A world adds those that get its own rules wrong.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from gridrl.algorithms import LEARNERS
from gridrl.checking import reruns
from gridrl.checking.replanning import Calculation, beside_likeliest, merged
from gridrl.checking.reruns import Reruns
from gridrl.errors import GridRLError
from gridrl.experiments.results import Result
from gridrl.mdp.model import Outcomes
from gridrl.mdp.sampling import Step
from gridrl.wording import counted
from gridrl.worlds.episodes import GivenStep

Ways = Iterator[tuple[str, Result]]  # how a mistake is made, and what then comes out
Make = Callable[[Any], Ways]
KNOWN: list[tuple[Make, Any, str]] = []
# The updates that get written for one another. None needs luck or settings of its own.
RIVALS = ("q_learning", "sarsa", "expected_sarsa", "mc_control", "td_prediction", "mc_prediction")
ONE_STEP_CONTROL = ("q_learning", "sarsa", "expected_sarsa")


def known(among: Any, advice: str = "") -> Callable[[Make], None]:
    """Adds a mistake of planners, or of learners, to the table. Its name is its function's."""
    return lambda make: KNOWN.append((make, among, advice))


@known(Reruns)
def other_algorithm(of: Reruns) -> Ways:
    own = of.run.learner
    for learner in (LEARNERS[name] for name in RIVALS):
        if learner.predicts == own.predicts and not own.learns_policy:
            visits: list[dict[str, Any]] = [{"first_visit": True}, {"first_visit": False}]
            for changes in visits if "first_visit" in learner.parameters else [{}]:
                with suppress(GridRLError):  # not every learner can use every experience
                    rival = of.changed(learner, **changes)
                    yield f"that {reruns.title(rival)} learns from the same experience", rival


@known(Calculation)
def sweep_count(of: Calculation) -> Ways:
    if due := of.sweeps:
        for made, wrong_by in (due - 1, "one too few"), (due + 1, "one too many"):
            how = f"after {counted(made, 'sweep')}, which is {wrong_by}"
            yield how, replace(of, sweeps=made).result


@known(Calculation, "Two arrays read only the sweep before. In place, new values count at once.")
def in_place(of: Calculation) -> Ways:
    if of.sweeps:
        how = "with two arrays" if of.in_place else "by sweeping in place"
        yield how, replace(of, in_place=not of.in_place).result


@known(Calculation | Reruns, "Multiply what follows a reward by γ.")
def no_discount(of: Calculation | Reruns) -> Ways:
    if of.world.gamma < 1:
        yield "with no discount", of.under(gamma=1)


@known(Calculation, "The optimum takes the best action's value.")
def mean_for_max(of: Calculation) -> Ways:
    if of.policy is None:
        uniform = of.world.view(of.world.model.uniform)
        yield "with the mean of the actions in place of the max", replace(of, policy=uniform).result


@known(Calculation, "A backup reads the value of where the action leads.")
def own_value(of: Calculation) -> Ways:
    model = of.world.model
    listed = model.listed()
    own = listed.source // len(of.world.actions)
    for read in own, np.where(listed.target == model.terminal, model.terminal, own):
        yield "with V(s) in place of V(s′)", of.backing_up(listed._replace(target=read))


@known(Calculation, "Each outcome's probability multiplies its reward too: p × (r + γ V(s′)).")
def reward_outside(of: Calculation) -> Ways:
    how, listed = "with the reward outside the probability", of.world.model.listed()
    yield how, of.backing_up(listed._replace(reward=listed.reward[beside_likeliest(listed, 0)]))
    for each in listed, merged(listed):
        yield how, of.backing_up(each._replace(reward=each.reward / each.probability))


@known(Calculation, "Add the outcomes up, with += where you have =.")
def last_outcome(of: Calculation) -> Ways:
    how, listed = "if only an action's last outcome is counted", of.world.model.listed()
    for each in listed, merged(listed):
        is_last = np.diff(each.source, append=-1) != 0
        yield how, of.backing_up(Outcomes(*(part[is_last] for part in each)))
    for side in -1, 1:  # code that lists the intended move and then its slips ends on either
        kept = np.unique(beside_likeliest(listed, side))
        yield how, of.backing_up(Outcomes(*(part[kept] for part in listed)))


@known(Reruns, "Move the estimate only α of the way to its target.")
def no_alpha(of: Reruns) -> Ways:
    if of.run.settings.get("alpha", 1) != 1:
        yield "with α left out", of.changed(alpha=1)


@known(Reruns, "The target takes the best action of the next state.")
def same_action(of: Reruns) -> Ways:
    if of.run.learner.name in ONE_STEP_CONTROL and of.world.model.allowed.all():
        how = "with Q(s′, a) of the same action in the target"
        yield how, of.one_step(lambda Q, s, a, s_next: Q[s_next][a])


@known(Reruns, "The target looks at the next state, s′.")
def max_at_s(of: Reruns) -> Ways:
    if of.run.learner.name in ONE_STEP_CONTROL:
        yield "with the max taken at s", of.one_step(lambda Q, s, a, s_next: max(Q[s]))


@known(Reruns, "A terminal state is worth 0.")
def past_the_end(of: Reruns) -> Ways:
    how, episodes = "if an episode's last target bootstraps past the end", of.episodes
    initial = of.run.settings["initial_value"]
    if isinstance(initial, float) and initial:  # the terminal state's estimate is never updated
        extra = of.run.world.gamma * initial
        paid = [
            [*steps, last._replace(reward=(last.reward or 0) + extra) if _ends(of, last) else last]
            for *steps, last in episodes
        ]
        yield how, of.changed(experience=paid)
    onward = [  # as when the environment has reset itself
        [*steps[:-1], steps[-1]._replace(next_state=first.state), GivenStep(*first[:2], None, None)]
        if _ends(of, steps[-1])
        else steps
        for steps, (first, *_) in zip(episodes, episodes[1:] + episodes[:1], strict=True)
    ]
    yield how, of.changed(experience=onward)


@known(Reruns, "Going backwards, the first visit is the last one that you meet.")
def last_visit(of: Reruns) -> Ways:
    def last(steps: list[Step]) -> list[int]:
        return list({step[:2]: t for t, step in enumerate(steps)}.values())

    if reruns.is_plain_monte_carlo(of.run):
        yield "if an episode's last visit to each is counted", of.monte_carlo(last)


@known(Reruns, "Every state of the episode has a return.")
def first_state_only(of: Reruns) -> Ways:
    if reruns.is_plain_monte_carlo(of.run):
        yield "if only an episode's first state is updated", of.monte_carlo(lambda steps: [0])


@known(Reruns, "A first visit is to a state and an action together.")
def first_visit_by_state(of: Reruns) -> Ways:
    def first(steps: list[Step]) -> list[int]:
        return list({steps[t][0]: t for t in reversed(range(len(steps)))}.values())

    if reruns.is_plain_monte_carlo(of.run) and not of.run.learner.predicts:
        yield "if first visits are counted by state", of.monte_carlo(first)


@known(Reruns, "Set every trace to 0 when an episode starts.")
def traces_kept(of: Reruns) -> Ways:
    if "traces" in of.run.settings:
        yield "if traces are kept between episodes", of.keeping_traces()


def _ends(of: Reruns, step: GivenStep) -> bool:
    return step.next_state not in of.world.index and step.reward is not None
