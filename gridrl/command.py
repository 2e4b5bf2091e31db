"""The `gridrl` command. It runs the installed app, or gives a sheet's answers or marks."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from typing import TextIO

from gridrl.course import grading
from gridrl.course.hand_ins import HandIn, gathered, read_roster
from gridrl.course.homework import sheet_named, sheets
from gridrl.course.lessons import Lesson, course, read_course
from gridrl.course.marks import key
from gridrl.course.source import Source
from gridrl.errors import GridRLError, OverBudget, quote
from gridrl.reading import as_text, table_text
from gridrl.settings.homework import checked_id, same_id
from gridrl.wording import counted, in_ascii

QUICK_STEPS = 30_000  # for each question, so that the app still starts at once


def _say(line: object, stream: TextIO | None = None) -> None:
    """A file's name or an id may hold anything, and must not steer the terminal."""
    text = "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(line))
    stream = stream or sys.stdout
    encoding = getattr(stream, "encoding", None) or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def _with_homework(path: Path) -> dict[str, Lesson]:
    if not sheets(lessons := read_course(path)):
        raise GridRLError(f"{path} has no chapter with homework = true.")
    return lessons


def _key(options: Namespace) -> None:
    lessons = _with_homework(options.course)
    students = list(map(checked_id, options.students + _roster(options, [])))
    if not students:
        raise GridRLError("Give the students' ids, or --roster.")
    names = [options.homework] if options.homework else sheets(lessons)
    examiners = [grading.Examiner(sheet_named(lessons, name)) for name in names]
    rows, answers = [("student", "question", "answer")], defaultdict[str, set[str]](set)
    for student in grading.with_progress(students):
        for version in (version for examiner in examiners for version in examiner.paper(student)):
            rows.append((student, version.lesson.name, version.key.answer))
            answers[version.lesson.name].add(version.key.answer)
    for row in rows:
        _say(table_text([map(as_text, row)]).rstrip("\n"))
    for name, different in answers.items():
        found = counted(len(different), "different answer")
        _say(f"{name}: {found} for {counted(len(students), 'student')}", sys.stderr)


def _roster(options: Namespace, handed_in: list[str]) -> list[str]:
    return read_roster(options.roster, handed_in) if options.roster else []


def _mark(options: Namespace) -> None:
    lessons = _with_homework(options.course)
    files = list(gathered(options.hand_ins, options.out))
    read = [found for _, found in files if isinstance(found, HandIn)]
    named = Counter(found.homework for found in read)
    sheet = sheet_named(lessons, options.homework or max(sheets(lessons), key=named.__getitem__))
    handed_in = [found.student for found in read if found.homework == sheet.name]
    roster, (chosen, problems) = _roster(options, handed_in), grading.sorted_out(sheet, files)
    examiner = grading.Examiner(sheet)
    papers = {
        s: grading.marked(examiner, chosen[s][1]) for s in grading.with_progress(list(chosen))
    }
    for student, paper in papers.items():
        for each in (each for each in paper if each.mark.mistake == grading.UNMARKED):
            where = f"{chosen[student][0]}: {each.version.lesson.name}"
            problems.append(f"{where} has 0 until you look at it. {each.mark.hint}")
    for line in grading.class_report(sheet, list(papers.values())) if papers else ():
        _say(line)
    lists = {"Needs a look": problems}
    if roster:
        here, enrolled = set(map(same_id, handed_in)), set(map(same_id, roster))
        lists["Missing"] = [student for student in roster if same_id(student) not in here]
        lists["Not on the roster"] = [
            student for student in papers if same_id(student) not in enrolled
        ]
    for heading, lines in lists.items():
        for line in [f"{heading}:", *(f"    {line}" for line in lines)] if lines else ():
            _say(line)
    if not papers:
        raise GridRLError(f"There is no hand-in for {quote(sheet.name)} that can be marked.")
    try:
        grading.write_marks(options.out, sheet, papers, {s: chosen[s][0] for s in papers})
    except OSError as error:
        raise GridRLError(f"The marks cannot be written: {error}. Is grades.csv open?") from None
    _say(f"Wrote {options.out / 'grades.csv'}, and each student's feedback beside it.")


