"""Where marks and labels land once Vega has drawn a chart. y grows downward."""

import re

import numpy as np
import pytest

import gridrl
from gridrl import charts
from gridrl.charts import palette
from tests.charts.drawing import Drawing

AIMA = gridrl.preset("aima")
WAYS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}
NAMES = {
    "graph": list("ABCD"),
    "list": [f"s{n}" for n in range(40)],
    "line": list(range(20)),
    "panels": [(a, b) for a in range(4) for b in range(5)],
}


def inside(shape, marks):
    width = shape.get("width") or shape["size"] ** 0.5
    height = shape.get("height") or width
    across = [mark for mark in marks if abs(mark["x"] - shape["x"]) < width / 2]
    return [mark for mark in across if abs(mark["y"] - shape["y"]) < height / 2]


def read(label):
    return float(label["text"].replace("−", "-"))


def numbers(labels):
    return [label for label in labels if re.fullmatch(r"−?[\d.]+", label["text"])]


def blueness(mark):
    red, _, blue = map(int, re.findall(r"\d+", mark["fill"]))
    return blue - red


def reading(ticks, mark, side):
    """What an axis with these labels says at a mark."""
    slope, offset = np.polyfit([tick[side] for tick in ticks], list(map(read, ticks)), 1)
    return slope * mark[side] + offset


def way_of(arrow):
    """An arrow's tip is its corner furthest from the middle of its cell."""
    corners = re.findall(r"(-?[\d.]+),(-?[\d.]+)", arrow["shape"])
    tip = max(np.array(corners, float), key=np.linalg.norm)
    return max(WAYS, key=lambda way: tip @ WAYS[way])


def ladder(names):
    """Leaving the nth state pays n − 1, which is its value. Waiting is always wrong."""
    rows = []
    for n, name in enumerate(names):
        next_name = names[(n + 1) % len(names)]
        rows += [(name, "leave", None, 1, n - 1), (name, "wait", next_name, 1, -5)]
    return gridrl.MDP(rows, names[0], 0.5)


def solved(layout):
    return Drawing(charts.values(gridrl.solve(ladder(NAMES[layout]))))


def grid_cells(drawing, world=AIMA):
    """Each state's tile, found by its rank from the top and from the left."""
    tiles = sorted(drawing.all("rect"), key=lambda tile: (tile["y"], tile["x"]))
    return {(row, column): tiles[row * world.shape[1] + column] for row, column in world.places}


CHOICES = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1), (2, 2), (2, 3)]


def test_a_cell_holds_its_own_number_and_colour():
    best = gridrl.solve(AIMA)
    drawing = Drawing(charts.values(best))
    tiles = grid_cells(drawing)
    for cell in CHOICES:
        [label] = inside(tiles[cell], drawing.all("text", fontWeight=600))
        assert read(label) == pytest.approx(best.values[cell], abs=1e-3)
    by_colour = sorted(CHOICES, key=lambda cell: blueness(tiles[cell]))
    assert by_colour == sorted(CHOICES, key=lambda cell: best.values[cell])


@pytest.mark.parametrize("way", WAYS)
def test_an_arrow_points_its_way_and_is_red_where_it_is_wrong(way):
    best = gridrl.solve(AIMA)
    drawing = Drawing(charts.values(gridrl.evaluate(AIMA, way), exact=best))
    tiles = grid_cells(drawing)
    arrows = drawing.all("symbol", fill=palette.MARKED)
    arrows += drawing.all("symbol", stroke=palette.MARKED, opacity=1)  # pale, so outlined
    arrows += drawing.all("symbol", fill=palette.INK, opacity=1)
    for cell in CHOICES:
        best_way = AIMA.actions[best.arrows[cell].argmax()]
        [arrow] = [mark for mark in inside(tiles[cell], arrows) if mark["shape"] != "circle"]
        hints = inside(tiles[cell], drawing.all("symbol", fill=palette.INK, opacity=0.3))
        assert way_of(arrow) == way
        assert (palette.MARKED in (arrow["fill"], arrow.get("stroke"))) == (way != best_way)
        assert list(map(way_of, hints)) == ([] if way == best_way else [best_way])


