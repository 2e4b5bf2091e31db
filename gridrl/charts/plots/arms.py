"""A world with one state: for each action its mean reward, its pulls, its estimate and its odds."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np
import pandas as pd

from gridrl.charts import palette
from gridrl.charts.palette import LegendEntry
from gridrl.charts.plots.boards import EVERY_SHEET
from gridrl.charts.plots.line import Axis, LineScene
from gridrl.charts.plots.spec import ARMS
from gridrl.mdp.model import Array
from gridrl.worlds.base import Move, State, Transition
from gridrl.worlds.tables.world import MDP


class ArmScene(LineScene):
    kind = ARMS

    def _arrange(self) -> None:
        self._across = Axis(self.world.action_names)
        self._at[self.world.slots] = 0.5 + 0.5j
        self._pulls: list[tuple[int, float, float]] = []  # each with its reward and its opacity
        self._q: Sequence[Array] = ()
        self.params |= {"box_w": self._across.room, "box_h": 1, "of_arms": True}

    def legend(self) -> list[LegendEntry]:
        band, dot = "M-1.4,-.2H1.4V.2H-1.4Z", palette.ICONS["agent"]
        return [
            LegendEntry(palette.OPTIMAL_ROUTES, "The true mean, give or take one deviation", band),
            LegendEntry(palette.FLOOR, "A pull's reward", dot, palette.ACCENT),
            LegendEntry(palette.HIGH, "The average of an arm's pulls"),
        ]

    def action_values(self, frames: Sequence[Array]) -> None:
        self._q = frames

    def optimal_routes(self, optimum: Any) -> None:
        """There is nowhere to go."""

    def _spot(self, state: State, action: str) -> dict[str, Any]:
        x = self._across.places[self.world.action_names.index(action)] if action else 0.5
        return {"x": x, "y": 0.93, "sheet": 0}

    def _put(self, table: str, state: State, action: str = "", **fields: Any) -> None:
        """The only state needs no mark."""
        if action or table == "tags":
            super()._put(table, state, action, **fields)

    def move(self, move: Move, opacity: float = 1.0, **fields: Any) -> None:
        self._pulls.append((self.world.action_names.index(move.action), move.reward, opacity))

    def chances(
        self, state: State, chances: Mapping[State, float], action: int | None = None
    ) -> None:
        if action is not None:
            self._put("boxes", state, self.world.action_names[action], stroke=palette.ACCENT, y=0.5)

    def branches(self, state: State, transitions: Sequence[Transition], action: int) -> None:
        self.chances(state, {}, action)

    def _rewards(self) -> tuple[Array, Array]:
        """Each action's mean and deviation."""
        rows, means = cast(MDP, self.world).rows, self.world.model.rewards[:, 0]
        squares = (rows.reward - means[rows.action]) ** 2
        squares += 0 if rows.deviation is None else rows.deviation**2
        return means, np.sqrt(np.bincount(rows.action, rows.probability * squares, len(means)))

    def _bars(self, pulls: pd.DataFrame) -> tuple[str, pd.DataFrame]:
        """Their title, and their rows as for `estimates`."""
        if len(self._estimates):
            return self.params["scale_title"], self._estimates
        if len(pulls):
            means = pulls.groupby("action", as_index=False).q.mean()
            return "Rewards, and their averages", means.assign(state=0, best=False)
        frames = [
            pd.DataFrame(
                {
                    "action": range(q.size),
                    "q": q[0],
                    "best": q[0] == np.fmax.reduce(q[0]),
                    "first": k,
                }
            )
            for k, q in enumerate(self._q)
        ]
        if not frames:
            return "Reward", self._estimates
        rows = pd.concat(frames).assign(state=0)
        return "Q", rows.assign(last=rows["first"] + 1) if len(frames) > 1 else rows

    def _draw(self) -> dict[str, Any]:
        x, names = self._across.places, self.world.action_names
        pulls = pd.DataFrame(self._pulls, columns=["action", "q", "opacity"]).astype(
            {"action": int, "q": float}
        )
        (title, rows), (means, spread) = self._bars(pulls), self._rewards()
        if self._seen is not None or title.startswith("Preference"):
            means = spread = np.full(len(x), np.nan)
        elif self._has_policy:
            title = f"{'Q' if len(rows) else 'Policy'} · lines: true means · shaded: chosen"
        elif len(rows) and not len(pulls):
            title += " · lines: true means"
        if "v0" in self._columns and not (len(rows) or self._has_policy):  # the state's own number
            self.params["own_number"] = True
            title = self.params["scale_title"]
        self._value_axis(title, rows.q, pulls.q, means - spread, means + spread)
        self._ticks(*self._across.ticks, False, sheet=EVERY_SHEET)
        self.params["axis_titles"] = ["", *self._axes, "Action"][:2]
        _, a, policy = self._policy_table()
        scatter = (pulls.groupby("action").cumcount() * 0.618 + 0.5) % 1 - 0.5
        arms = {"state": [self.world.name(self.world.nonterminal[0])] * len(x), "action": names}
        return {
            "states": self._states(),
            "arms": arms | {"x": x, "mean": means, "spread": spread, "panel": [0] * len(x)},
            "pulls": pulls.assign(x=x[pulls.action] + scatter * self._across.room * 0.6),
            "policy": policy | {"x": x[a]},
            "estimates": self._estimate_table(rows) | {"x": x[rows.action]},
        }
