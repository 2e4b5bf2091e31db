"""Putting whole charts beside or above one another.

Vega-Lite has one set of names for a chart's parameters and data, so each panel gets its own.
"""

import json
import re
from hashlib import sha256
from typing import Any

from gridrl.charts import palette
from gridrl.charts.figure import Spec

PANEL_WIDTH = 420
_WHOLE_CHART_KEYS = ("$schema", "autosize", "background", "config", "padding", "usermeta")
_EXPRESSION_KEYS = ("expr", "calculate", "filter", "labelExpr", "test")
# Quoted text and `.field` are matched whole, so that no name is found inside them.
_TOKEN = re.compile(r"'[^']*'|\.\w+|\w+")


def as_panel(spec: Spec) -> Spec:
    """The chart with a suffix on each name that its expressions use, its size included."""
    suffix = "_" + sha256(json.dumps(spec).encode()).hexdigest()[:8]
    params: list[Spec] = [{"name": "width", "value": PANEL_WIDTH}, *spec.get("params", ())]
    sizes_itself = any(param["name"] == "height" for param in params)
    if not sizes_itself:
        params.insert(0, {"name": "height", "value": spec["height"]})
    names = {param["name"] for param in params}

    def in_expression(token: re.Match[str]) -> str:
        return token[0] + suffix if token[0] in names else token[0]

    def renamed(item: Any, key: str = "") -> Any:
        if isinstance(item, list):
            return [renamed(part) for part in item]
        if isinstance(item, str) and key in _EXPRESSION_KEYS:
            return _TOKEN.sub(in_expression, item)
        if not isinstance(item, dict):
            return item
        if key == "data" and "name" in item:
            return item | {"name": item["name"] + suffix}
        return {name: renamed(part, name) for name, part in item.items()}

    return renamed(spec | {"datasets": {}}) | {
        "params": [renamed(param) | {"name": param["name"] + suffix} for param in params],
        "datasets": {name + suffix: rows for name, rows in spec["datasets"].items()},
        "width": PANEL_WIDTH,
        "height": 1 if sizes_itself else spec["height"],  # a panel grows to hold its marks
    }


def joined(direction: str, parts: list[Spec]) -> Spec:
    """An "hconcat" or a "vconcat" of the parts, which holds their parameters and data."""
    params = {param["name"]: param for part in parts for param in part.get("params", ())}
    datasets = {name: rows for part in parts for name, rows in part.get("datasets", {}).items()}
    lifted = (*_WHOLE_CHART_KEYS, "params", "datasets")
    return {
        direction: [{key: part[key] for key in part if key not in lifted} for part in parts],
        "params": list(params.values()),
        "datasets": datasets,
        "background": palette.PAPER,
        "resolve": {
            "scale": dict.fromkeys(("color", "fill", "stroke", "strokeDash"), "independent")
        },
    }
