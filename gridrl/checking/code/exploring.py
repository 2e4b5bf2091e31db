"""Checking the actions that a learner chose. Right updates alone do not make a right learner."""

from collections.abc import Callable

import numpy as np

from gridrl.checking.code.probes import N_ACTIONS, Probe
from gridrl.checking.code.readings import EPSILON
from gridrl.checking.code.report import CodeReport, wrong
from gridrl.checking.code.student import Attempt, Student
from gridrl.experiments.training import Run, run_of
from gridrl.mdp.model import Array

FEWEST_CHOICES = 60  # to judge by
# With ε = 0.2, 15% of choices are not greedy. With ε the wrong way round, 60% are not.
TOO_OFTEN = 0.4
FULL_EPSILON_EPISODES = 3
SEEDS = 20

# Calls the function with a probe, the episodes, a seed and ε, and replays its steps.
Call = Callable[[Probe, int, int, float], Run | None]


def of_prediction(student: Student, attempt: Attempt, passed: CodeReport) -> CodeReport:
    """The report on a function whose updates are right. `passed` is the report so far."""
    if not student.signature.has("policy"):
        return passed
    places = attempt.probe.world.places
    for steps in attempt.env.episodes:
        for state, action, _, _ in steps:
            s = places.index(state)
            a = attempt.probe.actions.index(str(action))
            if attempt.policy[s, a] == 0:
                why = f"In state {s} it took action {a}, which the given policy never takes there."
                return wrong(f"{why} Draw each action from the policy.", "ignores_policy")
    return passed


def of_control(
    student: Student, attempt: Attempt, run: Run, call: Call, passed: CodeReport
) -> CodeReport:
    """As `of_prediction`. Its choices should be greedy, but not always."""
    explored = _first_actions_that_explore(run)
    if len(explored) < FEWEST_CHOICES:
        return passed
    signature = student.signature
    takes_epsilon = signature.has("epsilon")
    may_decay = signature.guesses_a_decay or bool(student.constants.decay_rates)
    late_share = explored[-max(FEWEST_CHOICES, len(explored) // 3) :].mean()

    if not explored.any():
        if takes_epsilon and signature.has("episodes") and not _explores_at_all(attempt, call):
            return wrong(
                "Its updates are right, but it never explores, whatever ε is.", "no_exploration"
            )
        return passed.with_lines(
            ["Remark: it was not seen to explore. If ε decays, that may be why."]
        )

    if late_share > TOO_OFTEN:
        seen = f"With ε = {EPSILON}, {late_share:.0%} of its choices were not greedy"
        default = signature.default_of("epsilon")
        # A few courses give ε as the probability of being greedy, and then its default is high.
        may_be_greediness = isinstance(default, float) and 0.5 < default < 1 and late_share < 0.7
        if takes_epsilon and not may_decay and not may_be_greediness:
            advice = "Take a random action with probability ε, and otherwise the greatest Q."
            return wrong(
                f"Its updates are right, but not its choices. {seen}. {advice}", "not_greedy"
            )
        if not takes_epsilon:
            seen = f"{late_share:.0%} of its late choices were not greedy"
        return passed.with_lines([f"Remark: {seen}. See that this is what you mean."])

    taken = {step.action for steps in attempt.env.episodes for step in steps}
    for a, action in enumerate(attempt.probe.actions):
        if action not in taken and takes_epsilon and not may_decay:
            why = f"Its updates are right, but it never tries action {a}."
            return wrong(f"{why} Explore among all {N_ACTIONS} actions.", "misses_an_action")
    return passed


def _first_actions_that_explore(run: Run) -> Array:
    """For each episode that began with a real choice, whether its first action was not greedy."""
    n_episodes = len(run.steps)
    explores = []
    for snapshot in run_of(run.setup, snapshots=min(n_episodes + 1, 1000)).snapshots:
        if snapshot.episodes < n_episodes:
            s, a = run.openings[snapshot.episodes]
            estimates = snapshot.table[s]
            if estimates.max() > estimates.min():
                explores.append(estimates[a] < estimates.max() - 1e-4)
    return np.array(explores)


def _explores_at_all(attempt: Attempt, call: Call) -> bool:
    """With ε = 1, the first few episodes are nearly random, however fast ε then decays."""
    for seed in range(SEEDS):
        run = call(attempt.probe, FULL_EPSILON_EPISODES, seed, 1.0)
        if run is not None and _first_actions_that_explore(run).any():
            return True
    return False
