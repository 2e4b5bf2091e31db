"""A scene: what a figure shows, said in states, actions and moves, whatever the layout.

Figures call the public methods, which are written once, here. A layout's subclass supplies the
abstract methods at the end: five primitives that draw a mark, a legend, and the finished figure.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np
import pandas as pd

from gridrl.charts import palette
from gridrl.charts.figure import Caption, Figure, Spec
from gridrl.charts.layers import INFINITE
from gridrl.charts.marks import ALWAYS, CLEAR, NEVER, Dot, During, Outcome, Tag
from gridrl.charts.mistakes import Mistakes, mistakes
from gridrl.charts.palette import LegendEntry, Span
from gridrl.experiments.results import Result
from gridrl.mdp.model import Array, evenly
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld, Move, State, Transition

NUMBERED_PAIRS = 9  # in a queue, only the most urgent pairs show their number
_OUT_OF_REACH = 1e30  # the end of a colour scale that no value comes near
_NO_ESTIMATES = pd.DataFrame({"state": 0, "action": 0, "q": 0.0, "best": False}, index=[])


class Scene(ABC):
    agent_size: ClassVar[float] = 0.35  # in cells
    outlines_agent: ClassVar[bool] = True
    shows_travel: ClassVar[bool] = True  # whether it draws where a policy takes the agent

    def __init__(self, world: AnyWorld, title: str, seen: set[State] | None) -> None:
        self.world = world
        self.title = title
        self.params: Spec = {}  # of the chart
        self.may_be_clicked = True  # if not, a large plot goes on a canvas, which is quicker
        self._seen = seen  # if given, every other place is hidden
        self._later_world: AnyWorld | None = None
        self._later_from = 0  # the first frame of the later world
        self._agent: State = None

        # Results, which the layout turns into tables. Each sequence has an entry for each frame.
        self._values: Sequence[Array] = ()
        self._changes: Sequence[Array] = ()
        self._action_values: Sequence[Array] = ()
        self._arrows: Sequence[Array] = ()
        self._outlined: Sequence[Array] = ()
        self._probabilities: Sequence[Array] = ()
        self._mistakes: Sequence[Mistakes] = ()
        self._travelling: Sequence[Array] = ()  # the policies whose travel is drawn
        self._travel_colour = palette.ACCENT
        self._optimal_policy: Array | None = None  # if given, its routes are shaded
        self._estimates = _NO_ESTIMATES
        self._estimates_are_of_states = False

    # Results. Their arrays are by state, and there is an array for each frame.

    def worlds(self, frames: Sequence[AnyWorld]) -> None:
        """The world of each frame: the scene's own, and then perhaps a world with a later map."""
        if frames[-1] != self.world:
            self._later_world = frames[-1]
            self._later_from = frames.index(frames[-1])

    def values(self, frames: Sequence[Array], span: Span, title: str = "Value") -> None:
        """NaN is drawn as unknown."""
        self._values = [values.clip(-INFINITE, INFINITE) for values in frames]
        self.params["whole"] = all(map(_are_whole, frames))
        self.params |= _colour_scale(span, title)
        self._note_values_off_the_scale(span)

    def _note_values_off_the_scale(self, span: Span) -> None:
        """Early sweeps and estimates can lie beyond the scale, whose key must then say so."""
        values = np.concatenate([[], *self._values])  # a map that changes has frames of two sizes
        low, high = span
        unseen = (high - low) / 100  # too small a difference to show in a colour
        self.params["passes_low"] = bool((values < low - unseen).any())
        self.params["passes_high"] = bool((values > high + unseen).any())

    def changes(self, frames: Sequence[Array]) -> None:
        self._changes = [change.clip(-INFINITE, INFINITE) for change in frames]

    def action_values(self, frames: Sequence[Array]) -> None:
        """The Q behind each frame's values. Only a world with one state has room to draw Q too."""
        self._action_values = frames

    def estimates(
        self, table: pd.DataFrame, span: Span, title: str, of_states: bool = False
    ) -> None:
        """The table's columns are state, action, q and best, and perhaps colour, first and last."""
        self._estimates = table
        self._estimates_are_of_states = of_states
        self.params |= _colour_scale(span, title)

    def arrows(
        self, frames: Sequence[Array], marked: Sequence[Array] = (), colour: str = palette.MARKED
    ) -> None:
        """The (state, action) pairs to draw. The `marked` states are outlined in the colour."""
        self._arrows = frames
        self._outlined = marked
        self.params["mark_colour"] = colour

    def probabilities(self, frames: Sequence[Array]) -> None:
        """Policies, drawn in place of the arrows with each action as strong as it is likely."""
        self._probabilities = frames

    def mistakes(self, frames: Sequence[Mistakes]) -> None:
        """Colours the wrong arrows, boldly where they are costly, and hints at the right arrows."""
        self._mistakes = frames

    def policy(
        self,
        policies: Sequence[Array],
        arrows: Sequence[Array],
        colour: str,
        optima: Sequence[Result] = (),
    ) -> None:
        """A policy's arrows, over a band where it travels. With `optima`, its mistakes too."""
        self.arrows(arrows)
        if self.shows_travel:
            self._travelling = policies
            self._travel_colour = colour
        # A mistake's cost takes a linear solve. A playback that draws no travel is spared that.
        weighs_costs = self.shows_travel or len(policies) == 1
        found = []
        for frame, optimum in enumerate(optima):
            policy = policies[frame] if weighs_costs else None
            found.append(mistakes(self._world_in(frame), policy, arrows[frame], optimum))
        self.mistakes(found)

    def optimum(self, optima: Sequence[Result]) -> None:
        """As `policy`, where the band follows all the tied actions alike."""
        arrows = [optimum.by_state.arrows for optimum in optima]
        self.policy(list(map(evenly, arrows)), arrows, palette.OPTIMUM)

    def optimal_routes(self, optimum: Result) -> None:
        """Shows the optimal routes in place of the values, if the layout can."""
        if self._can_show_routes():
            self._optimal_policy = evenly(optimum.by_state.arrows)
            self.params["numbers"] = False

    def verdict(self, phrases: Sequence[str], colour: str) -> None:
        """Phrases that follow the title, and the colour that the subject has in other charts."""
        self.params["verdict"] = list(phrases)
        self.params["own_colour"] = colour
        self.may_be_clicked = False

    def _world_in(self, frame: int) -> AnyWorld:
        if self._later_world and frame >= self._later_from:
            return self._later_world
        return self.world

    # Marks. Each is drawn from the frame `first` to just before the frame `last`.

    def outline(
        self, state: State, colour: str = palette.ACCENT, *, first: float = 0, last: float = NEVER
    ) -> None:
        self._draw_box(state, colour, During(first, last), filled=False)

    def shade(self, state: State) -> None:
        self._draw_box(state, palette.ACCENT, ALWAYS, filled=True)

    def mark(
        self,
        state: State,
        *,
        size: float,
        shape: str = "circle",
        fill: str = CLEAR,
        stroke: str = CLEAR,
        first: float = 0,
        last: float = NEVER,
    ) -> None:
        self._draw_dot(state, Dot(size, shape, fill, stroke), During(first, last))

    def agent(self, state: State) -> None:
        self._agent = state
        if self.outlines_agent:
            self.outline(state)
        dot = Dot(self.agent_size, fill=palette.ACCENT, stroke=palette.PAPER, name="agent")
        self._draw_dot(state, dot, ALWAYS)

    def move(self, move: Move, *, opacity: float = 1.0) -> None:
        """A move of a walk."""
        self._draw_move(move, opacity, ALWAYS, among_numbers=False)

    def step(
        self, move: Move, *, opacity: float = 1.0, first: float = 0, last: float = NEVER
    ) -> None:
        """A move that leaves the estimates in sight."""
        self._draw_move(move, opacity, During(first, last), among_numbers=True)

    def chances(
        self, state: State, chances: Mapping[State, float], action: int | None = None
    ) -> None:
        """Where a state can lead, by one action or by any, and how likely each place is."""
        outcomes = [Outcome(chance, to, to) for to, chance in chances.items()]
        name = "" if action is None else self.world.names.actions[action]
        self._draw_outcomes(state, name, outcomes, among_numbers=False)
        self.outline(state)

    def branches(self, state: State, transitions: Sequence[Transition], action: int) -> None:
        """The outcomes that an action's backup reads. The values stay in sight."""
        outcomes = [
            Outcome(transition.probability, transition.arrival, transition.next_state)
            for transition in transitions
        ]
        self._draw_outcomes(state, self.world.names.actions[action], outcomes, among_numbers=True)
        self.outline(state)

    def answer(self, state: State, action: str, text: str) -> None:
        """A question's answer, on its action, or on its state if the action is ""."""
        self._draw_tag(state, action, Tag(text, palette.ACCENT), ALWAYS)

    def reward_tag(self, move: Move, *, first: float = 0, last: float = NEVER) -> None:
        tag = Tag(number(move.reward, 3, "+"), palette.REWARD, palette.INK)
        self._draw_reward(move, tag, During(first, last))

    def queue(
        self, pairs: Sequence[tuple[State, str]], *, first: float = 0, last: float = NEVER
    ) -> None:
        """The pairs that wait for an update, the most urgent first."""
        during = During(first, last)
        for rank, (state, action) in enumerate(pairs, 1):
            text = str(rank) if rank <= NUMBERED_PAIRS else ""
            self._draw_waiting(state, action, Tag(text, palette.MARKED), during)

    # What a layout must supply

    @abstractmethod
    def _draw_box(self, state: State, colour: str, during: During, filled: bool) -> None:
        """An outline around a state, or if `filled`, a tint over the state."""

    @abstractmethod
    def _draw_dot(self, state: State, dot: Dot, during: During) -> None: ...

    @abstractmethod
    def _draw_tag(self, state: State, action: str, tag: Tag, during: During) -> None:
        """On an action, or on the state itself if the action is ""."""

    @abstractmethod
    def _draw_move(self, move: Move, opacity: float, during: During, among_numbers: bool) -> None:
        """`among_numbers` says that the states have numbers, which the mark must not cover."""

    @abstractmethod
    def _draw_outcomes(
        self, state: State, action: str, outcomes: Sequence[Outcome], among_numbers: bool
    ) -> None:
        """The outcomes of an action, or of the state itself if the action is ""."""

    @abstractmethod
    def legend(self) -> list[LegendEntry]: ...

    @abstractmethod
    def figure(self, *, captions: Sequence[Caption] = (), opening: int = -1) -> Figure:
        """Turns the results and the marks into tables. A scene makes only one figure."""

    # What a layout may replace

    def _draw_reward(self, move: Move, tag: Tag, during: During) -> None:
        self._draw_tag(move.state, move.action, tag, during)

    def _draw_waiting(self, state: State, action: str, tag: Tag, during: During) -> None:
        """A pair in a queue. The tag of a pair that is far back has no text."""
        if tag.text:
            self._draw_tag(state, action, tag, during)

    def _can_show_routes(self) -> bool:
        return True


