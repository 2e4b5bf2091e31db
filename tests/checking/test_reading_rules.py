"""A label decides, a name is never a position, and nothing is dropped."""

import tomllib
from random import Random

import numpy as np
import pandas as pd
import pytest

import gridrl
from gridrl import MDP, GridRLError
from gridrl.checking.answers import read_number
from gridrl.checking.forms import how_to_write
from gridrl.course.toml_text import lesson_text
from gridrl.experiments import tables
from gridrl.settings.exercises import Question
from gridrl.settings.whole import Settings
from gridrl.worlds.files import world_of
from tests.course.asking import key, mark, posed

CAR, GAMBLER, RENTAL, BLACKJACK = (
    gridrl.solve(gridrl.preset(name))
    for name in ("racing-car", "gambler", "car-rental", "blackjack")
)


def own_actions(best):
    return np.array(best.world.actions)[np.nan_to_num(best.policy).argmax(axis=1)]


def test_stakes_are_names_however_they_are_written():
    stakes = own_actions(GAMBLER).astype(float)
    stakes[[0, 100]] = 0
    for answer in stakes, dict(enumerate(stakes)), "\n".join(f"{x:.18e}" for x in stakes):
        assert gridrl.check(answer, GAMBLER, "policy")
    assert gridrl.check(stakes - 1, GAMBLER, "policy", actions=GAMBLER.world.actions)
    timid = gridrl.solve(GAMBLER.world.replace(heads=0.55))
    assert gridrl.check(np.ones(101), timid, "policy")
    with pytest.raises(GridRLError, match="not an action"):
        gridrl.check(np.zeros(101), timid, "policy")


@pytest.mark.parametrize(
    "answer",
    [
        "fast slow\ncool 3.5 2.75\nwarm -10 2.5",
        "fast,slow\ncool,3.5,2.75\nwarm,-10,2.5\noverheated,0,0",
        "My Q\n\tfast\tslow\ncool\t3,5\t2,75\nwarm\t-10\t2,5",
        "Q fast slow\ncool: 3.5, 2.75\nwarm: -10, 2.5",
        "| Temp | fast | slow |\n|---|---|---|\n| cool | 3.5 | 2.75 |\n| warm | −10 | 2.5 |",
        "fast slow\n3.5 2.75\n-10 2.5",
        "cool: fast=3.5, slow=2.75\nwarm: fast = -10; slow = 2.5",
        "{'cool': {'fast': 3.5, 'slow': 2.75}, 'warm': {'fast': -10, 'slow': 2.5}}",
        "cool, slow: 2.75\ncool, fast: 3.5\nwarm, slow: 2.5\nwarm, fast: -10",
        "Q(cool, slow) ≈ 2.75; Q[cool, fast] = 3.5.\nwarm: [2.5, -10]",
    ],
)
def test_q_goes_by_its_labels(answer):
    assert gridrl.check(answer, CAR, "q")
    assert gridrl.check(answer.replace("2.75", "2.95").replace("2,75", "2,95"), CAR, "q").wrong == [
        "cool"
    ]


@pytest.mark.parametrize(
    ("answer", "of", "message"),
    [
        ("cool: 3.5\nwram: 2.5", "values", "wram"),
        ("Vw=3.5\nVc=2.5", "values", "Vw"),
        ("hot: 3.5\ncold: 2.5", "values", "states are cool and warm"),
        (pd.DataFrame({"name": ["w", "c"], "value": [3.5, 2.5]}), "values", "column 'name'"),
        ("cool: 3,5\nwarm: 2.500", "values", "could mark thousands"),
        ("col 3.5\nwarm 2.5", "values", "col 3.5"),
        ("cool: 3.5\nwarm: 2.5\nterminal: -10", "values", "worth 0"),
        ("fast slwo\ncool 3.5 2.75\nwarm -10 2.5", "q", "fast slwo"),
        ("fast slwo\n3.5 2.75\n-10 2.5\n0 0", "q", "not every action"),
        ("cool: 3.5\nwarm: 2.5 -10", "q", "one number for each"),
    ],
)
def test_no_line_is_dropped(answer, of, message):
    with pytest.raises(GridRLError, match=message):
        gridrl.check(answer, CAR, of)


@pytest.mark.parametrize(
    "form", ["warm={} cool={}", "V_warm = {}\nV_cool = {}", "- warm: {}\n- cool: {}"]
)
def test_values_go_by_their_labels(form):
    assert gridrl.check(form.format(2.5, 3.5), CAR)
    assert gridrl.check(form.format(3.5, 2.5), CAR).wrong == ["cool", "warm"]


