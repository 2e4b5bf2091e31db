"""Marks and labels to draw over a world, gathered into tables."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd

from gridrl.charts import palette

ALWAYS = {"first": 0.0, "last": 1e9}  # the frames in which a row is drawn
NUMBERED_PAIRS = 9  # of a queue


def frames_shown(table: pd.DataFrame) -> dict[str, Any]:
    """Its columns `first` and `last`, with whatever is missing filled in."""
    return {
        key: np.nan_to_num(np.full(len(table), table.get(key, end), float), nan=end)
        for key, end in ALWAYS.items()
    }


class Overlay:
    # Each table's columns, with their defaults. Sizes and widths are in cells. `least` is the
    # smallest cell, in pixels, on which a row is drawn. A label's negative size is in pixels.
    fields: ClassVar[dict[str, dict[str, Any]]] = {
        "marks": {
            "shape": "circle", "size": 0.3, "angle": 0.0, "fill": "transparent",
            "stroke": "transparent", "opacity": 1.0, "least": 0.0,
        },
        "labels": {
            "text": "", "size": 0.0, "colour": palette.INK, "dx": 0.0, "dy": 0.0, "least": 0.0,
        },
    }  # fmt: skip

    def __init__(self) -> None:
        self.rows: dict[str, list[dict[str, Any]]] = {name: [] for name in self.fields}

    def add(self, table: str, at: complex, **fields: Any) -> None:
        """`at` is x + yi."""
        self.rows[table].append({"x": at.real, "y": at.imag} | fields)

    def limit(self, **fields: float) -> None:
        """Sets a field, such as the `first` or `last` frame, of all that has been drawn."""
        self.rows = {name: [row | fields for row in rows] for name, rows in self.rows.items()}

    def tables(self, *under: "Overlay") -> dict[str, Any]:
        """This overlay, drawn on top of others."""
        tables = {}
        for name, fields in self.fields.items():
            rows = [row for overlay in (*under, self) for row in overlay.rows[name]]
            tables[name] = {
                key: np.array([row.get(key, default) for row in rows], type(default))
                for key, default in ({"x": 0.0, "y": 0.0} | fields | ALWAYS).items()
            }
        return tables
