"""The gambler's problem, Example 4.3."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from gridrl.lazy import lazy
from gridrl.mdp.model import Array
from gridrl.parameters import Count, Number
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld, Control
from gridrl.worlds.examples.base import Example, declared

HEADS = Number("heads", "Chance of heads", 0.4, "Heads wins the stake, and tails loses it.")
GOAL = Count("goal", "Goal", 100, "The capital at which the gambler has won.", low=4, high=1000)
LARGEST_IN_APP = 201  # which has 100 stakes, the most actions that the app takes


class Gambler(Example):
    """Its states and actions are known without its rows, which number half the goal's square."""

    heads: float
    goal: int

    example: ClassVar = "gambler"
    rules: ClassVar = declared(HEADS, GOAL)
    main_rules: ClassVar = ("gamma", "heads", "goal")
    axes = ("Capital",)
    prompt: ClassVar = "Choose a stake."

    @lazy
    def states(self) -> tuple[int, ...]:
        return tuple(range(self.goal + 1))

    @lazy
    def slots(self) -> Array:
        return np.arange(1, self.goal)

    @lazy
    def actions(self) -> tuple[int, ...]:
        return tuple(range(1, self.goal // 2 + 1))

    def order(self) -> tuple[int, ...]:
        return self.states

    def control(self, rule: str) -> Control:
        if rule == GOAL.name:
            # A lesson may have set a larger goal, which the control must be able to show.
            offered = replace(GOAL, high=max(LARGEST_IN_APP, self.goal))
            return Control(offered, self.goal, Gambler._with_goal)
        return super().control(rule)

    def _with_goal(self, goal: int) -> "Gambler":
        """A start that the new goal leaves out gives way to the usual one."""
        starts = self.start if isinstance(self.start, dict) else [self.start or 1]
        start = self.start if max(starts) < goal else None
        return self.replace(goal=goal, start=start)

    def lost_in(self, edited: AnyWorld) -> str:
        if isinstance(edited, Gambler) and edited.goal < self.goal and edited.start != self.start:
            return "The start is not below the goal, so an episode now starts in any state."
        return super().lost_in(edited)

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
