"""The `gridrl` command. It checks a course and starts the app, or runs a homework command."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np

from gridrl import homework_commands
from gridrl.course.auditing import audit, told
from gridrl.course.course_file import Course, course
from gridrl.course.flaws import Flaw
from gridrl.course.idle_keys import idle_keys
from gridrl.course.lessons import Lesson
from gridrl.course.posed import Posed
from gridrl.course.questions import shows_values
from gridrl.errors import GridRLError, OverBudget, quote
from gridrl.experiments.own_learners import OwnFile, add_learners
from gridrl.wording import counted, in_ascii, listed

QUICK_STEPS = 30_000  # for each question, so that the app still starts at once
_TAKES_LONG = "Its answer takes long to work out. Add --check to see it."


def _say(text: str) -> None:
    print(in_ascii(text), flush=True)


def _complain(faults: list[str]) -> None:
    for fault in faults:
        print(in_ascii(fault), file=sys.stderr, flush=True)


def _print_quick_answer(lesson: Lesson) -> None:
    try:
        _say(told(lesson, lesson.posed(budget=QUICK_STEPS).key, picks={}))
    except OverBudget:
        _say(f"Lesson {quote(lesson.name)}: {_TAKES_LONG}")
    except GridRLError as error:
        _complain([lesson.unmarkable(error)])


def _own_files_parser() -> ArgumentParser:
    """The one option that every command takes, as a course may name the file's learners."""
    parser = ArgumentParser(prog="gridrl", add_help=False, allow_abbrev=False)
    parser.add_argument(
        "--with",
        dest="own_files",
        action="append",
        default=[],
        type=Path,
        metavar="FILE.py",
        help="add the learners that this file declares. It also goes with key and mark",
    )
    return parser


def _add_own_learners() -> list[str]:
    """Adds the learners of each file that --with names, and returns the other arguments."""
    parser = _own_files_parser()
    options, others = parser.parse_known_args()
    for path in options.own_files:
        try:
            # What the file prints must stay out of the table that `key` writes.
            with redirect_stdout(sys.stderr):
                added = add_learners(OwnFile.read(path))
                _say(f"{path.name} adds {listed([learner.name for learner in added])}.")
        except GridRLError as error:
            _complain([str(error)])
            parser.exit(2)
    return others


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        parents=[_own_files_parser()],
        prog="gridrl",
        usage="gridrl [--course FILE.toml] [--with FILE.py] [--check] [--server.port PORT] ...\n"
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
        "--check",
        action="store_true",
        help="try each question's versions for faults, and do not start",
    )
    return parser


def _course_or_exit(parser: ArgumentParser) -> Course:
    """A mistake in the course file is told here, before a class meets it."""
    try:
        return course()
    except GridRLError as error:
        parser.exit(2, f"{error}\n")


def _figure_flaws(posed: Posed) -> Iterator[Flaw]:
    """Where `show_values` promises values that a student would not get."""
    from gridrl.charts.legibility import is_cut_on_paper, writes_values

    if not shows_values(posed.question) or posed.question.seeks_setting:
        return
    drawing = posed.drawing
    instead = "Leave it out, and give the values in the text."
    if drawing.blind:
        yield Flaw(f"show_values shows nothing through a blindfold. {instead}")
    elif np.isnan(drawing.tables["values"]).all():
        yield Flaw("show_values shows nothing, as this learner has no values. Leave it out.")
    elif not writes_values(drawing.world):
        yield Flaw(f"show_values has no room for numbers in this world's figure. {instead}")
    elif is_cut_on_paper(drawing.world):
        yield Flaw("Its values are in a list that scrolls, so paper shows only some.", False)


def _check(lessons: Course) -> int:
    """Prints each lesson's answer and faults, and returns the number of faults."""
    from gridrl.ui.server.jobs import step_limit

    total = 0
    for lesson in lessons.values():
        faults = idle_keys(lesson, lessons)
        if lesson.question:
            report = audit(lesson, step_limit(), _figure_flaws)
            if report.answer:
                _say(report.answer)
                _say(f"  {report.tried}")
            for remark in report.remarks:
                _say(f"  Remark: {remark}")
            faults += report.faults
        _complain(faults)
        total += len(faults)
    _say(f"{counted(len(lessons), 'lesson')}, with {counted(total, 'fault')}.")
    return total


def _start_app(streamlit_flags: list[str]) -> None:
    from streamlit.web import cli

    package = Path(__file__).parent
    app = package / "site/app.py"  # where it is once installed
    if not app.exists():
        app = package.parent / "app.py"  # where it is in the repository
    os.environ.setdefault("STREAMLIT_SERVER_ADDRESS", "localhost")  # a flag overrides this
    cli.main(["run", str(app), *streamlit_flags], prog_name="streamlit")


def main() -> None:
    sys.argv[1:] = _add_own_learners()
    if len(sys.argv) > 1 and sys.argv[1] in ("key", "mark"):
        homework_commands.main()
        return
    parser = _parser()
    options, streamlit_flags = parser.parse_known_args()
    if options.course is not None:
        if not options.course.is_file():
            parser.error(f"there is no course file at {options.course}. Check its path.")
        os.environ["GRIDRL_COURSE"] = str(options.course.resolve())
    if options.check:
        faults = _check(_course_or_exit(parser))
        parser.exit(1 if faults else 0)
    if os.environ.get("GRIDRL_COURSE"):
        lessons = _course_or_exit(parser)
        for lesson in lessons.values():
            if lesson.question:
                _print_quick_answer(lesson)
            _complain(idle_keys(lesson, lessons))
    _start_app(streamlit_flags)
