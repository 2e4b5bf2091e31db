"""Answers in every form, and mistakes made by small programs that share no code with gridrl."""

import json
from collections import Counter
from functools import partial
from random import Random

import numpy as np
import pytest

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.checking.verdict import check
from gridrl.errors import GridRLError
from gridrl.experiments import tables
from tests.helpers import any_world

AIMA = gridrl.preset("aima")
BEST = gridrl.solve(AIMA)
MOVES = [(-1, 0), (0, 1), (1, 0), (0, -1)]
FROZEN_LAKE = ("left", "down", "right", "up")


def random_world(random):
    rows, columns = random.randint(3, 4), random.randint(3, 5)
    symbols = list("SGP#".ljust(rows * columns, "."))
    random.shuffle(symbols)
    return gridrl.World(
        ["".join(symbols[row * columns :][:columns]) for row in range(rows)],
        {
            symbol: {"reward": sign * random.uniform(1, 5), "to": "end"}
            for symbol, sign in (("G", 1), ("P", -1))
        },
        step_reward=-random.uniform(0.02, 0.3),
        gamma=random.uniform(0.6, 0.9),
        noise=random.uniform(0.1, 0.3),
        reward_on=random.choice(["enter", "leave"]),
    )


def student(world, sweeps, mistake=None, uniform=False):
    """Value iteration or policy evaluation, as a student writes it. Returns V and Q."""
    gamma = 1 if mistake == "no_discount" else world.gamma
    noise = 0 if mistake == "no_noise" else world.noise
    entering = (world.reward_on == "enter") != (
        mistake == "reward_timing"
    ) or mistake == "terminal_twice"
    reward = dict.fromkeys(world.find("S."), world.step_reward)
    ends = {world.find(symbol)[0]: cell.reward for symbol, cell in world.cells.items()}
    reward |= ends
    V, Q = np.zeros(world.shape), np.zeros((*world.shape, 4))
    for cell in ends if mistake == "terminal_twice" else ():
        V[cell] = ends[cell]

    def backup(cell, action, V):
        total = 0
        for turn, chance in (0, 1 - noise), (1, noise / 2), (3, noise / 2):
            down, right = MOVES[(action + turn) % 4]
            to = cell[0] + down, cell[1] + right
            to = to if to in reward else cell
            total += chance * (reward[to if entering else cell] + gamma * V[to])
        return total

    for _ in range(sweeps + (mistake == "sweep_count")):
        read = V if mistake == "in_place" else V.copy()
        for cell in sorted(reward):
            if cell not in ends:
                Q[cell] = [backup(cell, action, read) for action in range(4)]
                V[cell] = Q[cell].mean() if uniform else Q[cell].max()
            elif not entering:
                V[cell] = ends[cell]
    if mistake == "upside_down":
        return V[::-1], Q[::-1]
    return V, Q[..., ::-1] if mistake == "action_order" else Q


def forms(table):
    typed = "\n".join(
        " ".join(f"{x:.3f}" for x in row) for row in table.reshape(-1, table.shape[-1])
    )
    printed = [str(table), repr(table), json.dumps(table.tolist()), typed, typed.replace(" ", ",")]
    return [table, table.ravel(), table.astype(np.float32), table.round(3), *printed]


@pytest.mark.parametrize("seed", range(20))
def test_sweeps_on_random_worlds(seed):
    random = Random(seed)
    world, k, uniform = random_world(random), random.randint(3, 5), seed % 2
    result = (gridrl.evaluate_by_sweeps if uniform else gridrl.value_iteration)(world, max_sweeps=k)
    for answer in forms(student(world, k, uniform=uniform)[0]):
        assert check(answer, result).correct
    mistakes = "reward_timing terminal_twice no_discount no_noise in_place sweep_count upside_down"
    for mistake in mistakes.split():
        if mistake == "no_noise" and uniform:  # a uniform policy goes every way alike, noise or not
            continue
        answer = random.choice(forms(student(world, k, mistake, uniform)[0]))
        assert check(answer, result).mistake == mistake


@pytest.mark.parametrize("seed", range(20, 32))
def test_the_optimum_on_random_worlds(seed):
    random = Random(seed)
    world = random_world(random)
    best, (V, Q) = gridrl.solve(world), student(world, 120)
    for of, table in ("values", V), ("q", Q), ("policy", Q.argmax(axis=-1)):
        for answer in forms(table):
            assert check(answer, best, of).correct
    for mistake in "reward_timing", "terminal_twice", "no_noise", "upside_down", "action_order":
        assert (
            check(random.choice(forms(student(world, 120, mistake)[1])), best, "q").mistake
            == mistake
        )
    reordered = Q[..., ::-1].argmax(axis=-1).ravel()
    assert check(reordered, best, "policy").mistake == "action_order"
    assert check(reordered, best, "policy", FROZEN_LAKE).correct

    cell = random.choice(world.find("S."))
    for mistake in None, "no_noise":  # one more error, and no mistake gives the answer
        V = student(world, 120, mistake)[0]
        V[cell] += 0.3
        report = check(V, best)
        assert report.mistake is None and (mistake or report.wrong == [cell])


