"""MDPs as people bring them. The right answers were computed apart from gridrl."""

import itertools
import pickle
import re
from io import StringIO
from random import Random
from types import SimpleNamespace

import gymnasium
import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env
from pytest import approx
from scipy import sparse

import gridrl
from gridrl import MDP, GridRLError
from gridrl.experiments import tables
from gridrl.worlds.tables.text import rows_in, text_of_rows
from tests.helpers import AWKWARD, any_mdp

CAR, STUDENT, ROBOT = map(gridrl.preset, ("racing-car", "student", "recycling-robot"))
ROWS = CAR.rows.named()
TEXT = text_of_rows(CAR.rows)


def three_cards():
    """Draw a 2, 3 or 4, or stop and keep the sum. At 6 or more, all is lost."""
    lines = ["s,a,s',p,r"]
    for held in (0, 2, 3, 4, 5):
        lines.append(f"{held},stop,done,1,{held}")
        lines += [f"{held},draw,{held + c if held + c < 6 else 'done'},1/3,0" for c in (2, 3, 4)]
    return "\n".join(lines)


CARDS = gridrl.parse(three_cards()).replace(gamma=1)


def values(result):
    return result.table().value.to_dict()


def test_the_textbook_answers():
    assert CAR.states == ("cool", "warm", "overheated") and CAR.actions == ("slow", "fast")
    assert gridrl.value_iteration(CAR).history[1:3].tolist() == [[2, 1, 0], [2.75, 1.75, 0]]
    assert gridrl.solve(CAR).values == approx([3.5, 2.5, 0])
    assert np.isnan(gridrl.solve(CAR).q[2]).all()
    assert gridrl.evaluate(CAR, "slow").values == approx([2, 2, 0])

    names = "Class 1", "Class 2", "Class 3", "Phone"
    uniform = dict(zip(names, [-1.3077, 2.6923, 7.3846, -2.3077], strict=True))
    assert values(gridrl.evaluate(STUDENT)) == approx(uniform, abs=5e-5)
    best = gridrl.solve(STUDENT).table()
    assert best.value[list(names)].tolist() == approx([6, 8, 10, 6])
    assert best["Q(pub)"].dropna().to_dict() == approx({"Class 3": 9.4})

    best = gridrl.solve(ROBOT).table()
    assert best.value.tolist() == approx([16.9492, 15.2542], abs=5e-5)
    assert best.action.tolist() == ["search", "recharge"]

    plan = gridrl.value_iteration(CARDS)
    assert plan.history[2:5, 0] == approx([3, 10 / 3, 10 / 3])
    assert plan.table().query("action == 'draw'").index.tolist() == [0, 2]


def test_a_markov_reward_process():
    rows = ["sun|sun|0.75|2", "sun|rain|0.25|2", "rain|sun|0.5|−0.5", "rain|rain|0.5|−0.5"]
    lines = ["state|next state|probability|reward", "---|---|---|---", *rows]
    chain = gridrl.parse("\n".join(f"|{line}|" for line in lines)).replace(gamma=0.5)
    best = gridrl.solve(chain)
    assert values(best) == approx({"sun": 23 / 7, "rain": 3 / 7})
    assert gridrl.check("sun: 23/7\nrain: 0.43", best) and not gridrl.check("sun 0\nrain 0", best)
    run = gridrl.train(chain, "td_prediction", experience=[[("sun", None, 2, "rain")]], alpha=1)
    assert run.values.tolist() == [2, 0]
    assert MDP(chain.table(), gamma=0.5) == chain


def test_a_state_that_only_ends_the_episode_is_still_marked():
    best = gridrl.solve(MDP([("a", "go", "b", 1, 0), ("b", "go", "end", 1, 10)], gamma=1))
    assert gridrl.check({"a": 10, "b": 0}, best).wrong == ["b"]


EXCEL = "\ufeffThe car;;;;\r\n;;;;\r\nReward;State;Action;Next_State;Prob\r\n" + "".join(
    f"{r:g};{s};{a};{to};{p:g}\r\n".replace(".", ",") for s, a, to, p, r in ROWS
)


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        EXCEL + ";;;;\r\n",
        TEXT.replace(",", "\t").replace("-", "−"),
        TEXT.replace(",", "  ").replace("next state", "s'").replace("0.5", "1/2"),
        TEXT.partition("\n")[2],
        TEXT.replace("0.5", "50%").replace(",", " , "),
        "```csv\n" + TEXT.replace("probability,reward", '"T(s,a,s\')","R(s,a,s\')"') + "```",
        CAR.table().to_csv(),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(text, tmp_path):
    (tmp_path / "car.csv").write_text(text, encoding="utf-8", newline="")
    assert gridrl.load(tmp_path / "car.csv").replace(start="cool", gamma=0.5) == CAR