def test_a_column_of_states_decides_whatever_it_is_called():
    assert gridrl.check(pd.DataFrame({"name": ["warm", "cool"], "value": [2.5, 3.5]}), CAR)
    assert not gridrl.check(pd.DataFrame({"name": ["warm", "cool"], "value": [3.5, 2.5]}), CAR)
    values = GAMBLER.values[1:100]
    assert gridrl.check(pd.DataFrame({"capital": range(1, 100), "value": values}), GAMBLER)
    with pytest.raises(GridRLError, match="could be state names or just row numbers"):
        gridrl.check(pd.Series(values), GAMBLER)
    hands = pd.DataFrame(BLACKJACK.world.states, columns=["sum", "dealer", "ace"])
    hands = hands.assign(value=BLACKJACK.values).sort_values("ace").reset_index(drop=True)
    assert gridrl.check(hands, BLACKJACK)


def test_a_policys_short_lists_are_its_tied_actions():
    assert gridrl.check({"cool": [1], "warm": [0]}, CAR, "policy")
    assert gridrl.check({"cool": (0,), "warm": {0, 1}}, CAR, "policy").wrong == ["cool", "warm"]
    assert gridrl.check({"cool": [0, 1], "warm": [1, 0]}, CAR, "policy")  # probabilities
    assert gridrl.check({s: [min(s, 100 - s)] for s in range(1, 100)}, GAMBLER, "policy")
    stakes = {s: min(s, 100 - s) for s in range(1, 100)}
    assert gridrl.check(stakes | {13: [12, 13]}, GAMBLER, "policy")
    assert gridrl.check(stakes | {13: [11, 13]}, GAMBLER, "policy").wrong == [13]
    with pytest.raises(GridRLError, match="each of the 2 actions"):
        gridrl.check({"cool": [3.5], "warm": [2.5, -10]}, CAR, "q")


def test_a_row_of_numbers_is_no_header_for_holding_the_actions():
    rows = [(1, 1, None, 1, 3), (1, 2, None, 1, 2), (2, 1, None, 1, 5), (2, 2, None, 1, 6)]
    assert gridrl.check("1, 3, 2\n2, 5, 6", gridrl.solve(MDP(rows)), "q")


def test_a_terminal_state_is_worth_nothing():
    for answer in [3.5, 2.5, -10], "cool: 3.5; warm: 2.5; overheated: -10":
        report = gridrl.check(answer, CAR)
        assert (report.wrong, report.mistake) == (["overheated"], "terminal_value")
    assert gridrl.check(np.append(GAMBLER.values[:-1], 1), GAMBLER)


def test_a_report_says_its_gamma_and_how_it_read():
    text = gridrl.check("2.75 3.5\n2.5 -10", CAR, "q").text
    assert "γ = 0.5" in text and "cool and warm" in text and "slow and fast" in text
    assert "in order" not in gridrl.check({"cool": 3.5, "warm": 2.5}, CAR).text
    assert gridrl.check("6, 8, 10, 6", gridrl.solve(gridrl.preset("student")))


@pytest.mark.parametrize("text", ["V = 2.47", "≈ 2.47", "2.47.", "V(cool) = 1 + 1.47 = 2,47."])
def test_a_number_in_a_sentence(text):
    assert read_number(text) == pytest.approx((2.47, 0.005))


def test_the_books_shapes():
    values, moves = RENTAL.values.reshape(21, 21), own_actions(RENTAL).reshape(21, 21)
    as_text = pd.DataFrame(moves).to_csv(header=False, index=False)
    assert gridrl.check(values, RENTAL) and gridrl.check(pd.DataFrame(values)[::-1], RENTAL)
    assert gridrl.check(moves * 1.0, RENTAL, "policy") and gridrl.check(as_text, RENTAL, "policy")
    assert gridrl.check(RENTAL.q.reshape(21, 21, 11), RENTAL, "q")
    assert not gridrl.check(values.T, RENTAL)
    assert gridrl.check(BLACKJACK.values.reshape(10, 10, 2), BLACKJACK)
    assert gridrl.check(BLACKJACK.q.reshape(10, 10, 2, 2), BLACKJACK, "q")
    assert gridrl.check(BLACKJACK.q.argmax(axis=1).reshape(10, 10, 2), BLACKJACK, "policy")
    with pytest.raises(GridRLError, match="436 more") as refusal:
        gridrl.check(values[1:], RENTAL)
    assert len(str(refusal.value)) < 250


