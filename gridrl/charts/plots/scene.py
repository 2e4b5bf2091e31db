"""What the plots share. A plot has subplots on the same states, such as the values and the policy.

A subplot has a board for each panel: a rectangle with axes. On a board, x and y run from 0 at the
top left to 1, and a position is x + yi.
"""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gridrl.charts import palette, template
from gridrl.charts.figure import Caption, Figure
from gridrl.charts.layers import INFINITE
from gridrl.charts.marks import ALWAYS, CLEAR, Dot, During, Outcome, Tag
from gridrl.charts.named.scene import NamedScene, distinct_rows
from gridrl.charts.overlay import Column, ColumnTable, Field, Overlay, Row
from gridrl.charts.palette import LegendEntry
from gridrl.charts.plots.axes import lengths_needed, round_numbers
from gridrl.charts.plots.boards import EVERY_SUBPLOT
from gridrl.charts.plots.spec import JUDGEMENT_DIGITS, SHARE_DIGITS, SOLID
from gridrl.mdp.model import Array
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld, Move, State

MOST_TAGS = 4  # with more next states, each has only a plain number
# With more marks or more states than these, an SVG holds the page up.
CANVAS_MARKS = 1000
CANVAS_STATES = 300
CENTRE = 0.5 + 0.5j  # of a board

# A dot's size is in cells. A tick is drawn if its side of the board has `least` pixels.
# A tag with no ink has the colour of the page's text. A tag with a fill stands above its position,
# unless it is `centred`.
_BOARD: Row = {"subplot": 0, "panel": 0}
_TABLES: dict[str, Row] = {
    "boards": _BOARD | {"text": "", "subject": "", "panel_title": ""},
    "ticks": _BOARD | {"text": "", "upright": False, "least": 0.0},
    "boxes": _BOARD | {"w": 0.0, "h": 0.0, "fill": "", "stroke": "", "opacity": 1.0},
    "dots": _BOARD | {"size": 0.5, "fill": palette.ACCENT, "opacity": 1.0},
    "tags": _BOARD | {"text": "", "fill": "", "ink": palette.INK, "least": 0.0, "centred": False},
}


class PolicyRows(NamedTuple):
    """The (state, action) pairs that are drawn in any frame, and the columns that describe them."""

    states: Array
    actions: Array
    columns: ColumnTable


def _as_digits(frames: Sequence[Array], digits: int) -> Column:
    """One text for each row, with this many digits for each frame.

    The browser reads a table cell by cell, so a column for each frame would be slow.
    """
    rows, indices = distinct_rows(np.column_stack(frames).astype(np.uint8))
    one_frame = f"%0{digits}d"
    pattern = one_frame * len(frames)
    texts = [pattern % tuple(row) for row in rows.tolist()]
    return pd.Categorical.from_codes(indices, pd.Index(texts, dtype=str))


def _percentages(weights: Array, allowed: Array) -> Array:
    """Each action's share of its state's weight."""
    weights_allowed = weights * allowed
    shares = weights_allowed / weights_allowed.sum(axis=1, keepdims=True).clip(min=1e-9)
    least = np.where(weights == 1, 1, 0)  # so that an arrow shows, however many others tie with it
    return np.maximum((100 * shares).round(), least).astype(np.int8)


