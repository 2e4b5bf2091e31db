"""Charts as Vega draws them. A test file that imports this is skipped without vl-convert."""

import json
from functools import cache
from types import SimpleNamespace

import pytest

import gridrl
from gridrl.charts import palette
from gridrl.charts.figure import with_params

vl_convert = pytest.importorskip("vl_convert")

ALONE = (593, 430)  # the room of a figure that has no other beside it


def visible_items(node):
    if node.get("marktype", "group") == "group":
        for child in node.get("items", ()):
            yield from visible_items(child)
        return
    for item in node["items"]:
        if item.get("opacity") != 0 and item.get("text") != "":
            yield item | {"kind": node["marktype"], "role": node["role"]}


class Drawing:
    """A chart's marks, each with its centre as x and y."""

    def __init__(self, chart):
        scenegraph = vl_convert.vegalite_to_scenegraph(chart.to_dict(validate=False))
        self.marks = list(visible_items(scenegraph["scenegraph"]))
        for mark in self.marks:
            mark["x"] = mark.get("x", 0) + mark.get("width", 0) / 2
            mark["y"] = mark.get("y", 0) + mark.get("height", 0) / 2
            if isinstance(mark.get("text"), list):
                mark["text"] = " ".join(mark["text"])

    def all(self, kind, **look):
        wanted = look | {"kind": kind}
        return [mark for mark in self.marks if wanted.items() <= mark.items()]

    def one(self, kind, **look):
        [mark] = self.all(kind, **look)
        return mark

    def shaded(self, kind):
        """The marks whose colour stands for a number."""
        return [mark for mark in self.all(kind) if mark.get("fill", "").startswith("rgb")]


def drawn(figure, room=ALONE):
    """With the text's colour left to the page, as it is on either theme."""
    width, height = room
    tables = {name: table.to_json(orient="records") for name, table in figure.data.items()}
    spec = with_params(figure.spec, tallest=height, text_colour=palette.TEXT)
    spec |= {"width": width, "datasets": {name: json.loads(rows) for name, rows in tables.items()}}
    return Drawing(SimpleNamespace(to_dict=lambda validate: spec))


@cache
def best(name):
    return gridrl.solve(gridrl.preset(name))


def words(drawing):
    return [mark["text"] for mark in drawing.all("text")]