def test_gymnasiums_blackjack():
    Q = np.full((32, 11, 2, 2), 0.123)
    for (total, card, ace), q in zip(BLACKJACK.world.states, BLACKJACK.q, strict=True):
        Q[total, card, int(ace)] = q
    by_state = {state: Q[state] for state in np.ndindex(32, 11, 2) if state[0] > 3 and state[1]}
    assert gridrl.check(Q, BLACKJACK, "q") and gridrl.check(by_state, BLACKJACK, "q")
    assert gridrl.check({state: q.argmax() for state, q in by_state.items()}, BLACKJACK, "policy")
    assert gridrl.check("\n".join(f"{s}: {q.max()}" for s, q in by_state.items()), BLACKJACK)
    Q[13, 2, 1] += 0.1
    assert gridrl.check(Q, BLACKJACK, "q").wrong == [(13, 2, True)]


def test_mistakes_on_mdps_are_named():
    assert gridrl.check(2 * GAMBLER.values, GAMBLER).mistake == "terminal_twice"
    assert gridrl.check(-own_actions(RENTAL), RENTAL, "policy").mistake == "action_sign"
    assert gridrl.check(CAR.q[:, ::-1], CAR, "q").mistake == "action_order"


def asked(world, **question):
    settings = Settings.fresh()
    settings.world = world
    return Question(page="planning", **question), settings


@pytest.mark.parametrize("answer", ["0.25", "0.4", "0.5", "0.300"])
def test_no_mistake_is_named_for_a_range_of_answers(answer):
    for tolerance in None, 0.01:
        question, settings = asked(GAMBLER.world, ask="value", cell=25, tolerance=tolerance)
        marked = mark(question, settings, answer)
        assert not marked.correct and "V(s) in place" not in marked.hint


@pytest.mark.parametrize(
    ("answer", "correct", "too_coarse"),
    [("10.8", True, False), ("10.801", True, False), ("11", False, True), ("10.9", False, False)],
)
def test_a_question_needs_three_significant_digits(answer, correct, too_coarse):
    world = MDP([("a", "go", "end", 1, 10.801)])
    for ask, text in ("value", answer), ("values", f"a: {answer}"):
        question, settings = asked(world, ask=ask, cell="a")
        marked = mark(question, settings, text)
        assert (marked.correct, marked.too_coarse) == (correct, too_coarse)
        assert "three significant" in posed(question, settings).form.how_near
    assert gridrl.check("11", gridrl.solve(world))
    assert mark(*asked(world, ask="value", cell="a", tolerance=0.2), "11").correct


NAMES = [
    *("stock=0", "1–5", "hot, dry", "a;b", "hot", "dry", "a|b", "x: y", 'say "hi"', "it's", "None"),
    *("a/b", "go left", "go", "=1+1", "-x", "[1]", "{z}", "a->b", "V(s)", "value", "state", "end"),
    *("1 2", "2.50", "007", "é", "#", "'=q", "3.0", "a or b", "#1", "→", "nan", "row", "action"),
    *(4, -1, 0, 0.5, (1, 2), (0, True), ("a", 1)),
]


@pytest.mark.parametrize("seed", range(150))
def test_whatever_gridrl_writes_it_reads_back(seed):
    draw = Random(seed)
    *states, end = draw.sample(NAMES, draw.randint(2, 5))
    actions = draw.sample(NAMES, draw.randint(2, 3))
    rows = [
        (state, action, draw.choice([*states, end, None]), 1, draw.choice([1, 1, 2.5, -3]))
        for state in states
        for action in (actions if state == states[0] else draw.sample(actions, 2))
    ]
    world = MDP(rows, gamma=0.5)
    best = gridrl.solve(world)

    for text in world.file.as_text(100), tables.csv_of(world.table()).decode():
        again = gridrl.solve(gridrl.parse(text).replace(gamma=0.5))
        assert sorted(again.by_state.values) == pytest.approx(sorted(best.by_state.values))
    lesson = tomllib.loads(lesson_text(*asked(world, ask="values")))
    [content] = lesson["worlds"].values()
    again = gridrl.solve(world_of(content))
    assert again.world.states == world.states and again.values == pytest.approx(best.values)

    for of, ask in ("values", "values"), ("q", "q_table"), ("policy", "policy"):
        download = tables.csv_of(getattr(tables, f"{of}_frame")(best)).decode()
        assert gridrl.check(download, best, of), download
        question, settings = asked(world, ask=ask)
        right = key(question, settings)
        for answer in right.answer, right.table:
            assert mark(question, settings, answer).correct, answer
    first = world.nonterminal[0]
    q = best.by_state.q[0, world.model.actions[0][0]]
    suggested = how_to_write(world, "q").splitlines()[1].replace("…", str(q))
    read = gridrl.check(suggested, best, "q").answer.table[world.states.index(first)]
    assert read[world.model.actions[0][0]] == q
    question, settings = asked(world, ask="action", cell=first)
    assert mark(question, settings, key(question, settings).answer).correct
