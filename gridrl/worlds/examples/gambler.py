"""The gambler's problem, Example 4.3."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from gridrl.lazy import lazy
from gridrl.parameters import Count, Number
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld, Move
from gridrl.worlds.examples.base import Example, ExampleEditor, ExampleRules, OutcomeRow
from gridrl.worlds.names import State
from gridrl.worlds.roles.names import WordedNames
from gridrl.worlds.roles.rules import Control
from gridrl.worlds.tables.places import TablePlaces

HEADS = Number("heads", "Chance of heads", 0.4, "Heads wins the stake, and tails loses it.")
GOAL = Count("goal", "Goal", 100, "The capital at which the gambler has won.", low=4, high=1000)


class Gambler(Example):
    """A state is the gambler's capital, and an action is a stake."""

    heads: float
    goal: int

    example = "gambler"
    own_rules = (HEADS, GOAL)
    axes = ("Capital",)
    prompt = "Choose a stake."

    def outcomes(self) -> Iterator[OutcomeRow]:
        for capital in range(1, self.goal):
            largest_stake = min(capital, self.goal - capital)
            for stake in range(1, largest_stake + 1):
                reward_for_heads = 1.0 if capital + stake == self.goal else 0.0
                yield capital, stake, capital + stake, self.heads, reward_for_heads
                yield capital, stake, capital - stake, 1 - self.heads, 0.0

    def describe(self) -> str:
        return (
            f"A gambler stakes part of their capital on a coin, which comes up heads with "
            f"{number(self.heads)}. Reaching {self.goal:,} pays 1, and ruin ends the game too. "
            f"The future {self.rules.discounting}."
        )

    def describe_briefly(self) -> str:
        return (
            f"Reach a capital of {self.goal:,} before you are ruined. Heads wins your stake, and "
            f"comes up {number(100 * self.heads, 3)}% of the time."
        )

    def tell(self, move: Move, random: Random) -> str:
        if move.arrival == self.goal:
            return f"Heads: the stake of {move.action} is won, which reaches the goal."
        if move.arrival == 0:
            return f"Tails: the stake of {move.action} is lost, which is ruin."
        if move.arrival > move.state:
            return f"Heads: the stake of {move.action} is won."
        return f"Tails: the stake of {move.action} is lost."

    @lazy
    def names(self) -> "GamblerNames":
        return GamblerNames(self.actions, self.axes)

    # There are goal² / 2 rows, so the states and actions are given without building the rows.

    @lazy
    def states(self) -> tuple[int, ...]:
        return tuple(range(self.goal + 1))

    @lazy
    def actions(self) -> tuple[int, ...]:
        return tuple(range(1, self.goal // 2 + 1))

    @lazy
    def places(self) -> TablePlaces:
        return TablePlaces(self.states, nonterminal_slots=np.arange(1, self.goal))

    def order(self) -> tuple[int, ...]:
        return self.states

    # The rest of this file is for marking, and for the app, where a lower goal may lose the start.

    @property
    def rules(self) -> "GamblerRules":
        return GamblerRules(self)

    @property
    def editor(self) -> "GamblerEditor":
        return GamblerEditor(self)


LARGEST_GOAL_IN_APP = 201  # which has 100 stakes, the most actions that the app takes


class GamblerNames(WordedNames):
    action_noun = "stake"
    episode = "game"

    def in_words(self, place: State) -> str:
        return f"capital {place}"

    def of_action(self, action: str) -> str:
        return f"a stake of {action}"


class GamblerRules(ExampleRules):
    _world: Gambler

    @property
    def conventions(self) -> str:
        return (
            "A stake is at least 1. It cannot be more than the capital, or more than is needed "
            "to reach the goal."
        )

    @property
    def terminal_values(self) -> Mapping[State, Sequence[float]]:
        """The book pays no reward, and gives the goal a value of 1 in its place."""
        return {0: (0.0,), self._world.goal: (0.0, 1.0)}

    def control(self, name: str) -> Control:
        if name != GOAL.name:
            return super().control(name)
        goal = self._world.goal
        # A lesson may have set a larger goal, which the control must be able to show.
        offered = replace(GOAL, high=max(LARGEST_GOAL_IN_APP, goal))
        return Control(offered, goal, _with_goal)


def _with_goal(world: Gambler, goal: int) -> Gambler:
    """A start that the new goal leaves out gives way to the usual start."""
    start = world.start
    highest_start = max(start) if isinstance(start, dict) else start
    if highest_start is not None and highest_start >= goal:
        start = None
    return world.replace(goal=goal, start=start)


class GamblerEditor(ExampleEditor):
    _world: Gambler

    def lost_in(self, edited: AnyWorld) -> str:
        world = self._world
        if isinstance(edited, Gambler) and edited.goal < world.goal and edited.start != world.start:
            return "The start is not below the goal, so an episode now starts in any state."
        return super().lost_in(edited)
