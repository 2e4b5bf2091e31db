"""Still pictures of a world, in whichever layout the world has."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gridrl.charts import palette
from gridrl.charts.bar_layout import bar_layout
from gridrl.charts.figure import Figure
from gridrl.charts.grid.terrain import bare_floor
from gridrl.charts.mistakes import mistakes
from gridrl.charts.named import list_sizes
from gridrl.charts.palette import LegendEntry, Span
from gridrl.charts.scene import Scene
from gridrl.charts.scenes import scene_of, value_span
from gridrl.checking.verdict import Report
from gridrl.errors import GridRLError, quote
from gridrl.experiments.results import Result
from gridrl.experiments.snapshots import greatest
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array
from gridrl.wording import fixed
from gridrl.worlds.base import AnyWorld, Move, State

MOST_BARS = 9  # of many actions
CAPTION_ROWS = 2  # the room that it takes to say that some bars are left out


def _value_scene(
    result: Result, title: str = "", span: Span | None = None, exact: Result | None = None
) -> Scene:
    """A result's values and arrows. With `exact`, the wrong arrows are marked."""
    tables = result.by_state
    known_values = tables.known_values
    scene = scene_of(result.world, title)
    scene.values([known_values], span or value_span(result.world, known_values))
    scene.arrows([tables.arrows])
    scene.action_values([tables.q])
    if exact:
        scene.mistakes([mistakes(result.world, tables.policy, tables.arrows, exact)])
    return scene


def _outlined(scene: Scene, states: Sequence[State], colour: str = palette.MARKED) -> Figure:
    """The scene's figure, with some states outlined."""
    for state in states:
        scene.outline(state, colour)
    return scene.figure()


# The map


def world(world: AnyWorld) -> Figure:
    """The map."""
    return scene_of(world).figure()


def legend(world: AnyWorld) -> list[LegendEntry]:
    return scene_of(world).legend()


def picture(world: AnyWorld, shown: Result | None = None) -> Figure:
    """The map, or a result on the map, where nothing can be clicked."""
    scene = _value_scene(shown) if shown else scene_of(world)
    scene.may_be_clicked = False
    return scene.figure()


def selection(world: AnyWorld, places: Sequence[State], shown: Result | None = None) -> Figure:
    """The map, or a result on the map, with some places outlined."""
    scene = _value_scene(shown) if shown else scene_of(world)
    return _outlined(scene, places, palette.ACCENT)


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


def path(world: AnyWorld, moves: Sequence[Move], at: State, blind: bool = False) -> Figure:
    """A walk so far. A blind walk shows only the places that the agent has touched."""
    seen = None
    if blind:
        seen = _touched(moves)
        if at is not None:
            seen.add(at)
    scene = scene_of(world, seen=seen)
    # Every pull of a bandit's arm counts. Elsewhere a repeated move is drawn once.
    drawn = moves if world.rules.is_bandit else dict.fromkeys(moves)
    for move in drawn:
        scene.move(move, opacity=1.0 if move == moves[-1] else 0.45)
    if at is not None:
        scene.agent(at)
    return scene.figure()


def _touched(moves: Sequence[Move]) -> set[State]:
    return {move.state for move in moves} | {move.arrival for move in moves}


# A number for each state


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
        world, by_state = _read_array(result, world)
        return numbers(world, by_state, title, span, wrong, palette.MARKED)
    scene = _value_scene(result, title, span, exact)
    if isinstance(result, Run) and result.learner.learns_policy:
        scene.probabilities([result.by_state.policy])
    return _outlined(scene, wrong)


def _read_array(array: ArrayLike, world: AnyWorld | None) -> tuple[AnyWorld, Array]:
    """The world to draw on, and a number for each of its states.

    The array is flat, or is shaped like a result's `values`. With no world, a bare grid is made.
    """
    try:
        table = np.array(array, float, ndmin=2)
    except (TypeError, ValueError):
        table = np.zeros(0)  # refused below
    if not table.size or (table.ndim != 2 and not world):
        raise GridRLError(f"{quote(array)} cannot be drawn. Give a result, or one number a state.")
    world = world or bare_floor(*table.shape)
    flat_shape = (1, len(world.places))
    if table.shape not in (world.shape, flat_shape):
        raise GridRLError(f"The array has shape {table.shape}, and the map has {world.shape}.")
    return world, world.places.by_state(table.reshape(world.shape))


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


def visits(run: Run, title: str = "", *, top_share: float = 0) -> Figure:
    """How many steps were taken from each state.

    Colour follows the state's share of all steps, so that runs of unequal length can share a scale.
    """
    counts = run.world.places.by_state(run.visits)
    top_of_scale = top_share * run.steps.sum()
    if not top_of_scale:
        top_of_scale = counts.max()
    visited = np.where(counts > 0, counts, np.nan)
    scene = scene_of(run.world, title)
    scene.values([visited], (0, float(top_of_scale)), "Visits")
    scene.params["colours"] = [palette.MIDDLE, palette.MIDDLE, palette.VISITED]
    return scene.figure()


