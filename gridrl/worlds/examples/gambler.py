"""The gambler's problem, Example 4.3."""

from collections.abc import Iterator
from typing import Any, ClassVar

from gridrl.parameters import Count, Number
from gridrl.wording import number
from gridrl.worlds.examples.base import Example, declared

HEADS = Number("heads", "Chance of heads", 0.4, "Heads wins the stake, and tails loses it.")
GOAL = Count("goal", "Goal", 100, "The capital at which the gambler has won.", low=4, high=1000)


class Gambler(Example):
    heads: float
    goal: int

    example: ClassVar = "gambler"
    rules: ClassVar = declared(HEADS, GOAL)
    main_rules: ClassVar = ("gamma", "heads", "goal")
    axes = ("Capital",)
    prompt: ClassVar = "Choose a stake."

    def order(self) -> range:
        return range(self.goal + 1)

    def outcomes(self) -> Iterator[tuple[Any, ...]]:
        for capital in range(1, self.goal):
            for stake in range(1, min(capital, self.goal - capital) + 1):
                yield (
                    capital,
                    stake,
                    capital + stake,
                    self.heads,
                    float(capital + stake == self.goal),
                )
                yield capital, stake, capital - stake, 1 - self.heads, 0.0

    def describe(self) -> str:
        return (
            f"A gambler stakes part of their capital on a coin, which comes up heads with "
            f"{number(self.heads)}. Reaching {self.goal:,} pays 1, and ruin ends the game too. "
            f"The future {self.discounting}."
        )
