import numpy as np
import pandas as pd
import pytest
from pytest import approx

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.reading import table_text
from gridrl.worlds.episodes import named_rows, read_episodes
from tests.helpers import any_world

AIMA = gridrl.preset("aima")
STEPS = [[((2, 0), "up", -1, (1, 0)), ((1, 0), "right", 5, None)]]


def test_an_exams_episodes_by_hand():
    run = gridrl.train(AIMA, "q_learning", experience=STEPS * 2, alpha=0.5)
    assert (run.q[1, 0, 1], run.q[2, 0, 0]) == (3.75, -0.5 + 0.5 * (-1 + 2.5 + 0.5))
    first = run.replay(1)[0]
    assert (first.reward, first.next_estimate, first.next_state) == (-1, 2.5, (1, 0))
    again = gridrl.train(AIMA, "q_learning", experience=STEPS, episodes=2, alpha=0.5)
    np.testing.assert_array_equal(again.q, run.q)


def test_a_starting_table():
    start = gridrl.solve(AIMA)
    run = gridrl.train(AIMA, "sarsa", experience=STEPS, alpha=1, initial_value=start.q)
    assert run.q[2, 0, 0] == approx(start.q[1, 0, 1] - 1) and run.known[0, 0]
    with pytest.raises(gridrl.GridRLError, match=r"must be \(3, 4\) for V"):
        gridrl.train(AIMA, "td_prediction", initial_value=start.q)


@pytest.mark.parametrize(("sampling", "value"), [("ordinary", 4), ("weighted", 1)])
def test_off_policy_weights_follow_the_starting_table(sampling, value):
    steps = [[((0, 0), "right", 0, (0, 1)), ((0, 1), "right", 1, (0, 2))]]
    settings = {
        "behaviour": "uniform",
        "sampling": sampling,
        "initial_value": [[[0, 0.5, 0, 0]] * 3],
    }
    run = gridrl.train(
        gridrl.parse("S.G").replace(gamma=1), "mc_off_policy", experience=steps, **settings
    )
    assert run.q[0, 0, 1] == value


def test_an_exit_is_a_cells_only_action():
    steps = [[((1, 2), "right", 0, (1, 3)), ((1, 3), "exit", -1, None)]]
    run = gridrl.train(
        gridrl.preset("berkeley-book"), "q_learning", experience=steps * 2, alpha=0.5
    )
    assert run.q[1, 2, 1] == approx(0.5 * 0.9 * -0.5)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_run_learns_the_same_from_its_own_episodes(name):
    settings = LEARNERS[name].accepted({"alpha": 0.3, "planning_steps": 0, "trace_decay": 1})
    if name == "mc_off_policy":  # from a table, no action counts as untried
        settings["initial_value"] = np.full(AIMA.shape, -1.0)
    if name == "prioritized_sweeping":  # it learns only by planning, which takes no luck
        settings["planning_steps"] = 5
    run = gridrl.train(
        AIMA,
        name,
        episodes=6,
        max_steps=10**5,
        **settings | LEARNERS[name].accepted({"epsilon": 0.5}),
    )
    again = gridrl.train(
        AIMA,
        name,
        experience=run.episodes(),
        **settings | LEARNERS[name].accepted({"epsilon": 0.5}),
    )
    assert again.returns == approx(run.returns) and again.replay(5)
    if name != "double_q":  # its coin is tossed anew
        np.testing.assert_allclose(again.values, run.values)


def test_episodes_survive_their_table():
    for seed in range(60):
        world = any_world(seed).editor.with_naming(["row-column", "xy-from-1", "letters"][seed % 3])
        episodes = gridrl.train(world, "q_learning", episodes=4, max_steps=5).episodes()
        assert read_episodes(world, table_text(named_rows(world, episodes))) == episodes


@pytest.mark.parametrize(
    "text",
    [
        "(1,1), up, -1, (1,2)\n(1,2), right, 5, terminal",
        (
            "\ufeffEpisode;State;Action;Reward;Next "
            "state\r\n1;1,1;North;−1,0;1,2\r\n;1,2;E;+5;END\r\n;;;;\r\n"
        ),
        "(1,1);up;-1;(1,2)\n(1,2), right, 5, terminal",
        "0\t(1, 1)\t↑\t-1\t(1, 2)\n0\t(1, 2)\t>\t5\t(4, 3)",
        "Question 2\n\n(1, 1) up –2/2 (1, 2)\n(1, 2) right 500% terminal",
        "```\n| s | a | s′ | r |\n|-|-|-|-|\n| 1,1 | N | 1,2 | -1 |\n| 1,2 | E | x | 5 |\n```",
        "Log,,,,\n,,,,\nreward,t,Next_State,state,action\n-1,0,4,8,up\n5,1,3,4,right",
    ],
)
def test_a_table_as_people_type_it(text):
    assert gridrl.train(AIMA, "sarsa", experience=text).episodes() == STEPS


NUMBERED = pd.DataFrame({"s": [8, 4], "a": [3, 2], "s'": [4, 3], "r": [-1.0, 5.0]})


@pytest.mark.parametrize(
    "experience",
    [NUMBERED, NUMBERED.to_csv(), "8,3,-1,4\n4,2,5,3", [[(8, 3, -1, 4), (np.int64(4), 2, 5, 3)]]],
)
def test_states_and_actions_as_gymnasium_numbers_them(experience):
    order = ("left", "down", "right", "up")
    assert gridrl.train(AIMA, "sarsa", experience=experience, actions=order).episodes() == STEPS
    with pytest.raises(gridrl.GridRLError, match="actions="):
        gridrl.train(AIMA, "sarsa", experience=experience)


def test_a_frame_holds_cells_as_python_does():
    frame = pd.DataFrame(STEPS[0], columns=["state", "action", "reward", "next_state"])
    assert gridrl.train(AIMA, "sarsa", experience=frame).episodes() == STEPS


@pytest.mark.parametrize(
    ("name", "experience", "message"),
    [
        ("sarsa", [STEPS[0][:1]], "needs the next action"),
        ("q_learning", [[((2, 0), None, 1, None)]], "give one in every step"),
        ("q_learning", [[STEPS[0][0], STEPS[0][0]]], "Episode 1, step 2.*Start a new episode"),
        ("q_learning", [[((1, 1), "up", 1, None)]], "not a state"),
        ("q_learning", [[((2, 0), 0, 1, None)]], "not an action"),
        ("q_learning", STEPS[0], "list of episodes"),
        ("q_learning", "(9,9),up,1,terminal", "Row 1.*not a cell"),
        ("q_learning", "(1,1);up;1,000;terminal", "not a plain number"),
        ("q_learning", "(1,1),up,1,", "next state is missing"),
    ],
)
def test_a_refusal_says_why(name, experience, message):
    with pytest.raises(gridrl.GridRLError, match=message):
        gridrl.train(AIMA, name, experience=experience)


def test_a_last_step_may_name_only_the_next_action():
    steps = [[STEPS[0][0], ((1, 0), "right", None, None)]]
    table = np.arange(48).reshape(3, 4, 4)
    run = gridrl.train(AIMA, "sarsa", experience=steps, alpha=1, initial_value=table)
    assert run.q[2, 0, 0] == table[1, 0, 1] - 1


def test_an_exit_is_refused_where_actions_share_no_table():
    steps = [[((1, 3), "exit", -1, None)]]
    with pytest.raises(gridrl.GridRLError, match='no "exit" action'):
        gridrl.train(gridrl.preset("berkeley-book"), "sarsa", experience=steps, features="tiles")