def backup(result: Result, title: str, state: State, action: int, decimals: int) -> Figure:
    """A result's values, with marks on the values that the backup of one action reads."""
    scene = _value_scene(result, title)
    scene.params["decimals"] = decimals
    scene.branches(state, result.world.transitions(state, action), action)
    return scene.figure()


# A number for each action


def action_values(result: Result, title: str = "", *, span: Span | None = None) -> Figure:
    """Q, with a number for each allowed action."""
    known = ~np.isnan(result.by_state.known_values)
    rows = estimate_rows(result.world, result.by_state.q, known)
    scene = scene_of(result.world, title)
    scene.estimates(rows, span or q_span(result), "Q")
    return scene.figure()


def estimate_rows(world: AnyWorld, table: Array, known: Array) -> pd.DataFrame:
    """A row for each allowed action. A table of V has one column, and gets a row for each state."""
    allowed = world.model.allowed
    drawn = allowed if table.shape == allowed.shape else np.ones_like(table)
    s, a = np.nonzero(drawn)
    q = np.where(known[s], table[s, a], np.nan)
    return pd.DataFrame({"state": s, "action": a, "q": q, "best": greatest(table)[s, a]})


def q_span(result: Result, span: Span | None = None) -> Span:
    """The values' range, widened toward the worst action, but not as far as a fall off a cliff."""
    low, high = span or value_span(result.world, result.by_state.known_values)
    worst, _ = value_span(result.world, result.by_state.q)
    furthest = low - abs(low) - abs(high)
    return min(low, max(worst, furthest)), high


def bar_count(action_count: int) -> int:
    """Actions are left out only if that saves room."""
    if action_count <= MOST_BARS + CAPTION_ROWS:
        return action_count
    return MOST_BARS


def action_bars(result: Result, state: State, best: Array, expanded: int, decimals: int) -> Figure:
    """One state's action values. The best actions are named so, and the expanded action stands out.

    Of many actions, only the expanded action and the highest are drawn.
    """
    s = result.world.places.state_index[state]
    q = result.by_state.q[s]
    allowed = result.world.model.actions[s]
    expanded_then_highest = sorted(allowed, key=lambda a: (a != expanded, -q[a]))
    actions = sorted(expanded_then_highest[: bar_count(len(allowed))])

    # An infinite value gets a bar as long as the longest finite bar on its side of 0.
    finite = q[np.isfinite(q)]
    lengths = q[actions].clip(finite.min(initial=0), finite.max(initial=0))
    texts = []
    for a in actions:
        text = fixed(q[a], decimals)
        texts.append(f"{text}  best" if best[a] else text)
    labels = [list_sizes.action_label(result.world.names.actions[a]) for a in actions]
    columns = {
        "action": labels,
        "q": lengths,
        "text": texts,
        "colour": [palette.ACCENT if a == expanded else palette.GRID_LINE for a in actions],
    }
    spec = bar_layout(len(actions), list_sizes.line_count(labels))
    return Figure("Action values", spec, {"bars": pd.DataFrame(columns)})


# Questions and answers


def marked(report: Report) -> Figure:
    """An answer as it was read, with its wrong states outlined."""
    scene = scene_of(report.world, "Your answer")
    _draw_table(scene, report.answer.of, report.world.places.by_state(report.answer.table))
    return _outlined(scene, report.wrong)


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
    tags: Sequence[tuple[State, str, str]] = (),
    blind: bool = False,
) -> Figure:
    """The world with only what a question gives, and later with the question's answer.

    `tables` may hold "values", "q", "policy" and "probabilities".
    Each tag is a state, an action or "", and the number to write there.
    """
    seen = {*asked, *_touched(path)} if blind else None
    scene = scene_of(world, title, seen)
    for kind, table in tables.items():
        _draw_table(scene, kind, np.array(table, float))
    if decimals is not None:
        scene.params["decimals"] = decimals
    for move in dict.fromkeys(path):  # a repeated move is drawn once
        scene.move(move)
    for state in asked:
        scene.outline(state)
    for state in dotted:
        scene.shade(state)
    for tag in tags:
        scene.answer(*tag)
    return _outlined(scene, wrong)


def _draw_table(scene: Scene, kind: str, table: Array) -> None:
    """Draws one kind of table. The table has a row for each state."""
    span = value_span(scene.world, table.astype(float))
    if kind == "values":
        scene.values([table[:, 0]], span)
    elif kind == "q":
        all_known = np.ones(len(table), bool)
        scene.estimates(estimate_rows(scene.world, table, all_known), span, "Q")
    elif kind == "probabilities":
        scene.probabilities([table])
    else:
        scene.arrows([table > 0])


def route(result: Result, title: str, colour: str) -> Figure:
    """A learned policy and where it leads, with no values and no verdict."""
    scene = scene_of(result.world, title)
    scene.policy([result.by_state.policy], [result.by_state.arrows], colour)
    return scene.figure()
