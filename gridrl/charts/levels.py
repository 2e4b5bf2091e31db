"""The reference levels over a learning curve: the best that a learner could do."""

from collections.abc import Sequence

from gridrl.charts.line_chart import Level
from gridrl.declaring import LearnerSettings
from gridrl.exact.operators import best_return
from gridrl.experiments.solving import solve
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld


def optimum_name(world: AnyWorld, map_changes: bool) -> str:
    if not map_changes:
        return "Optimum"
    return "Optimum before" if world.timeline.changes_at else "Optimum after"


def optimum_levels(worlds: list[AnyWorld], map_changes: bool) -> list[Level]:
    """The optimal value of the start on each map."""
    best = {optimum_name(world, map_changes): solve(world).start_value for world in worlds}
    return [_level(name, value) for name, value in best.items()]


def return_levels(
    world: AnyWorld, settings: Sequence[LearnerSettings], name: str = "Optimum"
) -> list[Level]:
    """The best return within the learners' cap on steps, and the best at the ε that they share.

    Returns are not discounted, so a learner aims at these levels only at γ = 1.
    """
    epsilons = [entry["epsilon"] for entry in settings if _is_epsilon_greedy(entry)]
    caps = {entry["max_steps"] for entry in settings}
    if world.gamma < 1 or not epsilons or len(caps) > 1 or None in caps:
        return []
    [cap] = caps
    levels = [_level(name, best_return(world.model, cap))]

    epsilon = epsilons[0]
    is_shared = len(epsilons) == len(settings) and len(set(epsilons)) == 1
    is_constant = isinstance(epsilon, float)  # and not a schedule
    if is_shared and is_constant and epsilon > 0:
        levels.append(_level(f"Best with ε {epsilon:g}", best_return(world.model, cap, epsilon)))
    return levels


def _is_epsilon_greedy(settings: LearnerSettings) -> bool:
    return settings.get("exploration") == "epsilon_greedy" and settings.get("behaviour") is None


def _level(name: str, value: float) -> Level:
    return f"{name}: {number(value)}", value
