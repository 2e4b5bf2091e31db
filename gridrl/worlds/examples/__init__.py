"""Sutton & Barto's examples that are not grids. Each is an MDP that is built from a few rules."""

from gridrl.worlds.examples.bandit import Bandit
from gridrl.worlds.examples.base import Example
from gridrl.worlds.examples.blackjack import Blackjack
from gridrl.worlds.examples.car_rental import CarRental
from gridrl.worlds.examples.gambler import Gambler

EXAMPLES: dict[str, type[Example]] = {
    kind.example: kind for kind in (Bandit, Gambler, CarRental, Blackjack)
}