class PlotScene(NamedScene):
    """A subclass sets `_centres`, and the size of a state as `box_w` and `box_h` in `params`."""

    kind: ClassVar[template.Template]
    shows_travel = False

    def __init__(self, world: AnyWorld, title: str, seen: set[State] | None) -> None:
        super().__init__(world, title, seen)
        self._overlay = Overlay(_TABLES)
        self._axis_names: tuple[str, ...] = world.names.axes
        self._subject = ""  # the title of a subplot that has no results
        # By place. A terminal state with another kind of name has no centre, and is not drawn.
        self._centres = np.full(len(self._names), np.nan, complex)
        self._panels = np.zeros(len(self._names), np.int16)

    @abstractmethod
    def _draw_boards(self) -> dict[str, ColumnTable]:
        """Draws the boards and their axes, and gives the tables of the results on them."""

    @abstractmethod
    def _action_fields(self, action: str) -> Row:
        """The fields that move a mark from its state to one of the state's actions."""

    def legend(self) -> list[LegendEntry]:
        entries = [LegendEntry(palette.FLOOR, "The agent", palette.ICONS["agent"], palette.ACCENT)]
        terminals = set(self._place_index) - set(self.world.places.state_index)
        if any(map(self._is_drawn, terminals)):
            entries.append(LegendEntry(palette.WALL, "A terminal state"))
        return entries

    # Marks

    def _is_drawn(self, state: State) -> bool:
        if state not in self._place_index:
            return False
        return not np.isnan(self._centres[self._place_index[state]])

    def _put(
        self, table: str, state: State, action: str, during: During = ALWAYS, /, **fields: Field
    ) -> None:
        """Adds a row at an action, or at the state itself if the action is ""."""
        if not self._is_drawn(state):
            return
        place = self._place_index[state]
        row: Row = {
            "subplot": EVERY_SUBPLOT,
            "panel": int(self._panels[place]),
            "w": self.params["box_w"],
            "h": self.params["box_h"],
        }
        if action:
            row |= self._action_fields(action)
        row |= fields
        self._overlay.add(table, self._centres[place], during, **row)

    def _draw_box(self, state: State, colour: str, during: During, filled: bool) -> None:
        if filled:
            self._put("boxes", state, "", during, fill=colour, opacity=0.4)
        else:
            self._put("boxes", state, "", during, stroke=colour)

    def _draw_dot(self, state: State, dot: Dot, during: During) -> None:
        """A plot's cells are small, so every dot is a plain disc, at twice its size."""
        colour = dot.stroke if dot.fill == CLEAR else dot.fill
        self._put("dots", state, "", during, size=2 * dot.size, fill=colour)

    def _draw_tag(self, state: State, action: str, tag: Tag, during: During) -> None:
        self._put("tags", state, action, during, text=tag.text, fill=tag.fill, ink=tag.ink)

    def _draw_move(self, move: Move, opacity: float, during: During, among_numbers: bool) -> None:
        """A dot on the action. The step of one frame also outlines its arrival."""
        size = 0.3 if among_numbers else 0.4
        self._put("dots", move.state, move.action, during, size=size, opacity=opacity)
        if during.is_one_frame and move.arrival != move.state:
            self._draw_box(move.arrival, palette.ROLES["goal"], during, filled=False)

    def _draw_outcomes(
        self, state: State, action: str, outcomes: Sequence[Outcome], among_numbers: bool
    ) -> None:
        if among_numbers:
            self._dot_outcomes(outcomes)
        else:
            self._shade_outcomes(outcomes)

    def _dot_outcomes(self, outcomes: Sequence[Outcome]) -> None:
        """A dot's area is in proportion to its probability."""
        top = max(outcome.probability for outcome in outcomes)
        for probability, arrival, _ in outcomes:
            if probability > top / 20:
                size = 0.55 * (probability / top) ** 0.5
                self._put("dots", arrival, "", size=size, fill=palette.ROLES["goal"], subplot=0)

    def _shade_outcomes(self, outcomes: Sequence[Outcome]) -> None:
        """Next states are as dark as they are likely. The title has the chance of an unseen end."""
        drawn = [outcome for outcome in outcomes if self._is_drawn(outcome.arrival)]
        chances = [outcome.probability for outcome in drawn]
        ending = sum(outcome.probability for outcome in outcomes) - sum(chances)
        self._subject = "Next states"
        if ending > 1e-9:
            self._subject += f" · {ending:.0%} end"

        top = max(chances, default=1)
        for index, (chance, arrival, _) in enumerate(drawn):
            self._put("boxes", arrival, "", fill=palette.MORE, opacity=chance / top)
            if len(drawn) <= MOST_TAGS:
                tag: Row = {"text": number(chance, 2), "fill": palette.NEXT}
                if self.params["box_h"] == 1:  # on a line, tags at one height would overlap
                    tag["y"] = 0.2 + 0.1 * index
                self._put("tags", arrival, "", **tag)
            elif chance >= 0.005:
                text = f"{chance:.2f}".removeprefix("0")
                ink = palette.INK if chance / top > SOLID else ""
                self._put("tags", arrival, "", text=text, ink=ink, least=22)

    # Boards and axes

    def _add_board(self, subject: str, subplot: int, panel: int = 0, panel_title: str = "") -> None:
        title = " · ".join(part for part in (subject, panel_title) if part)
        texts: Row = {"text": title, "subject": subject, "panel_title": panel_title}
        self._overlay.add("boards", CENTRE, subplot=subplot, panel=panel, **texts)

    def _add_x_ticks(self, texts: Sequence[str], xs: Array, panel: int = 0) -> None:
        lengths = lengths_needed(texts, upright=False)
        for text, x, least in zip(texts, xs, lengths, strict=True):
            tick: Row = {"text": text, "least": least, "upright": False}
            self._overlay.add("ticks", complex(x, 1), subplot=EVERY_SUBPLOT, panel=panel, **tick)

    def _add_y_ticks(self, texts: Sequence[str], ys: Array, subplot: int, panel: int = 0) -> None:
        lengths = lengths_needed(texts, upright=True)
        for text, y, least in zip(texts, ys, lengths, strict=True):
            tick: Row = {"text": text, "least": least, "upright": True}
            self._overlay.add("ticks", complex(0, y), subplot=subplot, panel=panel, **tick)

    def _add_value_board(self, title: str, *drawn: ArrayLike, headroom: float = 0) -> None:
        """The first subplot. Its y axis covers 0, the span of the colours, and what is `drawn`.

        `headroom` is left free above all that, as a share of the axis.
        """
        span = [self.params.get("span_low", 0), self.params.get("span_high", 0)]
        values = np.concatenate([[0], span, *drawn])
        finite = values[abs(values) < INFINITE]
        if not finite.any():  # nothing is drawn yet
            finite = np.array([-1, 1])
        ticks = round_numbers(finite.min(), finite.max())
        extent = ticks[-1] - ticks[0]
        padding = extent * 0.04
        low = ticks[0] - padding
        high = ticks[-1] + padding + extent * headroom
        # The axis takes the place of the colour scale, which is not drawn when it has no title.
        self.params |= {"value_subplot": 0, "low": low, "high": high, "scale_title": ""}
        self._add_board(title, subplot=0)
        texts = [number(tick, 3) for tick in ticks]
        self._add_y_ticks(texts, (high - ticks) / (high - low), subplot=0)

    def _axis_name(self, index: int, default: str = "") -> str:
        return self._axis_names[index] if index < len(self._axis_names) else default

    # The figure

    def figure(self, *, captions: Sequence[Caption] = (), opening: int = -1) -> Figure:
        data = self._draw_boards()
        data["states"] = self._placed_states()
        data |= self._overlay.tables()
        self.params["subplots"] = len({board["subplot"] for board in self._overlay.rows["boards"]})

        model = self.world.model
        is_large = model.n_states > CANVAS_STATES or model.allowed.sum() > CANVAS_MARKS
        # The picker needs an SVG's marks. It is never laid over a playback.
        needs_svg = self.may_be_clicked and not captions
        on_canvas = len(self._estimates) > CANVAS_MARKS or bool(is_large and not needs_svg)
        return self._filled(self.kind, data, captions, opening, on_canvas)

    def _positions(self, places: Array) -> ColumnTable:
        at = self._centres[places]
        return {
            "x": at.real.astype(np.float32),
            "y": at.imag.astype(np.float32),
            "panel": self._panels[places],
        }

    def _placed_states(self) -> ColumnTable:
        places = np.flatnonzero(~np.isnan(self._centres))
        table = {name: column[places] for name, column in self._state_table().items()}
        return table | self._positions(places)

    def _policy_rows(self) -> PolicyRows:
        """Each pair has a percentage and a judgement for each frame."""
        allowed = self.world.model.allowed
        percentages = [_percentages(weights, allowed) for weights in self._weights]
        judgements = [mistakes.judgements for mistakes in self._mistakes]
        is_drawn = np.zeros_like(allowed)
        for frame in percentages + judgements:
            is_drawn |= frame != 0
        is_visible = self._visible[self.world.places.slots]
        s, a = np.nonzero(allowed & is_drawn & is_visible[:, None])

        columns: ColumnTable = {}
        if percentages:
            columns["shares"] = _as_digits([frame[s, a] for frame in percentages], SHARE_DIGITS)
        if judgements:
            by_pair = [frame[s, a] for frame in judgements]
            columns["judgements"] = _as_digits(by_pair, JUDGEMENT_DIGITS)
        return PolicyRows(s, a, columns)
