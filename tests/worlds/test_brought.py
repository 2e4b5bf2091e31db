"""Tables, arrays and P[s][a] as people bring them. The right values were worked out by hand."""

from random import Random

import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env
from pytest import approx

import gridrl
from gridrl import MDP, GridRLError
from gridrl.worlds.tables.dense import DenseMDP

NUMBERED = """idstatefrom,idaction,idstateto,probability,reward
0,1,2,1,0
0,0,1,1,0
1,0,1,1,1
1,1,1,1,0
2,0,2,1,2
2,1,2,1,0"""
DONE = """state,action,transition_prob,next_state,reward,done
0,go,1,1,-1,False
1,go,1,0,10,True"""
THIRDS = """s,a,sp,p,r
x,roll,x,0.333333,3
x,roll,y,0.333333,0
x,roll,end,0.333333,0
y,roll,end,1.000000,6
end,roll,end,1.000000,0"""


def solved(text, gamma):
    return gridrl.solve(gridrl.parse(text).replace(gamma=gamma))


def test_whole_numbers_ascend():
    best = solved(NUMBERED, 0.5)
    assert best.values == approx([2, 2, 4]) and best.q[0] == approx([1, 2])


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_rows_does_not_move_a_numbered_state(seed):
    rows = [(s, a, (s + a) % 50, 1, s) for s in range(50) if s != 7 for a in (1, 2)]
    Random(seed).shuffle(rows)
    world = MDP([(str(s), a, to, p, r) for s, a, to, p, r in rows], gamma=0)
    assert gridrl.solve(world).values == approx([0 if s == 7 else s for s in range(50)])
    assert world.actions == (1, 2)


def test_other_states_follow_the_first_column_and_a_saved_order_is_kept():
    student = gridrl.preset("student")
    assert gridrl.solve(student).values == approx([6, 8, 10, 6, 0])
    saved = student.to_dict() | {"states": student.states[::-1]}
    assert MDP(**{k: v for k, v in saved.items() if k != "version"}).states == student.states[::-1]


def test_a_done_column_ends_the_episode():
    assert solved(DONE, 0.9).values == approx([8, 10])
    lake = "s,a,s_prime,p,r,terminated\n0,0,1,1,5,1\n1,0,1,1,0,1\n2,0,2,1,3,1"
    best = solved(lake, 0.9)
    assert best.values == approx([5, 0, 3]) and best.world.terminal_states == [1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DONE.replace("done", "gamma"), "column 'gamma'"),
        (DONE.replace("transition_prob", "weight"), "column 'weight'"),
        (DONE.replace("True", "maybe"), "'maybe' is in the column done"),
        (
            "numStates 2\nnumActions 1\nend 1\ntransition 0 0 0 1.0 0.5\ndiscount 0.9",
            "An MDP is read",
        ),
        ("von,wie,nach,chance,lohn\n0,0,1,1,2\n1,0,0,1,3", "An MDP is read"),
        ("a,go,b,1,0\nb,go,c,1,0\nc,go,d,one,0", "Row 3 .*'one' is not a number"),
        (THIRDS.replace("0.333333", "0.3333"), "add up to 0.9999,"),
    ],
)
def test_what_could_change_the_result_is_refused_by_name(text, message):
    with pytest.raises(GridRLError, match=message):
        gridrl.parse(text)


def test_the_books_headings_and_a_number_with_a_point():
    text = "| s | a | s' | p(s'|s,a) | r(s,a,s') |\n| 1 | x | 2 | 1 | 1 |\n| 2 | x | 1. | 1 | 1 |"
    assert solved(text, 0.5).values == approx([2, 2])


def test_emphasis_is_no_part_of_a_name_and_a_frame_may_end_in_none():
    text = "|**s**|**a**|**s'**|**r**|\n|-|-|-|-|\n|**a**|x|b|1|\n|**b**|x|`c`|4|"
    assert solved(text, 0.5).values == approx([3, 4, 0])
    frame = pd.DataFrame([("a", "b", 1), ("b", None, 4)], columns=["s", "sp", "r"])
    assert gridrl.solve(MDP(frame, gamma=0.5)).values == approx([3, 4])


def test_a_note_changes_nothing():
    noted = "\n".join(f"{line},{'why' if i else 'Notes'}" for i, line in enumerate(DONE.split()))
    assert gridrl.parse(noted) == gridrl.parse(DONE)


def test_a_state_may_be_called_none():
    text = "state,action,next state,reward\nSome,go,None,1\nNone,go,None*,5"
    best = solved(text, 1)
    assert best.values == approx([6, 5])
    assert gridrl.parse(best.world.file.as_text(10)) == gridrl.parse(text)
    assert MDP(best.world.table(), gamma=1) == best.world


