"""In each view the snippet, the CSVs, the figures and the sentence agree, and pass its check."""

import re
from contextlib import redirect_stdout
from io import BytesIO, StringIO

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.charts.grid.spec import INFINITE, MARK_BIT
from gridrl.checking.verdict import OF
from gridrl.settings.learners import Chosen
from gridrl.ui import content, sharing
from gridrl.worlds.grid.cells import DIRECTIONS
from gridrl.worlds.grid.editing import paint, with_change
from tests.ui.apps import opened, settings_for, text_of

AIMA = gridrl.preset("aima")
WORLDS = [
    AIMA,  # noisy, with values of −∞ for some policies
    gridrl.preset("random-walk"),  # two actions
    paint(with_change(gridrl.parse("S..\n.#.\n..G"), 40), [(0, 2)], "#", later=True),
]
NOT_NUMBERS = ["row", "column", "cell", "learned", "from", "to", "valued_at", "entry", "seed"]
NOT_NUMBERS += ["gamma", "method", "iteration", "next_state"]
# The table that each grid draws, in the order of a view's figures.
GRIDS = {
    "iterate": ["Values"],
    "backup": ["Values"],
    "paint": ["Values"],
    "values": ["Values", "True values"],
    "visits": ["Visits"],
    "two_epsilons": ["Low visits", "High visits"],
    "features": ["Moves", "Feature"],
    "fit": ["Values", "Best fit", "Fixed point", "True values"],
}


class View:
    """A view as the app drew it, with its snippet run and its CSVs read back."""

    def __init__(self, app, shown):
        self.app, self.shown, self.figures, self.names = app, shown, shown.figures, {}
        assert not app.error
        snippet, tables = shown.exports()
        with redirect_stdout(StringIO()) as output:
            exec(snippet, self.names)
        self.printed = output.getvalue()
        self.csv = {name: sharing._csv(make).decode("utf-8-sig") for name, make in tables.items()}
        self.tables = {name: pd.read_csv(StringIO(text)) for name, text in self.csv.items()}

    def data(self, figure, name):
        return pd.read_feather(BytesIO(self.figures[figure].spec["datasets"][name]))

    def cells(self, figure, table, prefix="v", frame=-1):
        """What a frame of a grid draws in the cells of a table's rows."""
        cells = self.data(figure, "cells").set_index(["row", "column"])
        column = cells.filter(regex=rf"^{prefix}\d+$").iloc[:, frame]
        return column[list(zip(table.row, table.column, strict=True))].to_numpy()


@pytest.fixture
def view_of(monkeypatch):
    made = []

    def shown(*parts, real=content.Shown):
        made.append(real(*parts))
        return made[-1]

    def view(page, settings):
        app = opened(page, settings)
        return View(app, made[-1])

    monkeypatch.setattr(content, "Shown", shown)
    return view


def numbers_of(table):
    return table.drop(columns=NOT_NUMBERS, errors="ignore").to_numpy(float)


def assert_snippet_gives_the_tables(view, *required):
    assert "?" not in view.printed and "\\u" not in view.shown.snippet
    compared = set()
    for name, table in view.tables.items():
        if (given := view.names.get(name.lower().replace(" ", "_"))) is None:
            continue
        compared.add(name)
        if isinstance(given, pd.DataFrame):
            same = table.columns.drop("complete", errors="ignore")  # it asks for the seeds done
            pd.testing.assert_frame_equal(table[same], given[same], check_dtype=False)
        elif name == "Updates":
            assert_allclose(table[["old", "error", "new"]].to_numpy(float).ravel(), given.ravel())
        elif "row" in table and given.ndim > 1 and given.shape != numbers_of(table).shape:
            where = [table.row, table.column]
            if group := [column for column in ("from", "entry") if column in table]:
                where.insert(0, table.groupby(group, sort=False).ngroup())
            assert_allclose(numbers_of(table).ravel(), given[tuple(where)].ravel(), atol=1e-11)
        else:
            assert_allclose(numbers_of(table).ravel(), given.ravel(), atol=1e-11)
    assert compared and compared >= set(required)


