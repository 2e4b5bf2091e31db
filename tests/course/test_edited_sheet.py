"""What `gridrl mark` says and does when the course file has changed, or an answer is in words."""

import pytest

from gridrl.course import seen
from gridrl.course.course_file import read_course
from gridrl.course.grading import Examiner
from gridrl.course.hand_ins import HandIn
from gridrl.course.homework import picks_of, sheet_named
from tests.course.marking import SMALL_COURSE, Desk, run, work

STUDENTS = [f"00710{digit}" for digit in range(8)]


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def right_work(desk):
    sheet = sheet_named(read_course(desk.course), "Sheet 1")
    files = {}
    for student in STUDENTS:
        answers = {name: each.key.answer for name, each in Examiner(sheet).posed(student).items()}
        records = {
            name: seen.record_of(lesson, picks_of(lesson, student))
            for name, lesson in sheet.lessons.items()
        }
        files[f"{student}.json"] = HandIn(sheet.name, student, answers, records).to_json()
    return files


def test_an_edit_is_told_and_can_be_marked_as_seen(desk):
    files = right_work(desk)
    told = desk.mark(files)
    assert "Changed" not in told and "no record" not in told
    desk.course.write_text(SMALL_COURSE.replace("[0.5, 0.8]", "[0.9]"))
    told = desk.mark(files)
    assert "value: 8 answers to an earlier form" in told and "--as-seen" in told
    assert "x gamma was 0.8, and is now 0.9" in told
    assert "value: 8 marks, for 007100" in told and "8 students are not final" in told
    assert all("gamma was" in row["why"] for row in desk.by_hand())
    told = desk.mark(files, "--as-seen")
    assert "gamma was" in told and "Waiting" not in told
    assert set(desk.totals().values()) == {"3"} and desk.by_hand() == []


def test_new_points_are_told_once_and_flag_nothing(desk):
    files = right_work(desk)
    desk.course.write_text(SMALL_COURSE.replace("points = 2", "points = 4"))
    told = desk.mark(files)
    assert told.count("(8 hand-ins)") == 1 and "Waiting" not in told
    assert set(desk.totals().values()) == {"5"}


def test_hand_ins_that_record_nothing_are_told_once(desk):
    told = desk.mark({student: work(student) for student in STUDENTS})
    assert told.count("no record") == 1 and "In 8 hand-ins" in told


def test_an_answer_in_words_waits_for_its_points(desk):
    essay = '[essay]\ntitle = "Why"\npage = "td"\nquestion = { text = "Why?", ask = "text" }\n'
    desk.course.write_text(SMALL_COURSE.replace("[later]", f"{essay}[later]"))
    assert "essay: marked by hand" in run("key", desk.course, "1")[1]
    files = {"a": work("1", {"essay": 'It "bootstraps";\nso, yes'}), "b": work("2", {})}
    assert "essay: 1 answer" in desk.mark(files)
    [row] = desk.by_hand()
    assert row["answer"] == 'It "bootstraps";\nso, yes'
    desk.save_by_hand([row | {"points": "1", "comment": "Good"}])
    assert "Waiting" not in desk.mark(files)
    assert desk.totals() == {"1": "1", "2": "0"} and "Good" in desk.feedback("1")


def test_an_accepted_automatic_mark_does_not_outlive_that_mark(desk):
    files = right_work(desk)
    desk.course.write_text(SMALL_COURSE.replace("[0.5, 0.8]", "[0.9]"))
    desk.mark(files)
    rows = [row | {"points": row["automatic"]} for row in desk.by_hand()]
    rows[0]["points"] = "0.5"  # a mark of the lecturer's own
    desk.save_by_hand(rows)
    desk.mark(files)
    told = desk.mark(files, "--as-seen")
    assert "has since changed" in told and "Waiting" not in told
    assert sorted(desk.totals().values()) == ["1.5"] + ["3"] * 7
    assert len(desk.by_hand()) == 8


def test_a_renamed_question_waits_for_the_lecturer(desk):
    files = right_work(desk)
    desk.course.write_text(SMALL_COURSE.replace("[off-policy]", "[renamed]"))
    assert "8 students are not final" in desk.mark(files)
    assert all("to 'off-policy'" in row["why"] for row in desk.by_hand())


def test_an_entry_below_the_automatic_mark_is_pointed_out_on_every_run(desk):
    files = right_work(desk)
    desk.mark(files)
    desk.save_by_hand([{"student": "007100", "question": "value", "points": "1"}])
    for _ in range(2):
        assert "Your 1 counts, though the automatic mark is 2" in desk.mark(files)
