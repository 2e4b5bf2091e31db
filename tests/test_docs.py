"""The manual's examples run, and say what they print."""

import ast
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.worlds.presets import PRESETS
from tests.test_architecture import LAYERS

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


def test_the_changing_world_in_the_manual_opens_a_wall():
    assert gridrl.parse(blocks("worlds.md", "json")[1]).after_change().map[0] == "S.G"


def table(name, heading):
    """The rows under a table's first heading, by each `name` in their first cell."""
    body = re.search(rf"^\| {heading} \|.*\n\|[-|]+\n((?:\|.*\n)+)", DOCS[name], re.MULTILINE)[1]
    rows = [line.strip("| ").split(" | ") for line in body.splitlines()]
    return {key: rest for first, *rest in rows for key in quoted(first)}


def quoted(text):
    return re.findall("`(.+?)`", text)


def test_the_table_of_learners_gives_each_ones_section_and_settings():
    rows = table("algorithms.md", "Name")
    shared = quoted(re.search("^All take .*", DOCS["algorithms.md"], re.MULTILINE)[0])
    rules = quoted(re.search("^Those with `epsilon` .*", DOCS["algorithms.md"], re.MULTILINE)[0])
    assert set(rows) == set(LEARNERS)
    for name, (sections, settings) in rows.items():
        learner = LEARNERS[name]
        exploring = rules if "epsilon" in quoted(settings) else []
        assert {*shared, *exploring, *quoted(settings)} == set(learner.parameters), name
        first, *_, last = re.findall(r"[\d.]+", sections) * 2
        assert first <= learner.section <= last, name
        for setting, default in re.findall(r"`(\w+)` \(([\d.]+|true|false)\)", settings):
            assert learner.parameters[setting].default == json.loads(default), name


def test_the_table_of_presets_has_them_all():
    rows = re.findall(r"^\| (`[^|]+) \|", DOCS["worlds.md"].split("```")[0], re.MULTILINE)
    assert sorted(quoted(" ".join(rows))) == sorted(PRESETS)


def test_the_table_of_folders_has_them_all_in_import_order():
    rows = [name.rstrip("/") for name in table("architecture.md", "In `gridrl/`")]
    assert rows == [name for layer in LAYERS for name in layer]


def test_every_public_name_is_used_in_an_example_that_runs():
    code = "\n".join(code for name in DOCS for code in blocks(name, "python"))
    nodes = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Attribute)]
    used = {node.attr for node in nodes if ast.unparse(node.value) == "gridrl"}
    assert set(gridrl.__all__) - used == set()


def test_the_files_that_the_architecture_page_names_exist():
    paths = [name for name in quoted(DOCS["architecture.md"]) if name.startswith("tests/")]
    assert paths and [path for path in paths if not (ROOT / path).exists()] == []


def test_adding_an_algorithm_as_the_manual_says(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(blocks("architecture.md", "python")[0], encoding="utf-8")
    visit = """
from gridrl import command
command._start_app = lambda flags: None
command.main()
from tests.ui.apps import opened, text_of
app = opened("td")
app.selectbox(key="td.algorithm").set_value("blended").run()
app.session_state["td.more"] = True
app.run().number_input(key="td.boldness").set_value(0.75)
app.session_state["td.more"] = app.session_state["share"] = True
app.run()
assert not app.exception and "boldness 0.75" in text_of(app) and "expected return" in text_of(app)
assert "**0.7" in text_of(app)
"""
    subprocess.run([sys.executable, "-c", visit, "--with", path], cwd=ROOT, check=True)
