"""Checking the actions that a learner chose. Right updates alone do not make a right learner."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gridrl.checking.code.probes import N_ACTIONS, Probe
from gridrl.checking.code.readings import EPSILON
from gridrl.checking.code.report import CodeReport, unsure, wrong
from gridrl.checking.code.student import Attempt, Student
from gridrl.experiments.training import Run, run_of
from gridrl.mdp.model import Array
from gridrl.worlds.base import State

FEWEST_CHOICES = 60  # to judge by
# With ε = 0.2, 15% of choices are not greedy. With ε the wrong way round, 60% are not.
TOO_OFTEN = 0.4
WORSE_THAN_RANDOM = 0.92  # of random choices, 75% are not greedy
HIGH_EPSILON = 0.9
EPISODES_AT_HIGH_EPSILON = 150
FULL_EPSILON_EPISODES = 3
SEEDS = 20
# An action that is expected so often, and is never taken, is not missed by chance.
SURELY_EXPECTED = 15
GREEDY_ADVICE = "Take a random action with probability ε, and otherwise the state's best action."

# Calls the function with a probe, the episodes, a seed and ε, and replays its steps.
Call = Callable[[Probe, int, int, float], Run | None]


class Choice(NamedTuple):
    """An action that was taken in a state whose estimates were not all equal."""

    action: int
    is_worse: Array  # True for each action that was not greedy there
    opens_episode: bool

    @property
    def explores(self) -> bool:
        return bool(self.is_worse[self.action])


def of_prediction(student: Student, attempt: Attempt, passed: CodeReport) -> CodeReport:
    """The report on a function whose updates are right. `passed` is the report so far."""
    if not student.signature.has("policy"):
        return passed
    places = attempt.probe.world.places
    taken = np.zeros(attempt.policy.shape)
    for steps in attempt.env.episodes:
        for state, action, _, _ in steps:
            taken[places.index(state), attempt.probe.actions.index(str(action))] += 1
    expected = attempt.policy * taken.sum(axis=1, keepdims=True)

    forbidden = np.argwhere((taken > 0) & (expected == 0))
    missed = np.argwhere((taken == 0) & (expected > SURELY_EXPECTED))
    if len(forbidden):
        s, a = forbidden[0]
        why = f"In state {s} it took action {a}, which the given policy never takes there."
    elif len(missed):
        s, a = missed[0]
        chance = attempt.policy[s, a]
        why = f"In state {s} it never took action {a}, whose probability there is {chance:g}."
    else:
        return passed
    return wrong(f"{why} Draw each action from the policy.", "ignores_policy")


def of_control(
    student: Student, attempt: Attempt, run: Run, call: Call, passed: CodeReport
) -> CodeReport:
    """As `of_prediction`. Its choices should be greedy, but not always."""
    choices = _choices(run)
    if len(choices) < FEWEST_CHOICES:
        return passed
    signature = student.signature
    takes_epsilon = signature.has("epsilon")
    can_be_rerun = takes_epsilon and signature.has("episodes")

    if not any(choice.explores for choice in choices):
        if can_be_rerun and not _explores_at_all(attempt, call):
            why = "Its updates are right, but it never explores, whatever ε is."
            return wrong(why, "no_exploration")
        remark = "Remark: it was not seen to explore. If ε decays, that may be why."
        return passed.with_lines([remark])

    # Code often chooses an episode's first action on one line, and the others on another.
    first_share = _late_share([choice for choice in choices if choice.opens_episode])
    later_share = _late_share([choice for choice in choices if not choice.opens_episode])
    if run.learner.family == "monte_carlo":  # with exploring starts, the first action is random
        first_share = 0.0
    if max(first_share, later_share) > TOO_OFTEN:
        return _too_seldom_greedy(student, attempt, call, passed, first_share, later_share)

    missed = _never_explored(choices)
    if takes_epsilon and missed is not None:
        a = attempt.probe.actions.index(run.world.names.actions[missed])
        why = f"Its updates are right, but it never explores action {a}."
        return wrong(f"{why} Explore among all {N_ACTIONS} actions.", "misses_an_action")
    return passed


def _too_seldom_greedy(
    student: Student,
    attempt: Attempt,
    call: Call,
    passed: CodeReport,
    first_share: float,
    later_share: float,
) -> CodeReport:
    """The shares are of the choices that were not greedy: at an episode's start, and later."""
    signature = student.signature
    share = max(first_share, later_share)
    not_its_choices = "Its updates are right, but not its choices."
    if share > WORSE_THAN_RANDOM:
        which = "them" if later_share >= first_share else "its episodes' first choices"
        why = f"{not_its_choices} {share:.0%} of {which} were not greedy."
        return wrong(f"{why} {GREEDY_ADVICE}", "not_greedy")
    if not signature.has("epsilon"):
        return unsure(
            f"Its updates are right, but {share:.0%} of its late choices were not greedy. "
            f"Have it take ε, as epsilon. {GREEDY_ADVICE}"
        )
    if 0 < first_share < later_share / 2:
        why = f"After an episode's first step, {later_share:.0%} of them were not greedy."
        advice = "Choose from the estimates of the new state."
        return wrong(f"{not_its_choices} {why} {advice}", "not_greedy")

    seen = f"With ε = {EPSILON}, {share:.0%} of its choices were not greedy."
    default = signature.default_of("epsilon")
    # A few courses give ε as the probability of being greedy, and then its default is high.
    if isinstance(default, float) and 0.5 < default < 1 and share < 0.7:
        return passed.with_lines([f"Remark: {seen} See that this is what you mean."])
    constants = student.constants
    may_decay = signature.has("decay") or bool(constants.decay_rates) or constants.has_horizon
    if may_decay and not _is_greedy_at_high_epsilon(student, attempt, call):
        return unsure(
            f"Its updates are right. {seen} If its own ε starts higher, have it start from "
            f"the ε that it is given. If not, look at its choices. {GREEDY_ADVICE}"
        )
    return wrong(f"{not_its_choices} {seen} {GREEDY_ADVICE}", "not_greedy")


