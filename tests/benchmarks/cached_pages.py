"""Cached pages: the median wait of 30 visitors with the same settings, beside a plain app"""

from pathlib import Path
from statistics import median

from gridrl.settings.views import PAGES
from tests.benchmarks.classroom import CLASS
from tests.benchmarks.timing import interleaved
from tests.benchmarks.visitors import crowd
from tests.serving import APP, server

HERE = Path(__file__).parent


def main():
    def wait(address, page=""):
        return median(wait.full for wait in crowd(address, [(page,)] * CLASS))

    with server() as (ours, _), server([*APP[:-1], str(HERE / "plain_app.py")], HERE) as (plain, _):
        crowd(plain, [()])
        for page in PAGES:
            first = wait(ours, page)
            mine, theirs, ratio = interleaved(
                lambda page=page: wait(ours, page), lambda: wait(plain), repeats=1
            )
            print(
                (
                    f"{page:12} {mine:5.2f} s against {theirs:5.2f} s {ratio:5.1f}x (uncached "
                    f"{first:.2f} s)"
                ),
                flush=True,
            )
