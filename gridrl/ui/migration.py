"""Links of earlier versions, rewritten as today's."""

from typing import Any

from gridrl.errors import GridRLError
from gridrl.experiments.walking import drive
from gridrl.worlds.world import DIRECTIONS, World

_OFF_POLICY_TD = ("q_learning", "double_q", "dyna_q")


def from_version_1(content: Any) -> dict[str, Any]:
    try:
        training, environment = content["training"], content["environment"]
        for item in (training["monte_carlo"], training["td"], *training["entries"]):
            _spell_out_schedules(item)
        world = World.from_dict(content["world"])
        ways = [str(list(DIRECTIONS).index(action)) for action in world.actions]
        actions = [ways.index(digit) for digit in environment.pop("driven")[:500] if digit in ways]
        environment["walk"] = drive(world, actions, environment["seed"])[0]
    except (KeyError, TypeError, AttributeError):
        raise GridRLError("It does not hold the settings of a version 1 link.") from None
    return content


def _spell_out_schedules(item: dict[str, Any]) -> None:
    """Version 1 left a decaying α or ε empty, and each family of learners had its own decay."""
    algorithm = item["algorithm"]
    alpha, power = ("n^-0.8", 1) if algorithm in _OFF_POLICY_TD else ("n^-0.6", 8)
    if item.get("alpha") is None:
        item["alpha"] = "1/n" if algorithm.startswith("mc_") else alpha
    if "epsilon" in item and item["epsilon"] is None:
        item["epsilon"] = f"1 to 0.05, power {power}"
    if algorithm == "mc_off_policy" and item["behaviour"] is None:
        item["behaviour"] = "uniform"
