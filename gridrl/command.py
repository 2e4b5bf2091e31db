"""The `gridrl` command: `streamlit run` on the installed app, with Streamlit's flags passed on."""

import os
from argparse import ArgumentParser
from pathlib import Path

from gridrl.course.lessons import course
from gridrl.errors import GridRLError


def main() -> None:
    parser = ArgumentParser(
        prog="gridrl",
        usage="gridrl [--course FILE.toml] [--server.port PORT] [--server.address ADDRESS] ...",
        description="Start the gridrl app, on localhost unless --server.address says otherwise.",
        epilog="Other flags go to Streamlit. To list them, run: streamlit run --help",
        allow_abbrev=False,
    )
    parser.add_argument(
        "--course", type=Path, metavar="FILE.toml", help="teach from your own course file"
    )
    options, streamlit_flags = parser.parse_known_args()
    if options.course is not None:
        if not options.course.is_file():
            parser.error(f"there is no course file at {options.course}. Check its path.")
        os.environ["GRIDRL_COURSE"] = str(options.course.resolve())
    if os.environ.get("GRIDRL_COURSE"):
        try:
            course()  # so that a mistake in it is told here, before a class meets it
        except GridRLError as error:
            parser.exit(2, f"{error}\n")

    from streamlit.web import cli

    package = Path(__file__).parent
    app = next(
        path for path in (package / "site/app.py", package.parent / "app.py") if path.exists()
    )
    os.environ.setdefault("STREAMLIT_SERVER_ADDRESS", "localhost")  # a flag overrides this
    cli.main(["run", str(app), *streamlit_flags], prog_name="streamlit")
