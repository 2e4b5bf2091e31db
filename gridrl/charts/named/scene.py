"""What graphs, lists and plots share: a table of states, and a table of estimates.

`states` has a row for each of the world's places, in order. Its column `state` is the place's name.
These columns are for frame 3:

    v3  the value
    d3  the value's change
    m3  whether the state is outlined
    t3  the visits in an episode, as a percentage up to 100
    a3  the policy's actions, in words
    r3  the right actions in words, where the policy's are wrong

The `a` columns end at the frame `settled`, as the policy is the same from there on.

`estimates` has `state` and `action` by name, and `q`, for the frames from `first` to before `last`.
A row with a `colour` only highlights its entry.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from gridrl.charts import template
from gridrl.charts.figure import Caption, Figure, Spec
from gridrl.charts.layers import INFINITE
from gridrl.charts.mistakes import ALMOST_ONE
from gridrl.charts.named.list_sizes import marked_starts
from gridrl.charts.overlay import Column, ColumnTable, frames_shown
from gridrl.charts.scene import Scene
from gridrl.exact.chains import Chain
from gridrl.mdp.model import Array
from gridrl.worlds.base import AnyWorld, State

NAMED_ACTIONS = 6  # the most tied actions that are listed by name
ON_ROUTE = 0.05  # the visits in an episode that put a state on a policy's routes


def distinct_rows(table: Array) -> tuple[Array, Array]:
    """The distinct rows of a table of bytes, and for every row, its index among those."""
    # With each row as one value, this is far quicker than np.unique along an axis.
    keys = np.ascontiguousarray(table).view(f"V{table.shape[1]}").ravel()
    _, firsts, indices = np.unique(keys, return_index=True, return_inverse=True)
    return table[firsts], indices


def settled_frame(frames: Sequence[Array]) -> int:
    """The first of the frames from which nothing changes any more."""
    for frame in reversed(range(1, len(frames))):
        if not np.array_equal(frames[frame], frames[frame - 1]):
            return frame
    return 0


class NamedScene(Scene):
    def __init__(self, world: AnyWorld, title: str, seen: set[State] | None) -> None:
        super().__init__(world, title, seen)
        self._place_index = {place: index for index, place in enumerate(world.places)}
        # These three arrays are by place.
        self._names = np.array(list(map(world.names.of, world.places)), object)
        self._visible = np.array([seen is None or place in seen for place in world.places])
        self._is_start = marked_starts(world)

    @property
    def _weights(self) -> Sequence[Array]:
        """For each frame, how strongly each (state, action) is chosen."""
        return self._probabilities if len(self._probabilities) else self._arrows

    @property
    def _has_policy(self) -> bool:
        return len(self._weights) > 0 and bool(self.world.model.has_choice.any())

    @property
    def _shows_values(self) -> bool:
        return len(self._values) > 0 and self._optimal_policy is None

    @property
    def _shows_state_estimates(self) -> bool:
        """In a world with no choices, the estimate of a state's only action is the state's."""
        if len(self._estimates) == 0:
            return False
        return self._estimates_are_of_states or not self.world.model.has_choice.any()

    def _filled(
        self,
        kind: template.Template,
        data: Mapping[str, ColumnTable | pd.DataFrame],
        captions: Sequence[Caption],
        opening: int,
        on_canvas: bool = False,
    ) -> Figure:
        settings = self._settings()
        return template.filled(kind, self.title, settings, data, captions, opening, on_canvas)

    def _settings(self) -> Spec:
        return self.params | {
            "settled": settled_frame(self._weights),
            "of_states": self._shows_state_estimates,
            "travel_colour": self._travel_colour,
        }

    def _state_table(self) -> ColumnTable:
        world = self.world
        is_state = world.places.view(np.ones(len(world.nonterminal), bool))
        table: ColumnTable = {
            "state": np.where(self._visible, self._names, "?"),
            "hidden": ~self._visible,
            "start": self._is_start & self._visible,
            "terminal": ~is_state & self._visible,
        }
        if world.model.has_choice.any():
            changing = self._weights[: settled_frame(self._weights) + 1]
            for frame, weights in enumerate(changing):
                table[f"a{frame}"] = self._in_words(weights)
            for frame, mistakes in enumerate(self._mistakes):
                table[f"r{frame}"] = self._in_words(mistakes.right)
        for frame, values in enumerate(self._values):
            table[f"v{frame}"] = world.places.view(values)
        for frame, changes in enumerate(self._changes):
            table[f"d{frame}"] = world.places.view(changes)
        for frame, outlined in enumerate(self._outlined):
            if outlined.any():  # the browser is slow to read a wide table
                table[f"m{frame}"] = world.places.view(outlined)
        for frame, policy in enumerate(self._travelling):
            percent = (100 * self._visits(policy)).astype(np.uint8)
            table[f"t{frame}"] = world.places.view(percent)
        if self.shows_travel and self._optimal_policy is not None:
            table["optimal"] = world.places.view(self._visits(self._optimal_policy) >= ON_ROUTE)
        return table

    def _visits(self, policy: Array) -> Array:
        """Each state's visits in an episode, up to 1."""
        return Chain(self.world.model, policy).visits(ALMOST_ONE).clip(0, 1)

    def _in_words(self, weights: Array, words: Callable[[Array], str] | None = None) -> Column:
        """Each place's likeliest actions, with their probability if that is less than 1."""
        top = weights.max(axis=1, keepdims=True)
        percent = np.where(weights == top, (100 * top).round(), 0).astype(np.uint8)
        choices, indices = distinct_rows(self.world.places.view(percent))
        words = words or self._choice_in_words
        texts = [words(choice) for choice in choices]
        return pd.Categorical(texts)[indices]

    def _choice_in_words(self, percent: Array) -> str:
        """`percent` is by action, with 0 for the actions that are not chosen."""
        names = [self.world.names.actions[a] for a in np.flatnonzero(percent).tolist()]
        text = ", ".join(names[:NAMED_ACTIONS])
        if len(names) > NAMED_ACTIONS:
            text += f" and {len(names) - NAMED_ACTIONS} more"
        if 0 < percent.max() < 100:
            text += f" ({percent.max()}%)"
        return text

    def _estimate_table(self, estimates: pd.DataFrame) -> ColumnTable:
        places = self.world.places.slots[estimates.state]
        actions = pd.Index(self.world.names.actions)
        return {
            "state": pd.Categorical.from_codes(places, pd.Index(self._names)),
            "action": pd.Categorical.from_codes(estimates.action, actions),
            "q": estimates.q.to_numpy().clip(-INFINITE, INFINITE),
            "best": estimates.best.to_numpy(),
            "colour": pd.Categorical(estimates.get("colour", [""] * len(estimates))),
            **frames_shown(estimates),
        }
