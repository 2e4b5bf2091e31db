"""What the plots share. A plot has sheets, such as the values and the policy, on the same states.

A sheet has a board for each panel. On a board, x and y run from 0 at the top left to 1.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from gridrl.charts import palette, template
from gridrl.charts.figure import Caption, Figure
from gridrl.charts.mistakes import mistakes
from gridrl.charts.named.graph_spec import COSTLY, RIGHT, WRONG
from gridrl.charts.named.scene import NamedScene
from gridrl.charts.overlay import NUMBERED_PAIRS, Overlay
from gridrl.charts.palette import LegendEntry
from gridrl.charts.plots.boards import EVERY_SHEET
from gridrl.charts.plots.spec import JUDGEMENT_DIGITS, SHARE_DIGITS
from gridrl.experiments.results import Result
from gridrl.mdp.model import Array
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld, Move, State, Transition

MOST_TAGS = 4  # of next states
CANVAS_MARKS, CANVAS_STATES = 1000, 300  # with more of either, an SVG holds the page up
_BOARD = {"sheet": 0, "panel": 0}


def _as_digits(frames: Sequence[Array], digits: int) -> "pd.Categorical[str]":
    """One text for each row, with this many digits for each frame.

    The browser reads a table cell by cell, so a column for each frame would be slow.
    """
    rows = np.column_stack(frames).astype(np.uint8)
    keys = rows.view(f"V{len(frames)}").ravel()  # a row as one value, which is quick to sort
    _, first, alike = np.unique(keys, return_index=True, return_inverse=True)
    pattern = f"%0{digits}d" * len(frames)
    texts = [pattern % tuple(row) for row in rows[first].tolist()]
    return pd.Categorical.from_codes(alike, pd.Index(texts, dtype=str))


class PlotScene(NamedScene, Overlay):
    kind: ClassVar[template.Template]
    # A dot's size is in cells. A tick is drawn if a board's side has `least` pixels.
    fields: ClassVar = {
        "boards": _BOARD | {"text": ""},
        "ticks": _BOARD | {"text": "", "upright": False, "least": 0.0},
        "boxes": _BOARD | {"w": 0.0, "h": 0.0, "fill": "", "stroke": "", "opacity": 1.0},
        "dots": _BOARD | {"size": 0.5, "fill": palette.ACCENT, "opacity": 1.0},
        "tags": _BOARD | {"text": "", "fill": "", "ink": palette.INK, "least": 0.0},
    }

    def __init__(self, world: AnyWorld, title: str, seen: set[State] | None) -> None:
        super().__init__(world, title, seen)
        self._axes: tuple[str, ...] = getattr(world, "axes", ())
        self._subject = ""  # the title of a sheet that has no results
        # Each place's centre and panel. A terminal state with another kind of name has none.
        self._at = np.full(len(self._names), np.nan, complex)
        self._panel = np.zeros(len(self._names), np.int16)
        self._arrange()

    @abstractmethod
    def _arrange(self) -> None:
        """Sets the centres, and the size of a state's box as the parameters `box_w` and `box_h`."""

    @abstractmethod
    def _draw(self) -> dict[str, Any]:
        """Draws the boards and their axes, and gives the other tables."""

    def legend(self) -> list[LegendEntry]:
        agent = LegendEntry(palette.FLOOR, "The agent", palette.ICONS["agent"], palette.ACCENT)
        ends = any(map(self._is_drawn, set(self._place) - set(self.world.index)))
        return [agent] + [LegendEntry(palette.WALL, "A terminal state")] * ends

    def policy(
        self,
        policies: Sequence[Array],
        arrows: Sequence[Array],
        colour: str,
        optima: Sequence[Result] = (),
    ) -> None:
        """No band is drawn. A mistake's cost takes a linear solve, so a playback leaves it out."""
        self.arrows(arrows)
        weighed = policies[0] if len(policies) == 1 else None
        judged = zip(arrows, optima, strict=False)
        self.mistakes([mistakes(self.world, weighed, *frame) for frame in judged])

    def optimal_routes(self, optimum: Result) -> None:
        """The policy takes the room of the values."""
        self.params["numbers"] = False

    # Marks

    def _is_drawn(self, state: State) -> bool:
        return state in self._place and not np.isnan(self._at[self._place[state]])

    def _spot(self, state: State, action: str) -> dict[str, Any]:
        """The fields that move a mark from its state to one of its actions."""
        return {}

    def _put(self, table: str, state: State, action: str = "", **fields: Any) -> None:
        if self._is_drawn(state):
            place = self._place[state]
            board = {"sheet": EVERY_SHEET, "panel": int(self._panel[place])}
            size = {"w": self.params["box_w"], "h": self.params["box_h"]}
            self.add(table, self._at[place], **board | size | self._spot(state, action) | fields)

    def mark(self, state: State, size: float = 0.2, **fields: Any) -> None:
        self._put("dots", state, size=2 * size, **fields)

    def outline(self, state: State, colour: str = palette.ACCENT, **fields: Any) -> None:
        self._put("boxes", state, stroke=colour, **fields)

    def shade(self, state: State) -> None:
        self._put("boxes", state, fill=palette.ACCENT, opacity=0.4)

    def agent(self, state: State) -> None:
        self.outline(state)
        self._put("dots", state, size=0.7)

    def move(self, move: Move, **fields: Any) -> None:
        self._put("dots", move.state, move.action, size=0.4, **fields)

    def step(self, move: Move, **fields: Any) -> None:
        self._put("dots", move.state, move.action, size=0.3, **fields)
        if "last" in fields and move.arrival != move.state:
            self.outline(move.arrival, palette.ROLES["goal"], **fields)

    def reward_tag(self, move: Move, **fields: Any) -> None:
        text = number(move.reward, 3, "+")
        self._put("tags", move.state, move.action, text=text, fill=palette.REWARD, **fields)

    def answer(self, state: State, action: str, text: str, **fields: Any) -> None:
        look = {"fill": palette.ACCENT, "ink": palette.PAPER} | fields
        self._put("tags", state, action, text=text, **look)

    def queue(self, pairs: Sequence[tuple[State, str]], **fields: Any) -> None:
        for place, (state, action) in enumerate(pairs[:NUMBERED_PAIRS], 1):
            self.answer(state, action, str(place), fill=palette.MARKED, **fields)

    def chances(
        self, state: State, chances: Mapping[State, float], action: int | None = None
    ) -> None:
        """Next states are as dark as they are likely."""
        drawn = {to: chance for to, chance in chances.items() if self._is_drawn(to)}
        ending, top = sum(chances.values()) - sum(drawn.values()), max(drawn.values(), default=1)
        self._subject = "Next states" + f" · {ending:.0%} end" * (ending > 1e-9)
        for index, (to, chance) in enumerate(drawn.items()):
            self._put("boxes", to, fill=palette.MORE, opacity=chance / top)
            if len(drawn) <= MOST_TAGS:
                apart: Any = {"y": 0.2 + 0.1 * index} if self.params["box_h"] == 1 else {}
                self._put("tags", to, text=number(chance, 2), fill=palette.NEXT, **apart)
            elif chance >= 0.005:
                self._put("tags", to, text=f"{chance:.2f}".removeprefix("0"), least=22)
        self.outline(state)

    def branches(self, state: State, transitions: Sequence[Transition], action: int) -> None:
        """Dots with areas as the probabilities, which leave the values in sight."""
        top = max(each.probability for each in transitions)
        for probability, arrival, *_ in transitions:
            if probability > top / 20:
                size = 0.55 * (probability / top) ** 0.5
                self._put("dots", arrival, size=size, fill=palette.ROLES["goal"], sheet=0)
        self.outline(state)

    # The tables

    def _ticks(self, texts: Sequence[str], places: Any, upright: bool, **board: Any) -> None:
        """Evenly spaced labels. On a small board only every second, fifth or tenth is left."""
        room = len(texts) * (14 if upright else 6 + 7 * min(8, max(map(len, texts))))
        for index, (text, place) in enumerate(zip(texts, places, strict=True)):
            strides = (20, 10, 5) if len(texts) > 12 else (6, 3) if len(texts) == 10 else (4, 2)
            least = room / next((n for n in strides if index % n == 0), 1)
            at = place * 1j if upright else place + 1j
            self.add("ticks", at, text=text, upright=upright, least=least, **board)

    def _placed(self, places: Array) -> dict[str, Array]:
        at = self._at[places].astype(np.complex64)
        return {"x": at.real.copy(), "y": at.imag.copy(), "panel": self._panel[places]}

    def _states(self) -> dict[str, Any]:
        places = np.flatnonzero(~np.isnan(self._at))
        table = {name: column[places] for name, column in self._state_table().items()}
        return table | self._placed(places)

    def _policy_table(self) -> tuple[Array, Array, dict[str, "pd.Categorical[str]"]]:
        """The pairs that are ever drawn, with a percentage and a judgement for each frame."""
        allowed = self.world.model.allowed
        percentages = []
        for weights in self._weights:
            shares = weights * allowed / (weights * allowed).sum(axis=1, keepdims=True).clip(1e-9)
            percentages.append((100 * shares).round().clip(weights == 1).astype(np.int8))
        judgements = []
        for wrong, right, costly in self._mistakes:
            judged = np.where(wrong, np.where(costly, COSTLY, WRONG)[:, None], RIGHT * right)
            judgements.append(judged.astype(np.int8))
        is_drawn = np.any([np.zeros_like(allowed), *percentages, *judgements], axis=0)
        s, a = np.nonzero(allowed & is_drawn)
        columns = {}
        if percentages:
            columns["shares"] = _as_digits([each[s, a] for each in percentages], SHARE_DIGITS)
        if judgements:
            columns["judgements"] = _as_digits(
                [each[s, a] for each in judgements], JUDGEMENT_DIGITS
            )
        return s, a, columns

    @property
    def _has_policy(self) -> bool:
        return bool(len(self._weights) and self.world.model.has_choice.any())

    @property
    def _is_large(self) -> bool:
        model = self.world.model
        return bool(model.n_states > CANVAS_STATES or model.allowed.sum() > CANVAS_MARKS)

    def figure(self, *, captions: Sequence[Caption] = (), opening: int = -1) -> Figure:
        data = self._draw()
        self.params["sheets"] = 1 + max(row["sheet"] for row in self.rows["boards"])
        data |= self.tables()
        on_canvas = len(self._estimates) > CANVAS_MARKS
        # The picker needs an SVG's marks. It is never laid over a playback.
        if self._is_large and (captions or not self.may_be_clicked):
            on_canvas = True
        return template.filled(
            self.kind, self.title, self.params, data, captions, opening, on_canvas
        )
