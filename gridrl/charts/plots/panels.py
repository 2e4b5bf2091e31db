"""Heatmaps of states that are named by two numbers: the values, the policy, or each action's Q."""

from typing import Any

import numpy as np

from gridrl.charts import palette
from gridrl.charts.plots.boards import EVERY_SHEET
from gridrl.charts.plots.scene import PlotScene
from gridrl.charts.plots.spec import PANELS
from gridrl.wording import number
from gridrl.worlds.base import State
from gridrl.worlds.names import Name, text_of
from gridrl.worlds.tables.layout import is_number, is_pair

SIDE_BY_SIDE = 3  # more panels than these get a menu


def action_looks(actions: tuple[Name, ...]) -> list[dict[str, str]]:
    """Numbers get a scale that diverges around 0. Words get a colour each, and their initial."""
    if len(actions) > 2 and all(map(is_number, actions)):
        top = max(map(abs, actions))
        hues = [(palette.MORE if a > 0 else palette.FEWER, abs(a / top) ** 0.75) for a in actions]
        names, fills = [number(a, 6) for a in actions], [palette.tint(*hue) for hue in hues]
        shorts = [name * (name != "0") for name in names]
    else:
        names, fills = list(map(text_of, actions)), palette.ACTIONS * len(actions)
        initials = [name[0].upper() for name in names]
        shorts = [initial * (initials.count(initial) == 1) for initial in initials]
    looks = zip(names, shorts, fills, strict=False)
    return [{"name": name, "short": short, "fill": fill} for name, short, fill in looks]


class PanelScene(PlotScene):
    kind = PANELS

    def _arrange(self) -> None:
        states = self.world.nonterminal
        rests = list(dict.fromkeys(state[2:] for state in states))
        named = [place for place in self._place if is_pair(place) and place[2:] in rests]
        self._ups, self._acrosses = (sorted({place[part] for place in named}) for part in (0, 1))
        w, h = 1 / len(self._acrosses), 1 / len(self._ups)
        for place in named:
            x, y = self._acrosses.index(place[1]) + 0.5, self._ups.index(place[0]) + 0.5
            self._at[self._place[place]] = complex(x * w, 1 - y * h)
            self._panel[self._place[place]] = rests.index(place[2:])
        self._titles = list(map(self._title, rests))
        self.params |= {"box_w": w, "box_h": h}

    def _title(self, rest: tuple[Name, ...]) -> str:
        words = [("no", "yes")[part] if isinstance(part, bool) else str(part) for part in rest]
        axes = [f"{axis}: " for axis in self._axes[2:]] + [""] * len(rest)
        return ", ".join(axis + word for axis, word in zip(axes, words, strict=False))

    def _spot(self, state: State, action: str) -> dict[str, Any]:
        """It is moved to its action's sheet only if Q is drawn, which is not yet known."""
        return {"action": self.world.action_names.index(action)} if action else {}

    def _sheets(self) -> list[str]:
        if len(self._estimates):
            title = self.params["scale_title"]
            if self.params["of_states"]:
                return [title]
            for row in (*self.rows["dots"], *self.rows["tags"]):
                row["sheet"] = row.get("action", row["sheet"])
            return [f"{title.split()[-1]}({action})" for action in self.world.action_names]
        valued = "v0" in self._columns and self.params.get("numbers", True)
        sheets = [self.params["scale_title"]] if valued else []
        self.params |= {
            "value_sheet": valued - 1,
            "policy_sheet": len(sheets) if self._has_policy else -1,
        }
        return sheets + ["Policy"] * self._has_policy or [self._subject]

    def _draw(self) -> dict[str, Any]:
        titles = self._titles
        for sheet, subject in enumerate(self._sheets()):
            for panel, title in enumerate(titles):
                text = " · ".join(filter(None, [subject, title]))
                self.add("boards", 0.5 + 0.5j, sheet=sheet, panel=panel, text=text)
        for panel in range(len(titles)):
            for upright, numbers in ((True, self._ups), (False, self._acrosses)):
                places = (np.arange(len(numbers)) + 0.5) / len(numbers)
                texts, places = list(map(str, numbers)), 1 - places if upright else places
                self._ticks(texts, places, upright, sheet=EVERY_SHEET, panel=panel)
        self.params |= {"axis_titles": [*self._axes, "", ""][:2], "panels": len(titles)}
        if len(titles) > SIDE_BY_SIDE:  # it opens on the state that is outlined
            menu = {"input": "select", "name": "Panel", "options": list(range(len(titles)))}
            first = next((row["panel"] for row in self.rows["boxes"] if row["stroke"]), 0)
            self.params |= {
                "panels": 1,
                "panel": {"value": first, "bind": menu | {"labels": titles}},
            }
        self.params["actions"] = action_looks(self.world.actions) * self._has_policy
        self.params["bottom"] = 36 + 22 * self._has_policy
        (s, a, policy), rows, slots = self._policy_table(), self._estimates, self.world.slots
        sheets = {"sheet": rows.action.to_numpy(np.int16)}
        return {
            "states": self._states(),
            "policy": self._placed(slots[s]) | policy | {"a": a.astype(np.int16)},
            "estimates": self._estimate_table(rows) | self._placed(slots[rows.state]) | sheets,
        }
