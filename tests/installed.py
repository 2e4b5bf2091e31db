"""Installs gridrl outside the checkout, and visits every page. Run: python -m tests.installed"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from gridrl.settings.views import PAGES
from tests.serving import CHART, ROOT, chromium, page_address, server

THEME_TEXT = "rgb(23, 32, 46)"


def check(folder, browser):
    solved = (
        "import gridrl; assert 'site-packages' in gridrl.__file__; gridrl.solve(gridrl.preset())"
    )
    subprocess.run([folder / "bin/python", "-c", solved], cwd=folder, check=True)
    with server([folder / "bin/gridrl"], cwd=folder) as (address, _):
        page = browser.new_page()
        for name in reversed(PAGES):
            page.goto(page_address(address, name))
            page.wait_for_selector(f"{CHART} .marks", timeout=90_000)
            assert (
                page.evaluate("getComputedStyle(document.querySelector('.stApp')).color")
                == THEME_TEXT
            )
        page.get_by_role("button", name="Move up").wait_for()  # the scripts are packed too
        page.close()


def main():
    with TemporaryDirectory() as scratch, chromium() as browser:
        folder = Path(scratch)
        subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", folder, ROOT], check=True)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        pip = [folder / "bin/python", "-m", "pip", "-q"]
        for source in (next(folder.glob("*.whl")), f"git+{ROOT.as_uri()}"):
            subprocess.run([*pip, "install", source], cwd=folder, check=True)
            check(folder, browser)
            subprocess.run([*pip, "uninstall", "-y", "gridrl"], check=True)
    print("The wheel and the git URL both serve all five pages.")


if __name__ == "__main__":
    main()
