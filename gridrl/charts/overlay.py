"""Marks and labels to draw over a world, gathered into tables."""

from collections.abc import Mapping
from typing import Union

import numpy as np
import pandas as pd

from gridrl.charts import palette
from gridrl.charts.marks import ALWAYS, CLEAR, During
from gridrl.mdp.model import Array

Field = float | str  # one entry of a table
Row = dict[str, Field]
Column = Union[Array, "pd.Categorical[str]"]  # pandas has this type only for a type checker
ColumnTable = dict[str, Column]  # far quicker to make than a data frame

# The columns of the tables that `layers.overlay_layers` draws, with their defaults. Sizes are in
# cells. `least` is the smallest cell, in pixels, on which a row is drawn.
MARKS_AND_LABELS: dict[str, Row] = {
    "marks": {
        "shape": "circle",
        "size": 0.3,
        "angle": 0.0,
        "fill": CLEAR,
        "stroke": CLEAR,
        "opacity": 1.0,
        "least": 0.0,
    },
    "labels": {
        "text": "",
        "size": 0.0,  # a negative size is in pixels
        "colour": palette.INK,
        "dx": 0.0,
        "dy": 0.0,
        "least": 0.0,
    },
}


def frames_shown(table: pd.DataFrame) -> dict[str, Array]:
    """The table's columns `first` and `last`. A row that has neither is shown in every frame."""
    columns = {}
    for name, default in ALWAYS._asdict().items():
        given = np.full(len(table), table.get(name, default), float)
        columns[name] = np.nan_to_num(given, nan=default)
    return columns


class Overlay:
    def __init__(self, defaults: Mapping[str, Row]) -> None:
        """`defaults` has each table's columns, apart from a row's position and frames."""
        self._defaults = defaults
        self.rows: dict[str, list[Row]] = {table: [] for table in defaults}

    def add(self, table: str, at: complex, during: During = ALWAYS, /, **fields: Field) -> None:
        """`at` is x + yi."""
        row: Row = {"x": at.real, "y": at.imag, "first": during.first, "last": during.last}
        self.rows[table].append(row | fields)

    def set_all(self, **fields: Field) -> None:
        """Sets fields, such as the `first` or `last` frame, in every row so far."""
        for rows in self.rows.values():
            for row in rows:
                row.update(fields)

    def tables(self, *under: "Overlay") -> dict[str, ColumnTable]:
        """This overlay, drawn on top of others."""
        tables = {}
        for table, defaults in self._defaults.items():
            rows = [row for overlay in (*under, self) for row in overlay.rows[table]]
            tables[table] = _columns(rows, {"x": 0.0, "y": 0.0} | defaults | ALWAYS._asdict())
        return tables


def _columns(rows: list[Row], defaults: Row) -> ColumnTable:
    """Each column has the type of its default, even when there are no rows."""
    columns: ColumnTable = {}
    for name, default in defaults.items():
        entries = [row.get(name, default) for row in rows]
        columns[name] = np.array(entries, type(default))
    return columns