def _homework_command() -> None:
    parser = ArgumentParser(prog="gridrl")
    commands = parser.add_subparsers()
    keying = commands.add_parser("key", description="Print each student's right answers as CSV.")
    marking = commands.add_parser("mark", description="Mark a folder or a zip of hand-ins.")
    for command, act in (keying, _key), (marking, _mark):
        command.set_defaults(act=act)
        command.add_argument("course", type=Path, metavar="COURSE.toml")
        command.add_argument(
            "--homework", metavar="CHAPTER", help="the sheet, if there are several"
        )
        command.add_argument("--roster", type=Path, metavar="FILE", help="a list or a table of ids")
    keying.add_argument("students", nargs="*", default=[], metavar="ID")
    marking.add_argument("hand_ins", type=Path, metavar="FOLDER-OR-ZIP")
    marking.add_argument("--out", type=Path, default=Path("marks"), metavar="FOLDER")
    options = parser.parse_args()
    try:
        options.act(options)
    except GridRLError as error:
        _say(error, sys.stderr)
        sys.exit(2)


def _print_answer(lesson: Lesson, budget: int, in_full: bool) -> bool:
    """False if its question cannot be marked."""
    settings, name = lesson.asking(), f"Lesson {quote(lesson.name)}"
    if not settings.exercise:
        return True
    try:
        solution, table, _ = key(
            settings.exercise.question, settings, partial(Source, budget=budget)
        )
    except GridRLError as error:
        if in_full or not isinstance(error, OverBudget):
            print(in_ascii(lesson.unmarkable(error)), file=sys.stderr)
            return False
        solution, table = "Its answer takes long to work out. Add --check to see it.", ""
    print(in_ascii(f"{name}: {solution}\n{table}".strip()), flush=True)
    return True


def main() -> None:
    if sys.argv[1:2] in (["key"], ["mark"]):
        _homework_command()
        return
    parser = ArgumentParser(
        prog="gridrl",
        usage="gridrl [--course FILE.toml] [--check] [--server.port PORT] ...\n"
        "       gridrl key COURSE.toml ID ...\n"
        "       gridrl mark COURSE.toml FOLDER-OR-ZIP [--out FOLDER]",
        description="Start the gridrl app, on localhost unless --server.address says otherwise.",
        epilog="Other flags go to Streamlit. To list them, run: streamlit run --help",
        allow_abbrev=False,
    )
    parser.add_argument(
        "--course", type=Path, metavar="FILE.toml", help="teach from your own course file"
    )
    parser.add_argument(
        "--check", action="store_true", help="print every answer of the course, and do not start"
    )
    options, streamlit_flags = parser.parse_known_args()
    if options.course is not None:
        if not options.course.is_file():
            parser.error(f"there is no course file at {options.course}. Check its path.")
        os.environ["GRIDRL_COURSE"] = str(options.course.resolve())
    if options.check or os.environ.get("GRIDRL_COURSE"):
        try:
            lessons = course().values()  # a mistake is told here, before a class meets it
        except GridRLError as error:
            parser.exit(2, f"{error}\n")
        if options.check:
            from gridrl.ui.server.jobs import step_limit

            markable = [_print_answer(lesson, step_limit(), in_full=True) for lesson in lessons]
            parser.exit(0 if all(markable) else 1)
        for lesson in lessons:
            _print_answer(lesson, QUICK_STEPS, in_full=False)

    from streamlit.web import cli

    package = Path(__file__).parent
    app = next(
        path for path in (package / "site/app.py", package.parent / "app.py") if path.exists()
    )
    os.environ.setdefault("STREAMLIT_SERVER_ADDRESS", "localhost")  # a flag overrides this
    cli.main(["run", str(app), *streamlit_flags], prog_name="streamlit")
