"""What a sheet sends to a student."""

import os
import random

import pytest

from gridrl.course.course_file import course
from gridrl.course.grading import Examiner
from gridrl.course.hand_ins import HandIn
from gridrl.course.homework import sheet_named
from gridrl.settings import links
from gridrl.settings.exercises import Exercise, Question
from gridrl.settings.whole import Settings
from gridrl.ui import show
from gridrl.ui.course.desk import stored_name
from tests.ui.apps import ROOT, button, opened, send, settings_of, text_of


@pytest.fixture
def student(monkeypatch):
    monkeypatch.setenv("GRIDRL_COURSE", str(ROOT / "docs/homework.toml"))
    return opened("environment", query={"homework": "Sheet 1", "student": "007100"})


def test_no_screen_holds_a_right_answer_or_a_way_to_one(student):
    paper = Examiner(sheet_named(course(), "Sheet 1")).posed("007100").values()
    solutions = [version.key.solution for version in paper]
    for screen in [*map(str, range(1, len(paper) + 1)), "Hand in", "Print"]:
        button(student, screen).click().run()
        sent = " ".join(str(getattr(part, "proto", "")) for part in student.main)
        assert not student.exception and not student.error and not student.sidebar.children
        for secret in *solutions, "1.24992", "11.4", "3.63", "Show the answer":
            assert secret not in sent.replace("\\\\", "")
        assert settings_of(student).exercise is None  # so the address holds no question


def test_saving_an_answer_does_not_mark_it(student, monkeypatch):
    monkeypatch.setattr("gridrl.course.posed.Posed.key", None)
    button(student, "3").click().run()
    student.text_input[0].set_value("0.1").run()
    assert "Saved." in text_of(student) and not student.exception


def browser_has(app, **answers):
    """Each answer is given as its text and its time."""
    kept = {name: {"text": text, "time": time} for name, (text, time) in answers.items()}
    name = stored_name(settings_of(app).homework)
    send(app, "work", {"name": name, "what": "kept", "answers": kept})
    assert not app.exception


def answers_in(app):
    """As the address has them."""
    return links.from_query(app.query_params).homework.answers


def test_each_question_takes_its_newest_answer_even_a_deleted_one(student):
    browser_has(student, slipping=("0.1", 5), discounting=("1", 5), racing=("cool: 1", 5))
    browser_has(student, slipping=("0.2", 6), discounting=("2", 4), racing=("", 6))
    assert answers_in(student) == {"slipping": "0.2", "discounting": "1"}
    assert student.text_input[0].value == "0.2"


def test_damaged_or_refused_storage_is_reported_and_loses_nothing(student):
    student.text_input[0].set_value("0.1").run()
    browser_has(student, slipping=("0.2", "soon"))
    assert "damaged" in text_of(student) and answers_in(student) == {"slipping": "0.1"}
    send(student, "work", {"name": stored_name(settings_of(student).homework), "what": "failed"})
    assert "Saved." not in text_of(student) and "this tab only" in text_of(student)


@pytest.mark.parametrize(("side", "chosen"), [(0, "0.2"), (1, "0.1")])
def test_a_file_fills_blanks_and_asks_before_it_replaces(student, side, chosen):
    button(student, "Another id").click().run()
    file = HandIn("Sheet 1", "007100", {"slipping": "0.1", "discounting": "1"}).to_json()
    student.file_uploader[0].set_value(("old.json", file.encode(), "application/json")).run()
    assert answers_in(student) == {}
    browser_has(student, slipping=("0.2", 5), racing=("cool: 1", 5))
    assert [text.value for text in student.text] == ["0.2", "0.1"]
    student.button[side].click().run()
    assert answers_in(student) == {"slipping": chosen, "discounting": "1", "racing": "cool: 1"}


