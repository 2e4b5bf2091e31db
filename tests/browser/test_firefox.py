"""Playwright cannot drive Debian's Firefox, so Mozilla's own driver does."""

import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

from gridrl.settings.views import PAGES
from tests.browser.visitor import PATIENCE
from tests.serving import CHART, free_port, page_address

# The components' controls are inside shadow roots.
FIND = """
const roots = [document, ...[...document.querySelectorAll("*")].map(node => node.shadowRoot)];
return roots.flatMap(root => [...root?.querySelectorAll("button, input") ?? []])
  .find(node => node.checkVisibility() && [node.ariaLabel, node.innerText].includes(arguments[0]));
"""


@pytest.fixture
def firefox(firefox_path, tmp_path):
    driver = Marionette(
        bin=firefox_path,
        port=free_port(),
        headless=True,
        gecko_log=str(tmp_path / "firefox.log"),
        prefs={"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)},
    )
    try:
        driver.start_session()
        driver.set_window_rect(width=1366, height=850)
        yield driver
    finally:
        driver.cleanup()


def test_firefox_opens_each_page_plays_and_downloads(address, firefox, tmp_path):
    def until(condition):
        return Wait(firefox, timeout=2 * PATIENCE).until(lambda _: condition())

    def control(name):
        return until(lambda: firefox.execute_script(FIND, [name]))

    def text(selector):
        script = "return document.querySelector(arguments[0])?.textContent ?? ''"
        return firefox.execute_script(script, [selector])

    def grid():
        return text(f"{CHART} .marks")

    def open_page(name):
        firefox.navigate(page_address(address, name))
        until(lambda: "+1" in grid())
        assert not firefox.find_elements(By.CSS_SELECTOR, "[data-testid=stException]")

    for name in sorted(PAGES.keys() - {"planning"}):
        open_page(name)
    open_page("planning")
    until(lambda: "0.745" in grid())
    control("Speed 1×").click()
    control("Play").click()
    until(lambda: "0.745" not in grid())
    until(lambda: "0.745" in grid())

    def download(button, pattern, start):
        control(button).click()
        until(lambda: any(file.read_bytes().startswith(start) for file in tmp_path.glob(pattern)))

    firefox.find_element(By.CSS_SELECTOR, ".st-key-share button").click()
    download("World file", "*.json", b"{")
    download("PNG", "*.png", b"\x89PNG")
