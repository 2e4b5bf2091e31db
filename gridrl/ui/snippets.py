"""Python that gives a page's numbers. Values go in by `repr`, so text stays text."""

from collections.abc import Mapping, Sequence
from typing import Any

from gridrl.worlds.base import AnyWorld
from gridrl.worlds.presets import PRESETS


def call(function: str, *arguments: str, **settings: Any) -> str:
    parts = [*arguments, *(f"{name}={value!r}" for name, value in settings.items())]
    line = f"gridrl.{function}({', '.join(parts)})"
    return line if len(line) < 70 else f"gridrl.{function}(\n    " + ",\n    ".join(parts) + ",\n)"


def entries(items: Sequence[Mapping[str, Any]]) -> str:
    return "entries = [\n" + "".join(f"    {item!r},\n" for item in items) + "]"


def printed(**arrays: str) -> str:
    """Names each array, and prints it by rows, as NumPy would leave out a large one's middle."""
    return "\n".join(
        f'{name} = {source}\nprint("{name}", *{name}.round(4).tolist(), sep="\\n")'
        for name, source in arrays.items()
    )


def printed_table(name: str, source: str) -> str:
    return f"{name} = {source}\nprint({name}.to_string())"


def snippet(world: AnyWorld, *lines: str) -> str:
    body = "\n".join([f"world = {_world_source(world)}", *lines])
    return "import numpy as np\n" * ("np." in body) + f"import gridrl\n\n{body}"


def _world_source(world: AnyWorld) -> str:
    content: Mapping[str, Any] = world.to_dict()
    alike = [(name, p.world) for name, p in PRESETS.items() if p.world.written == world.written]
    if not alike:
        fields = {key: value for key, value in content.items() if key != "version"}
        return call(type(world).__name__, **fields)
    name, preset = min(alike, key=lambda pair: pair[1] != world)
    usual = preset.to_dict()
    changed = [key for key in {**usual, **content} if content.get(key) != usual.get(key)]
    changes = ", ".join(f"{key}={content.get(key)!r}" for key in changed)
    return f"gridrl.preset({name!r})" + (f".replace({changes})" if changes else "")