def test_an_absorbing_state_is_terminal():
    best = solved(THIRDS, 1)
    assert best.values == approx([4.5, 6, 0]) and best.world.terminal_states == ["end"]


@pytest.mark.parametrize("start", [None, 0, {0: 0.5, 1: 0.5}])
@pytest.mark.parametrize("learner", ["q_learning", "sarsa", "mc_control"])
def test_a_learner_does_not_stay_in_an_absorbing_state(learner, start):
    world = MDP.from_arrays([[[0, 1], [0, 1]]] * 2, [[2.6, 1], [0, 0]], gamma=0.99, start=start)
    run = gridrl.train(world, learner, episodes=300, initial_value=5, alpha=0.5, epsilon=0.5)
    assert run.steps.max() <= 2 and run.q[0] == approx([2.6, 1], abs=1e-6)


def test_a_loop_that_pays_or_that_nothing_leads_to_is_a_state():
    rows = [("a", "go", "b", 1, 0), ("b", "go", "b", 1, 1), ("c", "go", "c", 1, 0)]
    assert MDP(rows).terminal_states == []


def test_a_plain_p_as_dicts_or_lists():
    P = [[[(1, 1, -1, False)], [(0.5, 2, 4, True), (0.5, 0, 0, True)]], [[(1, 2, 10, True)]], []]
    as_dicts = {s: dict(enumerate(by_action)) for s, by_action in reversed(list(enumerate(P)))}
    for given in P, as_dicts:
        best = gridrl.solve(MDP(given, gamma=0.9))
        assert best.values == approx([8, 10, 0]) and best.q[0] == approx([8, 2])
    with pytest.raises(GridRLError, match=r"P\[0\]\[0\]"):
        MDP({0: {0: [(1, 0)]}})


# Puterman's two states. The second allows only its first action.
P_BY_STATE = np.array([[(0.5, 0.5), (0, 1)], [(0, 1), (0.5, 0.5)]])


@pytest.mark.parametrize(
    ("row", "reward"),
    [((0.5, 0.5), -np.inf), ((0.5, 0.5), np.nan), ((0, 0), 9), ((np.nan,) * 2, 9)],
)
@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_each_way_to_forbid_an_action(row, reward):
    P = P_BY_STATE.copy()
    P[1, 1] = row
    R = np.array([[5, 10], [-1, reward]])
    by_action = P.swapaxes(0, 1)
    for world in (
        MDP.from_arrays(P, R, 0.95, first="state"),
        MDP.from_arrays(P, np.repeat(R[..., None], 2, axis=2), 0.95, first="state"),
        MDP.from_arrays(list(map(np.matrix, by_action)), np.matrix(R), 0.95),
    ):
        best = gridrl.solve(world)
        assert best.values == approx([-60 / 7, -20]) and np.isnan(best.q[1, 1])


def test_a_wrong_shape_names_the_other_order():
    P = np.full((3, 2, 3), 1 / 3)
    with pytest.raises(GridRLError, match='first="state"'):
        MDP.from_arrays(P, np.zeros((3, 2)))
    with pytest.raises(GridRLError, match='first="action"'):
        MDP.from_arrays(P.swapaxes(0, 1), np.zeros((3, 2)), first="state")


@pytest.mark.parametrize("gamma", [0, 0.9, 0.9999, 1])
def test_large_dense_arrays_give_what_their_rows_give(gamma):
    draw = np.random.default_rng(1)
    P, R = draw.dirichlet(np.ones(100), (2, 100)), draw.normal(size=(100, 2))
    R[5, 0], R[6, 1], P[0, 7] = -np.inf, np.nan, 0  # three forbidden actions
    dense = MDP.from_arrays(P, R, start=3).replace(gamma=gamma)
    listed = MDP.from_arrays(list(P), R, gamma, start=3)
    P[:] = 0  # the world has its own copy
    assert isinstance(dense, DenseMDP) and not isinstance(listed, DenseMDP)
    for call in (
        gridrl.solve,
        gridrl.evaluate,
        lambda world: gridrl.value_iteration(world, in_place=True, max_sweeps=3),
        lambda world: gridrl.train(world, "q_learning", episodes=3, max_steps=50),
    ):
        assert call(dense).q == approx(call(listed).q, nan_ok=True)
    assert dense.describe() == listed.describe() and len(dense.rows) == len(listed.rows)


def test_rows_between_slashes_are_a_map():
    assert gridrl.parse("SFFF/FHFH/FFFH/HFFG") == gridrl.parse("SFFF\nFHFH\nFFFH\nHFFG")


def test_gymnasium_accepts_the_gambler_where_every_stake_is_allowed():
    check_env(gridrl.to_gymnasium(gridrl.preset("gambler").replace(start=50)))
