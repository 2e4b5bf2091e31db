"""The book's examples, and pick-ups. The right answers were computed apart from gridrl."""

import pickle
from collections import Counter
from random import Random

import numpy as np
import pytest
from pytest import approx
from scipy.stats import poisson

import gridrl
from gridrl import MDP, GridRLError
from gridrl.algorithms import LEARNERS
from gridrl.exact.optimum import pays_for_ever
from gridrl.experiments import tables
from gridrl.experiments.remarks import oddities
from gridrl.worlds.walking import drive, walk_on
from tests.helpers import any_world

NAMES = "bandit", "gambler", "car-rental", "blackjack", "mouse"
BANDIT, GAMBLER, CARS, BLACKJACK, MOUSE = map(gridrl.preset, NAMES)


def test_the_gambler():
    best = gridrl.solve(GAMBLER).table()
    assert best.value[[25, 50, 75, 99]].tolist() == approx([0.16, 0.4, 0.64, 0.964333], abs=1e-6)
    assert best.action[64] == "11/14/36"
    # With the odds in favour, the smallest stake is best, and the classic ruin formula holds.
    timid = gridrl.solve(GAMBLER.replace(heads=0.6, goal=12))
    assert timid.values[:12] == approx((1 - (2 / 3) ** np.arange(12)) / (1 - (2 / 3) ** 12))


def test_car_rental():
    plan = gridrl.policy_iteration(CARS, 0)
    assert plan.iterations == 5 and CARS.model.allowed.sum() == 4221
    for table in plan.table(), gridrl.solve(CARS).table():
        assert [table.value[0, 0], table.value[20, 20]] == approx([421.414, 636.990], abs=5e-4)
        assert (table.action[20, 0], table.action[0, 20]) == ("5", "-4")


def test_a_day_of_car_rental_by_counting_requests_and_returns():
    def day(cars, requests, returns):
        odds, rented = Counter(), 0
        for asked in range(40):
            rented += poisson.pmf(asked, requests) * min(asked, cars)
            for back, chance in enumerate(
                poisson.pmf(range(40), returns) * poisson.pmf(asked, requests)
            ):
                odds[min(max(cars - asked, 0) + back, 20)] += chance
        return odds, rented

    world = CARS.replace(cost=3, most_moved=4)
    (first, here), (second, there) = day(3, 3, 3), day(20, 4, 2)
    rows = world.transitions((7, 18), world.actions.index(4))
    assert [row.probability for row in rows] == approx(
        [first[a] * second[b] for *_, (a, b) in rows]
    )
    assert rows[0].reward == approx(10 * (here + there) - 12)
    moves = drive(world.replace(start=(7, 18)), [world.actions.index(4)], 0)[0]
    assert moves[0].reward == rows[0].reward
    run = gridrl.train(
        world.replace(start=(7, 18)), "td_prediction", policy="0", episodes=4000, max_steps=1
    )
    ends = np.mean([episode[0].next_state for episode in run.episodes()], axis=0)
    means = [sum(cars * p for cars, p in day(*each)[0].items()) for each in ((7, 3, 3), (18, 4, 2))]
    assert ends == approx(means, abs=0.15)


def test_blackjack():
    stick = gridrl.evaluate(BLACKJACK, "stick on 20").table()
    assert stick.value[13, 2, True] == approx(-0.277204, abs=1e-6) and len(stick) == 200
    action = gridrl.solve(BLACKJACK).table().action
    least = [
        [min(s for s in range(12, 22) if action[s, card, ace] == "stick") for card in range(1, 11)]
        for ace in (False, True)
    ]
    assert least == [[17, 13, 13, 12, 12, 12, 17, 17, 17, 17], [19, *[18] * 7, 19, 19]]


def test_the_deal_is_that_of_real_cards():
    draw, dealt = Random(1), Counter()
    for _ in range(40_000):
        cards = []
        while (total := sum(cards) + 10 * (1 in cards and sum(cards) <= 11)) < 12:
            cards.append(min(draw.randint(1, 13), 10))
        dealt[total, total != sum(cards)] += 1 / 40_000
    ours = Counter()
    for (total, _, usable), chance in zip(BLACKJACK.states, BLACKJACK.model.start, strict=True):
        ours[total, usable] += chance
    assert ours == approx(dealt, abs=0.006)


def test_the_bandits_methods_earn_what_they_should():
    entries = [{"epsilon": 0}, {"epsilon": 0.1}, {"exploration": "ucb", "confidence": 2}]
    entries = [{"algorithm": "q_learning", "alpha": "1/n"} | entry for entry in entries]
    result = gridrl.compare(BANDIT, entries, seeds=150, seed=9000, episodes=1000, n_jobs=1)
    greedy, *explorers = result.summary.cumulative_reward / 1000
    assert greedy == approx(1.03, abs=0.1) and explorers == approx([1.26, 1.34], abs=0.03)
    pulls = gridrl.train(BANDIT, **entries[1], seed=9000, episodes=1000).episodes()
    share = np.mean([pull.action == "3" for (pull,) in pulls[800:]])
    assert result.runs.best_action[150] == approx(share)


