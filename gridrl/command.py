"""The `gridrl` command: `streamlit run` on the installed app, with any flags passed on."""

import os
import sys
from pathlib import Path


def main() -> None:
    from streamlit.web import cli

    package = Path(__file__).parent
    app = next(
        path for path in (package / "site/app.py", package.parent / "app.py") if path.exists()
    )
    os.environ.setdefault("STREAMLIT_SERVER_ADDRESS", "localhost")  # a flag overrides this
    cli.main(["run", str(app), *sys.argv[1:]], prog_name="gridrl")
