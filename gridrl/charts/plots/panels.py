"""Heatmaps of states that are named by two numbers: the values, the policy, or each action's Q.

A name's first number goes up and its second across. The rest of the name chooses a panel.
"""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from gridrl.charts import palette
from gridrl.charts.layers import INFINITE
from gridrl.charts.overlay import ColumnTable, Row
from gridrl.charts.plots.boards import EVERY_SUBPLOT
from gridrl.charts.plots.panel_spec import PANELS
from gridrl.charts.plots.scene import PlotScene
from gridrl.mdp.model import Array
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.names import Name, text_of
from gridrl.worlds.tables.layout import is_number, is_pair

SIDE_BY_SIDE = 3  # more panels than these get a menu
LONGEST_AT_SIDE = 9  # letters in a title or an action's name that stands right of the boards
MOST_AT_SIDE = 3  # actions in a key that stands there


def action_looks(actions: Sequence[Name]) -> list[Row]:
    """Each action's `name` in the key, its `short` text in a cell, and its `fill`."""
    if len(actions) > 2 and all(map(is_number, actions)):
        return _number_looks(actions)
    return _word_looks([text_of(action) for action in actions])


def _number_looks(actions: Sequence[float]) -> list[Row]:
    """A scale of colours that diverges around 0, which is pale: a bare board looks unknown."""
    largest = max(abs(action) for action in actions)
    looks: list[Row] = []
    for action in actions:
        name = number(action, 6)
        hue = palette.MORE if action > 0 else palette.FEWER
        fill = palette.tint(hue, abs(action / largest) ** 0.75)
        short = "" if action == 0 else name
        looks.append({"name": name, "short": short, "fill": fill})
    return looks


def _word_looks(names: Sequence[str]) -> list[Row]:
    """A colour for each, and an initial unless two actions share it."""
    initials = [name[0].upper() for name in names]
    looks: list[Row] = []
    for name, initial, fill in zip(names, initials, cycle(palette.ACTIONS)):
        is_unique = initials.count(initial) == 1
        short = initial if is_unique else ""
        looks.append({"name": name, "short": short, "fill": fill})
    return looks


def _middles(count: int) -> Array:
    """The middles of so many equal parts of the line from 0 to 1."""
    return (np.arange(count) + 0.5) / count