def learned(world, episodes, rule, gamma):
    Q = np.zeros((*world.shape, 4))
    for steps in episodes:
        for t, (cell, action, reward, to) in enumerate(steps):
            if to is None:
                rest = 0
            elif rule == "sarsa":
                rest = Q[to][world.actions.index(steps[t + 1][1])]
            else:
                rest = Q[to].max()
            entry = (*cell, world.actions.index(action))
            Q[entry] += 0.5 * (reward + gamma * rest - Q[entry])
    return Q


def test_runs_on_random_worlds():
    named = Counter()
    for seed in range(12):
        world = random_world(Random(seed))
        sampled = gridrl.train(world, "sarsa", episodes=12, alpha=0.5, epsilon=0.6, seed=seed)
        if sampled.cut.any():
            continue
        episodes = sampled.episodes()
        given = gridrl.train(world, "q_learning", experience=episodes, alpha=0.5)
        sarsa, with_max = (learned(world, episodes, rule, world.gamma) for rule in ("sarsa", "max"))
        assert check(sarsa, sampled, "q").correct and check(with_max, given, "q").correct
        undiscounted = learned(world, episodes, "sarsa", 1)
        for answer, run in (with_max, sampled), (sarsa, given), (undiscounted, sampled):
            report = check(answer, run, "q")
            named[report.mistake] += not report.correct
    assert named["other_algorithm"] >= 16 and named["no_discount"] >= 8 and not named[None]


def test_a_sarsa_with_a_max_is_shown_its_first_wrong_update():
    world = gridrl.parse("S.G").replace(gamma=1)
    there = [((0, 0), "right", 0, (0, 1)), ((0, 1), "right", 8, None)]
    back = [((0, 0), "right", 0, (0, 1)), ((0, 1), "left", 0, None)]
    run = gridrl.train(world, "sarsa", experience=[there, back], alpha=0.5)
    words = str(check("0 2 0 0\n0 4 0 0", run, "q"))
    assert "Q-learning learns" in words and "step 1 of episode 2" in words
    assert "SARSA gets 0 from the target 0, and Q-learning gets 2 from the target 4" in words


@pytest.mark.parametrize(
    "answer",
    [
        "→→→G\n↑#↑P\n↑←←←",
        ">>>\n^^\n^<<<",
        "R R R +1\nU # U -1\nU L L L",
        "e,e,e,\nn,,n,\nn,w,w,w",
        "right\tright\tright\t\nup\t\tup\t\nup\tleft\tleft\tleft",
        "| > | > | > | |\n|---|---|---|---|\n| ^ | # | ^ | |\n| ^ | < | < | < |",
        "[['>' '>' '>' 'G']\n ['^' '#' '^' ' ']\n ['^' '<' '<' '<']]",
        [">>>.", "^#^.", "^<<<"],
        [1, 1, 1, 0, 0, 0, 0, 0, 0, 3, 3, 3],
        BEST.policy,
        BEST.arrows,
    ],
)
def test_a_policy_in_any_form(answer):
    assert check(answer, BEST, "policy").correct
    assert not check(answer, gridrl.evaluate(AIMA, "down"), "policy").correct


def test_any_tied_action_is_right():
    best = gridrl.solve(gridrl.parse("S.\n.G"))
    assert all(check(f"{first} v\n> G", best, "policy") for first in (">", "v", "→↓", "right/down"))
    assert check("→↑ v\n> G", best, "policy").wrong == [(0, 0)]


PLANNERS = {
    "solve": gridrl.solve,
    "uniform": gridrl.evaluate,
    "always left": partial(gridrl.evaluate, policy="left"),
    "converged": gridrl.value_iteration,
    "sweep 2": partial(gridrl.value_iteration, max_sweeps=2, in_place=True),
    "evaluated": partial(gridrl.evaluate_by_sweeps, max_sweeps=3),
    "round 1": partial(gridrl.policy_iteration, max_rounds=1),
    "rounds": gridrl.policy_iteration,
}


@pytest.mark.parametrize("name", [*PLANNERS, *LEARNERS])
@pytest.mark.parametrize("world", [AIMA, *map(any_world, (3, 5, 8, 13))])
def test_every_result_passes_its_own_check(name, world):
    make = PLANNERS.get(name) or partial(gridrl.train, algorithm=name, episodes=9, max_steps=20)
    result, learner = make(world), LEARNERS.get(name)
    has_q = not (learner and (learner.predicts or learner.learns_policy))
    for of in "values", "policy", *["q"] * has_q:
        frame = getattr(tables, f"{of}_frame")(result)
        table = getattr(result, of)
        answers = [table, table.round(3), table.tolist(), frame, frame.to_csv(index=False)]
        for answer in answers + [result.arrows] * (of == "policy" and bool(result.arrows.any())):
            assert check(answer, result, of), (of, answer)


def test_a_policy_of_tied_actions_must_arrive():
    corridor = gridrl.parse("S.G").replace(gamma=1)
    for result in gridrl.solve(corridor), gridrl.value_iteration(corridor):
        assert check(">>G", result, "policy")
        for policy in "<<G", "><G", "^>G":
            assert check(policy, result, "policy").mistake == "never_arrives"


