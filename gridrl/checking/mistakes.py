"""The mistakes that people really make, each as a way to make it on purpose."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from gridrl.checking import reruns
from gridrl.checking.replanning import Calculation
from gridrl.checking.reruns import Reruns
from gridrl.exact.results import Result
from gridrl.experiments.training import Run
from gridrl.wording import counted
from gridrl.worlds.describing import reward_of
from gridrl.worlds.episodes import GivenStep
from gridrl.worlds.model import model_of
from gridrl.worlds.sampling import Step
from gridrl.worlds.world import Cell, World

Ways = Iterator[tuple[str, Result]]  # how a mistake is made, and what then comes out
Make = Callable[[Any], Ways]
KNOWN: list[tuple[Make, Any, str]] = []


def known(among: Any, advice: str = "") -> Callable[[Make], None]:
    """Adds a mistake of planners, or of learners, to the table. Its name is its function's."""
    return lambda make: KNOWN.append((make, among, advice))


@known(Calculation)
def sweep_count(of: Calculation) -> Ways:
    if due := of.sweeps:
        for made, how in (due - 1, "too few"), (due + 1, "too many"):
            yield (
                f"after {counted(made, 'sweep')}, which is one {how}",
                replace(of, sweeps=made).result,
            )


@known(Calculation, "Two arrays read only the sweep before. In place, new values count at once.")
def in_place(of: Calculation) -> Ways:
    if of.sweeps:
        how = "with two arrays" if of.in_place else "by sweeping in place"
        yield how, replace(of, in_place=not of.in_place).result


@known(Calculation, "In this world it is the other way round.")
def reward_timing(of: Calculation) -> Ways:
    other, when = ("leave", "leaving") if of.world.reward_on == "enter" else ("enter", "entering")
    yield f"if a cell's reward comes on {when} it", of.under(reward_on=other)


@known(Calculation, "Count it once.")
def terminal_twice(of: Calculation) -> Ways:
    def twice(cell: Cell) -> Cell:
        return cell._replace(reward=reward_of(of.world, cell) * (1 + of.world.gamma))

    how = "if a terminal reward is paid on entering the cell, and again as that cell's value"
    yield how, of.under(reward_on="enter", cells=_with_cells(of.world, "end", twice))


@known(Calculation | Reruns, "Multiply what follows a reward by γ.")
def no_discount(of: Calculation | Reruns) -> Ways:
    if of.world.gamma < 1:
        yield "with no discount", of.under(gamma=1)


@known(Calculation, "Average over every cell that an action can lead to.")
def no_noise(of: Calculation) -> Ways:
    if of.world.noise or of.world.gusts:
        yield "if no move ever goes astray", of.under(noise=0, gusts=False)


@known(Calculation, "Here it sends the agent back to the start, and the episode goes on.")
def cliff_terminal(of: Calculation) -> Ways:
    cells = _with_cells(of.world, "start", lambda cell: cell._replace(to="end"))
    if cells != of.world.cells:
        yield "if the cliff ends the episode", of.under(cells=cells)


@known(Calculation, "Nothing follows a terminal state.")
def terminal_ignored(of: Calculation) -> Ways:
    cells = _with_cells(of.world, "end", lambda cell: cell._replace(to=None))
    yield "if the agent goes on from a terminal cell", of.under(cells=cells)


@known(Calculation, "The optimum takes the best action's value.")
def mean_for_max(of: Calculation) -> Ways:
    if of.policy is None:
        uniform = np.ones((*of.world.shape, of.world.moves))
        yield "with the mean of the actions in place of the max", replace(of, policy=uniform).result


@known(Calculation, "A backup reads the value of where the action leads.")
def own_value(of: Calculation) -> Ways:
    rows, model = next(of.listings()), model_of(of.world)
    own = rows.pair % model.n_states
    for read in own, np.where(rows.next_state == model.terminal, model.terminal, own):
        yield "with V(s) in place of V(s′)", of.backing_up(rows._replace(next_state=read))


@known(Calculation, "Each outcome's probability multiplies its reward too: p × (r + γ V(s′)).")
def reward_outside(of: Calculation) -> Ways:
    how, (turned, _, merged) = "with the reward outside the probability", of.listings()
    intended = turned.reward[np.searchsorted(turned.pair, turned.pair)]
    yield how, of.backing_up(turned._replace(reward=intended))
    for rows in turned, merged:
        yield how, of.backing_up(rows._replace(reward=rows.reward / rows.probability))


@known(Calculation, "Add the outcomes up, with += where you have =.")
def last_outcome(of: Calculation) -> Ways:
    for rows in of.listings():
        last = np.diff(rows.pair, append=-1) != 0
        counted_only = rows._replace(probability=rows.probability * last)
        yield "if only an action's last outcome is counted", of.backing_up(counted_only)


def _with_cells(world: World, to: str, change: Callable[[Cell], Cell]) -> dict[str, Cell]:
    return {name: change(cell) if cell.to == to else cell for name, cell in world.cells.items()}


@known(Reruns, "Move the estimate only α of the way to its target.")
def no_alpha(of: Reruns) -> Ways:
    if of.run.settings.get("alpha", 1) != 1:
        yield "with α left out", of.changed(alpha=1)


@known(Reruns, "The target takes the best action of the next state.")
def same_action(of: Reruns) -> Ways:
    if _is_one_step_control(of.run):
        how = "with Q(s′, a) of the same action in the target"
        yield how, of.one_step(lambda Q, s, a, s_next: Q[s_next][a])


@known(Reruns, "The target looks at the next state, s′.")
def max_at_s(of: Reruns) -> Ways:
    if _is_one_step_control(of.run):
        yield "with the max taken at s", of.one_step(lambda Q, s, a, s_next: max(Q[s]))


@known(Reruns, "A terminal state is worth 0.")
def past_the_end(of: Reruns) -> Ways:
    how, episodes = "if an episode's last target bootstraps past the end", of.episodes
    initial = of.run.settings["initial_value"]
    if isinstance(initial, float) and initial:  # the terminal state's estimate is never updated
        extra = of.run.world.gamma * initial
        paid = [
            [*steps, last._replace(reward=(last.reward or 0) + extra) if _ends(last) else last]
            for *steps, last in episodes
        ]
        yield how, of.changed(experience=paid)
    onward = [  # as when the environment has reset itself
        [*steps[:-1], steps[-1]._replace(next_cell=first.cell), GivenStep(*first[:2], None, None)]
        if _ends(steps[-1])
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


def _ends(step: GivenStep) -> bool:
    return step.next_cell is None and step.reward is not None


def _is_one_step_control(run: Run) -> bool:
    return run.learner.name in ("q_learning", "sarsa", "expected_sarsa")
