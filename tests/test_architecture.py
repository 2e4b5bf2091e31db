import ast
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = sorted((ROOT / "gridrl").rglob("*.py")) + sorted((ROOT / "pages").glob("*.py"))


def imports(path):
    """What a file imports when it is loaded."""
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    above_core = ("gridrl.ui", "streamlit", "gridrl.charts", "altair")
    forbidden = {
        "gridrl": above_core,
        "charts": above_core[:2],
        # An algorithm sees experience only.
        "algorithms": (
            *above_core,
            "gridrl.model",
            "gridrl.world",
            "gridrl.planning",
            "gridrl.optimum",
        ),
    }
    for path in SOURCES:
        assert not [
            n for n in imports(path) if n.startswith(forbidden.get(path.parent.name, ()))
        ], path


def test_importing_gridrl_loads_no_drawing_library():
    code = "import sys, gridrl; print({'streamlit', 'altair'} & set(sys.modules))"
    assert (
        subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip()
        == "set()"
    )


def test_one_file_caches():
    assert [p.name for p in SOURCES if "cache_data" in p.read_text(encoding="utf-8")] == [
        "cache.py"
    ]
