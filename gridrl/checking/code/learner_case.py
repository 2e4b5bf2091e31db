"""A case that a learner gets wrong, written out for a student to follow by hand."""

import numpy as np

from gridrl.checking.code.probes import Probe
from gridrl.checking.code.readings import (
    Reading,
)
from gridrl.checking.code.report import (
    Case,
    CodeReport,
)
from gridrl.checking.code.samples import Sample, length, table_of, wrong_entries
from gridrl.experiments import arithmetic
from gridrl.experiments.replay import Update
from gridrl.experiments.training import Run
from gridrl.wording import counted, number
from gridrl.worlds.base import Move

LONGEST_SHOWN = 12  # steps


def with_case(report: CodeReport, sample: Sample, reading: Reading, run: Run) -> CodeReport:
    """`run` is the right learner's, on the sample's steps."""
    is_wrong = wrong_entries(sample, run)
    expected = table_of(run, sample)
    s, a = np.argwhere(is_wrong)[0].tolist()
    world = run.world
    action = world.names.actions[a] if expected.shape[1] > 1 else None
    entry = _entry(sample.attempt.probe, world.nonterminal[s], action)
    yours = "not a number" if np.isnan(sample.yours[s, a]) else number(sample.yours[s, a])
    ending = f"{entry} should be {number(expected[s, a])}, and yours is {yours}."

    steps = counted(length(sample), "step")
    if length(sample) > LONGEST_SHOWN:
        return report.with_lines([f"After {steps}, with {reading.describe()}, {ending}"])
    start = "The estimates start at random"
    if isinstance(sample.initial, float):
        start = f"Every estimate starts at {number(sample.initial)}"
    lines = [f"The smallest case that fails has {steps}, with {reading.describe()}. {start}."]
    if run.learner.family == "monte_carlo":
        lines.append("An episode's updates are shown from its last step backwards.")
    lines += _working(sample.attempt.probe, run)
    kind = "q" if action else "values"
    wrong_states = world.places.where(is_wrong.sum(axis=1) > 0)
    case = Case(world, kind, sample.yours, expected, wrong_states)
    return report.with_lines([*lines, f"So {ending}"], case)


def _entry(probe: Probe, state: object, action: str | None) -> str:
    """As the function's own code would index it."""
    observation = probe.world.places.index(state)
    if action is None:
        return f"V[{observation}]"
    return f"Q[{observation}][{probe.actions.index(action)}]"


def _working(probe: Probe, run: Run) -> list[str]:
    """Each step, and the arithmetic of each right update."""
    places = probe.world.places
    lines = []
    for episode in range(len(run.steps)):
        if len(run.steps) > 1:
            lines.append(f"Episode {episode + 1}:")
        replay = run.replay(episode)
        for event in replay.events:
            if isinstance(event, Move):
                where = "the episode ends"
                if event.next_state is not None:
                    where = f"leads to state {places.index(event.next_state)}"
                action = probe.actions.index(event.action)
                step = f"In state {places.index(event.state)}, action {action}"
                lines.append(f"  {step} pays {number(event.reward)}, and {where}.")
            elif isinstance(event, Update):
                entry = _entry(probe, event.state, event.action)
                lines.append(f"      {entry} = {arithmetic.update_as_text(replay, event)}")
    return lines
