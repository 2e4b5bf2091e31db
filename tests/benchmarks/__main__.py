"""The measured figures in docs/. Run: python -m tests.benchmarks [part ...]"""

import sys
from importlib import import_module

PARTS = [
    "learning",
    "planning",
    "mdps",
    "examples",
    "api",
    "cores",
    "tabs",
    "classroom",
    "cached_pages",
    "hall",
    "memory",
    "mixed",
    "stamina",
    "drawing",
    "clicks",
    "survey",
]

for part in sys.argv[1:] or PARTS:
    if part not in PARTS:
        sys.exit(f"There is no part {part!r}. Choose from: {', '.join(PARTS)}.")
    module = import_module(f"tests.benchmarks.{part}")
    print(f"\n## {module.__doc__.splitlines()[0]}", flush=True)
    module.main()
