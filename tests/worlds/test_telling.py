"""What Play tells of a step, and states that are named in words."""

import re
from collections import Counter
from random import Random

import numpy as np
import pytest

import gridrl
from gridrl.charts.grid.terrain import Terrain
from gridrl.checking.answers import read_answer
from gridrl.worlds.episodes import episodes_of, named_rows, read_episodes
from gridrl.worlds.examples.blackjack import CARDS, DEALER_STICKS, Hand, add_card, draw_until
from gridrl.worlds.numbering import PlaceReader
from gridrl.worlds.walking import Walker, trajectory

BLACKJACK = gridrl.preset("blackjack")
GAMBLER = gridrl.preset("gambler").replace(goal=12)
WORDED = pytest.mark.parametrize("world", [BLACKJACK, GAMBLER], ids=["blackjack", "gambler"])


def every_move(world):
    for state in world.nonterminal:
        for a in world.model.actions[world.places.state_index[state]]:
            for outcome in world.transitions(state, a):
                action = world.names.actions[a]
                yield world.given_move(state, action, outcome.reward, outcome.arrival)


def card_in(text):
    card = re.search(r"draws an? (\w+)", text)[1]
    return 1 if card == "ace" else int(card)


def dealer_total_in(text):
    return int(re.search(r"\d+", text)[0])


def test_what_blackjack_tells_agrees_with_every_step():
    random = Random(0)
    for move in every_move(BLACKJACK):
        total, dealer_card, usable_ace = move.state
        text = BLACKJACK.tell(move, random)
        if move.action == "stick":
            dealer = dealer_total_in(text)
            assert move.reward == (1 if dealer > 21 else np.sign(total - dealer))
            assert ("bust" in text) == (dealer > 21)
            continue
        hand = add_card(Hand(total, usable_ace), card_in(text))
        assert ("bust" in text) == (hand.total > 21) == (move.next_state is None)
        assert move.next_state in (None, (hand.total, dealer_card, hand.usable_ace))


def test_told_cards_and_totals_come_as_often_as_in_the_game():
    random = Random(0)
    walker = Walker(BLACKJACK, random.random)
    n = 6000

    def told(action):
        return [BLACKJACK.tell(walker.step((18, 6, False), action), random) for _ in range(n)]

    cards = Counter(map(card_in, told(1)))
    for card, chance in CARDS.items():
        assert cards[card] / n == pytest.approx(chance, abs=0.02)
    totals = Counter(map(dealer_total_in, told(0)))
    chances = Counter()
    for hand, chance in draw_until(DEALER_STICKS, Hand(6, False)).items():
        chances[hand.total] += chance
    for total, chance in chances.items():
        assert totals[total] / n == pytest.approx(chance, abs=0.02)


def test_the_coin_agrees_with_every_step():
    for move in every_move(GAMBLER):
        text = GAMBLER.tell(move, Random(0))
        assert text.startswith("Heads" if move.arrival > move.state else "Tails")
        assert ("goal" in text or "ruin" in text) == (move.next_state is None)


@WORDED
def test_a_state_is_read_in_words_and_by_its_key(world):
    place_of = PlaceReader(world)
    for place in world.places:
        assert world.names.of(place)[0].isalpha()
        assert place_of(world.names.of(place)) == place_of(str(place)) == place
    state = world.nonterminal[3]
    assert world.replace(start=world.names.of(state)).start == state


@WORDED
@pytest.mark.parametrize("between", [": ", " ", "\t"])
def test_an_answer_is_read_by_either_name(world, between):
    solution = gridrl.solve(world)
    for name in (world.names.of, str):
        lines = [f"{name(state)}{between}{s}" for s, state in enumerate(world.nonterminal)]
        table = read_answer("\n".join(lines), solution.world, "values").table
        assert world.places.by_state(table)[:, 0].tolist() == list(range(len(lines)))


def test_an_entry_is_not_joined_to_the_number_in_a_name():
    lines = [f"capital {state} 0 1 2 3 4 5" for state in GAMBLER.nonterminal]
    table = read_answer("\n".join(lines), GAMBLER, "q").table
    assert GAMBLER.places.by_state(table)[:, 0].tolist() == [0] * 11


@WORDED
def test_links_and_tables_hold_keys(world):
    state = world.nonterminal[4]
    action = world.names.actions[1]
    assert world.editor.paint_policy({}, [state], action) == {str(state): action}
    assert world.editor.fitted_policy({str(state): action})[str(state)] == action
    assert world.editor.fitted_policy({world.names.of(state): action})[str(state)] == action
    [menu] = world.rules.more_controls()
    assert menu.parameter.options[str(state)] == world.names.of(state)

    episodes = episodes_of(world, trajectory(world, "optimal", 0))
    rows = named_rows(world, episodes)
    assert rows[0][1] == str(episodes[0][0].state)
    assert read_episodes(world, "\n".join("\t".join(map(str, row)) for row in rows)) == episodes


@pytest.mark.parametrize("has_values", [False, True])
def test_pickups_have_the_numbers_that_names_give_them(has_values):
    pickup = {"reward": 1, "once": True}
    world = gridrl.World(["Sb.a", "a..."], cells={"a": pickup, "b": pickup})
    for taken in range(world.n_copies):
        terrain = Terrain(world, taken, None, has_values, has_marks=False)
        on_cells = [row["text"] for row in terrain.rows["labels"] if row["colour"]]
        drawn = set(filter(str.isdecimal, on_cells))
        gone = world.names.of((0, 0, taken)).partition("taken ")[2].split("+")
        assert drawn == {"1", "2", "3"} - set(gone)