@pytest.mark.parametrize("written", ["{}.0", "{}E+00", "{}.00"])
def test_a_spreadsheets_way_with_whole_numbers_does_not_rename_them(written):
    text = re.sub(r"^\d", lambda found: written.format(found[0]), three_cards(), flags=re.M)
    assert gridrl.parse(text).replace(gamma=1) == CARDS


def test_a_column_of_numbers_and_a_column_of_text_name_the_same_states():
    frame = pd.read_csv(StringIO(three_cards()))
    assert values(gridrl.solve(MDP(frame, gamma=1)))[0] == approx(10 / 3)


def changed(row, column, entry):
    rows = list(map(list, ROWS))
    rows[row][column] = entry
    return rows


@pytest.mark.parametrize(
    ("rows", "start", "message"),
    [
        (changed(2, 3, 0.4), None, r"Row 2 .*of fast from cool add up to 0\.9,"),
        (changed(2, 3, -0.5), None, r"Row 3 \(cool, fast, warm\): The probability is -0.5"),
        (changed(2, 3, float("nan")), None, "Row 3 .*probability is nan"),
        (changed(2, 2, "Warm"), None, "Row 3 .*'Warm' and 'warm' differ only.*terminal"),
        (changed(5, 0, "warm "), None, "Row 6 .*differ only in case or spaces"),
        (changed(5, 1, "Fast"), None, "Row 6 .*'Fast' and 'fast' differ only"),
        (changed(4, 4, "ten"), None, "Row 5 .*reward 'ten' is not a number"),
        (changed(4, 4, ""), None, "Row 5 .*reward is missing"),
        (changed(4, 4, float("inf")), None, "Row 5 .*reward is inf"),
        (changed(1, 0, ""), None, r"Row 2 \(blank, fast, cool\): A name is missing"),
        (changed(1, 2, {}), None, "Row 2 .*cannot be a name"),
        (changed(1, 2, "x" * 61), None, "Row 2 .*at most 60"),
        ([*ROWS, ("warm", "stop", 1)], None, "Row 7 .*must hold state, action"),
        (ROWS, "cold", "start, 'cold', is not a state.*cool and warm"),
        (ROWS, "overheated", "start, 'overheated', is not a state that has rows"),
        (ROWS, {"cool": 0.5, "warm": 0.4}, "add up to 0.9"),
        ([], None, "no rows"),
        (TEXT, None, "use parse"),
        (pd.DataFrame(ROWS), None, "needs these columns"),
    ],
)
def test_a_bad_table_is_told_by_row(rows, start, message):
    with pytest.raises(GridRLError, match=message):
        MDP(rows, start)


@pytest.mark.parametrize("world", [CAR, CARDS, AWKWARD, *(any_mdp(s)[0] for s in range(20))])
def test_it_saves_and_loads_whole(world, tmp_path):
    world.save(tmp_path / "world.json")
    again = gridrl.load(tmp_path / "world.json")
    assert again == world == pickle.loads(pickle.dumps(world))
    assert (again.states, again.actions, again.start) == (world.states, world.actions, world.start)
    for text in text_of_rows(world.rows), tables.csv_of(world.table()).decode():
        typed = MDP(rows_in(text), world.start, world.gamma)
        assert values(gridrl.solve(typed)) == approx(values(gridrl.solve(world)))


def test_a_world_file_may_pass_the_limit_of_other_files(tmp_path):
    draw = np.random.default_rng(0)
    world = MDP.from_arrays(draw.dirichlet(np.ones(120), (2, 120)), draw.normal(size=(120, 2)))
    world.save(path := tmp_path / "dense.json")
    assert path.stat().st_size > 1e6 and gridrl.load(path) == world


