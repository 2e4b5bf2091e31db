"""The `gridrl` command: `streamlit run` on the installed app, with Streamlit's flags passed on."""

import os
import sys
from argparse import ArgumentParser
from functools import partial
from pathlib import Path

from gridrl.course.lessons import Lesson, course
from gridrl.course.marks import key
from gridrl.course.source import Source
from gridrl.errors import GridRLError, OverBudget, quote
from gridrl.wording import in_ascii

QUICK_STEPS = 30_000  # for each question, so that the app still starts at once


def _print_answer(lesson: Lesson, budget: int, in_full: bool) -> bool:
    """False if its question cannot be marked."""
    settings, name = lesson.asking(), f"Lesson {quote(lesson.name)}"
    if not settings.exercise:
        return True
    try:
        solution, table = key(settings.exercise.question, settings, partial(Source, budget=budget))
    except GridRLError as error:
        if in_full or not isinstance(error, OverBudget):
            print(in_ascii(lesson.unmarkable(error)), file=sys.stderr)
            return False
        solution, table = "Its answer takes long to work out. Add --check to see it.", ""
    print(in_ascii(f"{name}: {solution}\n{table}".strip()), flush=True)
    return True


def main() -> None:
    parser = ArgumentParser(
        prog="gridrl",
        usage="gridrl [--course FILE.toml] [--check] [--server.port PORT] ...",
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