def test_the_likeliest_action_has_the_largest_arrow():
    run = gridrl.train(AIMA, "actor_critic", episodes=200)
    drawing = Drawing(charts.values(run))
    tiles = grid_cells(drawing)
    arrows = [mark for mark in drawing.all("symbol", fill=palette.INK) if "L" in mark["shape"]]
    for cell in CHOICES:
        sizes = {way_of(arrow): arrow["size"] for arrow in inside(tiles[cell], arrows)}
        shares = np.array([sizes.get(way, 0) for way in AIMA.actions]) / sum(sizes.values())
        assert shares == pytest.approx(run.policy[cell], abs=0.05)


def test_an_action_value_lies_on_its_actions_side_of_the_cell():
    best = gridrl.solve(AIMA)
    drawing = Drawing(charts.action_values(best))
    tiles = grid_cells(drawing)
    for cell in CHOICES:
        labels = inside(tiles[cell], numbers(drawing.all("text", fill=palette.INK)))
        for a, way in enumerate(AIMA.actions):
            label = max(labels, key=lambda label: np.dot((label["x"], label["y"]), WAYS[way]))
            assert read(label) == pytest.approx(best.q[cell][a], abs=0.01)
            assert (label["fontWeight"] == 800) == best.arrows[cell][a]


def test_a_graphs_disc_holds_its_own_name_number_and_colour():
    drawing = solved("graph")
    colours = []
    for n, name in enumerate(NAMES["graph"]):
        label = drawing.one("text", text=name)
        [disc] = [disc for disc in drawing.shaded("symbol") if inside(disc, [label])]
        [value] = inside(disc, numbers(drawing.all("text")))
        assert read(value) == n - 1 and value["y"] > label["y"]
        colours.append(blueness(disc))
    assert colours == sorted(set(colours)) and colours[0] < 0 < colours[-1]
    chosen, other = (drawing.all("text", text=action) for action in ("leave", "wait"))
    assert min(mark["opacity"] for mark in chosen) > max(mark["opacity"] for mark in other)


def test_a_lists_row_holds_its_own_name_number_colour_and_action():
    drawing = solved("list")
    bars = drawing.all("rect", fill="transparent")  # each takes the clicks on a whole row
    rows = sorted(bars, key=lambda row: row["y"])[: len(NAMES["list"])]
    assert len(rows) > 5
    colours = []
    for n, row in enumerate(rows):
        name, value, action = sorted(inside(row, drawing.all("text")), key=lambda mark: mark["x"])
        assert (name["text"].split()[0], read(value), action["text"]) == (f"s{n}", n - 1, "leave")
        [shade] = inside(row, drawing.shaded("rect"))
        assert inside(shade, [value])
        colours.append(blueness(shade))
    assert colours == sorted(set(colours))


def test_a_line_rises_with_the_value_and_agrees_with_its_axes():
    drawing = solved("line")
    dots = sorted(drawing.all("symbol", fill=palette.WIND), key=lambda dot: dot["x"])
    upright = numbers(drawing.all("text", align="right"))
    along = numbers(drawing.all("text", align="center"))
    assert (np.diff([dot["y"] for dot in dots]) < 0).all()
    assert [reading(upright, dot, "y") for dot in dots] == pytest.approx(range(-1, 19), abs=0.3)
    assert [reading(along, dot, "x") for dot in dots] == pytest.approx(range(20), abs=0.1)
    chosen = [mark["y"] for mark in drawing.all("rect", fill=palette.INK)]
    assert chosen == pytest.approx([drawing.one("text", text="leave")["y"]] * 20, abs=2)


