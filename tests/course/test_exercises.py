"""Questions, variants and a lecturer's own course."""

import re
import subprocess
import sys
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest

import gridrl
from gridrl.charts import grids
from gridrl.course.course_file import LESSONS, MAX_COURSE_BYTES, read_course
from gridrl.course.questions import ASKS
from gridrl.course.varying import varied
from gridrl.settings import links
from gridrl.settings.exercises import Exercise
from gridrl.settings.learners import Chosen
from gridrl.ui import show
from gridrl.ui.course import posed_view
from tests.course.asking import key
from tests.course.released import OWN, RELEASED, released
from tests.ui.apps import ROOT, button, opened, send, settings_for, settings_of, text_of

MANUAL = (ROOT / "docs/exercises.md").read_text(encoding="utf-8")
COURSE = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]


def asked(page, answer="", stage="checked", preset="aima", **question):
    settings = settings_for(page, preset)
    settings.learners.td.given["episodes"] = settings.compare.episodes = 20
    settings.compare.seeds = 2
    given = {"cells" if isinstance(answer, list) else "answer": answer}
    settings.exercise = Exercise(question={"page": page, **question}, stage=stage, **given)
    return settings


def marked(page, answer, **question):
    return text_of(opened(page, asked(page, answer, **question)))


def test_every_ask_is_in_the_manual():
    assert [name for name in ASKS if f"`{name}`" not in MANUAL] == []


@pytest.mark.parametrize("ask", [name for name in ASKS if name not in OWN])
def test_every_ask_can_be_written_and_shown(ask):
    page = ASKS[ask].pages[-1]
    preset = "random-walk" if ask == "fit_gap" else "aima"  # its learners predict
    writer = opened(page, asked(page, stage="writing", preset=preset, ask=ask))
    app = opened(page, query=dict(parse_qsl(urlsplit(writer.code[-1].value).query)))
    assert app.session_state["session"].on_show.description in text_of(writer)
    assert "**Answer:**" in text_of(writer)
    button(app, "Show the answer").click().run()
    assert "Answer shown" in text_of(app) and not app.error and not app.exception
    [chart] = app.get("vega_lite_chart")
    title = "What the greedy policy earns" if "measure" in ASKS[ask].reads else "Answer: "
    assert title in chart.proto.spec and not app.main.text_input


def drawn_answer(monkeypatch, **question):
    """The tables of the picture that shows the answer."""
    settings, figures = asked("planning", stage="shown", **question), []
    settings.exercise.reviewing = True

    def draw(*args, **options):
        figures.append(grids.question(*args, **options))
        return show.pack(figures[-1])

    monkeypatch.setattr(posed_view, "_figure", draw)
    opened("planning", settings)
    return figures[-1].data


def test_the_answer_is_drawn_where_it_was_asked(monkeypatch):
    # Russell & Norvig's values, in the 4th edition's timing.
    labels = drawn_answer(monkeypatch, ask="value", cell=[0, 2])["labels"]
    assert labels.query("text == '0.9578'")[["x", "y"]].values.tolist() == [[2.5, 0.5]]
    marks = drawn_answer(monkeypatch, ask="cells", action="up")["marks"].query("opacity == 0.4")
    assert marks[["x", "y"]].values.tolist() == [[0.5, 1.5], [2.5, 1.5], [0.5, 2.5]]
    # One sweep: 0.8 × 1 + 0.2 × −0.04 beside the goal, and a step's reward elsewhere.
    cells = drawn_answer(monkeypatch, ask="values", sweep=1)["cells"]
    assert cells.v0[:3].tolist() == pytest.approx([-0.04, -0.04, 0.792])


@pytest.mark.parametrize(
    ("question", "restated"),
    [
        ({"text": "So?"}, True),
        ({"text": "So?", "restate": False}, False),
        ({"restate": False}, True),
    ],
)
def test_a_question_says_what_is_meant_unless_its_author_does(question, restated):
    text = marked("planning", "", stage="open", **question)
    assert ("The value of (1, 1)" in text) == restated
    assert "reward is paid in place of the step reward" in text


@pytest.mark.parametrize("name", RELEASED)
def test_the_app_gives_the_solution_that_is_worked_out_without_it(name):
    question, settings = released(name)
    settings.exercise.stage = "shown"
    told = key(question, settings).solution.removesuffix(":").split(", for ")[0]
    settings.exercise.reviewing = True
    assert told in text_of(opened(question.page, settings))


