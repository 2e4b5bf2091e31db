"""A scene's results as one part of a list: short texts of actions, and chips of estimates."""

from collections.abc import Mapping
from textwrap import wrap

import numpy as np

from gridrl.charts.figure import Figure
from gridrl.charts.named import list_sizes
from gridrl.charts.named.list_figure import ListableFigure, Part
from gridrl.charts.named.scene import NamedScene, settled_frame
from gridrl.charts.overlay import ColumnTable
from gridrl.mdp.model import Array
from gridrl.wording import counted
from gridrl.worlds.base import State

MOST_CHIPS = 6  # in a row. A chip is a small box with an estimate.
CHIP_BUDGET = 16_000  # for the whole list
TIE_LETTERS = 26  # tied actions that need more letters are counted. The tooltip names them.
OFFER_LETTERS = 40  # in each of the two lines of a state's actions


class ListableScene(NamedScene):
    """A scene whose results can be one part of a list."""

    def chances(
        self, state: State, chances: Mapping[State, float], action: int | None = None
    ) -> None:
        """A counted model lumps all ends together. If only one end is near, it gets their share."""
        rest = 1 - sum(chances.values())
        if action is None and chances and rest > 1e-9:
            ends = self._ends_after(state)
            if len(ends) == 1:
                chances = {**chances, ends.pop(): rest}
        super().chances(state, chances, action)

    def _ends_after(self, state: State) -> set[State]:
        """The terminal states that are one step away."""
        ends = set()
        for action in self.world.model.actions[self.world.places.state_index[state]]:
            for transition in self.world.transitions(state, action):
                if transition.next_state is None:
                    ends.add(transition.arrival)
        return ends

    def _listable(self, figure: Figure) -> Figure:
        return ListableFigure(**vars(figure), part=self._part)

    def _part(self) -> Part:
        states = self._state_table()
        states.pop("optimal", None)  # a list shows no routes
        states["index"] = np.arange(len(self._names), dtype=np.int32)
        named = zip(states["state"], states["start"], strict=True)
        labels = [list_sizes.name_label(name, is_start) for name, is_start in named]
        states["label"] = np.array(labels, object)
        if self.world.model.has_choice.any():
            states |= self._action_columns()
        row_height = list_sizes.row_height(self.world)
        action_letters = max(map(len, self.world.names.actions))
        return Part(self.title, self._settings(), states, self._chips(), row_height, action_letters)

    def _action_columns(self) -> ColumnTable:
        columns: ColumnTable = {}
        for frame, weights in enumerate(self._weights[: settled_frame(self._weights) + 1]):
            columns[f"b{frame}"] = self._in_words(weights, self._choice_in_brief)
        for frame, mistakes in enumerate(self._mistakes):
            columns[f"c{frame}"] = self._in_words(mistakes.right, self._choice_in_brief)
            columns[f"k{frame}"] = self.world.places.view(mistakes.costly)
        if len(self._weights) == 0 and len(self._estimates) == 0:
            is_visible = self._visible[self.world.places.slots]
            offered = self.world.model.allowed & is_visible[:, None]
            columns["offered"] = self._in_words(offered, self._offer_in_brief)
        return columns

    def _choice_in_brief(self, percent: Array) -> str:
        text = self._choice_in_words(percent)
        count = np.count_nonzero(percent)
        if count > 1 and len(text) > TIE_LETTERS:
            return f"{count} actions tie"
        return text

    def _offer_in_brief(self, percent: Array) -> str:
        lines = wrap(self._choice_in_words(percent), OFFER_LETTERS)
        if len(lines) > 2:
            return counted(int(np.count_nonzero(percent)), "action")
        return "\n".join(lines)

    def _pairs_with_chips(self, most: int) -> Array:
        """By (state, action): each state's highest estimates, and any that is highlighted."""
        estimates = self._estimates
        s = estimates.state.to_numpy()
        a = estimates.action.to_numpy()
        shape = self.world.model.allowed.shape
        highest = np.full(shape, -np.inf)  # over all the frames
        np.maximum.at(highest, (s, a), np.nan_to_num(estimates.q.to_numpy(), nan=-1e308))
        ranks = (-highest).argsort(kind="stable").argsort()  # 0 for a state's highest

        has_chip = np.zeros(shape, bool)
        has_chip[s, a] = ranks[s, a] < most
        if "colour" in estimates:
            is_highlighted = estimates.colour != ""
            has_chip[s[is_highlighted], a[is_highlighted]] = True
        return has_chip

    def _chips(self) -> ColumnTable:
        """The estimates. A row is divided into `slots`, and each chip has its own `slot`."""
        most = int(np.clip(CHIP_BUDGET // self.world.model.n_states, 1, MOST_CHIPS))
        has_chip = self._pairs_with_chips(most)
        shown = self._estimates[has_chip[self._estimates.state, self._estimates.action]]
        s = shown.state.to_numpy()
        a = shown.action.to_numpy()
        counts = has_chip.sum(axis=1)
        fewest_slots = min(most, counts.max())  # so that the chips of most rows line up
        places = self.world.places.slots[s].astype(np.int32)
        return self._estimate_table(shown) | {
            "index": places,
            "slot": (has_chip.cumsum(axis=1)[s, a] - 1).astype(np.int16),
            "slots": counts.clip(min=fewest_slots)[s].astype(np.int16),
        }
