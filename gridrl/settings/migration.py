"""Links of earlier versions, rewritten as today's."""

from collections.abc import Mapping
from typing import Any

from gridrl.errors import GridRLError
from gridrl.parameters import SEED
from gridrl.settings.views import MAX_DRIVE
from gridrl.worlds.grid.cells import DIRECTIONS
from gridrl.worlds.grid.world import World
from gridrl.worlds.walking import drive

_OFF_POLICY_TD = ("q_learning", "double_q", "dyna_q")


# Each tab of version 1, as the settings that show the same thing today.
_LEARNING_TABS = {
    "result": {"tab": "training"},
    "playback": {"tab": "training", "grid": "values"},
    "episode": {"tab": "update"},
    "what_if": {"tab": "update"},
    "exploration": {"tab": "training", "grid": "two_epsilons"},
}
_TABS: dict[str, Mapping[str, Mapping[str, str]]] = {
    "environment": {
        "world": {"tab": "play"},
        "moves": {"tab": "transitions"},
        "trajectory": {"tab": "play", "driver": "policy"},
        "drive": {"tab": "play"},
        "load": {"tab": "edit", "tool": "load"},
    },
    "planning": {
        "values": {"tab": "iterate"},
        "playback": {"tab": "iterate"},
        "race": {"tab": "experiments", "experiment": "race"},
        "flips": {"tab": "experiments"},
    },
    "monte_carlo": _LEARNING_TABS,
    "td": _LEARNING_TABS,
    "compare": {"seeds": {"tab": "curves"}},
}


def from_version_1(content: Any) -> dict[str, Any]:
    try:
        content["learners"] = learners = content.pop("training")
        content["compare"] |= learners.pop("shared") | {"layer": "values"}
        for item in (learners["monte_carlo"], learners["td"], *learners["entries"]):
            _spell_out_schedules(item)
        _move_settings(content)
        for page, tabs in _TABS.items():
            content[page] |= tabs.get(content[page]["tab"], {})
    except (KeyError, TypeError, AttributeError):
        raise GridRLError("It does not hold the settings of a version 1 link.") from None
    return content


def _move_settings(content: dict[str, Any]) -> None:
    environment, planning = content["environment"], content["planning"]
    content["painted"] = planning.pop("painted")
    for view in (environment, planning):  # a cell was row × 64 + column
        view["cell"] = None if view["cell"] is None else divmod(view["cell"], 64)
    planning["in_place"] = planning["in_place"] and planning["method"] == "evaluation"

    world = World.from_dict(content["world"])
    ways = [str(list(DIRECTIONS).index(action)) for action in world.action_names]
    driven = environment.pop("driven")[:MAX_DRIVE]
    actions = [ways.index(digit) for digit in driven if digit in ways]
    environment["walk"] = drive(world, actions, SEED.check(environment["seed"]))[0]
    environment["blindfold"] = environment["blindfold"] and environment["tab"] != "world"

    for view in (content["monte_carlo"], content["td"]):
        part = view.pop("part")  # 300 moves and updates, so about 150 steps
        if view["tab"] != "what_if":
            view["step"] = 150 * (part - 1) + 1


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
