"""A mark depends on what the question shows and holds, and on nothing that came later."""

import re
from random import Random
from urllib.parse import urlencode

import numpy as np
import pytest

import gridrl
from gridrl import command
from gridrl.algorithms import LEARNERS
from gridrl.course.course_file import LESSONS, course
from gridrl.course.questions import ASKS
from gridrl.course.rounding import shown_values
from gridrl.course.source import Source
from gridrl.course.varying import choose_variant
from gridrl.settings import links
from gridrl.settings.exercises import Exercise, Question
from gridrl.settings.learners import Chosen
from gridrl.settings.whole import Settings
from gridrl.worlds.walking import drive
from tests.course.asking import key, mark
from tests.course.released import OWN, RELEASED, released
from tests.course.test_exercises import COURSE, asked
from tests.ui.apps import ROOT, button, number, opened, send, settings_of, text_of


def backed_up_by_hand(world, shown):
    """Q by state and action, from the rows of the Transitions tab."""
    V = dict(zip(world.nonterminal, shown, strict=True)) | {None: 0}
    rows = [[world.transitions(s, a) for a in range(len(world.actions))] for s in world.nonterminal]
    return np.array(
        [[sum(p * (r + world.gamma * V[to]) for p, _, r, to in row) for row in s] for s in rows]
    )


@pytest.mark.parametrize("sweep", [None, 3])
@pytest.mark.parametrize("preset", ["aima", "frozen-lake-8x8", "dyna-maze"])
@pytest.mark.parametrize("ask", [name for name in ASKS if "show_values" in ASKS[name].reads])
def test_an_answer_worked_from_the_shown_values_is_right(ask, preset, sweep):
    settings = Settings.fresh(preset)
    world = settings.world = settings.world.replace(gamma=0.93, step_reward=-0.013)
    question = Question(page="planning", ask=ask, action="right", sweep=sweep, show_values=True)
    result = Source(question, settings).result
    shown, decimals = shown_values(result)
    assert decimals >= 2 and shown == pytest.approx(
        result.by_state.values, abs=0.51 * 0.1**decimals
    )
    Q, right = backed_up_by_hand(world, shown), world.actions.index("right")
    greedy = np.isclose(Q, Q.max(axis=1, keepdims=True), rtol=0, atol=1e-12)
    last = [world.actions[np.flatnonzero(row)[-1]] for row in greedy]
    arrows = dict(zip(world.nonterminal, last, strict=True))
    signs = {"up": "^", "right": ">", "down": "v", "left": "<", None: "#"}
    grid = np.array([signs[arrows.get(cell)] for cell in world.places]).reshape(world.shape)
    for s in range(0, len(Q), 8) if "cell" in ASKS[ask].reads else [0]:
        question.cell = world.nonterminal[s]
        answer = {
            "q": f"{Q[s, right]:.7f}",
            "action": last[s],
            "q_table": "\n".join(" ".join(f"{x:.7f}" for x in row) for row in Q),
            "policy": "\n".join(map("".join, grid)),
            "cells": world.places.where(greedy[:, right]),
        }[ask]
        assert mark(question, settings, answer).correct


