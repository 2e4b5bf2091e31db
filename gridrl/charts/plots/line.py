"""States along one number: a curve of their values, over a mark for each action of the policy."""

import numpy as np

from gridrl.charts import palette
from gridrl.charts.overlay import ColumnTable, Row
from gridrl.charts.palette import LegendEntry
from gridrl.charts.plots.axes import Axis
from gridrl.charts.plots.boards import LAST_SUBPLOT
from gridrl.charts.plots.line_spec import LINE
from gridrl.charts.plots.scene import PlotScene, PolicyRows
from gridrl.mdp.model import Array
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.tables.layout import is_number

# The room left of the plot for the actions' names, in pixels
NUMBER_MARGIN = 46
WORD_MARGIN = 72


class LineScene(PlotScene):
    kind = LINE

    def __init__(self, world: AnyWorld, title: str, seen: set[State] | None) -> None:
        super().__init__(world, title, seen)
        numbers = [place for place in world.places if is_number(place)]
        self._state_axis = Axis(numbers)
        self._action_axis = Axis(world.actions)
        self._action_ys = 1 - self._action_axis.positions  # the first action is at the bottom
        places = [self._place_index[place] for place in numbers]
        self._centres[places] = self._state_axis.positions + 0.5j
        self.params["box_w"] = self._state_axis.room
        self.params["box_h"] = 1
        self.params["action_h"] = self._action_axis.room

    def legend(self) -> list[LegendEntry]:
        return [*super().legend(), LegendEntry(palette.UPDATED, "An action that is allowed")]

    def answer(self, state: State, action: str, text: str) -> None:
        """A state's tag keeps its value, as the axis of values is not yet known."""
        look: Row = {"text": text, "fill": palette.ACCENT, "ink": palette.PAPER}
        s = self.world.places.state_index.get(state)
        if self._shows_values and not action and s is not None:
            look["value"] = self._values[-1][s]
        self._put("tags", state, action, **look)

    def _move_tags_to_the_curve(self) -> None:
        low = self.params["low"]
        high = self.params["high"]
        for tag in self._overlay.rows["tags"]:
            value = float(tag.get("value", np.nan))
            if low <= value <= high:
                tag["y"] = (high - value) / (high - low)

    def _action_fields(self, action: str) -> Row:
        if not self.world.model.has_choice.any():
            return {}
        a = self.world.names.actions.index(action)
        return {"y": self._action_ys[a], "subplot": LAST_SUBPLOT}

    def _draw_boards(self) -> dict[str, ColumnTable]:
        world = self.world
        estimates = self._estimates
        title = self.params.get("scale_title", "")
        has_value_board = self._shows_values or self._shows_state_estimates
        if has_value_board:
            self._add_value_board(title, estimates.q, *self._values)
            self._move_tags_to_the_curve()
        if self._has_policy or not has_value_board:
            self._add_action_board(title, subplot=1 if has_value_board else 0)
        self._add_x_ticks(self._state_axis.tick_texts, self._state_axis.tick_positions)
        self.params["axis_titles"] = ["", self._axis_name(0)]
        # Actions that are amounts, such as stakes, stand on stems.
        self.params["stems"] = all(is_number(action) and action >= 0 for action in world.actions)

        has_results = has_value_board or self._has_policy or len(estimates) > 0
        policy = self._policy_rows() if has_results else self._allowed_actions()
        estimate_positions = self._pair_positions(
            estimates.state.to_numpy(), estimates.action.to_numpy()
        )
        return {
            "policy": self._pair_positions(policy.states, policy.actions) | policy.columns,
            "estimates": self._estimate_table(estimates) | estimate_positions,
        }

    def _add_action_board(self, estimate_title: str, subplot: int) -> None:
        """The board whose y axis has the actions."""
        has_estimates = len(self._estimates) > 0
        if has_estimates:
            title = f"{estimate_title} of each {self.world.names.action_noun}"
        elif self._has_policy:
            title = "Policy"
        else:
            title = self._subject or "Actions"
        self._add_board(title, subplot)
        axis = self._action_axis
        self._add_y_ticks(axis.tick_texts, 1 - axis.tick_positions, subplot)

        are_numbers = all(map(is_number, self.world.actions))
        self.params["margin"] = NUMBER_MARGIN if are_numbers else WORD_MARGIN
        self.params["policy_subplot"] = subplot
        # Only estimates are coloured, so only they need the colour scale.
        self.params["numbers"] = has_estimates
        self.params["always_scaled"] = has_estimates

    def _allowed_actions(self) -> PolicyRows:
        is_visible = self._visible[self.world.places.slots]
        s, a = np.nonzero(self.world.model.allowed & is_visible[:, None])
        return PolicyRows(s, a, {})

    def _pair_positions(self, s: Array, a: Array) -> ColumnTable:
        positions = self._positions(self.world.places.slots[s])
        positions["y"] = self._action_ys[a].astype(np.float32)
        return positions