def _are_whole(values: Array) -> bool:
    """Whether every known value is a whole number."""
    return bool((np.isnan(values) | (values == values.round())).all())


def _colour_scale(span: Span, title: str) -> Spec:
    """The chart's parameters that colour a span of values."""
    low, high = span
    # A low end that is nearly 0 would be labelled with a long row of zeros.
    labelled_low = low if abs(low) > 1e-4 * abs(high) else 0
    return {
        "domain": _colour_domain(low, high),
        "span_low": labelled_low,
        "span_high": high,
        "scale_title": title,
    }


def _colour_domain(low: float, high: float) -> list[float]:
    """The values that get the full orange, the pale middle, and the full blue."""
    if low < 0 < high:
        # The shorter side's colours are stretched, but at most three times as much as the other's.
        return [min(low, -high / 3), 0, max(high, -low / 3)]

    width = high - low
    if width < 1e-9 * abs(high):  # all the values are equal
        width = max(abs(low), abs(high))
    if width == 0:
        width = 1.0
    # The values have one sign. They start a little way into that sign's colour, and the other
    # colour is kept out of reach, so that orange always means a loss.
    if low < 0:
        middle = min(0, high + width / 4)
        return [min(low, middle - width), middle, _OUT_OF_REACH]
    middle = max(0, low - width / 4)
    return [-_OUT_OF_REACH, middle, max(high, middle + width)]
