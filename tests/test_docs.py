"""The manual's examples run, and say what they print."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.worlds.presets import PRESETS

ROOT = Path(__file__).parents[1]
DOCS = {
    path.name: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", DOCS[name], re.DOTALL)


@pytest.mark.parametrize("name", sorted(name for name in DOCS if blocks(name, "python")))
def test_the_examples_run(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(blocks(name, "python"))
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(
        r"^print\(.*  # (.*)$", code, re.MULTILINE
    )


def test_the_world_file_in_the_manual_is_aima():
    assert gridrl.parse(blocks("worlds.md", "json")[0]) == gridrl.preset("aima")


def test_the_manual_names_everything():
    assert all(f"`{name}`" in DOCS["algorithms.md"] for name in LEARNERS)
    assert all(f"`{name}`" in DOCS["worlds.md"] for name in PRESETS)
    assert all(name in DOCS["api.md"] for name in gridrl.__all__)


def test_adding_an_algorithm_as_the_manual_says(tmp_path):
    for name in ("gridrl", "pages", "tests/ui"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "app.py", tmp_path)
    (tmp_path / "gridrl/algorithms/blended.py").write_text(
        blocks("architecture.md", "python")[0], encoding="utf-8"
    )
    visit = """
from tests.ui.apps import opened, text_of
app = opened("td")
app.selectbox(key="td.algorithm").set_value("blended").run()
app.number_input(key="td.boldness").set_value(0.75).run()
assert not app.exception and "boldness 0.75" in text_of(app) and "worth **0.7" in text_of(app)
"""
    subprocess.run([sys.executable, "-c", visit], cwd=tmp_path, check=True)