def _choices(run: Run) -> list[Choice]:
    """Each episode's first choice in each state. Until then, its estimates are the snapshot's."""
    episodes = run.experience or []
    world = run.world
    choices = []
    for snapshot in run_of(run.setup, snapshots=min(len(episodes) + 1, 1000)).snapshots:
        if snapshot.episodes == len(episodes):
            continue
        seen: set[State] = set()
        for step in episodes[snapshot.episodes]:
            estimates = snapshot.table[world.places.state_index[step.state]]
            is_worse = estimates < estimates.max() - 1e-4
            is_taken = step.reward is not None  # SARSA's unfinished episode ends with a mere guess
            if is_taken and step.state not in seen and is_worse.any():
                action = world.names.actions.index(str(step.action))
                choices.append(Choice(action, is_worse, opens_episode=not seen))
            seen.add(step.state)
    return choices


def _late_share(choices: list[Choice]) -> float:
    """The share of the last third that were not greedy. It is 0 if they are too few to judge."""
    if len(choices) < FEWEST_CHOICES:
        return 0.0
    late = choices[-max(FEWEST_CHOICES, len(choices) // 3) :]
    return float(np.mean([choice.explores for choice in late]))


def _never_explored(choices: list[Choice]) -> int | None:
    """An action that exploration passes over, if there is one."""
    exploring = [choice for choice in choices if choice.explores]
    taken = {choice.action for choice in exploring}
    expected = np.zeros(N_ACTIONS)
    for choice in exploring:
        expected += choice.is_worse / choice.is_worse.sum()
    for a in range(N_ACTIONS):
        if a not in taken and expected[a] > SURELY_EXPECTED:
            return a
    return None


def _is_greedy_at_high_epsilon(student: Student, attempt: Attempt, call: Call) -> bool:
    """If a higher ε makes it greedier, it has ε the wrong way round, whatever its schedule."""
    if not student.signature.has("episodes"):
        return False
    run = call(attempt.probe, EPISODES_AT_HIGH_EPSILON, 0, HIGH_EPSILON)
    return run is not None and 0 < _late_share(_choices(run)) < TOO_OFTEN / 2


def _explores_at_all(attempt: Attempt, call: Call) -> bool:
    """With ε = 1, the first few episodes are nearly random, however fast ε then decays."""
    for seed in range(SEEDS):
        run = call(attempt.probe, FULL_EPSILON_EPISODES, seed, 1.0)
        if run is not None and any(choice.explores for choice in _choices(run)):
            return True
    return False
