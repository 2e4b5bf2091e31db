"""What a sheet sends to a student."""

import pytest

from gridrl.course.grading import Examiner
from gridrl.course.homework import sheet_named
from gridrl.course.lessons import course
from gridrl.settings import links
from gridrl.settings.exercises import Exercise, Question
from gridrl.settings.whole import Settings
from gridrl.ui import show
from tests.ui.apps import ROOT, button, opened, settings_of, text_of


@pytest.fixture
def student(monkeypatch):
    monkeypatch.setenv("GRIDRL_COURSE", str(ROOT / "docs/homework.toml"))
    return opened("environment", query={"homework": "Sheet 1", "student": "007100"})


def test_no_screen_holds_a_right_answer_or_a_way_to_one(student):
    paper = Examiner(sheet_named(course(), "Sheet 1")).paper("007100")
    solutions = [version.key.solution for version in paper]
    for screen in [*map(str, range(1, 11)), "Hand in", "Print"]:
        button(student, screen).click().run()
        sent = " ".join(str(getattr(part, "proto", "")) for part in student.main)
        assert not student.exception and not student.error and not student.sidebar.children
        for secret in *solutions, "1.24992", "11.4", "3.63", "Show the answer":
            assert secret not in sent.replace("\\\\", "")
        assert settings_of(student).exercise is None  # so the address holds no question


def test_saving_an_answer_does_not_mark_it(student, monkeypatch):
    monkeypatch.setattr("gridrl.course.marks._worked_out", None)
    button(student, "3").click().run()
    student.text_input[0].set_value("0.1").run()
    assert "Saved." in text_of(student) and not student.exception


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
