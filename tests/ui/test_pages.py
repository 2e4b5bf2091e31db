import json
import re
from random import Random

import pytest

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.experiments.walking import drive
from gridrl.parameters import Choice, Flag, Number
from gridrl.ui import show
from gridrl.ui.panels import bench
from gridrl.ui.settings import SECTIONS, entry, learner_parameters
from gridrl.wording import number
from gridrl.worlds.naming import Board
from tests.helpers import any_world, world_of
from tests.ui.apps import PAGES, opened, settings_for, text_of

TABS = [(page, tab) for page in PAGES for tab in SECTIONS[page]["tab"].options]


@pytest.mark.parametrize(("page", "tab"), TABS)
def test_every_tab_draws(page, tab):
    app = opened(page, settings_for(page, tab=tab))
    assert not app.error and app.sidebar.selectbox(key="world.preset").value == "aima"
    assert app.get("vega_lite_chart") or tab in ("load", "algorithm", "study")


@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_is_on_its_page(name):
    page = LEARNERS[name].family
    settings = settings_for(page, tab="algorithm")
    settings["training"][page] = entry(name, episodes=20)
    app = opened(page, settings)
    assert (
        app.code[0].value.startswith(f"def {name}(")
        and LEARNERS[name].latex(settings["training"][page]) in app.latex[0].value
    )
    settings[page]["tab"] = "episode"
    assert "New" in opened(page, settings).dataframe[0].value


def test_settings_survive_a_change_of_page():
    app = opened("td")
    app.number_input(key="world.noise").set_value(0.35).run()
    app.selectbox(key="td.alpha.kind").set_value("constant").run()
    app.number_input(key="td.alpha").set_value(0.25).run()
    app.switch_page("pages/planning.py").run()
    assert "noise 0.35" in text_of(app)
    app.switch_page("pages/td.py").run()
    assert app.number_input(key="td.alpha").value == 0.25 and "α 0.25" in text_of(app)


def test_visitors_do_not_share_settings():
    first = opened("td")
    first.selectbox(key="td.alpha.kind").set_value("constant").run()
    assert opened("td").selectbox(key="td.alpha.kind").value == "count"


def test_choosing_a_preset_over_an_edited_world_can_be_undone():
    app = opened("td")
    app.number_input(key="world.gamma").set_value(0.5).run()
    app.selectbox(key="world.preset").set_value("cliff").run()
    assert app.number_input(key="td.alpha").value == 0.5
    app.button(key="world.undo").click().run()
    assert app.session_state["settings"]["world"] == gridrl.preset("aima").replace(gamma=0.5)
    assert app.selectbox(key="td.alpha.kind").value == "count"


def test_the_backup_shows_the_books_numbers():
    text = text_of(opened("planning", settings_for("planning", tab="backup")))
    assert all(value in text for value in ("mathbf{0.7453}", "= 0.6709", "= 0.7003", "= 0.7109"))


@pytest.mark.parametrize(("in_place", "value"), [(False, "-1"), (True, "-1.25")])
def test_the_backup_at_a_sweep_follows_the_kind_of_sweep(in_place, value):
    view = {"tab": "backup", "method": "evaluation", "sweep": 1, "cell": 2, "in_place": in_place}
    assert f"mathbf{{{value}}}" in text_of(
        opened("planning", settings_for("planning", "corners", **view))
    )


def test_an_endless_policy_is_named_and_a_cap_is_admitted():
    text = text_of(opened("planning", settings_for("planning", method="evaluation", policy="down")))
    assert (
        "−∞" in text
        and "stopped by the cap" in text
        and "never end from" in text
        and "(4, 1)" in text
    )


@pytest.mark.parametrize("page", PAGES)
def test_an_odd_world_is_explained_on_every_page(page):
    settings = settings_for(page) | {"world": world_of("SP#G")}
    assert "cannot be reached" in text_of(opened(page, settings))


def test_a_bad_paste_changes_nothing_and_a_good_one_takes_rules():
    app = opened("environment", settings_for("environment", tab="load", rules="FrozenLake"))
    app.text_area[0].set_value("S.*").run()
    assert "Row 1, column 3" in text_of(app) and app.text_area[0].value == "S.*"
    assert app.session_state["settings"]["world"] == gridrl.preset("aima")
    app.text_area[0].set_value("SFFF\nFHFH\nFFFH\nHFFG").run()
    next(button for button in app.button if button.label == "Use this world").click().run()
    assert app.session_state["settings"]["world"] == gridrl.preset("frozen-lake")


def test_users_text_stays_text():
    shown = show.plain("[a](http://x.y) **b** $c$ :red[d] :smile: <b> www.x.y a@b.c")
    assert not re.search(r"(?<!\\)[\[\]*$<:]|www\\\.|@b|:smile", shown)


def heavy():
    settings = settings_for("compare", seeds=100)
    settings["training"]["shared"]["episodes"] = 1000
    return settings


def test_heavy_work_waits_for_run_and_stops_at_the_hosts_limit(monkeypatch):
    monkeypatch.setenv("GRIDRL_STEP_LIMIT", "300000")
    app = opened("compare", heavy())
    assert "300 runs of 1,000 episodes" in text_of(app) and not app.get("vega_lite_chart")
    app.button(key="comparison.run").click().run()
    assert "Partial result" in text_of(app) and app.get("vega_lite_chart")


def test_work_that_cannot_fit_is_refused_at_once(monkeypatch):
    monkeypatch.setenv("GRIDRL_STEP_LIMIT", "5000")
    assert "allows 5,000" in text_of(opened("compare", heavy()))
    assert "Partial result" in text_of(opened("td"))