def assert_snippet_prints_the_sentence(view):
    """Each bold number, to the digits that it is given."""
    printed = np.array(re.findall(r"-?\d+\.?\d*(?:e[-+]?\d+)?", view.printed), float)
    for bold in re.findall(r"\*\*(.+?)\*\*", view.shown.sentence.replace("−", "-")):
        for text in re.findall(r"-?\d[\d,]*\.?\d*(?:e[-+]?\d+)?", bold):
            decimals = len(text.partition(".")[2])
            assert abs(printed - float(text.replace(",", ""))).min() <= 0.5 * 0.1**decimals + 5e-5


def assert_grid_draws(view, figure, table, frame=-1):
    expected = numbers_of(table)[:, 0].clip(-INFINITE, INFINITE)
    if "learned" in table:
        expected = np.where(table.learned, expected, np.nan)
    elif "visits" in table:
        expected = np.where(expected > 0, expected, np.nan)
    assert_allclose(view.cells(figure, table, frame=frame), expected, rtol=1e-6, atol=1e-11)


def assert_one_story(view, name, *required):
    assert_snippet_gives_the_tables(view, *GRIDS.get(name, []), *required)
    for figure, table in enumerate(GRIDS.get(name, [])):
        assert_grid_draws(view, figure, view.tables[table])
    for of in view.shown.answer_kinds:
        if (table := OF.options[of]) in view.csv:
            assert gridrl.check(view.csv[table], view.shown.checked(of), of)


def on(world, page, **view):
    settings = settings_for(page, **view)
    settings.world, settings.preset = world, None
    return settings


PLANS = [
    {"method": "value_iteration"},
    {"method": "value_iteration", "max_sweeps": 2},
    {"method": "value_iteration", "tolerance": 0.3, "in_place": True},
    {"method": "policy_iteration", "policy": "left"},
    {"method": "policy_iteration", "by_sweeps": True, "max_sweeps": 3},
    {"method": "evaluation", "max_sweeps": 2, "in_place": True},
    {"method": "evaluation", "policy": "left", "max_sweeps": 30},
]


@pytest.mark.parametrize("plan", PLANS, ids=str)
@pytest.mark.parametrize("world", WORLDS[:2], ids=["aima", "walk"])
def test_iterate(view_of, world, plan):
    view = view_of("planning", on(world, "planning", **plan))
    assert_one_story(view, "iterate", "Q", "Policy")
    assert_snippet_prints_the_sentence(view)
    policy = view.tables["Policy"]
    bits = (numbers_of(policy) > 0) @ [1 << list(DIRECTIONS).index(a) for a in world.actions]
    drawn = view.cells(0, policy, "m").astype(int) & ~MARK_BIT
    if plan["method"] == "policy_iteration":  # it draws the ties beside its own choice
        drawn &= bits
    assert (drawn == bits)[world.model.has_choice].all()


@pytest.mark.parametrize("sweep", [None, 3])
@pytest.mark.parametrize("plan", PLANS[1:6], ids=str)
def test_backup(view_of, plan, sweep):
    view = view_of("planning", on(AIMA, "planning", tab="backup", sweep=sweep, cell=(1, 2), **plan))
    assert_one_story(view, "backup", "Q")
    bars = view.data(1, "bars")
    q = view.tables["Q"].set_index(["row", "column"]).loc[(1, 2), bars.action].to_numpy(float)
    assert_allclose(bars.q[np.isfinite(q)], q[np.isfinite(q)])
    # One backup of the drawn values gives the bars.
    V = view.tables["Values"].set_index(["row", "column"]).value
    rows = [AIMA.transitions((1, 2), a) for a in range(4)]
    assert_allclose(q, [sum(p * (r + (V[to] if to else 0)) for p, _, r, to in row) for row in rows])