@pytest.mark.parametrize(
    ("question", "right", "wrong", "hint"),
    [
        ({"ask": "value"}, "0.745", "0.840", "no move ever goes astray"),
        ({"ask": "value"}, "0.7453", "0.7053", "reward comes on leaving"),
        ({"ask": "value", "cell": [0, 2], "sweep": 2}, "0.867", "0.792", "one too few"),
        ({"ask": "q", "action": "left"}, "0.711", "1", ""),
        ({"ask": "flips"}, "8", "9", ""),
        ({"ask": "action", "cell": [2, 1]}, "left", "right", ""),
        ({"ask": "cells", "action": "up"}, [(1, 0), (1, 2), (2, 0)], [(1, 0)], "missing"),
        ({"ask": "policy"}, ">>>#\n^#^#\n^<<<", "^<<<\n^#^#\n>>>#", "upside down"),
    ],
)
def test_marking(question, right, wrong, hint):
    assert "✓ Right" in marked("planning", right, **question)
    text = marked("planning", wrong, **question)
    assert "✗ Not right" in text and hint in text and "0.745" not in text


def test_the_page_is_hidden_on_every_page_while_a_question_is_open():
    assert "0.7453" in text_of(opened("planning"))
    for page in ("planning", "td", "compare"):
        assert "0.745" not in text_of(opened(page, asked("planning", stage="open")))


def test_a_question_is_about_the_world_of_its_link():
    settings = asked("planning", "0.84")
    settings.world = settings.world.replace(noise=0)
    assert "✓ Right" in text_of(opened("planning", settings))


def test_a_link_that_claims_to_be_solved_is_marked_again():
    assert "✗ Not right" in marked("planning", "0.1", stage="solved")


def test_an_unreadable_answer_is_kept_and_explained():
    app = opened("planning", asked("planning", "about 3"))
    assert "is not a number" in text_of(app) and app.main.text_input[0].value == "about 3"


def test_a_partial_run_is_not_marked(monkeypatch):
    monkeypatch.setenv("GRIDRL_STEP_LIMIT", "1000")
    text = marked("td", "1", preset="cliff")
    assert "not marked" in text and "Not right" not in text


def test_a_question_on_given_episodes():
    settings = asked("td", "2.5", preset="cliff", cell=[3, 0])
    settings.experience = 'episode,state,action,reward,next state\n0,"(3, 0)",up,5,end'
    settings.td.source, settings.learners.td.given["alpha"] = "given", 0.5
    assert "✓ Right" in text_of(opened("td", settings))
    settings.exercise.stage = "open"
    tables = [part.proto.body for part in opened("td", settings).get("html")]
    assert any("<td>(3, 0)</td><td>up</td><td>5</td><td>terminal</td>" in body for body in tables)


@pytest.mark.parametrize(
    ("algorithm", "given", "ask", "message"),
    [
        ("reinforce", {}, "q", "learns no action values"),
        ("reinforce", {"baseline": False}, "value", "learns no values"),
        ("mc_control", {}, "fit_gap", "Only a prediction"),
    ],
)
def test_what_a_learner_does_not_learn_is_refused(algorithm, given, ask, message):
    settings = asked("monte_carlo", "0", ask=ask)
    settings.learners.monte_carlo = Chosen.of(algorithm, episodes=5, **given)
    assert message in text_of(opened("monte_carlo", settings))


def test_with_features_an_episode_changes_cells_that_it_never_visits():
    settings = asked("td", ask="changed")
    settings.learners.td = Chosen.of(
        "td_prediction", episodes=1, features="plane", policy="optimal"
    )
    run = gridrl.train(settings.world, "td_prediction", **settings.learners.td.settings)
    settings.exercise.cells = settings.world.find(".S")
    assert np.count_nonzero(run.visits) < 9 and "✓ Right" in text_of(opened("td", settings))


def test_a_question_follows_a_map_that_changes(tmp_path):
    changing = 'map = ["S.G", ".#."]\nchange = { after_steps = 50, map = ["S#G", "..."] }'
    (path := tmp_path / "course.toml").write_text(
        COURSE.replace('map = ["S..G"]', changing), encoding="utf-8"
    )
    world = read_course(path)["discount"].world

    def question_on(answer, **question):
        settings = asked("td", answer, **question)
        settings.world, settings.preset = world, None
        settings.learners.td = Chosen.of("q_learning", total_steps=2000, epsilon=1)
        return settings

    opened_cell = question_on("right", ask="action", cell=[1, 1])
    assert "✓ Right" in text_of(opened("td", opened_cell))
    assert "not a state of the map" in text_of(opened("td", question_on("0", cell=[0, 1])))
    late = opened("td", question_on("0", ask="updates", episode=1999))
    assert "The run has only 55 episodes" in late.error[0].value


def test_variants_differ_repeat_and_keep_signs():
    world = gridrl.preset("aima")
    worlds = [varied(world, number) for number in range(1, 51)]
    assert len(set(worlds)) == 50 and varied(world, 7) == worlds[6] and varied(world, 0) == world
    assert all(w.step_reward < 0 < w.cells["G"].reward and w.map == world.map for w in worlds)


def test_a_variant_comes_from_the_link_or_the_box():
    query = links.to_query(asked("planning", stage="open", variants=True))
    app = opened("planning", query=query | {"variant": "7"})
    assert settings_of(app).world == varied(gridrl.preset("aima"), 7)
    app.number_input(key="exercise.variant").set_value(8).run()
    assert settings_of(app).world == varied(gridrl.preset("aima"), 8)


