"""A grid's rules."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from scipy import sparse

from gridrl.mdp.model import Array
from gridrl.parameters import Choice, Flag, Number, Parameter, reward_parameter
from gridrl.worlds.grid import features
from gridrl.worlds.grid.describing import conventions_sentence
from gridrl.worlds.grid.misreadings import misreadings
from gridrl.worlds.roles.rules import GAMMA, Control, Misreading, Rules

if TYPE_CHECKING:
    from gridrl.worlds.grid.world import World

RULES: dict[str, Parameter] = {
    rule.name: rule
    for rule in (
        reward_parameter(
            "step_reward",
            "Step reward",
            "The reward for a step, unless the cell has its own reward.",
        ),
        GAMMA,
        Choice(
            "reward_on",
            label="Reward timing",
            default="enter",
            help="Whether the agent gets a cell's reward, and any jump, when it enters the cell "
            "or when it leaves.",
            options={"enter": "On entering", "leave": "On leaving"},
        ),
        Number(
            "noise", label="Noise", default=0.0, help="The probability that a move goes astray."
        ),
        Choice(
            "slip",
            label="Slip",
            default="sideways",
            help="Where the agent goes when it slips: sideways, or in any other direction.",
            options={"sideways": "Sideways", "any": "Any other way"},
        ),
        Choice(
            "moves",
            label="Moves",
            default=4,
            help="The actions that the agent can choose from.",
            options={
                2: "2: left, right",
                4: "4: compass",
                5: "5: compass, stay",
                8: "8: king's",
                9: "9: king's, stay",
            },
        ),
        Flag(
            "gusts",
            label="Gusts",
            default=False,
            help="The wind's push varies by −1, 0 or +1, with equal chances.",
        ),
        reward_parameter(
            "bump_reward",
            "Bump reward",
            "The reward for a move that ends where it began. It replaces the usual reward.",
            "none",
        ),
    )
}
VARIABLE = {"step_reward": "Step reward", "gamma": "Discount γ", "noise": "Noise"}


class GridRules(Rules):
    _world: "World"
    feature_sets = features.LABELS

    @property
    def main(self) -> Sequence[str]:
        return ("gamma", "step_reward", "noise")

    @property
    def conventions(self) -> str:
        return conventions_sentence(self._world)

    def more_controls(self) -> list[Control]:
        from gridrl.worlds.grid.editing import controls  # which imports this file

        return [*controls(self._world), self.control("slip"), self.control("reward_on")]

    @property
    def variable(self) -> dict[str, str]:
        return dict(VARIABLE)

    def usual_range(self, name: str) -> tuple[float, float]:
        if name == "step_reward":
            return (-2.0, 0.0)
        return super().usual_range(name)

    def features(self, name: str, slots: Array) -> Array | sparse.csr_array:
        return features.named(self._world, name, slots)

    def misreadings(self) -> Iterable[Misreading]:
        return misreadings(self._world)