@pytest.mark.parametrize("world", WORLDS[::2], ids=["aima", "changing"])
def test_your_policy_and_the_experiments(view_of, world):
    view = view_of("planning", on(world, "planning", tab="paint"))
    assert_one_story(view, "paint", "Q", "Policy")
    assert_snippet_prints_the_sentence(view)

    view = view_of("planning", on(world, "planning", tab="experiments", experiment="race"))
    assert_one_story(view, "race", "Effort", "Errors")
    assert_snippet_prints_the_sentence(view)
    assert_allclose(view.data(1, "series")["mean"], numbers_of(view.tables["Effort"]).T.ravel())

    settings = on(world, "planning", tab="experiments")
    view = view_of("planning", settings)
    assert_one_story(view, "flips", "Values", "Policy")
    for frame, (at, table) in enumerate(view.tables["Values"].groupby("valued_at")):
        assert_grid_draws(view, 0, table, frame)
        best = gridrl.solve(world.replace(step_reward=at))
        assert_allclose(table.value, best.by_state.values, atol=1e-9)
        stated = (
            view.figures[0]
            .captions[frame][0][0]
            .split("drawn at ")[1]
            .rstrip(")")
            .replace("−", "-")
        )
        assert float(stated) == pytest.approx(at, rel=1e-3)
    assert "step reward" not in view.app.main.caption[-1].value


def training(name, world, chosen=(), **view):
    page = LEARNERS[name].family
    settings = on(world, page, **view)
    given = {"algorithm": name, "episodes": 15, "max_steps": 30} | dict(chosen)
    settings.learners.plain[page] = Chosen.read(given)
    return page, settings


def assert_curve_draws_its_table(view):
    table, drawn = view.tables["Curve"].to_numpy(), view.data(2, "series")[["x", "mean"]].to_numpy()
    foot = drawn[:, 1].min()
    assert_allclose(drawn, np.maximum(table, [0, foot]))
    assert (table[:, 1].min() < foot) == ("are drawn at" in str(view.figures[2].spec["title"]))


@pytest.mark.parametrize("curve", ["rewards", "errors", "changes"])
def test_each_curve_has_its_table(view_of, curve):
    assert_curve_draws_its_table(view_of(*training("sarsa", WORLDS[2], curve=curve)))


def test_each_frame_has_the_sentence_and_the_point_of_a_run_that_ends_there(view_of):
    chosen = {"alpha": 0.5, "epsilon": 0.2}
    whole = view_of(*training("q_learning", AIMA, chosen))
    for episodes in (2, 9):
        short = view_of(*training("q_learning", AIMA, chosen | {"episodes": episodes}))
        assert whole.shown.earlier[episodes] == short.shown.sentence
        value = gridrl.evaluate(AIMA, short.names["run"].policy).start_value
        assert whole.tables["Curve"].policy_value[episodes] == pytest.approx(value)


@pytest.mark.parametrize(("turn", "name"), list(enumerate(LEARNERS)))
def test_every_learner(view_of, turn, name):
    world = WORLDS[turn % len(WORLDS)]
    view = view_of(*training(name, world))
    assert_one_story(view, "values", "Policy")
    assert_snippet_prints_the_sentence(view)
    assert len(view.shown.earlier) == len(view.figures[0].captions) - 1 == 15
    assert_curve_draws_its_table(view)
    view = view_of(*training(name, world, tab="update"))
    assert_one_story(view, "update", "Updates")
    assert_last_frame_draws_the_updates(view, LEARNERS[name])


def assert_last_frame_draws_the_updates(view, learner):
    """Double Q-learning draws the mean of two tables, and a critic's updates are not drawn."""
    updates = pd.read_csv(StringIO(view.csv["Updates"]), keep_default_na=False)
    updates = updates[(updates.kind == "preference") == learner.learns_policy]
    last = updates.groupby(["cell", "action"]).new.last()
    drawn = view.data(0, "wedges").query("last >= 1e9").set_index(["name", "move"]).q
    last = last[last.index.isin(drawn.index)]  # a model may remember a cell that is now a wall
    if learner.name != "double_q":
        assert len(last)
        assert_allclose(drawn[last.index], last, atol=1e-11)


