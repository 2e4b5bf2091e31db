"""What the scenes of all layouts share. Their arrays are by state, with one for each frame."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from gridrl.charts import palette
from gridrl.charts.layers import INFINITE
from gridrl.charts.palette import Span
from gridrl.experiments.results import Result
from gridrl.mdp.model import Array, evenly
from gridrl.worlds.base import AnyWorld, State


class BaseScene(ABC):
    def __init__(self, world: AnyWorld, title: str, seen: set[State] | None) -> None:
        super().__init__()
        self.world, self.title, self._seen = world, title, seen
        self.params: dict[str, Any] = {}
        self.may_be_clicked = True  # if not, a large plot goes on a canvas, which is quicker
        self._columns: dict[str, Any] = {}  # of the table that has a row for each place

    @abstractmethod
    def _add_column(self, prefix: str, frames: Iterable[Array]) -> None:
        """A column for each frame, named by the prefix and the frame's number."""

    @abstractmethod
    def policy(
        self,
        policies: Sequence[Array],
        arrows: Sequence[Array],
        colour: str,
        optima: Sequence[Result] = (),
    ) -> None:
        """For each frame, a policy's arrows over a band where it travels, and its mistakes."""

    def optimum(self, optima: Sequence[Result]) -> None:
        """As `policy`, where the band follows all the tied actions alike."""
        arrows = [optimum.by_state.arrows for optimum in optima]
        self.policy(list(map(evenly, arrows)), arrows, palette.OPTIMUM)

    def verdict(self, phrases: Sequence[str], colour: str) -> None:
        """What the title goes on to say, and the colour that its subject has elsewhere."""
        self.params |= {"verdict": list(phrases), "own_colour": colour}
        self.may_be_clicked = False

    def values(self, frames: Sequence[Array], span: Span, title: str = "Value") -> None:
        """The values in each frame. NaN is drawn as unknown."""
        self._add_column("v", (values.clip(-INFINITE, INFINITE) for values in frames))
        self.params["whole"] = all((np.isnan(g) | (g == g.round())).all() for g in frames)
        self._colour_scale(span, title)

    def action_values(self, frames: Sequence[Array]) -> None:  # noqa: B027
        """The Q behind each frame's values. Only a world with one state has room for it."""

    def _colour_scale(self, span: Span, title: str) -> None:
        low, high = span
        if low < 0 < high:  # one side may be stretched, but only so far
            domain = [min(low, -high / 3), 0, max(high, -low / 3)]
        else:  # one sign: start a little way into that side's colour
            room = max(abs(low), abs(high)) if high - low < 1e-9 * abs(high) else high - low
            room = room or 1.0
            near = max(0, low - room / 4) if low >= 0 else min(0, high + room / 4)
            # The other colour is kept out of reach, so that orange always means a loss.
            domain = [-1e30, near, max(high, near + room)]
            if low < 0:
                domain = [min(low, near - room), near, 1e30]
        low = low if abs(low) > 1e-4 * abs(high) else 0  # or the scale's label is all zeros
        self.params |= {"domain": domain, "span_low": low, "span_high": high, "scale_title": title}

    def changes(self, frames: Sequence[Array]) -> None:
        self._add_column("d", (change.clip(-INFINITE, INFINITE) for change in frames))
