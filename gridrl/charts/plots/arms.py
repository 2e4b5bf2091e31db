"""A world with one state: each action's mean reward, pulls, estimate and probability."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gridrl.charts import palette
from gridrl.charts.marks import Dot, During, Outcome, Tag
from gridrl.charts.overlay import ColumnTable, Row
from gridrl.charts.palette import LegendEntry
from gridrl.charts.plots.arm_spec import ARMS, FOOT
from gridrl.charts.plots.axes import Axis
from gridrl.charts.plots.scene import CENTRE, PlotScene
from gridrl.mdp.model import Array
from gridrl.worlds.base import AnyWorld, Move, State
from gridrl.worlds.tables.layout import ArmLayout

GOLDEN_RATIO = 0.618  # steps of this length, wrapped around at 1, spread points evenly
NUMBERS_ROOM = 0.06  # over the bars, as a share of the axis
TAG_ROOM = 0.12  # over a reward, likewise

# What the bars can mean, besides Q
PREFERENCE = "Preference H"
AVERAGE = "average pull"
PULLS = "Pulls"


class Pull(NamedTuple):
    action: int
    q: float  # the reward, named as the height of a bar is
    opacity: float


class ArmScene(PlotScene):
    kind = ARMS

    def __init__(self, world: AnyWorld, title: str, seen: set[State] | None) -> None:
        super().__init__(world, title, seen)
        self._axis = Axis(world.names.actions)
        self._pulls: list[Pull] = []
        self._rewards: list[tuple[Move, Tag, During]] = []
        self._centres[world.places.slots] = CENTRE
        self.params |= {"box_w": self._axis.room, "box_h": 1, "of_arms": True}

    def legend(self) -> list[LegendEntry]:
        band = "M-1.4,-.2H1.4V.2H-1.4Z"
        return [
            LegendEntry(palette.OPTIMAL_ROUTES, "The true mean, give or take one deviation", band),
            LegendEntry(palette.FLOOR, "A pull's reward", palette.ICONS["agent"], palette.ACCENT),
            LegendEntry(palette.HIGH, "The average of an arm's pulls"),
        ]

    def _can_show_routes(self) -> bool:
        return False

    # Marks

    def _action_fields(self, action: str) -> Row:
        a = self.world.names.actions.index(action)
        return {"x": self._axis.positions[a], "y": FOOT, "subplot": 0}

    def _draw_box(self, state: State, colour: str, during: During, filled: bool) -> None:
        """The only state needs no mark."""

    def _draw_dot(self, state: State, dot: Dot, during: During) -> None:
        """The only state needs no mark."""

    def _draw_tag(self, state: State, action: str, tag: Tag, during: During) -> None:
        """The state's own tag is at the foot of the board too."""
        look: Row = {"text": tag.text, "fill": tag.fill, "ink": tag.ink}
        self._put("tags", state, action, during, y=FOOT, subplot=0, **look)

    def _draw_move(self, move: Move, opacity: float, during: During, among_numbers: bool) -> None:
        """Among numbers, a pull is drawn only as its reward."""
        if not among_numbers:
            a = self.world.names.actions.index(move.action)
            self._pulls.append(Pull(a, move.reward, opacity))

    def _draw_reward(self, move: Move, tag: Tag, during: During) -> None:
        """Its height is known only when the axis is."""
        self._rewards.append((move, tag, during))

    def _draw_outcomes(
        self, state: State, action: str, outcomes: Sequence[Outcome], among_numbers: bool
    ) -> None:
        """An arm's rewards are drawn already, so the arm only needs an outline."""
        if action:
            self._put("boxes", state, action, stroke=palette.ACCENT, y=CENTRE.imag)

    # The figure

    def _draw_boards(self) -> dict[str, ColumnTable]:
        xs = self._axis.positions
        pulls = pd.DataFrame(self._pulls, columns=Pull._fields).astype({"action": int, "q": float})
        meaning, bars = self._bars(pulls)
        means, deviations = self._true_rewards()
        # A blindfold hides the true means. Preferences and counts are not on the scale of rewards.
        shows_means = self._seen is None and meaning not in (PREFERENCE, PULLS)
        if not shows_means:
            means = np.full(len(xs), np.nan)
            deviations = np.full(len(xs), np.nan)

        title = self._title(meaning, shows_means)
        if len(self._values) and bars.empty and not self._has_policy:
            self.params["own_number"] = True  # the state's value is written on the board
            title = self.params["scale_title"]
        self.params["bar_meaning"] = meaning
        if meaning == PULLS:
            self.params["whole"] = True
            self.params["bar_meaning"] = "pulls:"

        if self.params.get("decimals", 0) > 0:
            del self.params["decimals"]  # an arm has room for only the usual three digits

        drawn: list[ArrayLike] = [bars.q, pulls.q, means - deviations, means + deviations]
        headroom = 0 if bars.empty else NUMBERS_ROOM
        has_reward_axis = meaning not in (PREFERENCE, PULLS)
        if self._rewards and has_reward_axis:
            drawn.append([move.reward for move, _, _ in self._rewards])
            headroom += TAG_ROOM
        self._add_value_board(title, *drawn, headroom=headroom)
        if has_reward_axis:
            self._put_rewards()
        else:
            for move, tag, during in self._rewards:
                self._draw_tag(move.state, move.action, tag, during)
        self._add_x_ticks(self._axis.tick_texts, self._axis.tick_positions)
        self.params["axis_titles"] = ["", self._axis_name(0, default="Arm")]
        policy = self._policy_rows()
        return {
            "arms": self._arm_table(means, deviations),
            "pulls": self._pull_table(pulls),
            "policy": policy.columns | {"x": xs[policy.actions]},
            "estimates": self._estimate_table(bars) | {"x": xs[bars.action]},
        }

    def _put_rewards(self) -> None:
        """A dot at each reward's height, under its tag."""
        low = self.params["low"]
        high = self.params["high"]
        for move, tag, during in self._rewards:
            y = (high - move.reward) / (high - low)
            look: Row = {"text": tag.text, "fill": tag.fill, "ink": tag.ink}
            self._put("dots", move.state, move.action, during, y=y, size=0.4, opacity=1)
            self._put("tags", move.state, move.action, during, y=y, **look)

    def _bars(self, pulls: pd.DataFrame) -> tuple[str, pd.DataFrame]:
        """What the bars mean, if any, and their rows, with the columns that estimates have."""
        if len(self._estimates):
            return self.params["scale_title"], self._estimates
        if len(pulls):
            averages = pulls.groupby("action", as_index=False).q.mean()
            return AVERAGE, averages.assign(state=0, best=False)
        if len(self._action_values):
            return "Q", self._action_value_bars()
        return "", self._estimates

    def _action_value_bars(self) -> pd.DataFrame:
        frames = []
        for frame, by_state in enumerate(self._action_values):
            q = by_state[0]
            is_best = q == np.fmax.reduce(q)
            columns = {"state": 0, "action": range(len(q)), "q": q, "best": is_best, "first": frame}
            frames.append(pd.DataFrame(columns))
        bars = pd.concat(frames)
        if len(frames) > 1:
            bars["last"] = bars["first"] + 1
        return bars

    def _title(self, meaning: str, shows_means: bool) -> str:
        if meaning == PULLS:
            return "Pulls of each arm"
        if meaning == AVERAGE:
            return "Each pull's reward, and each arm's average"
        parts = []
        if meaning:
            parts.append(f"bars: {meaning}")
        if shows_means and (meaning or self._has_policy):
            parts.append("lines: true means")
        if self._has_policy:
            parts.append("shaded: chosen")
        title = " · ".join(parts) or "the reward of a pull"
        return title[0].upper() + title[1:]

    def _true_rewards(self) -> tuple[Array, Array]:
        """The mean of each action's reward, and its standard deviation."""
        layout = ArmLayout.of(self.world)
        return layout.means, layout.deviations

    def _arm_table(self, means: Array, deviations: Array) -> ColumnTable:
        world = self.world
        [state] = world.nonterminal
        return {
            "state": np.full(len(means), world.names.of(state)),
            "action": np.array(world.names.actions),
            "x": self._axis.positions,
            "mean": means,
            "spread": deviations,
            "panel": np.zeros(len(means), int),
        }

    def _pull_table(self, pulls: pd.DataFrame) -> ColumnTable:
        """An arm's pulls are scattered across the arm, so that equal rewards all show."""
        actions = pulls.action.to_numpy()
        earlier_pulls = pulls.groupby("action").cumcount().to_numpy()
        scatter = (earlier_pulls * GOLDEN_RATIO + 0.5) % 1 - 0.5
        return {
            "action": actions,
            "q": pulls.q.to_numpy(),
            "opacity": pulls.opacity.to_numpy(float),
            "x": self._axis.positions[actions] + scatter * self._axis.room * 0.6,
        }