@pytest.mark.parametrize("evaluate", [gridrl.evaluate, gridrl.evaluate_by_sweeps])
def test_the_policy_of_an_evaluation_is_the_greedy_one(evaluate):
    result = evaluate(gridrl.preset("corners"))
    assert check("#<<<\n^<<v\n^^>v\n^>>#", result, "policy")  # within Fig. 4.1's last policy
    assert check("#<<v\n^^vv\n^>vv\n>>>#", result, "policy")
    assert check("#<<<\n^<<v\n^^>v\n^><#", result, "policy").wrong == [(3, 2)]


def test_a_blank_in_a_policy_is_wrong():
    assert check(">>>G\n^##P\n^<<<", BEST, "policy").wrong == [(1, 2)]


@pytest.mark.parametrize("decimals", range(1, 9))
def test_rounding_never_fails_a_right_answer(decimals):
    corners = gridrl.preset("corners")
    values = gridrl.evaluate_by_sweeps(corners, tolerance=1e-4).values
    typed = "\n".join(" ".join(f"{value:.{decimals}f}" for value in row) for row in values)
    assert all(
        check(answer, gridrl.evaluate(corners)) for answer in (typed, values.round(decimals))
    )


@pytest.mark.parametrize(
    "result", [gridrl.train(AIMA, "sarsa", episodes=50), gridrl.value_iteration(AIMA, max_sweeps=3)]
)
def test_only_a_limit_has_an_iterations_slack(result):
    assert check(BEST.values * 1.0005, BEST) and not check(result.values * 1.0005, result)


def test_a_tolerance_replaces_the_rule_of_digits():
    assert check(BEST.values + 0.009, BEST, tolerance=0.01)
    assert not check(BEST.values + 0.011, BEST, tolerance=0.01)
    assert not check(BEST.values.round(1), BEST, tolerance=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_q_after_a_sweep_may_be_either(seed):
    world, in_place = random_world(Random(seed)), seed % 2 == 1
    plan = gridrl.value_iteration(world, max_sweeps=2, in_place=in_place)
    assert check(plan.q, plan, "q")
    assert check(student(world, 2, "in_place" if in_place else None)[1], plan, "q")
    assert not check(student(world, 1)[1], plan, "q")


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (BEST, "the optimum"),
        (gridrl.value_iteration(AIMA, max_sweeps=2), "sweep 2"),
        (gridrl.evaluate(AIMA), "the policy's exact values"),
        (gridrl.train(AIMA, "mc_prediction", episodes=5), "Monte Carlo prediction (every visit)"),
        (gridrl.train(AIMA, "td_lambda", episodes=5), "TD(lambda)"),
    ],
)
def test_a_verdict_says_what_it_marked_against_in_any_terminal(result, words):
    for answer in result.values, result.values - 9:
        assert words in str(check(answer, result)).encode("cp1252").decode("cp1252")


@pytest.mark.parametrize(
    ("typed", "right"),
    [
        ("0.7", True),
        (".75", True),
        ("7.45e-1", True),
        ("0.73", False),
        ("0.747", False),
        ("1", False),
        ("#", False),
    ],
)
def test_a_typed_number_is_right_to_its_digits(typed, right):
    report = check(f"0.85 0.91 0.96 1\n0.80 # 0.70 −1\n{typed} 0.70 0.65 0.43", BEST)
    assert report.wrong == ([] if right else [(2, 0)])


def test_zeros_do_not_pass_for_small_values():
    small = gridrl.solve(gridrl.World(["S.G"], {"G": {"reward": 0.01, "to": "end"}}))
    assert not any(check(zeros, small) for zeros in ("0 0 0", "0.0 0.0 0.0", np.zeros(3)))


@pytest.mark.parametrize(
    ("answer", "of", "cause"),
    [
        ("", "values", "empty"),
        (None, "values", "not an answer"),
        (BEST.values.T, "values", "4 rows of 3"),
        ("1 2 3 4\n1 2 3 4\n1 2 3 1+1", "values", "not a number"),
        ("[1 2 ... 3]", "values", "left part"),
        ("RRRG\nU#UP\nSLLL", "policy", "south"),
        ([7] * 12, "policy", "from 0 to 3"),
        (BEST.q, "policy", "as Q"),
        ("row,column,value\n9,9,1", "values", "off the map"),
        (BEST.values, "V", "values"),
    ],
)
def test_an_unreadable_answer_is_explained(answer, of, cause):
    with pytest.raises(GridRLError, match=cause):
        check(answer, BEST, of)


def test_a_long_run_is_marked_but_not_rerun(monkeypatch):
    run = gridrl.train(AIMA, "sarsa", episodes=20)
    answer = gridrl.train(AIMA, "q_learning", experience=run.episodes()).q
    assert check(answer, run, "q").mistake == "other_algorithm"
    monkeypatch.setattr("gridrl.checking.reruns.MAX_RERUN_STEPS", 10)
    report = check(answer, run, "q")
    assert report.wrong and report.mistake is None