def test_a_heatmaps_cell_lies_at_its_two_numbers_and_holds_its_value():
    drawing = solved("panels")
    upright = numbers(drawing.all("text", align="right"))
    along = sorted(numbers(drawing.all("text", dy=9)), key=lambda tick: tick["x"])[:5]
    tiles = sorted(drawing.shaded("rect"), key=lambda tile: (-tile["y"], tile["x"]))
    for n, (tile, state) in enumerate(zip(tiles, NAMES["panels"], strict=True)):
        place = reading(upright, tile, "y"), reading(along, tile, "x")
        assert place == pytest.approx(state, abs=0.1)
        [label] = inside(tile, numbers(drawing.all("text", fontWeight=600)))
        assert read(label) == n - 1
    colours = list(map(blueness, tiles))
    assert colours == sorted(set(colours))


def test_an_arms_bar_runs_from_zero_to_its_value():
    bandit = gridrl.preset("bandit")
    best = gridrl.solve(bandit)
    drawing = Drawing(charts.values(best))
    upright = numbers(drawing.all("text", align="right"))
    bars = drawing.all("rect", fill=palette.HIGH) + drawing.all("rect", fill=palette.LOW)
    bars.sort(key=lambda bar: bar["x"])
    means = sorted(drawing.all("rect", fill=palette.INK), key=lambda mean: mean["x"])
    q = best.by_state.q[0]
    assert [reading(upright, bar, "y") for bar in bars] == pytest.approx(q / 2, abs=0.05)
    assert [reading(upright, mean, "y") for mean in means] == pytest.approx(q, abs=0.05)
    assert [bar["fill"] == palette.LOW for bar in bars] == list(q < 0)
    highest = min(means, key=lambda mean: mean["y"])
    assert highest is means[q.argmax()]
    assert inside(drawing.one("rect", fill=palette.ACCENT), means) == [highest]


@pytest.mark.parametrize("layout", NAMES)
def test_only_a_wrong_action_is_red(layout):
    world = ladder(NAMES[layout])
    best = gridrl.solve(world)

    def red(result):
        marks = Drawing(charts.values(result, exact=best)).marks
        return [mark for mark in marks if mark.get("fill") == palette.MARKED]

    assert not red(best)
    wrong = red(gridrl.evaluate(world, "wait"))
    assert len(wrong) >= 4
    assert all(mark.get("text", "wait").startswith("wait") for mark in wrong)


def test_a_playback_opens_on_its_last_frame():
    plan = gridrl.value_iteration(AIMA, max_sweeps=3)
    drawing = Drawing(charts.sweeps(plan))
    tiles = grid_cells(drawing)
    for cell in CHOICES:
        [label] = inside(tiles[cell], drawing.all("text", fontWeight=600))
        assert read(label) == pytest.approx(plan.values[cell], abs=1e-3)
    [caption] = [mark for mark in drawing.all("text") if mark["text"].startswith("Sweep 3 of 3")]
    assert caption["y"] > max(tile["y"] + tile["height"] / 2 for tile in tiles.values())


def test_a_curve_agrees_with_its_axes_and_its_level():
    cliff = gridrl.preset("cliff")
    result = gridrl.compare(cliff, ["sarsa"], seeds=2, episodes=10, max_steps=50, n_jobs=1)
    drawing = Drawing(charts.learning_curves(result, "return"))
    labels = drawing.all("text", role="axis-label")
    upright = [label for label in labels if label["align"] == "right"]
    along = [label for label in labels if label["align"] == "center"]
    for label in labels:
        label["text"] = label["text"].replace(",", "")
    points = drawing.all("line")
    expected = result.curves("return", "episodes")
    assert read(min(upright, key=lambda tick: tick["y"])) == max(map(read, upright))
    heights = [reading(upright, point, "y") for point in points]
    assert heights == pytest.approx(expected["mean"].tolist(), abs=1)
    episodes = [reading(along, point, "x") for point in points]
    assert episodes == pytest.approx(expected.episodes.tolist(), abs=0.05)
    level = drawing.one("rule", role="mark")
    assert reading(upright, level, "y") == pytest.approx(-13, abs=1)
    assert 0 < level["y"] - drawing.one("text", text="Optimum: −13")["y"] + 1 < 20
