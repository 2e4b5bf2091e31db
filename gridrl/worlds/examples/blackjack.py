"""Blackjack, Example 5.1: an endless deck, and no bonus for a natural."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import product
from random import Random
from typing import ClassVar, NamedTuple

from gridrl.lazy import lazy
from gridrl.worlds.base import Move
from gridrl.worlds.examples.base import Example, ExampleRules, OutcomeRow
from gridrl.worlds.names import State
from gridrl.worlds.roles.names import WordedNames
from gridrl.worlds.roles.rules import NamedPolicies

ACE = 1
# The chance of drawing each card. A jack, a queen and a king all count as 10.
CARDS = dict.fromkeys(range(ACE, 10), 1 / 13) | {10: 4 / 13}
SAFE_BELOW = 12  # below this sum no card can hurt, so the player always draws
DEALER_STICKS = 17
WIN = 1.0
DRAW = 0.0
LOSS = -1.0


class Hand(NamedTuple):
    total: int
    usable_ace: bool  # whether the total counts an ace as 11


NO_CARDS = Hand(0, False)


def add_card(hand: Hand, card: int) -> Hand:
    total = hand.total + card
    if card == ACE and total + 10 <= 21:
        return Hand(total + 10, True)  # the new ace counts as 11
    if total > 21 and hand.usable_ace:
        return Hand(total - 10, False)  # the ace that counted as 11 now counts as 1
    return Hand(total, hand.usable_ace)


@cache
def draw_until(least: int, hand: Hand) -> dict[Hand, float]:
    """The chance of each final hand, if cards are drawn until the total is at least `least`."""
    if hand.total >= least:
        return {hand: 1.0}
    chances: dict[Hand, float] = defaultdict(float)
    for card, card_chance in CARDS.items():
        for final, onward_chance in draw_until(least, add_card(hand, card)).items():
            chances[final] += card_chance * onward_chance
    return chances


def payoff(player_total: int, dealer_total: int) -> float:
    """The reward of a player who has stuck, once the dealer has played."""
    if dealer_total > 21 or player_total > dealer_total:
        return WIN
    if player_total == dealer_total:
        return DRAW
    return LOSS


def payoffs_of_sticking(player_total: int, dealer_card: int) -> dict[float, float]:
    """The chance of a win, a draw and a loss."""
    dealer_hands = draw_until(DEALER_STICKS, add_card(NO_CARDS, dealer_card))
    chances: dict[float, float] = defaultdict(float)
    for dealer_hand, chance in dealer_hands.items():
        chances[payoff(player_total, dealer_hand.total)] += chance
    return chances


def stick_on_20(state: State) -> str:
    """The policy that Example 5.1 evaluates."""
    total, _, _ = state
    return "stick" if total >= 20 else "hit"


class Blackjack(Example):
    """A state is the player's sum, the dealer's card, and whether the player has a usable ace."""

    example = "blackjack"
    own_policies: ClassVar[NamedPolicies] = {"stick on 20": stick_on_20}
    axes = ("Player's sum", "Dealer's card (ace 1)", "Usable ace")
    prompt = "Stick or hit."

    def order(self) -> list[tuple[int, int, bool]]:
        return list(product(range(SAFE_BELOW, 22), CARDS, (False, True)))

    def outcomes(self) -> Iterator[OutcomeRow]:
        for state in self.order():
            total, dealer_card, usable_ace = state
            for reward, chance in payoffs_of_sticking(total, dealer_card).items():
                yield state, "stick", None, chance, reward
            for card, chance in CARDS.items():
                hand = add_card(Hand(total, usable_ace), card)
                if hand.total > 21:
                    yield state, "hit", None, chance, LOSS
                else:
                    next_state = (hand.total, dealer_card, hand.usable_ace)
                    yield state, "hit", next_state, chance, 0.0

    @property
    def usual_start(self) -> dict[State, float]:
        """The chance of each state after the deal, once the player has drawn all safe cards."""
        chances = {}
        for hand, hand_chance in draw_until(SAFE_BELOW, NO_CARDS).items():
            for dealer_card, card_chance in CARDS.items():
                state = (hand.total, dealer_card, hand.usable_ace)
                chances[state] = hand_chance * card_chance
        return chances

    def describe(self) -> str:
        return (
            "Get nearer to 21 than the dealer, who sticks on 17, without passing it. A win pays +1 "
            "and a loss −1. A state is your sum, the dealer's card, and whether you can count an "
            "ace as 11."
        )

    def describe_briefly(self) -> str:
        return "Get nearer to 21 than the dealer, without passing it."

    def tell(self, move: Move, random: Random) -> str:
        if move.action == "hit":
            return _tell_hit(move, random)
        return _tell_stick(move, random)

    @lazy
    def names(self) -> "BlackjackNames":
        return BlackjackNames(self.actions, self.axes)

    @property
    def rules(self) -> "BlackjackRules":
        return BlackjackRules(self)


def _tell_hit(move: Move, random: Random) -> str:
    """The card is drawn from those that lead where the step led."""
    total, dealer_card, usable_ace = move.state
    before = Hand(total, usable_ace)
    cards = []
    for card in CARDS:
        hand = add_card(before, card)
        next_state = None if hand.total > 21 else (hand.total, dealer_card, hand.usable_ace)
        if next_state == move.next_state:
            cards.append(card)
    [card] = random.choices(cards, weights=[CARDS[card] for card in cards])

    hand = add_card(before, card)
    drew = f"The hit draws {_card_in_words(card)}"
    if hand.total > 21:
        return f"{drew}, which makes {hand.total}: bust."
    if usable_ace and not hand.usable_ace:
        return f"{drew}, so the usable ace now counts as 1."
    return f"{drew}."


def _tell_stick(move: Move, random: Random) -> str:
    """The dealer's hand is drawn from those that pay what the step paid."""
    total, dealer_card, _ = move.state
    chances = draw_until(DEALER_STICKS, add_card(NO_CARDS, dealer_card))
    hands = [hand for hand in chances if payoff(total, hand.total) == move.reward]
    [hand] = random.choices(hands, weights=[chances[hand] for hand in hands])

    ends = "goes bust with" if hand.total > 21 else "reaches"
    result = {WIN: "a win", DRAW: "a draw", LOSS: "a loss"}[move.reward]
    return f"The dealer {ends} {hand.total}, so sticking on {total} is {result}."


def _card_in_words(card: int) -> str:
    if card == ACE:
        return "an ace"
    if card == 8:
        return "an 8"
    return f"a {card}"


class BlackjackNames(WordedNames):
    episode = "game"
    typed_as = "A hand is typed as (your sum, the dealer's card, whether you have a usable ace)."

    def in_words(self, place: State) -> str:
        total, dealer_card, usable_ace = place
        ace = " with a usable ace" if usable_ace else ""
        return f"sum {total}{ace} against {_card_in_words(dealer_card)}"


class BlackjackRules(ExampleRules):
    @property
    def conventions(self) -> str:
        return (
            "The deck is endless: each card is one of 13 kinds, of which four count 10. A tie "
            "pays 0. A 21 from the first two cards gets no bonus."
        )

    def leaves_out(self, label: object) -> bool:
        """Gymnasium also has the hands that are still drawing or are bust, and an unused card 0."""
        match label:
            case (int(total), int(dealer_card), 0 | 1):
                is_in_gymnasium = 0 <= total <= 31 and 0 <= dealer_card <= 10
                return is_in_gymnasium and not (SAFE_BELOW <= total <= 21 and dealer_card in CARDS)
        return False
