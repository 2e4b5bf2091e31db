"""Every form of one answer is read as the same table."""

from collections import defaultdict
from contextlib import suppress
from random import Random

import numpy as np
import pandas as pd
import pytest

import gridrl
from gridrl.checking.answers import read_answer, read_number
from gridrl.experiments import tables

AIMA = gridrl.preset("aima")
CELLS = list(np.ndindex(3, 4))
ACTING = [cell for cell in CELLS if cell not in ((1, 1), (0, 3), (1, 3))]
PAGE = {(row, column): f"({column + 1}, {3 - row})" for row, column in CELLS}
NAMES = ["up", "right", "down", "left"]
Q = np.random.default_rng(0).uniform(-2, 2, (3, 4, 4)).round(3)
V, BEST = Q.max(axis=-1), Q.argmax(axis=-1)
Q_FRAME = pd.DataFrame(Q.reshape(12, 4), columns=NAMES)
SHUFFLED = Q_FRAME.sample(frac=1, random_state=0)[["left", "down", "right", "up"]]
BY_PAIR = {(cell, name): Q[cell][a] for cell in ACTING for a, name in enumerate(NAMES)}
LONG = pd.DataFrame(
    [(q, name, PAGE[cell]) for (cell, name), q in BY_PAIR.items()], columns=["Q", "a", "s"]
)


def assert_read_as(answer, of, expected, numbered=False):
    """A frame is read from its CSV too, as pandas and as a German Excel write it."""
    forms = [answer]
    if isinstance(answer, pd.DataFrame | pd.Series):
        excel = answer.to_csv(sep=";", decimal=",")
        forms += [answer.to_csv(), f"\ufeff```csv\nMy answer, part 2;;\n;;\n{excel};;\n```"]
    for form in forms:
        read = read_answer(form, AIMA, of)
        assert read.numbered == numbered
        for cell in ACTING:
            assert read.table[cell] == pytest.approx(expected[cell])


@pytest.mark.parametrize(
    "answer",
    [
        {cell: V[cell] for cell in ACTING},
        {4 * row + column: V[row, column] for row, column in reversed(CELLS)},
        {PAGE[cell]: str(V[cell]) for cell in ACTING} | {"terminal": 0, (1, 1): [None, "wall"]},
        pd.Series({cell: V[cell] for cell in reversed(ACTING)}),
        pd.Series(V.ravel())[::-1],
        pd.Series([V[cell] for cell in ACTING]),
        pd.DataFrame(V),
        pd.DataFrame(V).iloc[::-1, ::-1],
        pd.DataFrame({"note": "x", "V": V.ravel(), "State": PAGE.values()}),
        pd.DataFrame(V).to_csv(index=False),
        "State values\n\n"
        + pd.DataFrame(V).to_csv(index=False, header=False, sep=" ", decimal=","),
        "Sweep 2,,,\n,,,\n" + pd.DataFrame(V).to_csv(index=False, header=False) + ",,,\n",
        f"```\nV = {V!r}\n```",
    ],
)
def test_values(answer):
    assert_read_as(answer, "values", V)


@pytest.mark.parametrize(
    "answer",
    [
        BY_PAIR,
        {(*cell, name[0]): q for (cell, name), q in BY_PAIR.items()},
        {cell: dict(zip("←↓→↑", Q[cell][::-1], strict=True)) for cell in ACTING},
        BY_PAIR | {((0, 3), "exit"): 1, (1, 1): "wall"},
        pd.Series({(PAGE[cell], name): q for (cell, name), q in BY_PAIR.items()}),
        SHUFFLED,
        SHUFFLED.set_axis(list("WSEN"), axis=1).assign(best="[x]"),
        SHUFFLED.rename(index=dict(enumerate(PAGE.values()))).rename_axis("s"),
        SHUFFLED.sort_index().to_csv(index=False),
        SHUFFLED.sort_index().drop(5).reset_index(drop=True),
        LONG,
    ],
)
def test_labels_decide_in_q(answer):
    assert_read_as(answer, "q", Q)


@pytest.mark.parametrize(
    "answer",
    [
        dict(enumerate(Q.reshape(12, 4))),
        {(s, a): Q.reshape(12, 4)[s, a] for s, a in np.ndindex(12, 4)},
        pd.DataFrame(Q.reshape(12, 4)).iloc[::-1, ::-1],
        pd.DataFrame(Q.reshape(12, 4)).to_csv(index=False),
    ],
)
def test_q_with_numbered_actions(answer):
    assert_read_as(answer, "q", Q, numbered=True)


