"""The real command, with a file of learners and a worker."""

import sys
from urllib.parse import urlencode

from playwright.sync_api import expect

from gridrl.experiments.own_learners import OwnFile, add_learners
from gridrl.settings import links
from tests import serving
from tests.ui.test_own_file import MINE, forget_own_learners, with_mine

COMMAND = [sys.executable, "-c", "from gridrl.command import main; main()"]


def test_a_comparison_runs_the_files_learner_in_a_worker(browser, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(MINE)
    try:
        add_learners(OwnFile.read(path))
        settings = with_mine("compare")
    finally:
        forget_own_learners()
    settings.compare.seeds = 2
    settings.compare.episodes = 20

    with serving.server([*COMMAND, "--with", path], env={"GRIDRL_WORKERS": "1"}) as (address, _):
        path.write_text("An edit that the worker must not see.")
        with browser.new_page() as page:
            page.goto(f"{address}/compare?{urlencode(links.to_query(settings))}")
            expect(page.get_by_text("Over 2 seeds").first).to_be_visible()
            expect(page.locator(serving.CHART).last).to_contain_text("Mine")
            expect(page.get_by_text("Restart gridrl")).to_be_visible()
