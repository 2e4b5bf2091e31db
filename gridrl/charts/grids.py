"""Still pictures of a world."""

from collections.abc import Mapping, Sequence
from functools import cache

import altair as alt
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gridrl.charts import palette
from gridrl.charts.figure import Figure, Spec, expression, layout
from gridrl.charts.grid.terrain import bare_floor
from gridrl.charts.mistakes import mistakes
from gridrl.charts.palette import LegendEntry, Span
from gridrl.charts.plots.arms import ArmScene
from gridrl.charts.scenes import Scene, scene_of, value_span
from gridrl.checking.verdict import Report
from gridrl.errors import GridRLError, quote
from gridrl.experiments.results import Result
from gridrl.experiments.snapshots import greatest
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array
from gridrl.wording import fixed
from gridrl.worlds.base import AnyWorld, Move, State

MOST_BARS = 9


def _value_scene(
    result: Result, title: str = "", span: Span | None = None, exact: Result | None = None
) -> Scene:
    world, shown, arrows = result.world, result.by_state.known_values, result.by_state.arrows
    scene = scene_of(world, title)
    scene.values([shown], span or value_span(world, shown))
    scene.arrows([arrows])
    scene.action_values([result.by_state.q])
    if exact:
        scene.mistakes([mistakes(world, result.by_state.policy, arrows, exact)])
    return scene


def _outlined(scene: Scene, states: Sequence[State], colour: str = palette.MARKED) -> Figure:
    for state in states:
        scene.outline(state, colour)
    return scene.figure()


def world(world: AnyWorld) -> Figure:
    """The map."""
    return scene_of(world).figure()


def legend(world: AnyWorld) -> list[LegendEntry]:
    return scene_of(world).legend()


def picture(world: AnyWorld, shown: Result | None = None) -> Figure:
    """The map, or a result on it, where nothing can be clicked."""
    scene = _value_scene(shown) if shown else scene_of(world)
    scene.may_be_clicked = False
    return scene.figure()


def selection(world: AnyWorld, places: Sequence[State], shown: Result | None = None) -> Figure:
    """The map, or a result on it, with some places outlined."""
    return _outlined(_value_scene(shown) if shown else scene_of(world), places, palette.ACCENT)


def values(
    result: Result | ArrayLike,
    title: str = "",
    *,
    world: AnyWorld | None = None,
    wrong: Sequence[State] = (),
    span: Span | None = None,
    exact: Result | None = None,
) -> Figure:
    """A result's values and arrows, or a plain array, on the map of `world` if that is given.

    The `wrong` states are outlined. Arrows that are not among those of `exact` are red.
    """
    if not isinstance(result, Result):
        return numbers(*_by_state(result, world), title, span, wrong, palette.MARKED)
    scene = _value_scene(result, title, span, exact)
    if isinstance(result, Run) and result.learner.learns_policy:
        scene.probabilities([result.by_state.policy])
    return _outlined(scene, wrong)


def _by_state(array: ArrayLike, world: AnyWorld | None) -> tuple[AnyWorld, Array]:
    """From the shape of a result's `values`, or flat. With no world given, that is all floor."""
    try:
        table = np.array(array, float, ndmin=2)
    except (TypeError, ValueError):
        table = np.zeros(0)
    if not table.size or (table.ndim != 2 and not world):
        raise GridRLError(f"{quote(array)} cannot be drawn. Give a result, or one number a state.")
    world = world or bare_floor(*table.shape)
    if table.shape not in (world.shape, (1, len(world.places))):
        raise GridRLError(f"The array has shape {table.shape}, and the map has {world.shape}.")
    return world, world.by_state(table.reshape(world.shape))


def numbers(
    world: AnyWorld,
    by_state: Array,
    title: str,
    span: Span | None,
    outlined: Sequence[State] = (),
    colour: str = palette.ACCENT,
) -> Figure:
    """A number for each state, and no arrows."""
    scene = scene_of(world, title)
    scene.values([by_state], span or value_span(world, by_state))
    return _outlined(scene, outlined, colour)


def marked(report: Report) -> Figure:
    """An answer as it was read, with its wrong states outlined."""
    scene = scene_of(report.world, "Your answer")
    _draw_table(scene, report.answer.of, report.world.by_state(report.answer.table))
    return _outlined(scene, report.wrong)


def _draw_table(scene: Scene, of: str, table: Array) -> None:
    """Values, Q or a policy, with a row for each state."""
    span = value_span(scene.world, table.astype(float))
    if of == "values":
        scene.values([table[:, 0]], span)
    elif of == "q":
        scene.estimates(estimate_rows(scene.world, table, np.ones(len(table), bool)), span, "Q")
    else:
        scene.arrows([table > 0])


def estimate_rows(world: AnyWorld, table: Array, known: Array) -> pd.DataFrame:
    """A row for each allowed action of a (state, action) table, or each state of a (state, 1)."""
    allowed = world.model.allowed
    s, a = np.nonzero(allowed if table.shape == allowed.shape else np.ones_like(table))
    shown = np.where(known[s], table[s, a], np.nan)
    return pd.DataFrame({"state": s, "action": a, "q": shown, "best": greatest(table)[s, a]})


def q_span(result: Result, span: Span | None = None) -> Span:
    """The values' range, widened toward the worst action, but not as far as a fall off a cliff."""
    low, high = span or value_span(result.world, result.by_state.known_values)
    worst = value_span(result.world, result.by_state.q)[0]
    return min(low, max(worst, low - abs(low) - abs(high))), high