@pytest.mark.parametrize("world", WORLDS[::2], ids=["aima", "changing"])
@pytest.mark.parametrize(
    ("grid", "name", "chosen"),
    [
        ("values", "reinforce", {"baseline": False, "features": "plane"}),
        ("q", "double_q", {}),
        ("visits", "mc_control", {}),
        ("two_epsilons", "sarsa", {}),
        ("model", "adp_prediction", {}),
        ("features", "q_learning", {"features": "tiles"}),
        ("fit", "td_prediction", {"features": "plane"}),
    ],
)
def test_every_view_of_training(view_of, world, grid, name, chosen):
    view = view_of(*training(name, world, chosen, grid=grid))
    assert_one_story(view, grid)
    assert_snippet_prints_the_sentence(view)
    if grid == "model":
        table = view.tables["Model"].query("next_state != 'terminal'")
        for figure, column in enumerate(["counted", "true"]):
            texts = set(view.data(figure, "labels").text)
            assert {f"{p:.2g}" for p in table[column] if p} <= texts
    if grid == "q":
        wedges = view.data(0, "wedges").dropna(subset="q")
        q = view.tables["Q"].set_index("cell")
        assert_allclose(wedges.q, [q.loc[w.name, w.move] for w in wedges.itertuples()])


def comparing(world, **view):
    settings = on(world, "compare", episodes=15, max_steps=30, seeds=3, **view)
    explorer = Chosen.of("sarsa", exploration="softmax")
    settings.learners.entries = [explorer, Chosen.of("sarsa"), Chosen.of("actor_critic")]
    return settings


@pytest.mark.parametrize("world", WORLDS[::2], ids=["aima", "changing"])
def test_compare(view_of, world):
    view = view_of("compare", comparing(world, shown_seed=2, layer="values"))
    assert_one_story(view, "policies", "Values", "Policy")
    assert_snippet_prints_the_sentence(view)
    entries = view.tables["Values"].groupby("entry", sort=False)
    for figure, (_, table) in enumerate(entries, len(view.figures) - len(entries)):
        drawn = view.cells(figure, table)
        assert_allclose(drawn[~np.isnan(drawn)], table.value[~np.isnan(drawn)])

    view = view_of("compare", comparing(world, tab="curves", measure="return", x="steps"))
    assert_one_story(view, "curves", "Curves", "Every seed")
    assert_allclose(view.data(0, "series")["mean"], view.tables["Curves"]["mean"])
    assert_allclose(view.data(1, "raw")["mean"], view.tables["Every seed"].late_return)

    view = view_of("compare", comparing(world, tab="study", values="0.1, 0.5", measure="return"))
    assert_one_story(view, "study", "Study")
    table = view.tables["Study"]
    assert_allclose(view.data(0, "series")["mean"], table["mean"][table.measure == "return"])


@pytest.mark.parametrize("grid", ["values", "q", "visits", "two_epsilons"])
def test_a_run_that_the_limit_stops_says_so_and_is_repeated(view_of, monkeypatch, grid):
    monkeypatch.setenv("GRIDRL_STEP_LIMIT", "2000")
    view = view_of(*training("sarsa", AIMA, {"episodes": 4000}, grid=grid))
    assert_one_story(view, grid)
    assert "stopped at the limit" in text_of(view.app)


@pytest.mark.parametrize("tab", ["curves", "study"])
def test_only_a_partial_comparisons_figures_say_partial(view_of, monkeypatch, tab):
    settings = comparing(AIMA, tab=tab, values="0.5")
    settings.compare.seeds = 6
    for limit, partial in (("40000", True), ("30000000", False)):
        monkeypatch.setenv("GRIDRL_STEP_LIMIT", limit)
        view = view_of("compare", settings)
        assert_one_story(view, tab)
        assert all(("partial" in figure.title) == partial for figure in view.figures)
        assert ("fit in the limit" in text_of(view.app)) == partial
