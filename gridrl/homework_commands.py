"""`gridrl key` and `gridrl mark`, which give a homework sheet's answers and its marks."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from pathlib import Path
from typing import TextIO

from gridrl.course import grading
from gridrl.course.hand_ins import HandIn, gathered, read_roster
from gridrl.course.homework import Sheet, sheet_named, sheets
from gridrl.course.lessons import Lesson, read_course
from gridrl.errors import GridRLError, quote
from gridrl.reading import as_text, table_text
from gridrl.settings.homework import canonical_id, checked_id
from gridrl.wording import counted

Papers = dict[str, list[grading.Marked]]  # by student


def _escaped(character: str) -> str:
    if character.isprintable():
        return character
    return character.encode("unicode_escape").decode()


def _say(line: object, stream: TextIO | None = None) -> None:
    """A file's name or an id may hold anything, and must not steer the terminal."""
    text = "".join(map(_escaped, str(line)))
    stream = stream or sys.stdout
    encoding = getattr(stream, "encoding", None) or "utf-8"
    printable = text.encode(encoding, "backslashreplace").decode(encoding)
    print(printable, file=stream, flush=True)


def _say_list(heading: str, lines: list[str]) -> None:
    if lines:
        _say(f"{heading}:")
    for line in lines:
        _say(f"    {line}")


def _course_with_homework(path: Path) -> dict[str, Lesson]:
    lessons = read_course(path)
    if not sheets(lessons):
        raise GridRLError(f"{path} has no chapter with homework = true.")
    return lessons


def _roster(options: Namespace, handed_in: list[str]) -> list[str]:
    return read_roster(options.roster, handed_in) if options.roster else []


def _key(options: Namespace) -> None:
    lessons = _course_with_homework(options.course)
    students = [checked_id(student) for student in options.students + _roster(options, [])]
    if not students:
        raise GridRLError("Give the students' ids, or --roster.")
    sheet_names = [options.homework] if options.homework else sheets(lessons)
    examiners = [grading.Examiner(sheet_named(lessons, name)) for name in sheet_names]

    rows = [("student", "question", "answer")]
    answers_to: dict[str, set[str]] = defaultdict(set)
    for student in grading.with_progress(students):
        for examiner in examiners:
            for version in examiner.paper(student):
                rows.append((student, version.lesson.name, version.key.answer))
                answers_to[version.lesson.name].add(version.key.answer)

    for row in rows:
        line = table_text([map(as_text, row)])
        _say(line.rstrip("\n"))
    for question, answers in answers_to.items():
        different = counted(len(answers), "different answer")
        _say(f"{question}: {different} for {counted(len(students), 'student')}", sys.stderr)


def _sheet_to_mark(lessons: dict[str, Lesson], name: str | None, hand_ins: list[HandIn]) -> Sheet:
    """The sheet of that name, or else the sheet that most of the hand-ins are for."""
    if not name:
        hand_ins_for = Counter(hand_in.homework for hand_in in hand_ins)
        name = max(sheets(lessons), key=lambda sheet: hand_ins_for[sheet])
    return sheet_named(lessons, name)


def _unmarked_answers(papers: Papers, file_of: dict[str, str]) -> list[str]:
    lines = []
    for student, paper in papers.items():
        for answer in paper:
            if answer.mark.mistake == grading.UNMARKED:
                where = f"{file_of[student]}: {answer.version.lesson.name}"
                lines.append(f"{where} has 0 until you look at it. {answer.mark.hint}")
    return lines


def _absent_from(students: list[str], others: list[str]) -> list[str]:
    """The students who are not among the others."""
    other_ids = set(map(canonical_id, others))
    return [student for student in students if canonical_id(student) not in other_ids]


def _mark(options: Namespace) -> None:
    lessons = _course_with_homework(options.course)
    files = list(gathered(options.hand_ins, options.out))
    hand_ins = [content for _, content in files if isinstance(content, HandIn)]
    sheet = _sheet_to_mark(lessons, options.homework, hand_ins)
    handed_in = [hand_in.student for hand_in in hand_ins if hand_in.homework == sheet.name]
    roster = _roster(options, handed_in)
    to_mark, problems = grading.sorted_out(sheet, files)

    examiner = grading.Examiner(sheet)
    papers: Papers = {}
    file_of = {}
    for student in grading.with_progress(list(to_mark)):
        file, hand_in = to_mark[student]
        file_of[student] = file
        papers[student] = grading.marked(examiner, hand_in)

    if papers:
        for line in grading.class_report(sheet, list(papers.values())):
            _say(line)
    _say_list("Needs a look", problems + _unmarked_answers(papers, file_of))
    if roster:
        _say_list("Missing", _absent_from(roster, handed_in))
        _say_list("Not on the roster", _absent_from(list(papers), roster))

    if not papers:
        raise GridRLError(f"There is no hand-in for {quote(sheet.name)} that can be marked.")
    try:
        grading.write_marks(options.out, sheet, papers, file_of)
    except OSError as error:
        raise GridRLError(f"The marks cannot be written: {error}. Is grades.csv open?") from None
    _say(f"Wrote {options.out / 'grades.csv'}, and each student's feedback beside it.")


def _add_shared_arguments(command: ArgumentParser) -> None:
    command.add_argument("course", type=Path, metavar="COURSE.toml")
    command.add_argument("--homework", metavar="CHAPTER", help="the sheet, if there are several")
    command.add_argument("--roster", type=Path, metavar="FILE", help="a list or a table of ids")


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="gridrl")
    commands = parser.add_subparsers()

    key = commands.add_parser("key", description="Print each student's right answers as CSV.")
    key.set_defaults(act=_key)
    _add_shared_arguments(key)
    key.add_argument("students", nargs="*", default=[], metavar="ID")

    mark = commands.add_parser("mark", description="Mark a folder or a zip of hand-ins.")
    mark.set_defaults(act=_mark)
    _add_shared_arguments(mark)
    mark.add_argument("hand_ins", type=Path, metavar="FOLDER-OR-ZIP")
    mark.add_argument("--out", type=Path, default=Path("marks"), metavar="FOLDER")
    return parser


def main() -> None:
    options = _parser().parse_args()
    try:
        options.act(options)
    except GridRLError as error:
        _say(error, sys.stderr)
        sys.exit(2)
