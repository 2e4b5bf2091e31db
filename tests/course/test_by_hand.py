"""by-hand.csv, and marking again into the same folder."""

from pathlib import Path

import pytest

from tests.course.marking import RIGHT, UNREADABLE, WRONG, Desk, run, work

FILES = {"a.json": work("007100", UNREADABLE), "b.json": work("007101", WRONG)}


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def filled_in(desk, files=FILES):
    assert "Waiting for your points in by-hand.csv:\n    value: 1 answer" in desk.mark(files)
    [row] = desk.by_hand()
    row |= {"points": "1.5", "comment": "-0,5 für\nden Weg"}
    desk.save_by_hand([row])
    return row


@pytest.mark.parametrize(
    ("separator", "encoding"), [(",", "utf-8-sig"), (";", "utf-8"), ("\t", "utf-8")]
)
def test_entries_come_back_from_a_spreadsheet_and_outlast_every_run(desk, separator, encoding):
    row = filled_in(desk) | {"student": "7100", "points": "1,5", "answer": "02-Jan"}
    added = {"Marker": "Zoë", "points": "1", "question": "Off-Policy", "student": "7101"}
    desk.save_by_hand([added, row], separator, encoding)
    told = desk.mark(FILES)
    assert "Waiting" not in told and "off-policy: 1 mark, for 007101" in told
    first = (desk.out / "by-hand.csv").read_bytes()
    assert "Differs" not in desk.mark(FILES)
    assert (desk.out / "by-hand.csv").read_bytes() == first
    assert desk.totals() == {"007100": "2.5", "007101": "1"}
    assert [row["Marker"] for row in desk.by_hand(separator)] == ["Zoë", ""]
    assert desk.by_hand(separator)[1]["comment"] == "'-0,5 für\nden Weg"
    assert "-0,5 für" in desk.feedback("007100") and "'-0,5" not in desk.feedback("007100")


def test_a_long_id_that_excel_rounded_is_known_by_its_fingerprint(desk):
    files = {"a.json": work("202600071001", UNREADABLE), "b.json": work("202600071002")}
    desk.save_by_hand([filled_in(desk, files) | {"student": "2.026E+11"}])
    desk.mark(files)
    assert desk.totals() == {"202600071001": "2.5", "202600071002": "1"}


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"points": "good"}, "'good', must be a number"),
        ({"points": "1/2"}, "'1/2', must be a number"),
        ({"points": "-1"}, "'-1', must be a number"),
        ({"points": "2.5"}, "value has at most 2"),
        ({"points": "1"}, "Row 2 gives '007100' other points"),
        ({"question": "valeu"}, "no question 'valeu'"),
        ({"student": "007200", "fingerprint": ""}, "'007200' has no hand-in, and is not on"),
        ({"student": ""}, "names no student"),
    ],
)
def test_a_row_that_cannot_be_used_is_named_and_nothing_is_written(desk, change, complaint):
    row = filled_in(desk)
    desk.save_by_hand([row, row | change])
    before = {path: path.read_bytes() for path in desk.out.rglob("*.*")}
    told = desk.mark(FILES, *desk.roster("007100\n007101"), status=2)
    assert "Row 3: " in told and complaint in told
    assert {path: path.read_bytes() for path in desk.out.rglob("*.*")} == before


@pytest.mark.parametrize("text", ["student,question\n1,value", 'student,question,points\n1,"value'])
def test_a_broken_file_is_left_as_it_is(desk, text):
    desk.mark(FILES)
    (desk.out / "by-hand.csv").write_text(text)
    assert "by-hand.csv" in desk.mark(FILES, status=2)
    assert (desk.out / "by-hand.csv").read_text() == text


def test_points_for_an_old_answer_are_kept_and_the_new_answer_waits(desk):
    filled_in(desk)
    newer = FILES | {"a.json": work("007100", RIGHT | {"value": "99"})}
    for _ in range(2):
        told = desk.mark(newer)
        assert "has changed since you marked it" in told and "Waiting" in told
    new, old = desk.by_hand()
    assert (new["answer"], new["points"]) == ("99", "")
    assert (old["answer"], old["points"]) == ("élevé", "1.5")
    assert desk.totals()["007100"] == "1"
    desk.save_by_hand([new | {"points": "0.5"}, old])
    assert "Waiting" not in desk.mark(newer)
    assert desk.totals()["007100"] == "1.5"


def test_an_entry_outlasts_its_hand_in_but_feedback_does_not(desk):
    filled_in(desk)
    (desk.out / "feedback/student-notes.txt").write_text("the lecturer's")
    told = desk.mark({"b.json": FILES["b.json"]})
    assert "Its hand-in is gone" in told and "No longer marked: 007100" in told
    assert desk.totals() == {"007101": "0"}
    left = {path.name for path in (desk.out / "feedback").iterdir()}
    assert left == {"student-007101.txt", "student-notes.txt"}
    desk.mark(FILES)
    assert desk.totals()["007100"] == "2.5"


def test_points_but_not_a_comment_give_a_grade_without_a_hand_in(desk):
    on_paper = {"student": "000999", "question": "value", "points": "2"}
    desk.save_by_hand([on_paper, {"student": "5", "question": "value", "comment": "ill"}])
    for _ in range(2):
        assert "Marked by hand, with no hand-in:\n    000999" in desk.mark(FILES)
    assert desk.totals() == {"000999": "2", "007100": "1", "007101": "0"}
    assert desk.by_hand()[-1]["comment"] == "ill"


def test_an_answer_is_no_formula(desk):
    desk.mark({"a.json": work("1", {"value": "=HYPERLINK(x)"})})
    assert desk.by_hand()[0]["answer"] == "'=HYPERLINK(x)"


def test_a_failure_in_writing_loses_nothing(desk, monkeypatch):
    filled_in(desk)
    before = (desk.out / "by-hand.csv").read_bytes()
    replace = Path.replace

    def locked(draft, path):
        if path.name == "by-hand.csv":
            raise PermissionError("It is open")
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", locked)
    assert "cannot all be written" in desk.mark(FILES, status=2)
    assert (desk.out / "by-hand.csv").read_bytes() == before


def test_another_sheets_marks_and_a_strangers_file_are_not_replaced(desk):
    desk.out.mkdir()
    (desk.out / "grades.csv").write_text("Student,ID\nDoe,1")
    assert "does not hold marks" in desk.mark(FILES, status=2)
    assert "Rename it" in desk.mark(FILES, "--roster", desk.out / "grades.csv", status=2)
    (desk.out / "grades.csv").unlink()
    desk.mark(FILES)
    told = desk.mark({"a.json": work("007100", {}, "Sheet 2")}, status=2)
    assert "holds the marks for 'Sheet 1'" in told and len(desk.totals()) == 2


@pytest.mark.parametrize("hand_ins", [".", "in"])
def test_marks_may_go_in_the_present_folder(desk, monkeypatch, hand_ins):
    monkeypatch.chdir(desk.path)
    Path(hand_ins).mkdir(exist_ok=True)
    Path(hand_ins, "doe_1_2_a.json").write_text(work("007100"))
    roster = desk.roster("Student,ID,SIS User ID,Section,Sheet 1 (8)\nDoe,1,007100,A,")
    for _ in range(2):
        told, _ = run("mark", "course.toml", hand_ins, "--out", ".", *roster)
        assert "Needs a look" not in told and "upload.csv and feedback.zip" in told
    run("mark", "course.toml", hand_ins, "--out", ".")
    assert not Path("upload.csv").exists()  # it would be stale
