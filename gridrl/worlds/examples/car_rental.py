"""Jack's car rental, Example 4.2.

The Poisson distributions are not truncated. A day's reward is its expected value.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from math import exp, factorial
from typing import NamedTuple, Self

import numpy as np

from gridrl.lazy import lazy
from gridrl.mdp.afterstates import AfterstateModel
from gridrl.mdp.model import Array
from gridrl.parameters import Count, reward_parameter
from gridrl.wording import counted, number
from gridrl.worlds.examples.base import Example, ExampleRules, OutcomeRow
from gridrl.worlds.names import State
from gridrl.worlds.roles.editor import RewardChange
from gridrl.worlds.tables.places import TablePlaces

MOST_CARS = 20  # at one location. Any more disappear.
RENT = 10
STATES = tuple(product(range(MOST_CARS + 1), repeat=2))  # the cars at each location, at night

COST = replace(reward_parameter("cost", "Cost of a move", "For each car."), default=2.0, step=1)
MOST_MOVED = Count("most_moved", "Largest move", 5, "Cars in one night.", high=MOST_CARS)


class Day(NamedTuple):
    """What a day brings. Both arrays have a row for each number of cars in the morning."""

    chances: Array  # of each number of cars at night
    mean_rentals: Array


def capped_poisson(mean: float, cap: int) -> Array:
    """The probability of each count from 0 to the cap. Any higher count becomes the cap."""
    below_cap = [exp(-mean) * mean**count / factorial(count) for count in range(cap)]
    return np.array([*below_cap, 1 - sum(below_cap)])


def day_at_one_location(mean_requests: float, mean_returns: float) -> Day:
    chances = np.zeros((MOST_CARS + 1, MOST_CARS + 1))
    mean_rentals = np.zeros(MOST_CARS + 1)
    for cars in range(MOST_CARS + 1):
        for rented, chance in enumerate(capped_poisson(mean_requests, cap=cars)):
            left = cars - rented
            chances_of_returns = capped_poisson(mean_returns, cap=MOST_CARS - left)
            chances[cars, left:] += chance * chances_of_returns
            mean_rentals[cars] += chance * rented
    return Day(chances, mean_rentals)


@cache
def day_at_both_locations() -> Day:
    """In the order of `STATES`. The locations are independent, so their chances multiply."""
    first = day_at_one_location(mean_requests=3, mean_returns=3)
    second = day_at_one_location(mean_requests=4, mean_returns=2)
    chances = np.kron(first.chances, second.chances)
    mean_rentals = np.add.outer(first.mean_rentals, second.mean_rentals).ravel()
    return Day(chances, mean_rentals)


class CarRental(Example):
    """An action moves so many cars from the first location to the second.

    A day depends only on the cars after the move, which are an afterstate (§6.8). So the model
    keeps one row of chances for each afterstate, and the table's 1.9 million rows are never made.
    """

    cost: float
    most_moved: int

    example = "car-rental"
    own_rules = (COST, MOST_MOVED)
    usual_gamma = 0.9
    axes = ("Cars at the first place", "Cars at the second place")
    prompt = "Choose how many to move."

    @property
    def states(self) -> tuple[State, ...]:
        return STATES

    @property
    def actions(self) -> tuple[int, ...]:
        return tuple(range(-self.most_moved, self.most_moved + 1))

    @lazy
    def places(self) -> TablePlaces:
        return TablePlaces(STATES, nonterminal_slots=np.arange(len(STATES)))

    def build_model(self) -> AfterstateModel:
        # `first` and `second` are by state, and the arrays after them are (action, state).
        first, second = np.transpose(STATES)
        asked = np.array(self.actions)[:, None]
        allowed = (-second <= asked) & (asked <= first)
        # In a model, an action that a state does not allow repeats the lowest allowed action.
        lowest_allowed = np.maximum(-second, -self.most_moved)
        moved = np.where(allowed, asked, lowest_allowed)

        first_in_morning = (first - moved).clip(0, MOST_CARS)
        second_in_morning = (second + moved).clip(0, MOST_CARS)
        afterstates = first_in_morning * (MOST_CARS + 1) + second_in_morning  # indices of STATES
        day = day_at_both_locations()
        rewards = RENT * day.mean_rentals[afterstates] - self.cost * abs(moved)
        return AfterstateModel(
            self.gamma, self.start_chances, allowed.T, day.chances, afterstates, rewards
        )

    def outcome(self, s: int, action: int, outcome: int) -> tuple[float, State]:
        """`action` is an index into `self.actions`, and `outcome` is an index into `STATES`."""
        return self.model.rewards[action, s].item(), STATES[outcome]

    def outcomes(self) -> Iterator[OutcomeRow]:
        for s, state in enumerate(STATES):
            for a in self.model.actions[s]:
                for outcome, chance in enumerate(self.model.chances(s, a)):
                    reward, next_state = self.outcome(s, a, outcome)
                    yield state, self.actions[a], next_state, chance, reward

    def with_reward_rules(self, changed: RewardChange) -> Self:
        return self.replace(cost=changed("cost", self.cost))

    def describe(self) -> str:
        return (
            f"Two places rent cars out for {RENT} each. Overnight, up to "
            f"{counted(self.most_moved, 'car')} can be moved for {number(self.cost)} each: a "
            f"positive move is from the first to the second. The future {self.rules.discounting}."
        )

    @property
    def rules(self) -> "CarRentalRules":
        return CarRentalRules(self)


class CarRentalRules(ExampleRules):
    @property
    def conventions(self) -> str:
        return (
            f"Each place holds up to {MOST_CARS} cars. On an average day, the first place gets 3 "
            "requests and 3 cars back. The second gets 4 requests and 2 cars back. Each count has "
            "a Poisson distribution. A car that comes back can be rented the next day."
        )
