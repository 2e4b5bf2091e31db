"""Runs the manual's notebook. `python -m tests.notebook` saves it with its outputs."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

PATH = Path(__file__).parents[1] / "docs/check_my_code.ipynb"
# GitHub shows a saved picture, but runs no chart's script.
AS_PICTURES = "import altair; altair.renderers.enable('png')"


def saved():
    return nbformat.read(PATH, as_version=4)


def executed():
    notebook = saved()
    options = [f"--IPKernelApp.exec_lines={AS_PICTURES}"]
    client = NotebookClient(notebook, timeout=120, record_timing=False, extra_arguments=options)
    return client.execute(cwd=PATH.parents[1])


if __name__ == "__main__":
    nbformat.write(executed(), PATH)