def test_a_reward_has_its_deviation_wherever_it_is_drawn():
    world = gridrl.parse("s,a,s',p,r,sd\nA,go,B,1,3,2\nB,go,end,1,1,").replace(start="A", gamma=1)
    assert gridrl.solve(world).start_value == 4 and gridrl.parse(world.to_json()) == world
    run = gridrl.train(world, "td_prediction", episodes=3000)
    first, second = np.array([[step.reward for step in steps] for steps in run.episodes()]).T
    assert (first.mean(), first.std()) == approx((3, 2), abs=0.12) and (second == 1).all()
    assert run.replay(7).moves[0].reward == first[7] == approx(run.returns[7] - 1)
    walk = drive(BANDIT, [0, 1, 2], 5)[0]
    assert drive(BANDIT, [2], 5, walk_on(BANDIT, walk[:2]))[0] == walk
    with pytest.raises(GridRLError, match=r"Row 1 .*deviation is -1"):
        MDP([("A", "go", None, 1, 0, -1)])


def test_a_learned_model_keeps_the_mean_of_rewards_that_never_repeat():
    run = gridrl.train(BANDIT, "adp_prediction", episodes=300)
    assert run.start_value == approx(run.returns.mean()) and len(run.counted["start"]) < 20


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("world", NAMES)
def test_every_learner_runs_and_replays(world, name):
    run = gridrl.train(gridrl.preset(world), name, episodes=4, max_steps=6, seed=3)
    replay = run.replay(3)
    assert sum(move.reward for move in replay.moves) == approx(run.returns[3])
    assert max([0, *(abs(u.new - u.old) for u in replay)]) == approx(run.changes[3])
    assert gridrl.check(run.values, run)


@pytest.mark.parametrize(
    ("world", "rules"),
    [
        (BANDIT, {"means": [1, -2.5], "deviation": 0.5}),
        (GAMBLER, {"heads": 0.25, "goal": 16, "start": 3}),
        (CARS, {"cost": 0, "most_moved": 2}),
        (BLACKJACK, {"start": (13, 2, True)}),
        (MOUSE, {"noise": 0.2}),
    ],
)
def test_its_rules_change_it_and_are_saved(world, rules):
    other = world.replace(**rules)
    assert gridrl.parse(other.to_json()) == other == pickle.loads(pickle.dumps(other)) != world
    best = gridrl.solve(other)
    assert best.start_value != approx(gridrl.solve(world).start_value)
    for of in "values", "q", "policy":
        assert gridrl.check(getattr(best, of), best, of)
        assert gridrl.check(tables.csv_of(getattr(tables, f"{of}_frame")(best)).decode(), best, of)
    assert not gridrl.check(best.values + 3, best)


@pytest.mark.parametrize("means", ["1", "a, b", "0,5 1,5", [1, np.nan], [0] * 51, None])
def test_bad_means_are_refused(means):
    with pytest.raises(GridRLError, match="mean"):
        BANDIT.replace(means=means)


def test_the_mouse_eats_its_cheese_once():
    best = gridrl.solve(MOUSE)
    assert best.start_value == approx(10.801) and not pays_for_ever(MOUSE.model)
    path = gridrl.train(MOUSE, "td_prediction", policy="optimal", episodes=1).episodes()[0]
    assert [step[1:3] for step in path] == [("right", 1), ("right", 0), ("down", 10)]
    assert not oddities(MOUSE)
    assert gridrl.evaluate(MOUSE, ["→→←", "↑↑↑", "→→↓", "↑↑↑"]).start_value == approx(10.801)
    assert gridrl.check("10.8 # 10.8\n10.69 # #\n9.8 9.9 10\n9.7 # #", best)


@pytest.mark.parametrize("seed", range(40))
def test_with_pick_ups_each_step_is_that_of_the_map_without_those_taken(seed):
    plain, draw = any_world(seed).timeline.unchanging(), Random(seed)
    floor = plain.find(".")
    spots = sorted(draw.sample(floor, min(max(len(floor) - 1, 0), 1 + seed % 3)))

    def with_spots(left, kind):
        rows = [
            "".join("*" if (r, c) in left else symbol for c, symbol in enumerate(row))
            for r, row in enumerate(plain.map)
        ]
        return plain.replace(map=rows, cells={**plain.cells, "*": kind})

    world = with_spots(spots, {"reward": 7, "once": True})
    for state in world.nonterminal:
        taken, cell = sum(state[2:]), state[:2]
        left = [spot for k, spot in enumerate(spots) if not taken >> k & 1]
        twin = with_spots(left, {"reward": 7})
        for a in range(len(world.actions)):
            expected, found = Counter(), Counter()
            for p, arrival, reward, to in twin.transitions(cell, a):
                paying = arrival if plain.reward_on == "enter" else cell
                bits = taken | (1 << spots.index(paying) if paying in left else 0)
                expected[to and (*to, bits)[: 2 + bool(bits)], reward] += p
            for p, _, reward, to in world.transitions(state, a):
                found[to, reward] += p
            assert found == approx(expected)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"map": ["Scccc"]}, "at most 3"),
        ({"map": ["Sc" + "." * 62] + ["." * 64] * 32}, "limit is 4,096"),
        ({"change": {"after_steps": 9, "map": ["S..", ".PG"]}}, "changes cannot have pick-ups"),
        ({"cells": {**MOUSE.cells, "c": {"once": True, "to": "end"}}}, "leads nowhere"),
        ({"cells": {**MOUSE.cells, "c": {"once": "yes"}}}, "true or false"),
    ],
)
def test_pick_ups_have_limits(changes, message):
    with pytest.raises(GridRLError, match=message):
        MOUSE.replace(**changes)
