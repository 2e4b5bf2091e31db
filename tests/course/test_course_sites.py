"""Rosters, uploaders, and what goes back to the course site."""

import random
from io import BytesIO
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED, ZipFile

import pytest

from gridrl.course.gradebook.gathering import gathered
from gridrl.course.gradebook.roster import read_roster
from gridrl.course.gradebook.uploaders import uploader_of
from gridrl.errors import GridRLError
from tests.course.marking import UNREADABLE, WRONG, Desk, run, work

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Sheet 10 (880),RL Sheet 1 (881),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,3.00,(read only)
"Doe, Jane",11,007100,jdoe,A,4.00,,80
=Roe,12,Ab7101,rroe,A,5.00,,100
"Poe, Ed",13,007102,epoe,A,,2.00,66
"Student, Test",14,,8f3a,A,,,
"""
MOODLE = """\
Identifier,Full name,ID number,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 51,Jane Doe,007100,Submitted,,100.00,-,"- Good;
see me, 9"
Participant 52,Rick Roe,Ab7101,Submitted,,100.00,-,
Participant 53,Ed Poe,007102,No submission,2.00,100.00,-,
"""
GERMAN_MOODLE = """\
ID;Vollständiger Name;Matrikelnummer;Status;Bewertung;Bestwertung;Zuletzt geändert;Kommentar
Teilnehmer/in51;Jane Doe;007100;Abgegeben;;3,00;-;
Teilnehmer/in52;Rick Roe;Ab7101;Abgegeben;;3,00;-;
Teilnehmer/in53;Ed Poe;007102;Keine Abgabe;;3,00;-;
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Sheet 1 Points Grade <Numeric MaxPoints:3>,End-of-Line Indicator
#007100,#jdoe,,#
#Ab7101,#rroe,,#
#007102,#epoe,,#
"""
IDS = ["007100", "Ab7101", "007102"]
JANE = "doejane_11_901_work.json"
RICK = "roe_LATE_12_902_work-1.json"


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        CANVAS,
        MOODLE,
        GERMAN_MOODLE,
        BRIGHTSPACE,
        "Name,SID,Email\nA,007100,a@b\nB,Ab7101,b@b\nC,007102,c@b",
        "Name;Matrikel;Jahr\nA;007100;2\nSid;Ab7101;2\nC;007102;3",
        "Class of 2026\n\nStudent,Number\nJane Doe,007100\nB,Ab7101\nC,007102",
        "Sid,007100\nB,Ab7101\nC,007102",
        "学号\n007100\nAb7101\n007102",
        "student\n007100\nAb7101\n\n007102\nab7101",
        "007100\nAb7101\n007102",
    ],
)
def test_a_roster_gives_its_ids_and_nothing_else(desk, text):
    _, path = desk.roster(text)
    assert read_roster(path).students == IDS


def test_a_first_id_with_no_digit_is_no_heading(desk):
    _, path = desk.roster("ab\n007100")
    assert read_roster(path).students == ["ab", "007100"]


def test_both_commands_choose_one_column_and_take_another(desk):
    roster = desk.roster(CANVAS)
    out, err = run("key", desk.course, *roster)
    assert "'SIS User ID'" in err and "\n007100," in out and "Doe" not in out
    told = desk.mark({"a.json": work("jdoe")}, *roster)
    assert "'SIS User ID'" in told and "typed ids are in the column 'SIS Login ID'" in told
    named = [*roster, "--id-column", "sis login id"]
    assert "\njdoe," in run("key", desk.course, *named)[0]
    assert "Needs a look" not in desk.mark({"a.json": work("jdoe")}, *named)
    assert "no column 'x'" in run("key", desk.course, *roster, "--id-column", "x", status=2)[1]
    doubtful = desk.roster("Platz,Matrikel\n1,007100\n2,007101")
    assert "--id-column" in run("key", desk.course, *doubtful, status=2)[1]


def test_ids_may_follow_an_option(desk):
    out, _ = run("key", desk.course, "1", "--homework", "Sheet 2", "2", "3")
    assert [line[:7] for line in out.splitlines()[1:]] == ["1,later", "2,later", "3,later"]


@pytest.mark.parametrize(
    ("file", "label", "feedback"),
    [
        ("all/doejane_11_901_a_1_2_b.json", "Canvas 11", "doejane_11_901_"),
        ("doe_jane_LATE_11_901_a-1.json", "Canvas 11", "doe_jane_LATE_11_901_"),
        ("roe_12_902_x_51_assignsubmission_file.json", "Canvas 12", "roe_12_902_"),
        ("LATE_anon_x7Kq2_901_a.json", "Canvas anon_x7Kq2", "LATE_anon_x7Kq2_901_"),
        ("J_51_assignsubmission_file/a_1_2_b.json", "Moodle 51", "J_51_assignsubmission_file/"),
        ("x/J D_51_assignsubmission_file_/a.json", "Moodle 51", "J D_51_assignsubmission_file_/"),
        ("J_51_assignsubmission_file_a_1_2_b.json", "Moodle 51", "J_51_assignsubmission_file_"),
    ],
)
def test_the_sites_part_of_a_name_says_who_uploaded(file, label, feedback):
    uploader = uploader_of(file)
    assert (uploader.label, uploader.feedback_name) == (label, f"{feedback}feedback.txt")


def test_canvas_gets_its_table_back_with_one_assignment_and_no_absent_student(desk):
    told = desk.mark({JANE: work("007100"), RICK: work("ab 7101", WRONG)}, *desk.roster(CANVAS))
    assert "'RL Sheet 1 (881)'" in told and "Missing:\n    007102\n" in told
    assert "Needs a look" not in told and "agree" not in told
    assert desk.rows("upload.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "RL Sheet 1 (881)"],
        ["", "", "", "", "", "Manual Posting"],
        ["    Points Possible", "", "", "", "", "3.00"],
        ["Doe, Jane", "11", "007100", "jdoe", "A", "1"],
        ["'=Roe", "12", "Ab7101", "rroe", "A", "0"],
    ]
    assert list(desk.zipped()) == ["doejane_11_901_feedback.txt", "roe_LATE_12_902_feedback.txt"]


def test_an_assignment_in_doubt_must_be_named(desk):
    roster = desk.roster(CANVAS.replace("RL Sheet 1", "Homework"))
    assert "with --grade-column" in desk.mark({JANE: work("007100")}, *roster)
    assert not (desk.out / "upload.csv").exists()
    desk.mark({JANE: work("007100")}, *roster, "--grade-column", "Homework")
    assert desk.rows("upload.csv")[0][-1] == "Homework (881)"


@pytest.mark.parametrize("text", [MOODLE, GERMAN_MOODLE])
def test_moodle_gets_its_worksheet_back(desk, text):
    files = {"Jane Doe_51_assignsubmission_file/a.json": work("7100")}
    told = desk.mark(files, *desk.roster(text))
    _, jane = desk.rows("upload.csv")
    assert jane[2] == "007100" and jane[4] == "1" and jane[6] == "-"
    assert list(desk.zipped()) == ["Jane Doe_51_assignsubmission_file/feedback.txt"]
    if text == MOODLE:
        assert jane[7] == "- Good;\nsee me, 9" and "on the site it has 100" in told


def test_brightspace_gets_its_spelling_of_an_id(desk):
    desk.mark({"a.json": work("ab7101")}, *desk.roster(BRIGHTSPACE))
    assert desk.rows("upload.csv")[1:] == [["#Ab7101", "1", "#"]]


def test_marks_that_wait_do_not_go_to_the_site(desk):
    files = {JANE: work("007100", UNREADABLE), RICK: work("Ab7101")}
    assert "marks of 1 student are not final" in desk.mark(files, *desk.roster(CANVAS))
    assert [row[1] for row in desk.rows("upload.csv")[3:]] == ["12"]
    assert list(desk.zipped()) == ["roe_LATE_12_902_feedback.txt"]


@pytest.mark.parametrize("janes", [{}, {JANE: work("007100", WRONG)}])
def test_a_friends_id_gives_the_friend_nothing_and_takes_nothing(desk, janes):
    told = desk.mark(janes | {RICK: work("007100")}, *desk.roster(CANVAS))
    assert "It has the id '007100', but 'Ab7101' uploaded it" in told
    totals = desk.totals()
    assert totals.pop("Ab7101") == "1"
    assert totals == ({"007100": "0"} if janes else {})
    assert "It has the id 007100" in desk.feedback("Ab7101")


def test_a_copied_file_is_told(desk):
    told = desk.mark({JANE: work("007100"), RICK: work("007100")}, *desk.roster(CANVAS))
    assert "Its answers are the same as those of '007100'" in told


def test_without_a_roster_two_uploaders_of_one_id_are_marked_apart(desk):
    told = desk.mark({JANE: work("007100"), RICK: work("007100", WRONG)})
    assert desk.totals() == {"007100 (Canvas 11)": "1", "007100 (Canvas 12)": "0"}
    assert "as has another uploader's" in told and len(desk.zipped()) == 2


def test_ids_that_cannot_be_checked_are_told(desk):
    files = {JANE: work("007100"), "doejane_11_902_b.json": work("Ab7101")}
    told = desk.mark(files, *desk.roster(CANVAS.replace("Student,ID", "Name,ID")))
    assert "taken on trust" in told and "Canvas 11, handed in for '007100' and 'Ab7101'" in told
    assert "taken on trust" not in desk.mark(files, *desk.roster(CANVAS))


def test_an_uploader_who_is_not_on_the_roster_takes_no_ones_grade(desk):
    files = {JANE: work("007100"), "new_99_903_a.json": work("007102")}
    assert "uploader is not on the roster" in desk.mark(files, *desk.roster(CANVAS))
    assert [row[1] for row in desk.rows("upload.csv")[3:]] == ["11"]


def test_of_one_students_files_the_last_with_their_id_is_marked(desk):
    files = {"doejane_11_1000_work-1.json": work("007100"), JANE: work("007100", WRONG)}
    files["doejane_11_1001_ricks.json"] = work("Ab7101", {})
    assert "The last upload, doejane_11_1000" in desk.mark(files, *desk.roster(CANVAS))
    assert desk.totals() == {"007100": "1"}


def damaged_zips(count):
    wholes = []
    for method in (ZIP_STORED, ZIP_DEFLATED, ZIP_BZIP2, ZIP_LZMA):
        content = BytesIO()
        with ZipFile(content, "w", method) as archive:
            archive.writestr(JANE, work("007100"))
            archive.writestr("Zoë_52_assignsubmission_file/a.json", work("007101"))
        wholes.append(content.getvalue())
    for seed in range(count):
        chance = random.Random(seed)
        content = bytearray(chance.choice(wholes))
        for _ in range(chance.randint(1, 4)):
            start = chance.randrange(len(content))
            content[start : start + chance.choice([1, 1, 1, 2, 9])] = chance.randbytes(1)
        yield bytes(content)


def test_a_damaged_zip_gives_a_message(tmp_path):
    refused = 0
    for content in damaged_zips(400):
        (tmp_path / "all.zip").write_bytes(content)
        try:
            gathered(tmp_path / "all.zip", lambda _: False)
        except GridRLError:
            refused += 1
    assert 0 < refused < 400
