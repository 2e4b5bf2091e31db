"""Questions are worked out and marked with no app."""

import re
import subprocess
import sys
from numbers import Real

import numpy as np
import pytest

import gridrl
from gridrl.course.course_file import read_course
from gridrl.course.questions import ASKS
from gridrl.course.source import Source
from gridrl.course.varying import varied
from gridrl.settings import links
from gridrl.settings.exercises import Question
from gridrl.settings.learners import Chosen
from gridrl.settings.whole import Settings
from tests.course.asking import key, mark, solution
from tests.course.released import DATA, RELEASED, content_of, example, query_of, released

MARK_EVERY_ASK = r"""
import sys
import gridrl.command
from gridrl.course.course_file import course
from gridrl.course.forms.numbers import OneNumber
from gridrl.course.forms.states import States
from gridrl.course.forms.tables import Policy
from gridrl.course.questions import ASKS
from tests.course.asking import mark, posed
from tests.course.released import example

def rows(table):
    return "\n".join(" ".join(f"{x:.4f}" for x in row) for row in table)

def answers(asked):
    right = asked.key.answer
    if isinstance(asked.form, OneNumber):
        return right, str(float(right) + 1)
    if asked.quantity.options:
        return right, min(asked.quantity.options.keys() - asked.form.right)
    if isinstance(asked.form, States):
        return right, right.partition(";")[2] or "none"
    if isinstance(asked.form, Policy):
        return ">>>#\n^#^#\n^<<<", "vvv#\nv#v#\nvvvv"
    result = asked.form.right
    table = result.values if asked.form.kind == "values" else result.by_state.q
    return rows(table), rows(table + 1)

lesson = course()["slips"].asking()
print("lesson", *(mark(lesson.exercise.question, lesson, a).correct for a in ("0.9", "0.8")))
for name in [name for name in ASKS if name != "text"]:
    question, settings = example(name)
    given = answers(posed(question, settings))
    print(name, *(mark(question, settings, answer).correct for answer in given))
print([name for name in sys.modules if name.startswith(("streamlit", "altair", "gridrl.ui"))])
"""


def test_every_ask_is_marked_with_neither_streamlit_nor_altair():
    command = [sys.executable, "-c", MARK_EVERY_ASK]
    *marks, loaded = subprocess.check_output(command, cwd=DATA.parents[1], text=True).splitlines()
    assert marks == [f"{name} True False" for name in ("lesson", *ASKS) if name != "text"]
    assert loaded == "[]"


def holds(whole, part):
    """Settings that were added since then are allowed. Nothing ever read `mistakes`."""
    if isinstance(part, dict):
        kept = part.keys() - {"mistakes"}
        return all(name in whole and holds(whole[name], part[name]) for name in kept)
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_link_opens_whole_and_keeps_its_answer(name):
    question, settings = released(name)
    assert holds(content_of(links.to_query(settings)), content_of(query_of(name)))
    answer = re.split(" is |: | can be ", RELEASED[name]["solution"])[-1]
    found = key(question, settings)
    assert found.table if "from the page" in answer else found.solution.endswith(f" {answer}")


def test_a_released_course_file_opens_whole():
    lessons = read_course(DATA / "course_v1.toml")
    assert len(lessons) == 4
    for name, lesson in lessons.items():
        now, then = lesson.asking(), released(name)[1]
        # These two are left out of the file, and their defaults have changed since.
        then.compare.max_steps = now.compare.max_steps
        then.learners.monte_carlo = now.learners.monte_carlo
        then.keep_for_question()
        assert now == then


def test_a_variant_keeps_its_released_rewards():
    assert varied(gridrl.preset("aima"), 17) == released("variant")[1].world


def right_answer(question, settings):
    return ASKS[question.ask].quantity(Source(question, settings)).right()


# A grid ends in places that are not states, and its rules and features are its own.
@pytest.mark.parametrize("name", [n for n in ASKS if n not in ("flips", "fit_gap", "text")])
def test_an_ask_works_on_a_world_that_is_no_grid(name):
    question, settings = example(name)
    settings.environment.driver, grid = "policy", settings.world
    if "cell" in ASKS[name].reads and "next_cell" not in ASKS[name].reads:
        question.cell = grid.nonterminal[0]  # its key will be 0, and it is not the start
    on_grid = right_answer(question, settings)

    model = grid.model
    rows = [
        (s, action, None if to == model.terminal else to, probability, reward)
        for s in range(model.n_states)
        for a, action in enumerate(grid.actions)
        for probability, (reward, to) in zip(model.chances(s, a), model.table[s][a][1], strict=True)
    ]
    start = dict(enumerate(grid.model.start))
    settings.world = gridrl.MDP(rows, start, grid.gamma, states=range(model.n_states))
    question.cell, question.next_cell = map(
        grid.places.state_index.get, (question.cell, question.next_cell)
    )
    bare = right_answer(question, settings)

    if isinstance(on_grid, set):
        renamed = grid.places.state_index
        assert bare == {renamed.get(item, item) for item in on_grid}
    elif isinstance(on_grid, Real):
        assert bare == pytest.approx(on_grid)
    else:
        np.testing.assert_allclose(bare.by_state.q, on_grid.by_state.q)
    assert "cell" not in solution(question, settings)


def test_q_after_a_sweep_is_right_by_either_reading():
    """Sweep 1 gives 0.8 × 1 − 0.2 × 0.04. Looking ahead adds 0.1 × (0.792 − 0.04)."""
    settings = Settings.fresh("aima")
    question = Question(page="planning", ask="q", cell=[0, 2], action="right", sweep=1)
    marks = [mark(question, settings, answer) for answer in ("0.792", "0.8672", "0.83")]
    assert [marked.correct for marked in marks] == [True, True, False]
    told = solution(question, settings)
    assert "is 0.8672." in told and "so 0.792 is right too" in told
    question.sweep = 200
    assert "right too" not in solution(question, settings)


@pytest.mark.parametrize(("sweep", "differ"), [(1, True), (200, False), (None, False)])
def test_a_table_of_q_names_its_other_reading_if_that_differs(sweep, differ):
    question = Question(page="planning", ask="q_table", sweep=sweep)
    assert ("right too" in solution(question, Settings.fresh("aima"))) == differ


@pytest.mark.parametrize(
    ("ask", "answer"),
    [
        ("value", "9"),
        ("q", "9"),
        ("values", "9 9 9 0\n9 # 9 0\n9 9 9 9"),
        ("q_table", "9 9 9 9\n" * 9),
        ("policy", "vvv#\nv#v#\nvvvv"),
    ],
)
def test_an_answer_about_a_run_that_cannot_be_reproduced_is_not_marked(ask, answer):
    settings, question = Settings.fresh("aima"), Question(page="td", ask=ask)
    settings.learners.td = Chosen.of("q_learning", episodes=20)
    assert not mark(question, settings, answer).correct
    settings.learners.td = Chosen.of("double_q", episodes=20)
    with pytest.raises(gridrl.GridRLError, match="cannot be reproduced"):
        mark(question, settings, answer)


def test_an_unknown_ask_is_refused():
    with pytest.raises(gridrl.GridRLError, match="ask is 'colour'"):
        mark(Question(ask="colour"), Settings(), "1")
