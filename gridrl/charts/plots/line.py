"""States along one number: a curve of their values, over a mark for each action of the policy."""

from math import ceil, floor, log10
from typing import Any

import numpy as np

from gridrl.charts import palette
from gridrl.charts.layers import INFINITE
from gridrl.charts.palette import LegendEntry
from gridrl.charts.plots.boards import EVERY_SHEET, LAST_SHEET
from gridrl.charts.plots.scene import PlotScene
from gridrl.charts.plots.spec import LINE
from gridrl.mdp.model import Array
from gridrl.wording import number
from gridrl.worlds.base import State
from gridrl.worlds.tables.layout import is_number

ALL_NAMED = 12  # with more states or actions, an axis has round numbers


def round_numbers(low: float, high: float) -> Array:
    """A few, evenly spaced, from at most `low` to at least `high`."""
    rough = (high - low or 1) / 5
    power = 10.0 ** floor(log10(rough))
    step = next(n * power for n in (1, 2, 5, 10) if n * power >= rough * 0.999)
    first = floor(low / step + 1e-6)
    return step * np.arange(first, max(first + 1, ceil(high / step - 1e-6)) + 1)


class Axis:
    """Names from 0 to 1: numbers by their size, and words in their order."""

    def __init__(self, names: Any) -> None:
        numeric = all(map(is_number, names))
        sizes = np.array(names if numeric else range(len(names)), float)
        low, high = sizes.min(), sizes.max()
        step = max(np.diff(np.sort(sizes)).min(initial=high - low or 1), (high - low) / 200)
        self.room = step / (high - low + step)  # of one name
        self.places = (sizes - low + step / 2) / (high - low + step)
        self.ticks = list(map(str, names)), self.places
        if numeric and self.room < 1 / ALL_NAMED:
            marked = [n for n in round_numbers(low, high) if low <= n <= high]
            self.ticks = (
                [number(n, 6) for n in marked],
                np.interp(marked, np.sort(sizes), np.sort(self.places)),
            )


class LineScene(PlotScene):
    kind = LINE

    def _arrange(self) -> None:
        numbers = list(filter(is_number, self._place))
        self._across, self._up = Axis(numbers), Axis(self.world.actions)
        self._at[[self._place[place] for place in numbers]] = self._across.places + 0.5j
        self.params |= {"box_w": self._across.room, "box_h": 1, "action_h": self._up.room}

    def legend(self) -> list[LegendEntry]:
        return [*super().legend(), LegendEntry(palette.UPDATED, "An action that is allowed")]

    def _spot(self, state: State, action: str) -> dict[str, Any]:
        if not action or not self.world.model.has_choice.any():
            return {}
        return {
            "y": 1 - self._up.places[self.world.action_names.index(action)],
            "sheet": LAST_SHEET,
        }

    def _value_axis(self, title: str, *drawn: Any) -> None:
        """The first sheet. It includes 0, and all that is drawn on it."""
        span = [self.params.get(end, 0) for end in ("span_low", "span_high")]
        values = np.concatenate([[0, *span], *drawn])
        values = values[abs(values) < INFINITE]
        marked = round_numbers(values.min(), values.max())
        pad = (marked[-1] - marked[0]) * 0.04
        low, high = marked[0] - pad, marked[-1] + pad
        self.params |= {"value_sheet": 0, "low": low, "high": high, "scale_title": ""}
        self.add("boards", 0.5 + 0.5j, sheet=0, text=title)
        self._ticks([number(n, 3) for n in marked], (high - marked) / (high - low), True)

    def _draw(self) -> dict[str, Any]:
        rows, slots, title = self._estimates, self.world.slots, self.params.get("scale_title", "")
        (s, a, policy), of_states = self._policy_table(), self.params.get("of_states")
        if of_states or ("v0" in self._columns and self.params.get("numbers", True)):
            values = [column for name, column in self._columns.items() if name[0] == "v"]
            self._value_axis(title, rows.q, *values)
        sheet = len(self.rows["boards"])
        if self._has_policy or not sheet:
            subject = "Policy" if self._has_policy else self._subject or "Actions"
            subject = f"{title} of each action" if len(rows) else subject
            self.add("boards", 0.5 + 0.5j, sheet=sheet, text=subject)
            self._ticks(self._up.ticks[0], 1 - self._up.ticks[1], True, sheet=sheet)
            self.params |= {"policy_sheet": sheet, "always_scaled": bool(len(rows))}
            self.params["numbers"] = bool(len(rows))
            self.params["margin"] = 46 if all(map(is_number, self.world.actions)) else 72
            if not (self._has_policy or len(rows)):
                s, a = np.nonzero(self.world.model.allowed & self._visible[slots, None])
                policy = {}
        self._ticks(*self._across.ticks, False, sheet=EVERY_SHEET)
        self.params["axis_titles"] = ["", *self._axes, ""][:2]
        self.params["stems"] = all(is_number(each) and each >= 0 for each in self.world.actions)

        def placed(s: Any, a: Any) -> dict[str, Array]:
            return self._placed(slots[s]) | {"y": (1 - self._up.places[a]).astype(np.float32)}

        return {
            "states": self._states(),
            "policy": placed(s, a) | policy,
            "estimates": self._estimate_table(rows) | placed(rows.state, rows.action),
        }
