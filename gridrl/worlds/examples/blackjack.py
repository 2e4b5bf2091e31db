"""Blackjack, Example 5.1: an endless deck, and no bonus for a natural."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import Any, ClassVar

from gridrl.worlds.examples.base import Example, declared

CARDS = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}  # an ace is 1
SAFE_BELOW, DEALER_STICKS = 12, 17

Hand = tuple[int, bool]  # its sum, and whether that counts an ace as 11


def _with(hand: Hand, card: int) -> Hand:
    total, usable = hand[0] + card, hand[1]
    if card == 1 and total <= 11:
        return total + 10, True
    return (total - 10, False) if total > 21 and usable else (total, usable)


@cache
def _drawn_up_to(least: int, hand: Hand) -> dict[Hand, float]:
    """The odds of each hand, when cards are drawn until it has at least this sum."""
    if hand[0] >= least:
        return {hand: 1.0}
    odds: Any = Counter()
    for card, chance in CARDS.items():
        for final, onward in _drawn_up_to(least, _with(hand, card)).items():
            odds[final] += chance * onward
    return odds


class Blackjack(Example):
    """A state is the player's sum, the dealer's card, and whether the player has a usable ace."""

    example: ClassVar = "blackjack"
    rules: ClassVar = declared()
    axes = ("Player's sum", "Dealer's card (ace 1)", "Usable ace")
    prompt: ClassVar = "Stick or hit."
    policies: ClassVar[dict[str, Callable[[Any], str]]] = {
        "stick on 20": lambda state: "stick" if state[0] >= 20 else "hit"
    }

    def order(self) -> list[tuple[int, int, bool]]:
        return list(product(range(SAFE_BELOW, 22), CARDS, (False, True)))

    def outcomes(self) -> Iterator[tuple[Any, ...]]:
        for state in self.order():
            total, shown, usable = state
            results: Any = Counter()
            for (dealt, _), chance in _drawn_up_to(DEALER_STICKS, _with((0, False), shown)).items():
                results[1.0 if dealt > 21 or total > dealt else -float(total < dealt) + 0.0] += (
                    chance
                )
            for reward, chance in results.items():
                yield state, "stick", None, chance, reward
            for card, chance in CARDS.items():
                after, still_usable = _with((total, usable), card)
                if after > 21:
                    yield state, "hit", None, chance, -1.0
                else:
                    yield state, "hit", (after, shown, still_usable), chance, 0.0

    @property
    def usual_start(self) -> dict[Any, float]:
        """The deal. Below 12 a card cannot hurt, so the player has drawn already."""
        hands = _drawn_up_to(SAFE_BELOW, (0, False)).items()
        return {
            (total, shown, usable): chance * CARDS[shown]
            for (total, usable), chance in hands
            for shown in CARDS
        }

    def describe(self) -> str:
        return (
            "Get nearer to 21 than the dealer, who sticks on 17, without passing it. A win pays +1 "
            "and a loss −1. A state is your sum, the dealer's card, and whether you can count an "
            "ace as 11."
        )
