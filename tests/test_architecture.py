"""Imports run one way, and importing the core has no side effects."""

import ast
import re
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    ("errors", "lazy", "progress", "parameters", "wording", "reading"),
    ("mdp",),
    ("exact",),
    ("learning", "agent", "declaring"),
    ("algorithms",),
    ("worlds",),
    ("experiments",),
    ("checking",),
    ("settings", "course"),
    ("charts",),
    ("ui",),
]
RANK = {name: rank for rank, layer in enumerate(LAYERS) for name in layer}
RANK["__init__"] = RANK["checking"] + 0.5  # the public names
RANK["homework_commands"] = RANK["course"]
RANK["command"] = len(LAYERS)  # it starts the app
LIBRARIES = {"altair": RANK["charts"], "streamlit": RANK["ui"]}
MODEL = ("gridrl.mdp", "gridrl.exact")
NOT_MODEL = ("gridrl.mdp.sampling.Step",)  # a learner may name the type of a step
CORE = ("mdp/*", "exact/*", "learning/*", "algorithms/*", "agent", "declaring")


def imports(node, package, displaying=False):
    """The full name of all that a file imports anywhere, but for charts in display methods."""
    names = []
    if isinstance(node, ast.Import):
        names = [alias.name for alias in node.names]
    elif isinstance(node, ast.ImportFrom):
        module = resolve_name("." * node.level + (node.module or ""), package)
        names = [f"{module}.{alias.name}" for alias in node.names]
    elif isinstance(node, ast.FunctionDef):
        displaying = node.name.startswith(("_repr_", "_ipython_display_"))
    yield from (name for name in names if not (displaying and name.startswith("gridrl.charts")))
    for child in ast.iter_child_nodes(node):
        yield from imports(child, package, displaying)


def rank_of(name):
    library, part, *_ = *name.split("."), "__init__"
    if library == "gridrl":
        return RANK.get(part, RANK["__init__"])
    return LIBRARIES.get(library, 0)


def violations(root):
    for path in sorted((root / "gridrl").rglob("*.py")):
        parts = path.relative_to(root).with_suffix("").parts
        file, folder = ".".join(parts), parts[1]
        if folder not in RANK:
            yield f"{file} is in no layer"
            continue
        learns = folder == "algorithms" and path.stem != "dynamic_programming"
        for name in imports(ast.parse(path.read_text(encoding="utf-8")), ".".join(parts[:-1])):
            sees_model = name.startswith(MODEL) and name not in NOT_MODEL
            if rank_of(name) > RANK[folder] or (learns and sees_model):
                yield f"{file} imports {name}"


def test_imports_run_one_way():
    assert list(violations(ROOT)) == []


@pytest.mark.parametrize(
    ("file", "code", "complaint"),
    [
        ("worlds/deep/er/x", "import streamlit as st", "imports streamlit"),
        ("charts/x", "from streamlit.web import cli", "imports streamlit.web.cli"),
        ("experiments/x", "def draw():\n import altair", "imports altair"),
        ("exact/x", "if True:\n from ..learning import traces", "imports gridrl.learning.traces"),
        ("worlds/x", "def draw():\n from gridrl import charts", "imports gridrl.charts"),
        ("worlds/x", "def _repr_html_():\n import gridrl.ui", "imports gridrl.ui"),
        ("learning/x", "from gridrl import train", "imports gridrl.train"),
        ("agent", "import gridrl", "imports gridrl"),
        ("algorithms/x", "import gridrl.mdp.model", "imports gridrl.mdp.model"),
        ("mdp/x", "from gridrl.worlds import base", "imports gridrl.worlds.base"),
        ("course/x", "import streamlit", "imports streamlit"),
        ("settings/x", "import altair", "imports altair"),
        ("algorithms/x", "from gridrl.exact import optimum", "imports gridrl.exact.optimum"),
        ("extras/x", "", "is in no layer"),
    ],
)
def test_a_violation_is_found(tmp_path, file, code, complaint):
    path = tmp_path / f"gridrl/{file}.py"
    path.parent.mkdir(parents=True)
    path.write_text(code)
    assert list(violations(tmp_path)) == [f"gridrl.{file.replace('/', '.')} {complaint}"]


@pytest.mark.parametrize("part", CORE)
def test_the_core_has_no_word_of_grids(part):
    texts = [path.read_text(encoding="utf-8") for path in ROOT.glob(f"gridrl/{part}.py")]
    text = re.sub("gridrl|GridRL", "", " ".join(texts))
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", text)}
    assert words and not {w for w in words if re.fullmatch("(row|column|cell|wall|grid)s?", w)}


RUN_A_TRIAL = """
import sys
import gridrl
from gridrl.experiments.requests import FlipsRequest, PlanRequest
from gridrl.experiments.trials import make_entries, run_trial

PlanRequest(gridrl.preset("car-rental"), "value_iteration", {}).played(20)
FlipsRequest(gridrl.preset("aima"), "gamma", 0.5, 0.9).search()
[entry] = make_entries(["sarsa"], {"episodes": 5})
trial = run_trial(gridrl.preset("aima"), entry, float("inf"), keep_result=True)
print(trial.episodes, *{"pandas", "altair", "streamlit"} & set(sys.modules))
"""


def test_a_worker_learns_and_plans_without_pandas():
    printed = subprocess.check_output([sys.executable, "-c", RUN_A_TRIAL], cwd=ROOT, text=True)
    assert printed.split() == ["5"]


IMPORT_THE_CORE = """
import gc, logging, os, random, sys, threading, warnings
from importlib import import_module

# What the libraries do on import is not ours to check.
import gymnasium, numpy, pandas, scipy.sparse.csgraph, scipy.sparse.linalg, scipy.stats

def process():
    return {
        "environment": dict(os.environ),
        "paths": (os.getcwd(), list(sys.path)),
        "collector": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "interpreter": (sys.getswitchinterval(), sys.getrecursionlimit()),
        "threads": threading.active_count(),
        "warnings": list(warnings.filters),
        "logging": (logging.root.level, list(logging.root.handlers)),
        "random": (random.getstate(), numpy.random.get_state()[1].tolist()),
        "numpy": (numpy.geterr(), numpy.get_printoptions()),
        "gymnasium": set(gymnasium.registry),
        "drawing libraries": {"streamlit", "altair"} & set(sys.modules),
    }

def note_c_calls(event, arguments):  # the allocator can only be tuned through ctypes
    if event == "ctypes.dlsym":
        c_calls.append(arguments[1])

before, c_calls = process(), []
sys.addaudithook(note_c_calls)
for module in sys.argv[1:]:
    import_module(module)
print([name for name, value in process().items() if value != before[name]] + c_calls)
"""


def test_importing_the_core_changes_nothing_in_the_process():
    files = [path.relative_to(ROOT).with_suffix("") for path in ROOT.glob("gridrl/**/*.py")]
    core = [".".join(file.parts) for file in files if file.parts[1] not in ("charts", "ui")]
    modules = [name.removesuffix(".__init__") for name in core]
    command = [sys.executable, "-c", IMPORT_THE_CORE, *modules]
    assert subprocess.check_output(command, cwd=ROOT, text=True).strip() == "[]"


def test_one_file_caches():
    sources = [*ROOT.glob("gridrl/**/*.py"), *ROOT.glob("pages/*.py")]
    caching = [path.name for path in sources if "cache_data" in path.read_text(encoding="utf-8")]
    assert caching == ["cache.py"]
