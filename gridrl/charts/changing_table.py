"""A learner's table as it changes from frame to frame of one episode."""

from math import isnan

import numpy as np
import pandas as pd

from gridrl.charts.frames import Frame
from gridrl.charts.grids import estimate_rows
from gridrl.experiments.replay import Replay, Update

# The columns state, action, q, best, first and colour. `first` is the first frame that has the row.
EstimateRow = tuple[int, int, float, bool, int, str]


class ChangingTable:
    """Gathers the rows to draw: a row for each entry, and another whenever its state changes."""

    def __init__(self, replay: Replay, of_preferences: bool, earlier: list[Frame]) -> None:
        """The table starts as the `earlier` frames left it."""
        self.replay = replay
        self.world = replay.world
        self.of_preferences = of_preferences
        self.values = replay.before.table.copy()
        self._known = replay.before.known.copy()
        for frame in earlier:
            self._apply(frame)
        rows = estimate_rows(self.world, self.values, self._known)
        self._start = rows.assign(first=0.0, colour="")
        self._changes: list[EstimateRow] = []
        self._highlights: list[EstimateRow] = []

    def entry(self, update: Update) -> tuple[int, int] | None:
        """The row s and the column a that an update changes.

        None for a critic's update, and for a state that the world no longer has.
        """
        is_critics = self.of_preferences and update.table == "V"
        if is_critics or update.state not in self.world.places.state_index:
            return None
        a = self.world.names.actions.index(update.action) if update.action else 0
        return self.world.places.state_index[update.state], a

    def play(self, frame: Frame, index: int) -> None:
        """Makes a frame's updates, and draws the new values from the frame `index` on."""
        for s in self._apply(frame):
            q = {a: value for a, value in enumerate(self.values[s].tolist()) if not isnan(value)}
            best = max(q.values(), default=None)
            for a, value in q.items():
                self._changes.append((s, a, value, value == best, index, ""))

    def _apply(self, frame: Frame) -> set[int]:
        """Makes a frame's updates, and returns the states that they changed."""
        changed = set()
        for update in frame.updates:
            entry = self.entry(update)
            if entry is None:
                continue
            s, a = entry
            states = [s]
            if self.replay.features is not None:
                moved = self.replay.moved(update)
                self.values[:, a] += moved
                states += np.flatnonzero(moved).tolist()
            elif update.table in ("Q", "V", "H"):
                self.values[s, a] += update.new - update.old
            else:  # an algorithm with two tables of its own acts on their mean
                self.values[s, a] += (update.new - update.old) / 2
            self._known[states] = True
            changed.update(states)
        return changed

    def highlight(self, s: int, a: int, colour: str, index: int) -> None:
        """Colours an entry, in the frame `index` only."""
        self._highlights.append((s, a, np.nan, False, index, colour))

    def rows(self) -> pd.DataFrame:
        """All rows, with a column `last`: the first frame that no longer has the row."""
        estimates = pd.concat([self._start, self._as_table(self._changes)], ignore_index=True)
        # A row is drawn until the next row of the same entry takes over.
        estimates["last"] = estimates.groupby(["state", "action"])["first"].shift(-1)
        highlights = self._as_table(self._highlights)
        highlights["last"] = highlights["first"] + 1
        return pd.concat([estimates, highlights], ignore_index=True)

    def _as_table(self, rows: list[EstimateRow]) -> pd.DataFrame:
        return pd.DataFrame(rows, columns=self._start.columns).astype(self._start.dtypes)