def test_lesson_3_takes_what_its_screen_gives_and_nothing_looser():
    settings = LESSONS["backup"].asking()
    by_hand = -0.04 + 0.8 * 0.695 + 0.1 * 0.802 + 0.1 * 0.745
    marks = [mark(settings.exercise.question, settings, f"{by_hand + x:.4f}") for x in (0, -0.002)]
    assert [marked.correct for marked in marks] == [True, False]
    [chart] = opened("planning", settings).get("vega_lite_chart")
    assert re.search(r'"name": ?"\w*decimals", ?"value": ?3', chart.proto.spec)


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_an_update_worked_from_the_shown_numbers_is_right(algorithm):
    settings, page = Settings.fresh("aima"), LEARNERS[algorithm].family
    settings.world = settings.world.replace(gamma=0.9)
    settings.learners.plain[page] = Chosen.of(algorithm, episodes=12)
    count = len(Source(Question(page=page, episode=11), settings).replay)
    for update in {1, count // 2 + 1, count}:
        question = Question(page=page, ask="update", episode=11, update=update)
        quantity = ASKS["update"].quantity(Source(question, settings))
        numbers = re.findall(r"-?\d+(?:\.\d+)?(?:e-\d+)?", quantity.given.replace("−", "-"))
        old, step_size, *rest = map(float, numbers)
        has_two_factors = "trace" in quantity.given or "gradient" in quantity.given
        error = np.prod(rest) if has_two_factors else np.polyval(rest[::-1], 0.9) - old
        by_hand = old + step_size * error
        assert by_hand == pytest.approx(quantity.right(), abs=2e-3)
        assert mark(question, settings, f"{by_hand:.9f}").correct
        assert not mark(question, settings, f"{by_hand + 0.004:.4f}").correct


@pytest.mark.parametrize("name", RELEASED)
def test_later_changes_leave_a_question_its_own_settings(name):
    question, settings = released(name)
    own, before = released(name)[1], key(question, settings)
    settings.world = settings.world.replace(gamma=0, step_reward=-3)
    settings.planning.method, settings.environment.walk = "evaluation", []
    settings.learners.on("td").given["seed"] = settings.compare.seed = 77
    reloaded = links.from_query(links.to_query(settings))
    assert reloaded.world.gamma == 0 and key(question, reloaded.of_question()) == before
    reloaded.return_to_question()
    assert reloaded == own


def test_a_question_adds_little_to_a_link():
    settings, random = asked("planning"), Random(1)
    rows = ["".join(random.choices(".#", [4, 1], k=64)) for _ in range(63)]
    settings.world = settings.world.replace(map=["S" + "." * 62 + "G", *rows])
    settings.experience = "\n".join(f"{random.randrange(9)},up,-1,end" for _ in range(2400))
    bare = len(urlencode(links.to_query(settings)))
    settings.keep_for_question()
    assert len(urlencode(links.to_query(settings))) == bare
    settings.world = settings.world.replace(gamma=0.5)
    assert len(urlencode(links.to_query(settings))) < min(2 * bare, 16_000)


def test_changing_the_sidebar_makes_no_wrong_answer_right():
    app = opened("planning", asked("planning", "-0.04", stage="open"))
    send(app, "world.gamma", 0)
    button(app, "Check").click().run()
    assert "✗ Not right" in text_of(app) and "keeps its own settings" in text_of(app)
    button(app, "Restore settings").click().run()
    assert settings_of(app).world.gamma == number(app, "world.gamma") == 1


def test_a_setting_is_marked_when_it_is_checked():
    app = opened("planning", query={"lesson": "race"})
    button(app, "Check").click().run()
    assert "✗ Not right" in text_of(app)
    send(app, "world.gamma", 0.92)
    assert "Not right" not in text_of(app) and not settings_of(app).ticks
    button(app, "Check").click().run()
    assert settings_of(app).ticks == ["race"]


@pytest.mark.parametrize("wanted", ["up", "right", "down", "left"])
def test_a_tie_is_not_the_wanted_arrow(wanted):
    settings, question = (
        Settings.fresh("aima"),
        Question(page="planning", ask="action", wanted=wanted),
    )
    assert mark(question, settings, "").correct == (wanted == "up")
    settings.world = settings.world.replace(gamma=0)
    marked = mark(question, settings, "")
    assert not marked.correct and "a tie" in marked.hint


def test_a_driven_episode_pays_the_variants_rewards():
    settings = asked("environment", ask="episode_return", variants=True)
    world = settings.world = settings.world.replace(noise=0)
    route = [world.actions.index(way) for way in ("up", "up", "right", "right", "right")]
    settings.environment.walk = drive(world, route, 0)[0]
    for variant in (7, 8, 0):
        choose_variant(settings, variant)
        G = 4 * settings.world.step_reward + settings.world.cells["G"].reward
        assert (settings.world == world) == (variant == 0)
        assert mark(settings.exercise.question, settings.of_question(), f"{G:.6f}").correct


def test_undo_does_not_leave_the_variant():
    app = opened("planning", asked("planning", stage="open", variants=True, at_least=5))
    send(app, "world.gamma", 0.5)
    button(app, "Check").click().run()
    app.number_input(key="exercise.variant").set_value(7).run()
    session = app.session_state["session"]
    world = session.settings.world
    session.history.undo()
    assert (
        session.settings.world == session.history.steps.original == world != gridrl.preset("aima")
    )
    assert world.gamma == 1


def changing(page, **question):
    settings = asked(page, stage="open", **question)
    change = {"after_steps": 20, "map": ["S#G", "..."]}
    settings.world = gridrl.World(["S.G", ".#."], settings.world.cells, gamma=0.9, change=change)
    settings.preset, settings.planning.phase = None, "after"
    return settings


@pytest.mark.parametrize(
    "ask", [name for name in ASKS if "planning" in ASKS[name].pages and name not in OWN]
)
def test_on_planning_a_question_is_about_the_chosen_map(ask):
    settings = changing("planning", ask=ask, cell=[1, 1], next_cell=[1, 2], action="right")
    later = Settings.fresh()
    later.world, later.preset = settings.world.after_change(), None
    question = settings.exercise.question
    assert key(question, settings) == key(question, later)
    assert Source(question, settings).shown_world.map == later.world.map


@pytest.mark.parametrize(
    ("ask", "episode", "row"),
    [("value", 0, "S#G"), ("update", 0, "S.G"), ("update", 19, "S#G"), ("landings", 0, "S.G")],
)
def test_on_a_learning_page_a_question_draws_the_map_that_it_marks(ask, episode, row):
    settings = changing("td", ask=ask, episode=episode)
    assert Source(settings.exercise.question, settings).shown_world.map[0] == row


PREDICTS = 'training = { algorithm = "td_prediction", episodes = 500 }'
UNMARKABLE = [
    *((f'ask = "{name}"', "no arrows") for name in ASKS if ASKS[name].needs in ("q", "policy")),
    *(
        (f'ask = "{name}", episode = 900', "them 0 to 499")
        for name in ASKS
        if "episode" in ASKS[name].reads
    ),
    ('ask = "update", update = 60000', "has only"),
    ('ask = "value", at_least = 2, at_most = 1', "No number is"),
]


@pytest.fixture
def course_with(tmp_path, monkeypatch):
    def write(question):
        lesson = f'[bad]\ntitle = "B"\npage = "td"\n{PREDICTS}\nquestion = {{ {question} }}\n'
        (tmp_path / "course.toml").write_text(COURSE + lesson, encoding="utf-8")
        monkeypatch.setenv("GRIDRL_COURSE", str(tmp_path / "course.toml"))

    return write


@pytest.mark.parametrize(("question", "cause"), UNMARKABLE)
def test_an_unmarkable_question_is_told_to_its_author(
    question, cause, course_with, capsys, monkeypatch
):
    course_with(question)
    monkeypatch.setattr("sys.argv", ["gridrl", "--check"])
    with pytest.raises(SystemExit, match="1"):
        command.main()
    printed = capsys.readouterr()
    assert "Lesson 'bad', key 'question'" in printed.err and cause in printed.err
    assert "Lesson 'discount'" in printed.out and "is 2.5." in printed.out  # 10 × 0.5²

    settings = course()["bad"].asking()
    settings.exercise = Exercise.of(settings.exercise.question, "writing")
    form = opened("td", settings)
    assert cause in text_of(form) and not form.code


def test_an_unmarkable_question_locks_nobody_out(course_with, capsys, monkeypatch):
    course_with('ask = "policy"')
    started = []
    monkeypatch.setattr("sys.argv", ["gridrl"])
    monkeypatch.setenv("STREAMLIT_SERVER_ADDRESS", "localhost")
    monkeypatch.setattr("streamlit.web.cli.main", lambda flags, prog_name: started.append(flags))
    command.main()
    assert started and "Lesson 'bad', key 'question'" in capsys.readouterr().err
    bad = opened("td", query={"lesson": "bad"})
    assert "Lesson 'bad', key 'question'" in text_of(bad) and "its true value" in text_of(bad)
    assert not opened("planning", query={"lesson": "discount"}).error


def test_long_questions_neither_hold_up_the_start_nor_are_refused(capsys, monkeypatch):
    monkeypatch.setenv("GRIDRL_COURSE", str(ROOT / "gridrl/course/lessons.toml"))
    monkeypatch.setattr("sys.argv", ["gridrl"])
    monkeypatch.setenv("STREAMLIT_SERVER_ADDRESS", "localhost")
    monkeypatch.setattr("streamlit.web.cli.main", lambda flags, prog_name: None)
    command.main()
    printed = capsys.readouterr()
    assert re.findall(r"^Lesson '([\w-]+)': ", printed.out, re.MULTILINE) == list(LESSONS)
    assert "'q-optimum': Its answer takes long" in printed.out and "Lesson" not in printed.err
