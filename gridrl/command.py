"""The `gridrl` command. It checks a course and starts the app, or runs a homework command."""

import os
import sys
from argparse import ArgumentParser
from pathlib import Path

from gridrl import homework_commands
from gridrl.course.course_file import course
from gridrl.course.lessons import Lesson
from gridrl.errors import GridRLError, OverBudget, quote
from gridrl.wording import in_ascii

QUICK_STEPS = 30_000  # for each question, so that the app still starts at once


def _print_answer(lesson: Lesson, budget: int, in_full: bool) -> bool:
    """Returns False if the lesson's question cannot be marked."""
    if not lesson.question:
        return True
    try:
        solution, _, table, _ = lesson.posed(budget=budget).key
    except GridRLError as error:
        if in_full or not isinstance(error, OverBudget):
            print(in_ascii(lesson.unmarkable(error)), file=sys.stderr)
            return False
        solution = "Its answer takes long to work out. Add --check to see it."
        table = ""
    answer = f"Lesson {quote(lesson.name)}: {solution}\n{table}"
    print(in_ascii(answer.strip()), flush=True)
    return True


def _parser() -> ArgumentParser:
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
    return parser


def _lessons_or_exit(parser: ArgumentParser) -> list[Lesson]:
    """A mistake in the course file is told here, before a class meets it."""
    try:
        return list(course().values())
    except GridRLError as error:
        parser.exit(2, f"{error}\n")


def _print_every_answer(lessons: list[Lesson]) -> bool:
    """Returns whether every question can be marked."""
    from gridrl.ui.server.jobs import step_limit

    markable = [_print_answer(lesson, step_limit(), in_full=True) for lesson in lessons]
    return all(markable)


def _start_app(streamlit_flags: list[str]) -> None:
    from streamlit.web import cli

    package = Path(__file__).parent
    app = package / "site/app.py"  # where it is once installed
    if not app.exists():
        app = package.parent / "app.py"  # where it is in the repository
    os.environ.setdefault("STREAMLIT_SERVER_ADDRESS", "localhost")  # a flag overrides this
    cli.main(["run", str(app), *streamlit_flags], prog_name="streamlit")


def main() -> None:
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
        all_markable = _print_every_answer(_lessons_or_exit(parser))
        parser.exit(0 if all_markable else 1)
    if os.environ.get("GRIDRL_COURSE"):
        for lesson in _lessons_or_exit(parser):
            _print_answer(lesson, QUICK_STEPS, in_full=False)
    _start_app(streamlit_flags)