class PanelScene(PlotScene):
    kind = PANELS

    def __init__(self, world: AnyWorld, title: str, seen: set[State] | None) -> None:
        super().__init__(world, title, seen)
        panel_keys = list(dict.fromkeys(state[2:] for state in world.nonterminal))
        drawn = [place for place in world.places if is_pair(place) and place[2:] in panel_keys]
        self._panel_titles = [self._panel_title(key) for key in panel_keys]
        self._row_numbers = sorted({place[0] for place in drawn})
        self._column_numbers = sorted({place[1] for place in drawn})

        width = 1 / len(self._column_numbers)
        height = 1 / len(self._row_numbers)
        self.params["box_w"] = width
        self.params["box_h"] = height
        for place in drawn:
            up = (self._row_numbers.index(place[0]) + 0.5) * height
            across = (self._column_numbers.index(place[1]) + 0.5) * width
            index = self._place_index[place]
            self._centres[index] = complex(across, 1 - up)
            self._panels[index] = panel_keys.index(place[2:])

    def _panel_title(self, key: tuple[Name, ...]) -> str:
        """Such as "usable ace: yes". The key is what follows the two numbers in a state's name."""
        phrases = []
        for index, part in enumerate(key, 2):
            word = str(part)
            if isinstance(part, bool):
                word = "yes" if part else "no"
            axis = self._axis_name(index)
            phrases.append(f"{axis}: {word}" if axis else word)
        return ", ".join(phrases)

    def answer(self, state: State, action: str, text: str) -> None:
        """On its cell. Above the cell, it would seem to belong to the next row."""
        look: Row = {"text": text, "fill": palette.ACCENT, "ink": palette.PAPER}
        self._put("tags", state, action, centred=True, **look)

    def _action_fields(self, action: str) -> Row:
        """The mark belongs on its action's subplot if Q is drawn, which is not yet known."""
        return {"action": self.world.names.actions.index(action)}

    def _draw_boards(self) -> dict[str, ColumnTable]:
        subjects = self._arrange_subplots()
        for subplot, subject in enumerate(subjects):
            for panel, title in enumerate(self._panel_titles):
                self._add_board(subject, subplot, panel, title)
        self._add_axes()
        self._arrange_panels()
        if self._has_policy:
            looks = action_looks(self.world.actions)
            self.params["actions"] = looks
            self.params["action_letters"] = max(len(str(look["short"])) for look in looks)
        self.params["side_room"] = self._side_room(subjects)
        self.params["one_panel"] = len(self._panel_titles) == 1
        if len(self._changes):
            self._colour_by_last_sweep()

        slots = self.world.places.slots
        rows = self._policy_rows()
        policy = self._positions(slots[rows.states]) | rows.columns
        policy["a"] = rows.actions.astype(np.int16)
        estimates = self._estimate_table(self._estimates)
        estimates |= self._positions(slots[self._estimates.state])
        estimates["subplot"] = self._estimates.action.to_numpy(np.int16)
        return {"policy": policy, "estimates": estimates}

    def _side_room(self, subjects: Sequence[str]) -> int:
        """The pixels that the subplots' titles and the key need at the side, or 0 to go without."""
        if len(subjects) == 1 or self.params["panels"] == 1:
            return 0
        names = [look["name"] for look in self.params.get("actions", [])]
        longest = max(len(text) for text in [*subjects, *names])
        if longest > LONGEST_AT_SIDE or len(names) > MOST_AT_SIDE:
            return 0
        return 4 + 7 * longest

    def _colour_by_last_sweep(self) -> None:
        """Sweeps start from 0. A scale that reached down to 0 would leave the answer one colour."""
        last = self._values[-1]
        finite = last[abs(last) < INFINITE]
        if len(finite):
            self.values(self._values, (float(finite.min()), float(finite.max())))

    def _arrange_subplots(self) -> list[str]:
        """Decides what each subplot shows, and gives the subplots' titles."""
        if self._shows_state_estimates:
            return [self.params["scale_title"]]
        if len(self._estimates):
            self._move_marks_to_their_actions()
            symbol = self.params["scale_title"].split()[-1]  # the H of "Preference H"
            return [f"{symbol}({action})" for action in self.world.names.actions]

        titles: list[str] = []
        if self._shows_values:
            self.params["value_subplot"] = len(titles)
            titles.append(self.params["scale_title"])
        if self._has_policy:
            self.params["policy_subplot"] = len(titles)
            titles.append("Policy")
        return titles or [self._subject]

    def _move_marks_to_their_actions(self) -> None:
        for mark in self._overlay.rows["dots"] + self._overlay.rows["tags"]:
            if "action" in mark:
                mark["subplot"] = mark["action"]

    def _add_axes(self) -> None:
        rows = [str(row) for row in self._row_numbers]
        columns = [str(column) for column in self._column_numbers]
        for panel in range(len(self._panel_titles)):
            self._add_y_ticks(rows, 1 - _middles(len(rows)), EVERY_SUBPLOT, panel)
            self._add_x_ticks(columns, _middles(len(columns)), panel)
        self.params["axis_titles"] = [self._axis_name(0), self._axis_name(1)]

    def _arrange_panels(self) -> None:
        """Side by side, or one at a time. A menu opens on the panel of the first outlined state."""
        titles = self._panel_titles
        if len(titles) <= SIDE_BY_SIDE:
            self.params["panels"] = len(titles)
            return
        outlined = [box["panel"] for box in self._overlay.rows["boxes"] if "stroke" in box]
        options = list(range(len(titles)))
        menu = {"input": "select", "name": "Panel", "options": options, "labels": titles}
        self.params["panels"] = 1
        self.params["panel"] = {"value": outlined[0] if outlined else 0, "bind": menu}
