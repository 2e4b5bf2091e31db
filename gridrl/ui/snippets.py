"""Python that gives a page's numbers. Values go in by `repr`, so text stays text."""

from collections.abc import Mapping, Sequence

from gridrl.experiments.own_learners import DECLARED_IN
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.presets import PRESETS

LONG_CALL = 70  # characters, from which each argument gets a line of its own


def call(function: str, *arguments: str, **settings: object) -> str:
    """A call of one of gridrl's functions. The `arguments` are Python already."""
    parts = [*arguments, *_keywords(settings)]
    one_line = f"gridrl.{function}({', '.join(parts)})"
    if len(one_line) < LONG_CALL:
        return one_line
    lines = "".join(f"    {part},\n" for part in parts)
    return f"gridrl.{function}(\n{lines})"


def _keywords(settings: Mapping[str, object]) -> list[str]:
    return [f"{name}={value!r}" for name, value in settings.items()]


def algorithm(name: str) -> str:
    """One of ours goes by its name. A user's own is taken from its file."""
    if name not in DECLARED_IN:
        return repr(name)
    return f"runpy.run_path({DECLARED_IN[name].path.name!r})[{name!r}]"


def entries(items: Sequence[Mapping[str, object]]) -> str:
    lines = "".join(f"    {_entry(item)},\n" for item in items)
    return f"entries = [\n{lines}]"


def _entry(item: Mapping[str, object]) -> str:
    parts = []
    for name, value in item.items():
        source = algorithm(str(value)) if name == "algorithm" else repr(value)
        parts.append(f"{name!r}: {source}")
    return "{" + ", ".join(parts) + "}"


def printed(**arrays: str) -> str:
    """Names each array, and prints it by rows, as NumPy would leave out a large array's middle."""
    lines = []
    for name, source in arrays.items():
        lines.append(f"{name} = {source}")
        lines.append(f'print("{name}", *{name}.round(4).tolist(), sep="\\n")')
    return "\n".join(lines)


def printed_table(name: str, source: str) -> str:
    return f"{name} = {source}\nprint({name}.to_string())"


def snippet(world: AnyWorld, *lines: str) -> str:
    """A whole program, which makes the world and then runs these lines."""
    body = "\n".join([f"world = {_world_source(world)}", *lines])
    imports = "import numpy as np\nimport gridrl" if "np." in body else "import gridrl"
    if "runpy." in body:
        imports = f"import runpy\n{imports}"
    return f"{imports}\n\n{body}"


def _world_source(world: AnyWorld) -> str:
    """A preset with any changes to its rules, if a preset is near enough. Otherwise every field."""
    fields = world.to_dict()
    name = _nearest_preset(world)
    if name is None:
        arguments = {key: value for key, value in fields.items() if key != "version"}
        return call(type(world).__name__, **arguments)

    preset_fields = PRESETS[name].world.to_dict()
    changes = {}
    for key in preset_fields | fields:
        if fields.get(key) != preset_fields.get(key):
            changes[key] = fields.get(key)
    source = f"gridrl.preset({name!r})"
    if changes:
        source += f".replace({', '.join(_keywords(changes))})"
    return source


def _nearest_preset(world: AnyWorld) -> str | None:
    """The preset that equals the world, or else the first preset with the same map or table."""
    alike = [
        name for name, preset in PRESETS.items() if preset.world.file.written == world.file.written
    ]
    for name in alike:
        if PRESETS[name].world == world:
            return name
    return alike[0] if alike else None
