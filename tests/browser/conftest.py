import os

import pytest

from tests import serving


@pytest.fixture(scope="session")
def browser():
    if not serving.chromium_path():
        if os.environ.get("CI"):
            pytest.fail("Chromium is missing, and CI may not skip the browser tests")
        pytest.skip("no Chromium on the PATH")
    with serving.chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def address(browser):
    with serving.server() as (url, _):
        yield url


@pytest.fixture
def visit(browser):
    """Opens a URL as a new visitor. The test fails if the console shows a problem."""
    contexts, problems = [], []

    def heard(message):
        # On a deep link, Streamlit probes for its own base path, and one probe is a 404.
        if message.type in ("error", "warning") and "/_stcore/" not in message.location["url"]:
            problems.append(message.text)

    def open_page(url):
        contexts.append(browser.new_context(viewport={"width": 1366, "height": 768}))
        page = contexts[-1].new_page()
        page.on("console", heard)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.goto(url)
        page.wait_for_selector("[role=tab]", timeout=60_000)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems
