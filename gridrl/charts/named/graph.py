"""One graph to draw: circles for states, dots for actions, and an edge for each outcome."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gridrl.charts import palette, template
from gridrl.charts.figure import Caption, Figure
from gridrl.charts.named.graph_spec import COSTLY, GRAPH, RIGHT, VALUE_DROP, WRONG
from gridrl.charts.named.scene import NamedScene
from gridrl.charts.overlay import NUMBERED_PAIRS, Overlay
from gridrl.charts.palette import LegendEntry
from gridrl.mdp.model import Array
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld, Move, State, Transition
from gridrl.worlds.tables.curves import arrowhead
from gridrl.worlds.tables.lettering import extent, wrapped
from gridrl.worlds.tables.routing import LABEL_SIZE, NAME_SIZE, TAG, Choice, Graph, Route


def _curve(points: Array) -> str:
    return "M{}C{} {} {}".format(*(f"{z.real:.3f},{z.imag:.3f}" for z in points.tolist()))


def _polygon(corners: Sequence[complex]) -> str:
    return palette.polygon([(z.real, z.imag) for z in corners])


def _box(centre: complex, half: complex) -> str:
    return _polygon([centre + z for z in (half, -half.conjugate(), -half, half.conjugate())])


def _columns(rows: Sequence[dict[str, Any]], *names: str) -> dict[str, Array]:
    return {name: np.array([row[name] for row in rows]) for name in names}


class GraphScene(NamedScene, Overlay):
    fields = Overlay.fields | {
        "bands": {"shape": "", "colour": palette.ACCENT, "width": 0.16, "opacity": 1.0}
    }

    def __init__(self, world: AnyWorld, title: str, seen: set[State] | None) -> None:
        super().__init__(world, title, seen)
        self._graph: Graph = world.layout.graph
        self._place[None] = len(world.places)  # the end with no name
        self._taken: set[tuple[Choice, int]] = set()  # the curves that a move has gone along
        self._tagged: list[int] = []  # the places that have a tag where a value would go

    def legend(self) -> list[LegendEntry]:
        dot, model = palette.ICONS["agent"], self.world.model
        entries = [LegendEntry(palette.FLOOR, "The agent", dot, palette.ACCENT)]
        if model.has_choice.any():
            entries.append(LegendEntry(palette.FLOOR, "An action", dot))
        edge = "An outcome: its probability unless that is 1, and its reward"
        entries.append(LegendEntry(palette.FLOOR, edge, palette.ICONS["head"]))
        return entries + [LegendEntry(palette.WALL, "A terminal state")] * model.can_end

    # Where things are

    def _centre(self, state: State) -> complex:
        return self._graph.centres[self._place[state]]

    def _routes(self, state: State, action: str | None) -> list[tuple[Choice, Route]]:
        """Those of one action, or of all."""
        names, place = self.world.action_names, self._place[state]
        return [
            (choice, route)
            for choice, route in self._graph.routes.items()
            if choice.state == place and (not action or action == names[choice.action])
        ]

    def _ways(self, state: State, action: str | None, to: State) -> list[tuple[Choice, Route, int]]:
        """Each with the number of its curve to that state. A given move may have none."""
        return [
            (choice, route, index)
            for choice, route in self._routes(state, action)
            for index, (target, _) in enumerate(choice.outcomes, 1)
            if target == self._place[to]
        ]

    def _band(self, state: State, action: str | None, to: State, **fields: Any) -> None:
        for choice, route, index in self._ways(state, action, to):
            self._taken |= {(choice, 0), (choice, index)}
            self.add("bands", 0, shape="".join(map(_curve, route.curves[[0, index]])), **fields)

    def _under_name(self, state: State) -> complex:
        """Moves a state's name up, and gives the place below it."""
        self._tagged.append(self._place[state])
        return self._centre(state) + (VALUE_DROP + 0.03) * 1j

    def _tag(self, at: complex, text: str) -> None:
        self.add("marks", at, shape=palette.ICONS["tag"], size=0.56, fill=palette.ACCENT)
        size = min(0.22, 0.58 / extent(text).real)
        self.add("labels", at, text=text, size=size, colour=palette.PAPER)

    # Marks

    def mark(self, state: State, **fields: Any) -> None:
        self.add("marks", self._graph.badges[self._place[state]], **fields)

    def outline(self, state: State, colour: str = palette.ACCENT, **fields: Any) -> None:
        shape = "circle" if state in self.world.index else "square"
        self.add("marks", self._centre(state), shape=shape, size=1.04, stroke=colour, **fields)

    def shade(self, state: State) -> None:
        self.add("marks", self._centre(state), size=1, fill=palette.ACCENT, opacity=0.3)

    def agent(self, state: State) -> None:
        self.outline(state)
        self._is_start[self._place[state]] = False  # the agent takes the place of its S
        self.mark(state, size=0.32, fill=palette.ACCENT, stroke=palette.PAPER)

    def move(self, move: Move, **fields: Any) -> None:
        self._band(move.state, move.action, move.arrival, **fields)

    step = move

    def reward_tag(self, move: Move, **fields: Any) -> None:
        """Over its edge's label."""
        text = number(move.reward, 3, "+")
        for choice, route, index in self._ways(move.state, move.action, move.arrival)[:1]:
            half = extent(choice.texts[index][0]) * LABEL_SIZE / 2 + 0.04 + 0.03j
            at, look = route.labels[index], {"size": 2, "fill": palette.REWARD}
            self.add("marks", at, shape=_box(0, half), **look, **fields)
            self.add("labels", at, text=text, size=LABEL_SIZE, **fields)

    def answer(self, state: State, action: str, text: str) -> None:
        """A number on its action's dot, or else in its state."""
        dots = [
            route.dot for choice, route in self._routes(state, action) if action and choice.name
        ]
        self._tag(dots[0] if dots else self._under_name(state), text)

    def chances(
        self, state: State, chances: Mapping[State, float], action: int | None = None
    ) -> None:
        """Bands as wide as they are likely, and in each next state its probability."""
        name = None if action is None else self.world.action_names[action]
        for to, chance in chances.items():
            self._band(state, name, to, width=0.08 + 0.14 * chance)
            self._tag(self._under_name(to), number(chance, 2))
        self.outline(state)

    def branches(self, state: State, transitions: Sequence[Transition], action: int) -> None:
        for probability, arrival, _, next_state in transitions:
            name = self.world.action_names[action]
            self._band(state, name, arrival, width=0.08 + 0.14 * probability)
            if next_state is not None:
                self.outline(next_state, palette.ROLES["goal"])
        self.outline(state)

    def queue(self, pairs: Sequence[tuple[State, str]], **fields: Any) -> None:
        for place, (state, action) in enumerate(pairs[:NUMBERED_PAIRS], 1):
            at = self._routes(state, action)[0][1].dot + TAG.conjugate()
            self.add("marks", at, size=0.24, fill=palette.MARKED, **fields)
            self.add("labels", at, text=str(place), size=0.17, colour=palette.PAPER, **fields)

    # The tables

    def _states(self) -> dict[str, Any]:
        table, centres = self._state_table(), self._graph.centres
        if len(centres) > len(self._names):
            end: dict[str, Any] = {"state": "", "terminal": True}
            for name, column in table.items():
                column = np.asarray(column)
                blank = "" if column.dtype == object else column.dtype.type(0)
                table[name] = np.append(column, end.get(name, blank))
        valued = "v0" in table and self.params.get("numbers", True)
        numbered = (valued or self.params.get("of_states", False)) & ~table["terminal"]
        numbered[self._tagged] = True
        labels = [wrapped(name or "end", 10) for name in table["state"]]
        sizes = np.array(list(map(extent, labels)))
        # Above a number, a name has a shorter chord of the circle.
        room = np.where(numbered, 0.76 + 0.34j, 0.86 + 0.5j)
        room -= 0.1 * (sizes.imag > 2) * ~table["terminal"]
        size = np.minimum(room.real / sizes.real, room.imag / sizes.imag).clip(max=0.28)
        look = {"label": np.array(labels), "size": size, "raised": 0.17 * numbered}
        return table | look | {"x": centres.real, "y": centres.imag}

    def _policy_columns(self, rows: Sequence[dict[str, Any]]) -> dict[str, Array]:
        """For each row's action: its weight, how it is judged, and how often its state is met."""
        place, a = (np.array([row["choice"][part] for row in rows], int) for part in (0, 1))
        s, model = np.searchsorted(self.world.slots, place), self.world.model
        weights = self._weights if model.has_choice.any() else ()
        columns = {
            f"a{k}": np.where(model.has_choice[s], each[s, a], 1.0)
            for k, each in enumerate(weights)
        }
        for k, (wrong, right, costly) in enumerate(self._mistakes):
            hinted = right[s, a] & (self._weights[k][s, a] < 0.5)
            judged = np.where(wrong[s, a], np.where(costly[s], COSTLY, WRONG), RIGHT * hinted)
            columns[f"w{k}"] = judged.astype(np.int8)
        return columns | {
            name: each[place] for name, each in self._columns.items() if name[0] == "t"
        }

    def _edges(self) -> dict[str, Array]:
        """Blind, only those that were taken, and no probabilities."""
        rows, is_blind = [], self._seen is not None
        for choice, route in self._graph.routes.items():
            for index, (curve, at) in enumerate(zip(route.curves, route.labels, strict=True)):
                is_known = (choice, index) in self._taken
                if (
                    not is_blind
                    or is_known
                    or (not index and choice.name and self._visible[choice.state])
                ):
                    rows.append({
                        "choice": choice, "path": _curve(curve), "x": at.real, "y": at.imag,
                        "head": _polygon(arrowhead(curve).tolist()) if index else "",
                        "label": "" if is_blind else choice.texts[index][0] * bool(index),
                    })  # fmt: skip
        return _columns(rows, "path", "head", "label", "x", "y") | self._policy_columns(rows)

    def _actions(self) -> dict[str, Array]:
        rows, names = [], [*self._names, "the end"]
        for choice, (dot, _, (at, *_)) in self._graph.routes.items():
            if choice.name and self._visible[choice.state]:
                outcomes = "; ".join(f"to {names[to]}: {text}" for to, text in choice.outcomes)
                rows.append({
                    "choice": choice, "state": names[choice.state], "label": choice.name,
                    "action": self.world.action_names[choice.action],
                    "outcomes": outcomes.replace("\n", " or ") if self._seen is None else "unknown",
                    "x": dot.real, "y": dot.imag, "label_x": at.real, "label_y": at.imag,
                    "target": _box(dot, TAG) + _box(at, extent(choice.name) * NAME_SIZE / 2),
                })  # fmt: skip
        fields = "state", "action", "label", "outcomes", "x", "y", "label_x", "label_y", "target"
        return _columns(rows, *fields) | self._policy_columns(rows)

    def figure(self, *, captions: Sequence[Caption] = (), opening: int = -1) -> Figure:
        rows, graph = self._estimates, self._graph
        for badge in graph.badges[np.flatnonzero(self._is_start & self._visible)]:
            self.add("marks", badge, size=0.25, fill=palette.INK, stroke=palette.PAPER)
            self.add("labels", badge + 0.01j, text="S", size=0.17, colour=palette.PAPER, least=36)
        places = self.world.slots[rows.state]
        at = graph.centres[places]
        if not self.params.get("of_states"):
            dots = {choice[:2]: route.dot for choice, route in graph.routes.items()}
            at = np.array([dots[pair] for pair in zip(places, rows.action, strict=True)], complex)
        data = self.tables() | {
            "states": self._states(),
            "actions": self._actions(),
            "edges": self._edges(),
            "estimates": self._estimate_table(rows) | {"x": at.real, "y": at.imag},
        }
        settings = self.params | {"rows": graph.size.imag, "columns": graph.size.real}
        return template.filled(GRAPH, self.title, settings, data, captions, opening)
