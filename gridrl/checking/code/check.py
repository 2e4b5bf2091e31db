"""Checking a student's own function, exactly, and finding the smallest case that it gets wrong."""

from collections.abc import Callable

from gridrl.checking.code.report import CodeReport, Stopped
from gridrl.declaring import ALPHA, EPSILON
from gridrl.errors import GridRLError, require_gymnasium
from gridrl.parameters import Choice

PLANNERS = ("policy_evaluation", "policy_iteration", "value_iteration")
LEARNERS = ("mc_prediction", "mc_control", "td_prediction", "sarsa", "q_learning", "expected_sarsa")
ALGORITHM = Choice("algorithm", options=dict.fromkeys([*PLANNERS, *LEARNERS], ""))


def check_code(
    function: Callable[..., object],
    algorithm: str,
    *,
    alpha: float | str | None = None,
    epsilon: float | str | None = None,
) -> CodeReport:
    """Run a function on small Gymnasium environments, and say whether it is that algorithm.

    `function` is the student's own. Its parameters are known by their usual names.
    `algorithm` is a name such as "value_iteration" or "q_learning"; see docs/code.md.
    `alpha` and `epsilon` state a schedule that the function follows of its own accord.
    """
    require_gymnasium()
    # These load Gymnasium.
    from gridrl.checking.code.learners import LearnerCheck
    from gridrl.checking.code.planners import PlannerCheck
    from gridrl.checking.code.student import Student

    is_planner = ALGORITHM.check(algorithm) in PLANNERS
    stated = {}
    for parameter, schedule in ((ALPHA, alpha), (EPSILON, epsilon)):
        if schedule is not None:
            stated[parameter.name] = parameter.check(schedule)
    if is_planner and stated:
        raise GridRLError(f"{algorithm} has no alpha or epsilon.")

    student = Student(function, algorithm, is_planner)
    try:
        if is_planner:
            return PlannerCheck(student, algorithm).report()
        return LearnerCheck(student, algorithm, stated).report()
    except Stopped as stop:
        return stop.report