def test_arrays_in_each_form():
    P = np.array([[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3])
    R = np.array([[0, 0], [0, 1], [4, 2]])
    by_outcome = np.repeat(R.T[:, :, None], 3, axis=2)
    thin = [sparse.csr_matrix(each) for each in P]
    forms = (
        (P, R),
        (P.tolist(), R.tolist()),
        (thin, R),
        (P, by_outcome),
        (thin, sparse.csr_array(R)),
    )
    for given in *forms, (thin, list(map(sparse.csr_matrix, by_outcome))):
        forest = MDP.from_arrays(*given, gamma=0.9)
        assert gridrl.solve(forest).values == approx([26.244, 29.484, 33.484])
    assert forest.actions == (0, 1)
    assert gridrl.evaluate(forest, [1, 1, 1]).values == approx([0, 1, 2])
    for bad, message in (
        ((P / 2, R), "add up to 0.5"),
        ((P, R.T), "R must have the same shape"),
        ((0 * P, R), "to 0"),
    ):
        with pytest.raises(GridRLError, match=message):
            MDP.from_arrays(*bad)


def test_taxi():
    environment = gymnasium.make("Taxi")
    taxi, P = gridrl.from_gymnasium(environment), environment.unwrapped.P
    assert gridrl.solve(taxi.replace(gamma=1)).start_value == approx(7.93)
    best = gridrl.solve(taxi)
    assert best.start_value == approx(6.3275, abs=5e-5) and taxi.states == tuple(range(500))
    V = best.values
    backed_up = [
        [sum(p * (r + 0.99 * V[to] * (not ends)) for p, to, r, ends in P[s][a]) for a in P[s]]
        for s in P
    ]
    assert best.q == approx(np.array(backed_up))
    doubled = gymnasium.wrappers.TransformReward(environment, lambda reward: 2 * reward)
    for changed_taxi in doubled, gymnasium.make("Taxi", fickle_passenger=True):
        with pytest.raises(GridRLError, match="P does not show"):
            gridrl.from_gymnasium(changed_taxi)


@pytest.mark.parametrize("seed", range(12))
def test_an_environments_p_gives_the_same_values(seed):
    world = [CAR, STUDENT, CARDS][seed] if seed < 3 else any_mdp(seed)[0]
    environment = gridrl.to_gymnasium(world := world.replace(gamma=0.99))
    assert gridrl.from_gymnasium(environment) == world
    plain = gridrl.from_gymnasium(SimpleNamespace(P=environment.P))
    assert gridrl.solve(plain).values == approx(gridrl.solve(world).values)
    s, info = environment.reset(seed=seed)
    for _ in range(30):
        a = environment.action_space.sample(info.get("action_mask"))
        to, reward, ended, _, info = environment.step(a)
        assert (to, reward, ended) in [outcome[1:] for outcome in environment.P[s][a]]
        s, info = environment.reset() if ended else (to, info)


def test_gymnasium_accepts_it_and_a_lacking_action_is_refused():
    check_env(gridrl.to_gymnasium(CAR))
    (environment := gridrl.to_gymnasium(STUDENT)).reset()
    with pytest.raises(GridRLError, match="Class 1 does not allow action 3"):
        environment.step(3)


@pytest.mark.parametrize(
    ("world", "of", "answer"),
    [
        (CAR, "values", "cool: 3.5\nwarm: 2.5\noverheated: 0"),
        (CAR, "values", "V*(warm) = 2,5; V*(Cool) = 3,5"),
        (CAR, "values", "My values\nwarm\t2.5\ncool\t3.5"),
        (CAR, "values", "cool=3.5, warm=5/2"),
        (CAR, "values", "{'warm': 2.5, 'cool': 3.5}"),
        (CAR, "values", "3.5, 2.5, 0"),
        (CAR, "values", "3.5 2.5"),
        (CAR, "q", "Q(cool, slow) = 2.75, Q(cool, fast) = 3.5\nQ(warm,slow)=2.5\nQ(warm,fast)=-10"),
        (CAR, "q", "cool slow 2.75\ncool fast 3.5\nwarm fast -10\nwarm slow 2.5"),
        (CAR, "q", "warm: 2.5, −10\ncool: 2.75, 3.5"),
        (CAR, "q", ",fast,slow\ncool,3.5,2.75\nwarm,-10,2.5"),
        (
            CAR,
            "q",
            {("cool", "slow"): 2.75, ("cool", "fast"): 3.5, "warm": {"slow": 2.5, "fast": -10}},
        ),
        (CAR, "policy", "cool → Fast\nwarm -> slow"),
        (CAR, "policy", "fast slow"),
        (CAR, "policy", ["fast", "slow", None]),
        (STUDENT, "values", "Class 1 6\nClass 2 8\nclass3 10\nPhone 6"),
        (STUDENT, "q", "Class 1: 6 5\nClass 2: 8 0\nClass 3: 10 9.4\nPhone: 5 6"),
        (CARDS, "values", "5,5\n4,4\n3,3\n2,3\n0,3.33"),
        (CARDS, "values", {0: 10 / 3, "2": 3, 3: 3, 4: 4, 5.0: 5}),
        (CARDS, "policy", "0: draw, 2: draw, 3: stop, 4: stop, 5: stop"),
    ],
)
def test_an_answer_may_name_its_states(world, of, answer):
    assert gridrl.check(answer, gridrl.solve(world), of).correct
    other = world.editor.with_rewards(lambda _, reward: -reward)
    assert not gridrl.check(answer, gridrl.solve(other), of).correct


def renamed(seed):
    """With names that could be taken for numbers, headers, blanks or one another."""
    world, draw = any_mdp(seed)[0], Random(seed)
    kinds = [
        ([3, 0, 4, 1, 2], [2, 1, 3, 0]),
        (["s", "s'", "x", "end", "value"], ["a", "q", "go left", "s"]),
        ([(1, 0), (0, 1), (0, 0), (1, 1), (2, 1)], [-1, 1, 0, 5]),
        ([(12, 1, True), (12, 1, False), "A+", "A-", "=1+1"], ["learned", "@x", "exit", "o"]),
    ]
    states, actions = (draw.sample(names, len(names)) for names in kinds[seed % 4])
    rows = [
        (states[s], actions[int(a[1])], None if to is None else states[to], p, r)
        for s, a, to, p, r in world.rows.named()
    ]
    return MDP(rows, gamma=0.5)


@pytest.mark.parametrize("seed", range(60))
def test_whatever_the_names_a_results_own_tables_are_marked_right(seed):
    world = renamed(seed)
    best, other = (
        gridrl.solve(world),
        gridrl.solve(world.editor.with_rewards(lambda _, r: r + 7.125)),
    )
    has_policy = len(world.actions) > 1
    for of in ["values", "q"] + ["policy"] * has_policy:
        array = getattr(best, of)
        by_state = dict(zip(world.states, array.tolist(), strict=True))
        for answer in array, by_state, tables.csv_of(getattr(tables, f"{of}_frame")(best)).decode():
            assert gridrl.check(answer, best, of), (of, answer)
    chosen = {s: world.actions[a] for s, a in zip(world.states, best.policy.argmax(1), strict=True)}
    assert not has_policy or gridrl.check(chosen, best, "policy")
    assert gridrl.check(best.table(), best)
    assert gridrl.evaluate(world, chosen).values == approx(best.values)
    assert bool(gridrl.check(other.table(), best)) == np.allclose(other.values, best.values)
    run = gridrl.train(world, "q_learning", episodes=4, max_steps=5)
    written = tables.csv_of(tables.experience_frame(world, run.episodes())).decode()
    again = gridrl.train(world, "q_learning", experience=written)
    assert again.q == approx(run.q, nan_ok=True)


def test_the_counted_model_tells_actions_and_terminal_states_apart():
    game = MDP(
        [("A", "bet", "won", 0.5, 1), ("A", "bet", "lost", 0.5, 1), ("A", "wait", "A", 1, 0)]
    )
    steps = "A,wait,2,A\nA,bet,1,won\nA,bet,3,won\nA,wait,0,A\nA,bet,1,lost"
    for learner in "adp_prediction", "dyna_q":
        table = gridrl.train(game, learner, experience=steps).counted_model()
        assert table.to_numpy().tolist() == [
            ["A", "wait", "A", 1, 2, 1],
            ["A", "bet", "won", approx(2 / 3), 2, 2],
            ["A", "bet", "lost", approx(1 / 3), 1, 1],
        ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gridrl.train(CAR, "sarsa", features="tiles"), "needs a grid"),
        (lambda: gridrl.linear_fit(CAR), "needs a grid"),
        (lambda: gridrl.policy_flips(CAR, "noise", 0, 1), "must be one of 'gamma'"),
        (lambda: CAR.replace(noise=0.1), "no field 'noise'"),
        (lambda: gridrl.evaluate(CAR, {"cool": "slow"}), "no action for warm"),
        (lambda: gridrl.evaluate(CAR, {"cold": "slow"}), "'cold' is not a state"),
        (lambda: gridrl.evaluate(ROBOT, {"high": "recharge"}), "high does not allow 'recharge'"),
    ],
)
def test_what_has_no_meaning_is_refused(call, message):
    with pytest.raises(GridRLError, match=message):
        call()


@pytest.mark.parametrize(
    ("P", "R"),
    [
        (itertools.repeat([[1]]), [0]),
        ([[[1]]], range(10**10)),
        (np.broadcast_to(1e-5, (2, 10**5, 10**5)), np.zeros(10**5)),
    ],
    ids=["endless P", "long R", "huge P"],
)
def test_oversize_arrays_are_refused_before_they_are_read(P, R):
    with pytest.raises(gridrl.GridRLError, match=r"limit|entries"):
        gridrl.MDP.from_arrays(P, R)
