"""`gridrl key` and `gridrl mark`."""

import csv
import json
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

import gridrl
from gridrl import command
from gridrl.course.gradebook import gathering
from gridrl.course.lessons import Lesson
from tests.course.released import DATA

COURSE = DATA / "homework_v1.toml"
PERFECT = json.loads((DATA / "hand_in_v1.json").read_text())


def hand_in(student="007100", **changes):
    return json.dumps(PERFECT | {"student": student} | changes)


@pytest.fixture
def run(monkeypatch, capsys):
    def ran(*arguments):
        monkeypatch.setattr(sys, "argv", ["gridrl", *map(str, arguments)])
        command.main()
        return capsys.readouterr()

    return ran


@pytest.fixture
def marks(run, tmp_path):
    def marked(files, *flags):
        with ZipFile(tmp_path / "all.zip", "w", ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        told = run("mark", COURSE, tmp_path / "all.zip", "--out", tmp_path / "marks", *flags).out
        lines = (tmp_path / "marks/grades.csv").read_text("utf-8-sig").splitlines()
        return {row.pop("student"): row for row in csv.DictReader(lines)}, told

    return marked


def test_the_key_counts_different_answers(run):
    out, err = run("key", COURSE, "007100", "007101")
    assert "student,question,answer\n007100,slipping,0.9\n" in out and out.count("\n") == 21
    assert "off-policy: 1 different answer for 2" in err and "racing: 2 different answers" in err


def test_a_released_hand_in_keeps_its_marks_from_a_folder(run, tmp_path):
    (tmp_path / "a b").mkdir()
    (tmp_path / "a b/work (1).txt").write_bytes((DATA / "hand_in_v1.json").read_bytes())
    for _ in range(2):  # the first run's marks are no hand-ins
        assert "Needs a look" not in run("mark", COURSE, tmp_path, "--out", tmp_path / "out").out
    grades = (tmp_path / "out/grades.csv").read_bytes()
    assert grades.startswith(b"\xef\xbb\xbfstudent,") and b"007100,1,1,2,2,2,1,2,1,1,1,14" in grades


def test_wrong_answers_get_their_share_their_working_and_their_mistake(marks, tmp_path):
    answers = {"racing": "3.5 2.5", "stocking": "empty: order\nstocked: close", "off-policy": "1"}
    answers |= {"discounting": "1.26", "bootstrapping": "2", "pub": "eleven"}
    grades, told = marks({"a": hand_in(answers=answers, total=14, correct=True)})
    assert {name: got for name, got in grades["007100"].items() if got != "0"} == {
        "stocking": "1",
        "total": "1",
    }
    assert "1 x chose SARSA" in told and "by-hand.csv:\n    pub: 1 answer" in told
    feedback = (tmp_path / "marks/feedback/student-007100.txt").read_text("utf-8")
    for text in told, feedback:
        assert "This is the answer with no discount" in text
    assert "fast from cool: 0.5 × (2 + 0.8 × 2) + 0.5 × (2 + 0.8 × 1) = 3.2" in feedback
    assert "Q(cool, fast) ← 2 + 0.5 × [ 4 + 0.9 × 1.4 − 2 ] = 3.63" in feedback
    assert "Your answer: SARSA\nThe right choice is Q-learning." in feedback


def test_each_odd_file_is_named_and_the_rest_are_marked(marks, tmp_path):
    odd = {
        "essay.pdf": b"%PDF\xff",
        "cut.json": hand_in("1")[:90],
        "other.json": hand_in("2", homework="Sheet 2"),
        "newer.json": hand_in("3", version=99),
        "number.json": hand_in(7100),
        "list.json": hand_in("4", answers=["1"]),
        "deep.json": '{"a":' * 50_000,
        "first.json": hand_in("ab"),
        "second.json": hand_in("AB", answers={}),
        "copy.json": hand_in(),
    }
    roster = tmp_path / "roster.csv"
    roster.write_text('Name,ID number\n"B, A",007100\nC,000999\n')
    grades, told = marks(odd | {"good": hand_in(), "__MACOSX/._good": "x"}, "--roster", roster)
    assert {student: row["total"] for student, row in grades.items()} == {"007100": "14"}
    assert [name for name in odd if name not in told] == [] and "MACOSX" not in told
    assert "Missing:\n    000999\nWrote" in told


def test_no_name_or_id_chooses_a_path_or_makes_a_formula(marks, tmp_path):
    ids = ["../../up", "=1+1", "@a", "a/b", "a\\b", "CON", "é"]
    grades, _ = marks({f"../../{at}.json": hand_in(each) for at, each in enumerate(ids)})
    assert len(grades) == len(ids) and not any(each[0] in "=@" for each in grades)
    assert len(list((tmp_path / "marks/feedback").iterdir())) == len(ids)
    assert {path.name for path in tmp_path.iterdir()} == {"all.zip", "marks"}


def test_an_oversized_zip_is_refused_unread(marks, monkeypatch, capsys):
    monkeypatch.setattr(gathering, "MAX_ZIP_BYTES", 10**6)
    monkeypatch.setattr(ZipFile, "read", None)
    with pytest.raises(SystemExit, match="2"):
        marks({"a": hand_in(), "b": " " * 10**6})
    assert "over 1 MB" in capsys.readouterr().err


def test_equal_variants_are_worked_out_once(marks, monkeypatch):
    worked = []
    real = Lesson.posed

    def posed(lesson, *arguments, **named):
        worked.append(lesson.question["ask"])
        return real(lesson, *arguments, **named)

    monkeypatch.setattr(Lesson, "posed", posed)
    marks({str(each): hand_in(str(each), answers={}) for each in range(30)})
    assert worked.count("choice") == 2 and worked.count("landings") == 4


@pytest.mark.parametrize("odd_one", range(3))
def test_three_files_for_one_id_are_not_marked_if_any_one_differs(marks, odd_one):
    files = {f"{at}.json": hand_in("7") for at in range(3)}
    files[f"{odd_one}.json"] = hand_in("7", answers={})
    grades, told = marks(files | {"other.json": hand_in("8")})
    assert list(grades) == ["8"]
    assert "They differ, so none is marked" in told


def test_partial_credit_for_q_counts_only_the_allowed_actions():
    world = gridrl.MDP([("a", "x", None, 1, 1), ("a", "y", None, 1, 2), ("b", "x", None, 1, 3)])
    report = gridrl.check({"a": {"x": 1, "y": 7}, "b": {"x": 3}}, gridrl.solve(world), of="q")
    assert report.share == pytest.approx(2 / 3)