@pytest.mark.parametrize(
    ("answer", "numbered"),
    [
        ({cell: NAMES[BEST[cell]] for cell in ACTING} | {(0, 3): "the goal"}, False),
        ({cell: {NAMES[BEST[cell]]: 1} for cell in ACTING}, False),
        ({cell: BEST[cell] for cell in ACTING} | {(1, 1): 99}, True),
        (pd.Series(np.array(NAMES)[BEST].ravel())[::-1], False),
        (pd.DataFrame(np.array(list("^>v<"))[BEST]), False),
        (pd.DataFrame(BEST), True),
        (pd.DataFrame(np.eye(4)[BEST.ravel()], columns=NAMES).iloc[:, ::-1], False),
        ("Results\n" + "\n".join(map("".join, np.array(list("URDL"))[BEST])), False),
    ],
)
def test_policies(answer, numbered):
    assert_read_as(answer, "policy", np.eye(4)[BEST], numbered)


def test_an_index_holds_labels_whatever_its_name():
    assert (read_answer(SHUFFLED.rename_axis("square"), AIMA, "q").table == Q).all()


def test_tied_arrows_share_the_probability_and_a_blank_has_none():
    for tie in "↑→", "up/right", "N, E", ["up", "right"], {"up": "50%", "right": "1/2"}:
        table = read_answer({(2, 0): tie}, AIMA, "policy").table
        assert table[2, 0].tolist() == [0.5, 0.5, 0, 0] and table.sum() == 1


def test_a_missing_cell_is_blank():
    values = defaultdict(float, {(2, 0): 0.5})
    assert np.isnan(read_answer(values, AIMA, "values").table).sum() == 11 and len(values) == 1


@pytest.mark.parametrize("name", ["aima", "cliff", "random-walk", "berkeley-book", "zhao"])
def test_our_own_downloads(name):
    world = gridrl.preset(name)
    run = gridrl.train(world, "sarsa", episodes=3, max_steps=30)
    for of, expected in ("values", run.values[..., None]), ("q", run.q), ("policy", run.policy):
        frame = getattr(tables, f"{of}_frame")(run)
        for form in frame, frame.to_csv(), frame.drop(columns=["row", "column"]).to_csv():
            table = read_answer(form, world, of).table
            for cell in world.find("S."):
                assert table[cell] == pytest.approx(expected[cell], nan_ok=True)


@pytest.mark.parametrize(
    ("text", "number", "rounding"),
    [
        ("0,75", 0.75, 0.005),
        ("—0.123456", -0.123456, 5e-7),
        ("75 %", 0.75, 0.005),
        ("7.45e-1", 0.745, 0.0005),
        ("−5/2", -2.5, 0),
        ("1", 1, 0.05),
        ("14", 14, 0.5),
        ("0.00", 0, 0),
        ("-∞", -np.inf, 0),
    ],
)
def test_a_typed_number(text, number, rounding):
    assert read_number(text) == pytest.approx((number, rounding))


@pytest.mark.parametrize("text", ["", "#", "1,250", "1/0", "1+1", "nan"])
def test_what_is_not_one_number(text):
    with pytest.raises(gridrl.GridRLError, match="not a number"):
        read_number(text)


def test_an_array_is_rounded_as_a_whole():
    world = gridrl.parse("S.G")
    assert read_answer([0.5, 0.25, 0], world, "values").rounding == pytest.approx(0.005)
    assert not read_answer([1.0, 2, 0], world, "values").rounding.any()


@pytest.mark.parametrize(
    ("answer", "of", "cause"),
    [
        ({(9, 9): 1}, "values", "off the map"),
        ({(2, 0): 1, 8: 1}, "values", "twice"),
        ({(2, 0): [1, 2, 3, 4]}, "values", "one entry"),
        ({8: 1}, "q", "each action"),
        ({8: {"up": 1, 2: 1}}, "q", "all by name"),
        ({8: {"jump": 1}}, "q", "not an action"),
        ("{(2, 0): 1}", "values", "printed dict"),
        (Q_FRAME.drop(columns="up"), "q", "header needs"),
        (Q_FRAME[:5].to_csv(index=False), "q", "5 rows"),
        ("state,value\n8,0,5", "values", "more entries than the header"),
        ("state,value,V\n8,1,2", "values", "Two columns"),
    ],
)
def test_a_refusal_names_the_cause(answer, of, cause):
    with pytest.raises(gridrl.GridRLError, match=cause):
        read_answer(answer, AIMA, of)


def test_any_text_gives_an_answer_or_a_clear_error():
    draw, read = Random(0), 0
    samples = [SHUFFLED.to_csv(), pd.DataFrame(BEST).to_csv(), str(V), ">>>G\n^#^P\n^<<<", ""]
    pieces = [*'#.,;|\t\n\r []()"/%-019ev∞\x00', "row", "state", "value", "1e999"]
    for _ in range(2000):
        text = list(draw.choice(samples))
        for _ in range(draw.randint(1, 3)):
            at = draw.randint(0, len(text))
            text[at : at + draw.randint(0, 3)] = draw.choices(pieces, k=draw.randint(0, 2))
        with suppress(gridrl.GridRLError):
            read += bool(read_answer("".join(text), AIMA, draw.choice(["values", "q", "policy"])))
    assert 50 < read < 2000
