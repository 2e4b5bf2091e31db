"""What a graph and a list share: a table of states, and one of estimates.

`states` has a row for each of the world's places, in order. `state` is its name. In frame 3,
`v3` is its value, `d3` its change, `a3` the policy's actions in words, `r3` the right actions where
those are wrong, and `t3` the visits in an episode, as a percentage up to 100.
The policy's words end at the frame `settled`, as they are the same from there on.

`estimates` has `state` and `action` by name, and `q`, for the frames from `first` to before `last`.
A row with a `colour` only highlights its entry.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gridrl.charts import palette
from gridrl.charts.layers import INFINITE
from gridrl.charts.mistakes import ALMOST_ONE, Mistakes, mistakes
from gridrl.charts.overlay import frames_shown
from gridrl.charts.palette import Span
from gridrl.charts.scene import BaseScene
from gridrl.exact.chains import Chain
from gridrl.experiments.results import Result
from gridrl.mdp.model import Array, evenly
from gridrl.worlds.base import AnyWorld, State

NAMED_ACTIONS = 6  # of those that tie
ON_ROUTE = 0.05  # the visits in an episode that put a state on a policy's routes
_NO_ESTIMATES = pd.DataFrame({"state": 0, "action": 0, "q": 0.0, "best": False}, index=[])


def _settled_frame(frames: Sequence[Array]) -> int:
    """The first of the frames from which nothing changes any more."""
    for frame in reversed(range(1, len(frames))):
        if not np.array_equal(frames[frame], frames[frame - 1]):
            return frame
    return 0


class NamedScene(BaseScene):
    def __init__(self, world: AnyWorld, title: str, seen: set[State] | None) -> None:
        super().__init__(world, title, seen)
        self._place = {place: index for index, place in enumerate(world.places)}
        self._names = np.array(list(map(world.name, world.places)), object)
        self._visible = np.array([seen is None or place in seen for place in world.places])
        # A world that may start anywhere has no start to mark.
        starts = world.model.start > 0
        self._is_start = world.view(starts & (not starts.all() or len(starts) == 1))
        self._weights: Sequence[Array] = ()  # how strongly each (state, action) is chosen
        self._mistakes: Sequence[Mistakes] = ()
        self._estimates = _NO_ESTIMATES

    def worlds(self, frames: Sequence[AnyWorld]) -> None:
        """A table is the same in every frame."""

    def _add_column(self, prefix: str, frames: Iterable[Array]) -> None:
        for frame, by_state in enumerate(frames):
            self._columns[f"{prefix}{frame}"] = self.world.view(by_state)

    def arrows(
        self, frames: Sequence[Array], marked: Sequence[Array] = (), colour: str = palette.MARKED
    ) -> None:
        self.probabilities(frames)
        for frame, by_state in enumerate(marked):
            if by_state.any():  # the browser is slow to read a wide table
                self._columns[f"m{frame}"] = self.world.view(by_state)
        self.params["mark_colour"] = colour

    def probabilities(self, frames: Sequence[Array]) -> None:
        self._weights = frames
        self.params["settled"] = _settled_frame(frames)

    def mistakes(self, frames: Sequence[Mistakes]) -> None:
        self._mistakes = frames

    def _visits(self, policy: Array) -> Array:
        return Chain(self.world.model, policy).visits(ALMOST_ONE).clip(0, 1)

    def policy(
        self,
        policies: Sequence[Array],
        arrows: Sequence[Array],
        colour: str,
        optima: Sequence[Result] = (),
    ) -> None:
        self.arrows(arrows)
        self._add_column("t", ((100 * self._visits(each)).astype(np.uint8) for each in policies))
        self.params["travel_colour"] = colour
        judged = zip(policies, arrows, optima, strict=False)
        self.mistakes([mistakes(self.world, *frame) for frame in judged])

    def optimal_routes(self, optimum: Result) -> None:
        """Shades their states in place of the values."""
        visits = self._visits(evenly(optimum.by_state.arrows))
        self._columns["optimal"] = self.world.view(visits >= ON_ROUTE)
        self.params["numbers"] = False

    def estimates(
        self, table: pd.DataFrame, span: Span, title: str, of_states: bool = False
    ) -> None:
        self._estimates = table
        self._colour_scale(span, title)
        self.params["of_states"] = of_states or not self.world.model.has_choice.any()

    def _in_words(self, weights: Array) -> Any:
        """Each place's likeliest actions, with their probability if that was given."""
        top = weights.max(axis=1, keepdims=True)
        percent = self.world.view(((weights == top) * (100 * top).round()).astype(np.uint8))
        rows = np.ascontiguousarray(percent).view(f"V{percent.shape[1]}").ravel()
        _, first, alike = np.unique(rows, return_index=True, return_inverse=True)
        texts = []
        for row in percent[first]:
            names = [self.world.action_names[a] for a in np.flatnonzero(row).tolist()]
            more = f" and {len(names) - NAMED_ACTIONS} more" * (len(names) > NAMED_ACTIONS)
            share = f" ({row.max()}%)" if 0 < row.max() < 100 else ""
            texts.append(", ".join(names[:NAMED_ACTIONS]) + more + share)
        return pd.Categorical(texts)[alike]

    def _state_table(self) -> dict[str, Any]:
        table = {
            "state": np.where(self._visible, self._names, "?"),
            "hidden": ~self._visible,
            "start": self._is_start & self._visible,
            "terminal": self.world.view(np.ones(len(self.world.nonterminal), bool)) < self._visible,
        }
        if self.world.model.has_choice.any():
            changing = self._weights[: self.params.get("settled", 0) + 1]
            table |= {f"a{k}": self._in_words(each) for k, each in enumerate(changing)}
            table |= {f"r{k}": self._in_words(each.right) for k, each in enumerate(self._mistakes)}
        return table | self._columns

    def _estimate_table(self, rows: pd.DataFrame) -> dict[str, Any]:
        actions = pd.Index(self.world.action_names)
        return {
            "state": pd.Categorical.from_codes(self.world.slots[rows.state], pd.Index(self._names)),
            "action": pd.Categorical.from_codes(rows.action, actions),
            "q": rows.q.to_numpy().clip(-INFINITE, INFINITE),
            "best": rows.best.to_numpy(),
            "colour": pd.Categorical(rows.get("colour", [""] * len(rows))),
        } | frames_shown(rows)