def test_a_lesson_in_a_link_with_no_question_shows_its_numbers():
    assert "**0.7453**" in text_of(opened("planning", LESSONS["backup"].settings()))


def test_the_manuals_course_runs_and_its_text_stays_text(tmp_path, monkeypatch):
    path = tmp_path / "course.toml"
    path.write_text(COURSE.replace("Raise γ.", "[x](y) <b>"), encoding="utf-8")
    monkeypatch.setenv("GRIDRL_COURSE", str(path))
    app = opened("planning", query={"lesson": "discount"})
    app.main.text_input[0].set_value("2.5")
    button(app, "Check").click().run()
    assert settings_of(app).ticks == ["discount"]
    button(app, "Explore the page").click().run()
    send(app, "lesson.gamma", 0.25)
    assert settings_of(app).world.gamma == 0.25
    assert any(r"\[x\]\(y\) \<b\>" in part.value for part in app.markdown)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('page = "planning"', 'page = "plan"', "'discount', key 'page'"),
        ('page = "planning"', "", "'discount', key 'page': It is missing"),
        ("why =", "because =", "'discount', key 'because'"),
        ('control = "gamma"', 'control = "alpha"', "key 'control': It is 'alpha'"),
        ('control = "gamma"', "solution = 1", "key 'control'"),
        ('control = "gamma"', 'control = "gamma"\nsolution = 2', "key 'solution'"),
        ('"Raise γ."', "3", "'discount', key 'attempt'"),
        ('world = "corridor"', 'world = "hall"', "'discount', key 'world'"),
        ('world = "corridor"', "preset = [1]", "'discount', key 'preset'"),
        ('world = "corridor"', "rules = { gamma = 2 }", "key 'rules': gamma is 2"),
        ('world = "corridor"', "view = 1", "key 'view'"),
        ('world = "corridor"', "views = { td = { tab = 1 } }", "key 'views'"),
        ('world = "corridor"', "training = { alpha = 1 }", "key 'training'"),
        ('world = "corridor"', "entries = [1]", "key 'entries'"),
        ('world = "corridor"', 'experience = "a,b"', "key 'experience'"),
        ('ask = "value"', 'ask = "highest"', "key 'question': ask 'highest' needs"),
        ('ask = "value"', 'ask = "worth"', "key 'question': ask is 'worth'"),
        ('ask = "value"', "cell = [9, 9]", "key 'question': .*cell"),
        ("gamma = 0.5", "gamma = 5", "World 'corridor'"),
        ("[discount]", "[discount", "not TOML"),
        pytest.param("gamma", "#" * MAX_COURSE_BYTES, "over the limit", id="large"),
    ],
)
def test_a_mistake_in_a_course_is_placed(tmp_path, old, new, message):
    (path := tmp_path / "course.toml").write_text(COURSE.replace(old, new), encoding="utf-8")
    with pytest.raises(gridrl.GridRLError, match=message):
        read_course(path)


def test_the_command_refuses_a_bad_course_before_it_starts(tmp_path):
    (path := tmp_path / "course.toml").write_text('[first]\ntitle = "One"')
    command = [sys.executable, "-c", "from gridrl.command import main; main()", "--course", path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and done.stderr.startswith("The course file")
    assert "'first', key 'page'" in done.stderr


@pytest.mark.parametrize("decimals", range(1, 7))
def test_a_question_has_the_librarys_rule_of_precision_and_needs_three_digits(decimals):
    best = gridrl.solve(gridrl.preset("aima"))
    for offset in 0.0004, 0.002:
        values = best.values.copy()
        values[2, 0] += offset
        right = gridrl.check(values.round(decimals), best).correct
        typed = f"{values[2, 0]:.{decimals}f}"
        has_three_digits = abs(float(typed) - best.values[2, 0]) <= 0.0005
        text = marked("planning", typed)
        assert ("✓ Right" in text) == (right and has_three_digits)
        assert ("That is close" in text) == (right and not has_three_digits)
        assert ("Not right" in text) == (not right)


def test_under_evaluation_a_question_asks_for_the_greedy_policy():
    for answer, verdict in (">>>#\n^#^#\n^<<<", "✓ Right"), ("vvv#\nv#v#\nvvvv", "✗ Not right"):
        settings = asked("planning", answer, ask="policy")
        settings.planning.method, settings.planning.policy = "evaluation", "optimal"
        assert verdict in text_of(opened("planning", settings))


def test_an_answer_about_a_run_that_cannot_be_reproduced_is_not_marked():
    settings = asked("td", "9")
    settings.learners.td = Chosen.of("double_q", episodes=5)
    text = text_of(opened("td", settings))
    assert "cannot be reproduced" in text and "Not right" not in text
