"""Grid worlds and other MDPs, solved exactly and learned from experience. See docs/api.md."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from gridrl.declaring import learner
from gridrl.errors import GridRLError, require_gymnasium
from gridrl.experiments.planning import evaluate_by_sweeps, policy_iteration, value_iteration
from gridrl.experiments.scoring import score
from gridrl.experiments.solving import best_soft_value, evaluate, linear_fit, policy_flips, solve
from gridrl.experiments.training import train
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.files import load, parse
from gridrl.worlds.grid.editing import random_world
from gridrl.worlds.grid.world import World
from gridrl.worlds.presets import preset
from gridrl.worlds.tables.world import MDP

if TYPE_CHECKING:
    import gymnasium

    from gridrl.checking.code.check import check_code
    from gridrl.checking.own_results import result
    from gridrl.checking.verdict import check
    from gridrl.experiments.comparing import compare
    from gridrl.experiments.studies import study

# These are loaded on first use, so that a worker process can do without pandas.
_NEEDING_PANDAS = {
    "check": "gridrl.checking.verdict",
    "check_code": "gridrl.checking.code.check",
    "compare": "gridrl.experiments.comparing",
    "result": "gridrl.checking.own_results",
    "study": "gridrl.experiments.studies",
}

__all__ = [
    "MDP",
    "GridRLError",
    "World",
    "best_soft_value",
    "check",
    "check_code",
    "compare",
    "evaluate",
    "evaluate_by_sweeps",
    "from_gymnasium",
    "learner",
    "linear_fit",
    "load",
    "parse",
    "policy_flips",
    "policy_iteration",
    "preset",
    "random_world",
    "register_gymnasium",
    "result",
    "score",
    "solve",
    "study",
    "to_gymnasium",
    "train",
    "value_iteration",
]


def to_gymnasium(
    world: AnyWorld, *, actions: Sequence[str] | None = None, render_mode: str | None = None
) -> "gymnasium.Env":
    """The world as a Gymnasium environment, which numbers its actions in the order of `actions`."""
    require_gymnasium()
    from gridrl.worlds.gymnasium_env import make

    return make(world, actions, render_mode)


def from_gymnasium(environment: "gymnasium.Env") -> AnyWorld:
    """The world of an environment with a table `P`. FrozenLake and CliffWalking become grids."""
    require_gymnasium()
    from gridrl.worlds.gymnasium_reading import read

    return read(environment)


def register_gymnasium() -> None:
    """Let `gymnasium.make` find "gridrl/Grid-v1". `to_gymnasium` does this too."""
    require_gymnasium()
    from gridrl.worlds.gymnasium_env import register

    register()


def __getattr__(name: str) -> Any:
    if name == "charts":  # loaded on first use, as Altair is slow to import
        return import_module("gridrl.charts")
    if name in _NEEDING_PANDAS:
        return getattr(import_module(_NEEDING_PANDAS[name]), name)
    raise AttributeError(f"module 'gridrl' has no attribute {name!r}")