def test_more_seeds_reuse_the_runs_already_made(monkeypatch):
    seeds, train = [], gridrl.experiments.trials.train
    monkeypatch.setattr(
        gridrl.experiments.trials,
        "train",
        lambda *a, **k: seeds.append(k["seed"]) or train(*a, **k),
    )
    request = bench.Request(
        Board(world_of("S...G.")), [{"algorithm": "sarsa"}], {"episodes": 7}, 2, 10**6
    )
    bench.comparison(request)
    bench.comparison(request._replace(seeds=3))
    assert seeds == [0, 1, 2]


def scrambled(parameters, draw):
    """Each setting at its default or an extreme, but never so much work that the test drags."""
    most = {
        "episodes": 40,
        "max_steps": 30,
        "seeds": 3,
        "planning_steps": 5,
        "sweep": 9,
        "max_sweeps": 200,
    }
    values = {}
    for name, p in parameters.items():
        options = [p.default]
        if isinstance(p, Number):
            options = [p.low, most[name]] if name in most else [p.default, p.low, p.high]
            options += [None] * bool(p.unset)
        elif isinstance(p, Choice | Flag):
            options = list(getattr(p, "options", [False, True]))
        values[name] = p.check(draw.choice(options))
    return values


def scrambled_settings(seed):
    draw, (page, tab) = Random(seed), TABS[seed % len(TABS)]
    settings, world = settings_for(page), any_world(seed)
    if draw.random() < 0.3:
        world = world.replace(
            step_reward=draw.choice([-1e6, 1e6, 1e-300]), noise=draw.choice([1e-9, 0.5])
        )
    settings |= {"world": world, "preset": draw.choice(["aima", "random-walk", None])}
    settings[page] = scrambled(SECTIONS[page], draw) | {"tab": tab}
    settings["environment"]["walk"] = drive(
        any_world(seed // 2 * 2), draw.choices([0, 1], k=20), 0
    )[0]

    def learner(family=None):
        name = draw.choice(
            [name for name, item in LEARNERS.items() if family in (None, item.family)]
        )
        return entry(name, **scrambled(learner_parameters(name), draw))

    settings["training"] = {family: learner(family) for family in ("monte_carlo", "td")} | {
        "entries": [learner() for _ in range(draw.randint(1, 3))],
        "shared": {"episodes": draw.choice([1, 30]), "max_steps": 20, "seed": draw.choice([0, 7])},
    }
    return page, settings


def test_random_settings(fuzz_seed):
    app = opened(*scrambled_settings(fuzz_seed))
    assert not re.search(r"\b(nan|inf|None|null)\b", text_of(app), re.IGNORECASE)
    for chart in app.get("vega_lite_chart"):
        json.dumps(json.loads(chart.proto.spec), allow_nan=False)
    # Only a setting that does not fit the world may be refused.
    assert all(re.search("has no policy|is empty|gamma is|noise is", e.value) for e in app.error)


def test_a_random_world_can_be_edited_and_reset():
    app = opened("environment", settings_for("environment", tab="edit"))
    app.session_state["edit.random"] = True
    next(button for button in app.run().button if button.label == "Draw a world").click().run()
    drawn = app.session_state["settings"]["world"]
    assert drawn.shape == (8, 10) and app.session_state["settings"]["preset"] is None
    app.number_input(key="world.noise").set_value(0.5).run()
    next(button for button in app.button if button.label == "Reset").click().run()
    assert app.session_state["settings"]["world"] == drawn


def test_another_preset_keeps_the_chosen_algorithm_and_entries():
    settings = settings_for("td")
    settings["training"] |= {
        "td": entry("dyna_q", planning_steps=2),
        "entries": [entry("double_q")],
    }
    app = opened("td", settings)
    app.selectbox(key="world.preset").set_value("cliff").run()
    assert "Dyna-Q · episodes 500 · α 0.5 · ε 0.1 · planning steps 2" in text_of(app)
    assert app.session_state["settings"]["training"]["entries"] == [entry("double_q")]


def test_what_if_begins_as_the_runs_own_update():
    settings = settings_for("td", "fire", tab="what_if", episode=10)
    settings["training"]["td"] |= {"alpha": 0.3, "episodes": 20}
    update = gridrl.train(settings["world"], "q_learning", alpha=0.3, episodes=20).replay(10)[0]
    assert f"= **{number(update.new)}**" in text_of(opened("td", settings))


def test_prediction_and_control_are_not_ranked_together():
    settings = settings_for("compare")
    settings["training"]["entries"] = [entry("td_prediction"), entry("sarsa")]
    assert "not ranked" in text_of(opened("compare", settings))


def test_a_painted_policy_is_the_one_described():
    text = text_of(opened("planning", settings_for("planning", tab="paint")))
    assert "Your policy is worth" in text and "Value iteration" not in text


def test_the_blindfold_gives_nothing_away():
    settings = settings_for("environment", tab="drive", blindfold=True) | {
        "world": world_of("S.#G")
    }
    assert "(0, 3)" not in text_of(opened("environment", settings))


def test_changing_the_noise_leaves_the_walk_as_it_was():
    app = opened("environment", settings_for("environment", tab="drive"))
    for _ in range(4):
        app.button(key="drive.up").click().run()
    before = app.dataframe[0].value
    assert len(before) == 4
    assert app.number_input(key="world.noise").set_value(1).run().dataframe[0].value.equals(before)


def test_a_failed_run_offers_the_setting_that_helps():
    settings = settings_for("td", "dyna-maze")
    settings["training"]["td"]["max_steps"] = 25
    app = opened("td", settings)
    assert "The goal was never found" in text_of(app)
    app.button(key="advice").click().run()
    assert "never found" not in text_of(app)
