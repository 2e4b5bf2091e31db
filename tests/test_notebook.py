"""The manual's notebook runs in a real kernel, and its answers are marked as it says."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]


def test_the_notebook_runs():
    notebook = nbformat.read(ROOT / "docs/value_iteration.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    marks = "print(report.correct, policy_report.correct, slip_report.mistake)"
    notebook.cells.append(nbformat.v4.new_code_cell(marks))
    NotebookClient(notebook, timeout=120).execute(cwd=ROOT)
    assert notebook.cells[-1].outputs[0].text.split() == ["True", "True", "no_discount"]
