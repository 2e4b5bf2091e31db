"""The ten-armed testbed of §2.3, on one fixed problem."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar, Self

import numpy as np

from gridrl.errors import GridRLError, quote
from gridrl.parameters import MAX_REWARD, Number, Text, reward_parameter
from gridrl.reading import number_in
from gridrl.wording import counted, number
from gridrl.worlds.examples.base import Example, declared

MOST_ARMS = 50


@dataclass(frozen=True)
class Means(Text):
    """A list of numbers, or text that spells one. It is kept as text, which a box can show."""

    def check(self, value: Any) -> str:
        if isinstance(value, list | tuple | np.ndarray):
            parts = value[: MOST_ARMS + 1]
        else:
            parts = self._parts(str(value).strip())
        means = [number_in(str(part)) for part in parts]
        if None in means:
            mistake = quote(parts[means.index(None)])
            raise GridRLError(f"The means must be numbers, and {mistake} is not a number.")
        if not 2 <= len(means) <= MOST_ARMS:
            raise self.refuse(value, f"2 to {MOST_ARMS} numbers, such as 0.2, -0.8, 1.5")
        return ", ".join(f"{_MEAN.check(mean):.12g}" for mean in means)

    def _parts(self, text: str) -> list[str]:
        """It stops at one part too many, however long the text is."""
        if re.search(r"\d,\d", text) and re.search(r"[\s;]", text):
            raise self.refuse(text, "written with decimal points, as a comma separates two means")
        parts = islice(re.finditer(r"[^\s,;]+", text), MOST_ARMS + 1)
        return [part[0] for part in parts]

    def describe(self, value: Any) -> str:
        return counted(value.count(",") + 1, "arm")


_MEAN = reward_parameter("An arm's mean", "")
MEANS = Means(
    "means",
    label="The arms' means",
    default="0.2, -0.8, 1.5, 0.4, 1.2, -1.5, -0.2, -1, 0.8, -0.6",
    help="What each arm pays on average.",
    longest=20 * MOST_ARMS,
)
DEVIATION = Number(
    "deviation", "Deviation", 1.0, "Of each pull's reward.", high=MAX_REWARD, step=0.1, symbol="σ"
)


class Bandit(Example):
    means: str
    deviation: float

    example: ClassVar = "bandit"
    rules: ClassVar = declared(MEANS, DEVIATION)
    main_rules: ClassVar = ("means", "deviation")
    axes = ("Arm",)
    prompt: ClassVar = "Pull an arm."

    @property
    def _means(self) -> list[float]:
        return list(map(float, self.means.split(",")))

    def outcomes(self) -> Iterator[tuple[Any, ...]]:
        for arm, mean in enumerate(self._means, 1):
            yield "start", arm, None, 1.0, mean, self.deviation

    def with_rewards(self, changed: Callable[[str, float], float]) -> Self:
        return self.replace(means=[changed(str(a), mean) for a, mean in enumerate(self._means)])

    def describe(self) -> str:
        return (
            f"Each of {counted(len(self.actions), 'arm')} pays its own mean, give or take "
            f"{number(self.deviation)}. A pull is a whole episode."
        )