@pytest.mark.parametrize("is_copied", [True, False])
def test_a_corrected_id_may_take_its_answers_along_and_is_told_of_new_numbers(student, is_copied):
    student.text_input[0].set_value("0.1").run()
    button(student, "9").click().run()
    student.radio[0].set_value("Q-learning").run()
    button(student, "Another id").click().run()
    student.text_input[0].set_value("007101")
    student.checkbox[0].set_value(is_copied)
    button(student, "Begin").click().run()
    browser_has(student)
    assert answers_in(student) == (
        {"slipping": "0.1", "off-policy": "“Q-learning”"} if is_copied else {}
    )
    button(student, "Hand in").click().run()
    assert text_of(student).count("has changed since you") == (1 if is_copied else 0)


def test_answers_too_long_for_an_address_leave_the_sheet_and_the_id_in_it(student):
    browser_has(student, racing=(random.Random(0).randbytes(10_000).hex(), 5))
    browser_has(student, discounting=(random.Random(1).randbytes(10_000).hex(), 5))
    assert links.from_query(student.query_params).homework.student == "007100"
    assert len(settings_of(student).homework.answers) == 2


def test_a_lessons_own_link_opens_the_sheet_and_not_its_practice(student):
    app = opened("environment", query={"lesson": "racing"})
    assert settings_of(app).homework.at == "racing" and settings_of(app).exercise is None


def test_no_link_opens_the_authoring_form():
    settings = Settings.fresh()
    settings.exercise = Exercise.of(Question(page="planning"), "writing")
    assert links.from_query(links.to_query(settings)).exercise.stage == "open"


@pytest.mark.parametrize("text", ["$5 and $10", "**a** <b>c</b> [d](e) :red[f]", "$$ x"])
def test_all_but_maths_stays_text(text):
    assert show.with_maths(text) == show.plain(text)
    written = show.with_maths(f"$a_1^*$ or\n\n{text}")
    assert written.startswith("$a_1^*$ or") and written.endswith("\n\n" + show.plain(text))


def test_in_practice_next_keeps_the_variant(monkeypatch, tmp_path):
    lesson = '[{}]\ntitle = "A"\npage = "planning"\nquestion = {{ ask = "value", variants = {} }}\n'
    text = "".join(map(lesson.format, "abc", ["true", "false", "true"]))
    (tmp_path / "course.toml").write_text(text)
    monkeypatch.setenv("GRIDRL_COURSE", str(tmp_path / "course.toml"))
    app = opened("planning", query={"lesson": "a", "variant": "17"})
    world = settings_of(app).world
    for variant in 0, 17:
        button(app, "Next").click().run()
        assert settings_of(app).exercise.variant == variant
    assert settings_of(app).world == world


EDITED = """
[one]
chapter = "A"
homework = true
title = "One"
page = "planning"
preset = "racing-car"
rules = { gamma = 0.5 }
question = { ask = "value" }

[two]
title = "Two"
page = "td"
question = { ask = "choice", choices = ["red", "blue"], correct = [1] }
"""


def test_an_edit_is_pointed_out_until_the_student_has_looked(monkeypatch, tmp_path):
    path = tmp_path / "course.toml"
    path.write_text(EDITED)
    monkeypatch.setenv("GRIDRL_COURSE", str(path))
    app = opened("environment", query={"homework": "A", "student": "j.r."})
    assert settings_of(app).homework.student == "j.r."
    app.text_input[0].set_value("3.5").run()
    button(app, "Next").click().run()
    app.radio[0].set_value("red").run()

    path.write_text(EDITED.replace("0.5", "0.9").replace('"red", "blue"', '"blue", "red"'))
    os.utime(path, (0, 0))
    app = opened("environment", query=dict(app.query_params))
    assert app.radio[0].value == "red" and "has changed since you" not in text_of(app)
    button(app, "Hand in").click().run()
    assert app.subheader[0].value == "1 still to do"
    assert text_of(app).count("has changed since you") == 1
    button(app, "1 ⚠").click().run()
    button(app, "My answer still holds").click().run()
    assert "Saved." in text_of(app) and answers_in(app)["one"] == "3.5"
    assert settings_of(app).homework.seen["one"]["rules"] == {"gamma": 0.9}
