"""Writing TOML, which Python's own tomllib only reads."""

import json
import re

from gridrl.parameters import Values

UNSET = ""  # TOML has no None, so a course file has empty text in its place
LINE_WIDTH = 80
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")  # a literal string cannot hold these


def table_text(heading: str, table: Values) -> str:
    """It opens no inner table, so that a line which is added below it still belongs to it."""
    lines = [f"[{heading}]"]
    for name, value in table.items():
        line = _pair(name, value)
        if isinstance(value, dict) and not _is_short(line):
            for inner_name, inner_value in value.items():
                lines.append(f"{_key(name)}.{_pair(inner_name, inner_value)}")
        else:
            lines.append(line)
    return "\n".join(lines) + "\n"


def _is_short(text: str) -> bool:
    return len(text) <= LINE_WIDTH and "\n" not in text


def _pair(name: str, value: object) -> str:
    return f"{_key(name)} = {_value(value)}"


def _key(name: str) -> str:
    if re.fullmatch("[A-Za-z0-9_-]+", name):
        return name
    return _escaped(name)


def _value(value: object) -> str:
    if value is None:
        return _string(UNSET)
    if isinstance(value, str):
        return _string(value)
    if isinstance(value, dict):
        pairs = [_pair(name, inner) for name, inner in value.items()]
        return "{ " + ", ".join(pairs) + " }"
    if isinstance(value, list | tuple):
        return _array([_value(item) for item in value])
    return json.dumps(value)  # JSON's numbers, true and false are TOML's too


def _array(items: list[str]) -> str:
    on_one_line = "[" + ", ".join(items) + "]"
    if _is_short(on_one_line):
        return on_one_line
    lines = [f"  {item},\n" for item in items]
    return "[\n" + "".join(lines) + "]"


def _string(text: str) -> str:
    """In single quotes a backslash is itself, so TeX reads as it was typed."""
    needs_escapes = any(character in text for character in '\\"\n')
    if not needs_escapes or _CONTROL.search(text) or "'''" in text:
        return _escaped(text)
    if "\n" in text:
        return f"'''\n{text}'''"
    if "'" in text:
        return f"'''{text}'''"
    return f"'{text}'"


def _escaped(text: str) -> str:
    """JSON escapes all that TOML does, except the delete character."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
