"""The ten-armed testbed of §2.3, on one fixed problem."""

from collections.abc import Iterator
from typing import Self

from gridrl.parameters import MAX_REWARD, Number
from gridrl.wording import counted, number
from gridrl.worlds.examples.base import Example, NoisyRow
from gridrl.worlds.examples.means import MOST_ARMS, Means
from gridrl.worlds.roles.editor import RewardChange

MEANS = Means(
    "means",
    label="The arms' means",
    default="0.2, -0.8, 1.5, 0.4, 1.2, -1.5, -0.2, -1, 0.8, -0.6",
    help="What each arm pays on average.",
    longest=20 * MOST_ARMS,
)
DEVIATION = Number(
    "deviation",
    label="Deviation",
    default=1.0,
    help="Of each pull's reward.",
    high=MAX_REWARD,
    step=0.1,
    symbol="σ",
)


class Bandit(Example):
    """There is one state. An action pulls an arm, and that ends the episode."""

    means: str
    deviation: float

    example = "bandit"
    own_rules = (MEANS, DEVIATION)
    gamma_matters = False
    axes = ("Arm",)
    prompt = "Pull an arm."

    def arm_means(self) -> list[float]:
        return [float(mean) for mean in self.means.split(",")]

    def outcomes(self) -> Iterator[NoisyRow]:
        for arm, mean in enumerate(self.arm_means(), start=1):
            yield "start", arm, None, 1.0, mean, self.deviation

    def with_reward_rules(self, changed: RewardChange) -> Self:
        means = [changed(str(a), mean) for a, mean in enumerate(self.arm_means())]
        return self.replace(means=means)

    def describe(self) -> str:
        return (
            f"Each of {counted(len(self.actions), 'arm')} pays its own mean, give or take "
            f"{number(self.deviation)}. A pull is a whole episode."
        )
