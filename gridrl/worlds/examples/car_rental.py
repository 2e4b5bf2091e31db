"""Jack's car rental, Example 4.2, with whole Poisson tails. A day's reward is its expectation."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from math import exp, factorial
from typing import Any, ClassVar, Self

import numpy as np

from gridrl.mdp.afterstates import AfterstateModel
from gridrl.mdp.model import Array
from gridrl.parameters import Count, reward_parameter
from gridrl.wording import counted, number
from gridrl.worlds.base import State
from gridrl.worlds.examples.base import Example, declared

MOST_CARS, RENT = 20, 10
DAYS = (3, 3), (4, 2)  # at each place: the mean requests, and the mean returns
STATES = tuple(product(range(MOST_CARS + 1), repeat=2))

COST = replace(reward_parameter("cost", "Cost of a move", "For each car."), default=2.0, step=1)
MOST_MOVED = Count("most_moved", "Largest move", 5, "Cars in one night.", high=MOST_CARS)


def _capped_poisson(mean: float, cap: int) -> Array:
    below = [exp(-mean) * mean**count / factorial(count) for count in range(cap)]
    return np.array([*below, 1 - sum(below)])


def _day(requests: float, returns: float) -> tuple[Array, Array]:
    """By a place's cars in the morning: the odds of its cars at night, and its mean rentals."""
    odds, rentals = np.zeros((MOST_CARS + 1,) * 2), np.zeros(MOST_CARS + 1)
    for cars in range(MOST_CARS + 1):
        for rented, chance in enumerate(_capped_poisson(requests, cars)):
            left = cars - rented
            odds[cars, left:] += chance * _capped_poisson(returns, MOST_CARS - left)
            rentals[cars] += chance * rented
    return odds, rentals


@cache
def _both_places() -> tuple[Array, Array]:
    (first, rented_first), (second, rented_second) = (_day(*means) for means in DAYS)
    return np.kron(first, second), np.add.outer(rented_first, rented_second).ravel()


class CarRental(Example):
    """An action moves so many cars from the first place to the second. Only the cars after the move
    decide the day, so the model shares their odds, and its 1.9 million rows are never made."""

    cost: float
    most_moved: int

    example: ClassVar = "car-rental"
    rules: ClassVar = declared(COST, MOST_MOVED)
    main_rules: ClassVar = ("gamma", "cost", "most_moved")
    usual_gamma: ClassVar = 0.9
    axes = ("Cars at the first place", "Cars at the second place")
    prompt: ClassVar = "Choose how many to move."

    @property
    def states(self) -> tuple[State, ...]:
        return STATES

    @property
    def slots(self) -> Array:
        return np.arange(len(STATES))

    @property
    def actions(self) -> tuple[int, ...]:
        return tuple(range(-self.most_moved, self.most_moved + 1))

    def build_model(self) -> AfterstateModel:
        (first, second), moved = np.transpose(STATES), np.array(self.actions)[:, None]
        allowed = (-second <= moved) & (moved <= first)
        moved = np.where(allowed, moved, np.maximum(-second, -self.most_moved))  # the first allowed
        after = (first - moved).clip(0, MOST_CARS) * (MOST_CARS + 1)
        after += (second + moved).clip(0, MOST_CARS)
        odds, rentals = _both_places()
        rewards = RENT * rentals[after] - self.cost * abs(moved)
        return AfterstateModel(self.gamma, self.start_odds, allowed.T, odds, after, rewards)

    def outcome(self, s: int, action: int, outcome: int) -> tuple[float, State]:
        return self.model.rewards[action, s].item(), STATES[outcome]

    def outcomes(self) -> Iterator[tuple[Any, ...]]:
        for s, state in enumerate(STATES):
            for a in self.model.actions[s]:
                for outcome, chance in enumerate(self.model.odds(s, a)):
                    reward, to = self.outcome(s, a, outcome)
                    yield state, self.actions[a], to, chance, reward

    def with_rewards(self, changed: Callable[[str, float], float]) -> Self:
        return self.replace(cost=changed("cost", self.cost))

    def describe(self) -> str:
        return (
            f"Two places rent cars out for {RENT} each. Overnight, up to "
            f"{counted(self.most_moved, 'car')} can be moved for {number(self.cost)} each: a "
            f"positive move is from the first to the second. The future {self.discounting}."
        )
