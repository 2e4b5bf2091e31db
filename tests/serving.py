"""A real server on this machine, and Chromium to visit it."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

from gridrl.settings import links

ROOT = Path(__file__).parents[1]
SHEET = ROOT / "docs/homework.toml"
CHART = "[data-testid=stVegaLiteChart]"
APP = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


@contextmanager
def server(command=APP, cwd=ROOT, env=None, port=None):
    """Yields the address and the process."""
    port = port or free_port()
    flags = ["--server.address=127.0.0.1", f"--server.port={port}", "--server.headless=true"]
    flags.append("--browser.gatherUsageStats=false")
    process = subprocess.Popen(
        [*command, *flags], cwd=cwd, env=os.environ | (env or {}), stdout=subprocess.DEVNULL
    )
    try:
        for _ in range(600):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            assert process.poll() is None, "the server stopped"
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}", process
    finally:
        process.terminate()  # lets it tidy up after its workers
        with suppress(subprocess.TimeoutExpired):
            process.wait(5)
        process.kill()
        process.wait()


def chromium_path():
    return next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=["--disable-gpu"])


def page_address(address, page):
    return f"{address}/{'' if page == 'environment' else page}"


def link(address, page, settings):
    return f"{page_address(address, page)}?{urlencode(links.to_query(settings))}"
