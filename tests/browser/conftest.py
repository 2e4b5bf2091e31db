import os
import shutil

import pytest
from playwright.sync_api import expect

from gridrl.settings.whole import Settings
from tests import serving
from tests.browser.visitor import PATIENCE, Visitor

expect.set_options(timeout=PATIENCE * 1000)


def required(path, name):
    if not path:
        if os.environ.get("CI"):
            pytest.fail(f"{name} is missing, and CI may not skip the browser tests")
        pytest.skip(f"no {name} on the PATH")
    return path


@pytest.fixture(scope="session")
def browser():
    required(serving.chromium_path(), "Chromium")
    with serving.chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def firefox_path():
    return required(shutil.which("firefox-esr"), "firefox-esr")


@pytest.fixture(scope="session")
def address():
    with serving.server() as (url, _):
        yield url


@pytest.fixture(scope="session")
def site():
    """Serves the example sheet. A session ends with its connection, as in a restart."""
    command = [*serving.APP, "--server.disconnectedSessionTTL=0"]
    with serving.server(command, env={"GRIDRL_COURSE": str(serving.SHEET)}) as (url, _):
        yield url


@pytest.fixture(scope="session")
def context(browser):
    """Tabs share the browser's cache, which makes them quick to open. Each is its own session."""
    return browser.new_context()


@pytest.fixture
def visit(context):
    """Opens a URL in a new tab. The test fails if the console or the page shows a problem."""
    pages, problems = [], []

    def heard(message):
        # On a deep link, Streamlit probes for its own base path, and one probe is a 404.
        if message.type in ("error", "warning") and "/_stcore/" not in message.location["url"]:
            problems.append(message.text)

    def open_url(url, width=1366, height=768):
        pages.append(page := context.new_page())
        page.set_default_timeout(PATIENCE * 1000)
        page.set_viewport_size({"width": width, "height": height})
        page.on("console", heard)
        page.on("pageerror", lambda error: problems.append(str(error)))
        visitor = Visitor(page)
        page.goto(url)
        page.wait_for_selector("[role=tabpanel], .st-key-sheet", state="attached", timeout=60_000)
        visitor.settle()
        return visitor

    yield open_url
    for page in pages:
        problems += page.get_by_test_id("stException").all_inner_texts()
        page.close()
    assert not problems


@pytest.fixture
def open_page(address, visit):
    """Opens a page on a preset or on whole settings, with these settings of its view."""

    def opened(page, start="aima", **view):
        settings = Settings.fresh(start) if isinstance(start, str) else start
        settings.view(page).plain.update(view)
        return visit(serving.link(address, page, settings))

    return opened