def action_values(result: Result, title: str = "", *, span: Span | None = None) -> Figure:
    """Q, with a number for each allowed action."""
    scene, tables = scene_of(result.world, title), result.by_state
    rows = estimate_rows(result.world, tables.q, ~np.isnan(tables.known_values))
    scene.estimates(rows, span or q_span(result), "Q")
    return scene.figure()


def visits(run: Run, title: str = "", *, top_share: float = 0) -> Figure:
    """How many steps were taken from each state.

    Colour follows the state's share of all steps, so that runs of unequal length can share a scale.
    """
    scene, counts = scene_of(run.world, title), run.world.by_state(run.visits)
    top = top_share * run.steps.sum() or counts.max()
    scene.values([np.where(counts, counts, np.nan)], (0, float(top)), "Visits")
    scene.params["colours"] = [palette.MIDDLE, palette.MIDDLE, palette.VISITED]
    return scene.figure()


def landings(world: AnyWorld, state: State, action: int) -> Figure:
    """Where an action can lead, and how likely each place is."""
    chances: dict[State, float] = {}
    for probability, arrival, _, next_state in world.transitions(state, action):
        leaves_by_jump = arrival == state and next_state is not None
        target = next_state if leaves_by_jump else arrival
        chances[target] = chances.get(target, 0) + probability
    scene = scene_of(world)
    scene.chances(state, chances, action)
    return scene.figure()


def backup(result: Result, title: str, state: State, action: int, decimals: int) -> Figure:
    """A result's values, with those marked that the backup of one action reads."""
    scene = _value_scene(result, title)
    scene.params["decimals"] = decimals
    scene.branches(state, result.world.transitions(state, action), action)
    return scene.figure()


def action_bars(result: Result, state: State, best: Array, expanded: int, decimals: int) -> Figure:
    """One state's action values. The best are named, and the expanded one stands out.

    Of many actions, only that one and the highest are drawn.
    """
    s = result.world.index[state]
    q, allowed = result.by_state.q[s], result.world.model.actions[s]
    actions = sorted(sorted(allowed, key=lambda a: (a != expanded, -q[a]))[:MOST_BARS])
    finite = q[np.isfinite(q)]
    low, high = min(finite.min(initial=0), 0), max(finite.max(initial=0), 0)
    table = pd.DataFrame({
        "action": [result.world.action_names[a] for a in actions],
        "q": q[actions].clip(low, high),
        "text": [fixed(q[a], decimals) + "  best" * int(best[a]) for a in actions],
        "colour": [palette.ACCENT if a == expanded else palette.GRID_LINE for a in actions],
    })  # fmt: skip
    return Figure("Action values", _bar_layout(len(actions)), {"bars": table})


@cache
def _bar_layout(actions: int) -> Spec:
    names = alt.Axis(
        labelFontSize=15,
        labelColor=palette.TEXT,
        ticks=False,
        domain=False,
        labelPadding=8,
        labelLimit=130,
    )
    y = alt.Y("action:N", sort=None, title=None, axis=names)
    bars = alt.Chart(alt.NamedData("bars")).encode(y=y)
    scale = alt.Scale(range=[0, expression("max(40, width - 125)")], nice=False)
    x = alt.X("q:Q", axis=None, scale=scale)
    shapes = bars.mark_bar(fill=expression("datum.colour"), cornerRadius=3).encode(x=x)
    texts = bars.mark_text(
        x=expression("width - 115"), align="left", fontSize=16, fontWeight=600, fill=palette.TEXT
    ).encode(text="text:N")
    spec = layout(alt.layer(shapes, texts, height=min(30 * actions, 190) + 10))
    return spec | {"usermeta": {"embedOptions": {"renderer": "svg", "padding": 2}}}


def _touched(moves: Sequence[Move]) -> set[State]:
    return {place for move in moves for place in (move.state, move.arrival)}


def path(world: AnyWorld, moves: Sequence[Move], at: State, blind: bool = False) -> Figure:
    """A walk so far. Blind, it shows only the places that the agent has touched."""
    scene = scene_of(world, seen=_touched(moves) | {at} - {None} if blind else None)
    for move in moves if isinstance(scene, ArmScene) else dict.fromkeys(moves):
        scene.move(move, opacity=1.0 if move == moves[-1] else 0.45)
    if at is not None:
        scene.agent(at)
    return scene.figure()


def question(
    world: AnyWorld,
    title: str = "",
    *,
    asked: Sequence[State] = (),
    dotted: Sequence[State] = (),
    wrong: Sequence[State] = (),
    path: Sequence[Move] = (),
    tables: Mapping[str, ArrayLike] = {},
    decimals: int | None = None,
    tag: tuple[State, str, str] | None = None,
    blind: bool = False,
) -> Figure:
    """The world as a question shows it: bare, but for what it gives, and later its answer.

    `tables` may hold "values", "q" and "policy". `tag` is a state, any action, and their number.
    """
    scene = scene_of(world, title, {*asked, *_touched(path)} if blind else None)
    for of, table in tables.items():
        _draw_table(scene, of, np.array(table, float))
    if decimals is not None:
        scene.params["decimals"] = decimals
    for move in dict.fromkeys(path):
        scene.move(move)
    for state in asked:
        scene.outline(state)
    for state in dotted:
        scene.shade(state)
    if tag:
        scene.answer(*tag)
    return _outlined(scene, wrong)
