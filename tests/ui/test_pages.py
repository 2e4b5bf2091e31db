import json
import re
from contextlib import suppress
from random import Random

import numpy as np
import pytest

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.parameters import Choice, Flag, Number
from gridrl.settings.learners import Chosen, Learners, learner_parameters
from gridrl.settings.whole import Settings
from gridrl.ui import show, snippets
from gridrl.ui.server.cache import key_of
from gridrl.ui.session.state import Session
from gridrl.worlds.grid.editing import paint, with_change
from gridrl.worlds.walking import drive
from tests.helpers import any_world, world_of
from tests.ui.apps import (
    PAGES,
    button,
    choose_schedule,
    number,
    opened,
    send,
    settings_for,
    settings_of,
    text_of,
)

# The settings that choose what a tab shows.
SUB_VIEWS = {
    "play": "driver",
    "edit": "tool",
    "iterate": "method",
    "backup": "method",
    "experiments": "experiment",
    "training": "grid",
    "policies": "layer",
    "curves": "x",
}


def views_of(page):
    declared = settings_for(page).view(page).declared()
    for tab in declared["tab"].options:
        if name := SUB_VIEWS.get(tab):
            yield from ({"tab": tab, name: option} for option in declared[name].options)
        else:
            yield {"tab": tab}


VIEWS = [(page, view) for page in PAGES for view in views_of(page)]


def light(page, preset="aima", **view):
    settings = settings_for(page, preset, **view)
    settings.compare.episodes, settings.compare.seeds = 20, 2
    settings.learners.on(page).given["episodes"] = 50
    return settings


@pytest.mark.parametrize(("page", "view"), VIEWS, ids=str)
def test_every_view_draws(page, view):
    app = opened(page, light(page, **view))
    assert not app.error and app.sidebar.selectbox(key="world.preset").value == "aima"
    assert app.get("vega_lite_chart") or {"load", "algorithm"} & set(view.values())


@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_is_on_its_page(name):
    page, chosen = LEARNERS[name].family, Chosen.of(name, episodes=20)
    settings = settings_for(page, tab="algorithm")
    settings.learners.plain[page] = chosen
    app = opened(page, settings)
    assert app.code[0].value.startswith(f"def {name}(")
    assert r"\leftarrow" in app.latex[0].value
    settings.view(page).tab = "update"
    app = opened(page, settings)
    app.session_state[f"{page}.updates"] = True
    assert "New" in app.run().dataframe[0].value


def hold_alpha(app, value):
    choose_schedule(app, "td.alpha", "constant")
    send(app, "td.alpha", value)


def test_settings_survive_a_change_of_page():
    app = opened("environment")
    send(app, "world.noise", 0.35)
    app.switch_page("pages/td.py").run()
    hold_alpha(app, 0.25)
    app.switch_page("pages/planning.py").run()
    assert "noise 0.35" in text_of(app)
    app.switch_page("pages/td.py").run()
    assert number(app, "td.alpha") == 0.25


def test_visitors_do_not_share_settings():
    hold_alpha(opened("td"), 0.25)
    assert "by the 10th update" in text_of(opened("td"))


def test_choosing_a_preset_over_an_edited_world_can_be_undone():
    app = opened("environment")
    send(app, "world.gamma", 0.5)
    app.switch_page("pages/td.py").run()
    app.selectbox(key="world.preset").set_value("cliff").run()
    assert number(app, "td.alpha") == 0.5
    app.button(key="world.undo").click().run()
    assert settings_of(app).world == gridrl.preset("aima").replace(gamma=0.5)
    assert "by the 10th update" in text_of(app)


def test_undoing_a_preset_restores_how_long_compare_trains():
    session = Session(Settings.fresh())
    view = session.settings.compare
    view.episodes = 123
    session.choose_preset("blocking-maze")
    session.history.undo()
    assert (view.episodes, view.total_steps) == (123, None)
    session.history.redo()
    assert view.total_steps == 3000


def test_undo_and_redo_change_the_world_and_keep_a_setting_chosen_since():
    app = opened("td", light("td"))
    app.selectbox(key="world.preset").set_value("fire").run()
    hold_alpha(app, 0.25)
    for key, preset in (("world.undo", "aima"), ("world.redo", "fire")):
        app.button(key=key).click().run()
        assert settings_of(app).world == gridrl.preset(preset)
        assert number(app, "td.alpha") == 0.25
        assert app.button(key=key).disabled


def test_a_painted_policy_belongs_to_its_world():
    settings = settings_for("planning", tab="paint")
    settings.painted = "→→→→ ↑↑↑↑ ↑←←←"
    app = opened("planning", settings)
    assert "start is **0.7453**" in text_of(app)
    assert settings_of(app.selectbox(key="world.preset").set_value("fire").run()).painted == ""
    assert "start is **0.7453**" in text_of(app.button(key="policy.undo").click().run())


@pytest.mark.parametrize(
    ("page", "view"),
    [
        ("environment", {"driver": "policy", "policy": "down"}),
        ("environment", {"tab": "transitions", "cell": (9, 9), "action": "down"}),
        ("planning", {"method": "evaluation", "policy": "down"}),
        ("planning", {"tab": "backup", "cell": (9, 9), "expanded": "down"}),
        ("td", {"tab": "update", "episode": 10**6, "step": 10**6}),
        ("td", {"grid": "q"}),
        ("compare", {"shown_seed": 99}),
        ("compare", {"tab": "curves", "measure": "steps"}),
        ("compare", {"tab": "study", "parameter": "n", "values": "2, 4"}),
    ],
    ids=str,
)
def test_a_setting_that_no_longer_fits_does_not_blank_the_page(page, view):
    settings = light(page, "random-walk", **view)
    for chosen in (settings.learners.td, *settings.learners.entries):
        chosen.given["policy"] = "down"
    app = opened(page, settings)
    assert app.get("vega_lite_chart") and not app.error


def test_a_cache_key_refuses_an_array():
    aima = gridrl.preset("aima")
    assert key_of(light, aima) != key_of(light, aima.replace(noise=0.3))
    with pytest.raises(TypeError, match="ndarray"):
        key_of(light, np.zeros(3))


def test_the_backup_shows_the_books_numbers():
    for action, value in {"up": 0.7453, "right": 0.6709, "down": 0.7003, "left": 0.7109}.items():
        text = text_of(opened("planning", settings_for("planning", tab="backup", expanded=action)))
        assert "**up**, which is **0.7453**" in text and f"Q({action}) = {value}" in text


@pytest.mark.parametrize(("in_place", "value"), [(False, "−1.00"), (True, "−1.25")])
def test_the_backup_at_a_sweep_follows_the_kind_of_sweep(in_place, value):
    view = {
        "tab": "backup",
        "method": "evaluation",
        "sweep": 1,
        "cell": (0, 2),
        "in_place": in_place,
    }
    assert f"= **{value}" in text_of(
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
    settings = light(page)
    settings.world = world_of("SP#G")
    assert "cannot be reached" in text_of(opened(page, settings))


def test_a_bad_paste_changes_nothing_and_a_good_one_takes_rules():
    app = opened(
        "environment", settings_for("environment", tab="edit", tool="load", rules="FrozenLake")
    )
    app.text_area[0].set_value("S.*").run()
    assert "Row 1, column 3" in text_of(app) and app.text_area[0].value == "S.*"
    assert settings_of(app).world == gridrl.preset("aima")
    app.text_area[0].set_value("SFFF\nFHFH\nFFFH\nHFFG").run()
    button(app, "Use this world").click().run()
    assert settings_of(app).world == gridrl.preset("frozen-lake")


def test_users_text_stays_text():
    shown = show.plain("[a](http://x.y) **b** $c$ :red[d] :smile: <b> www.x.y a@b.c")
    assert not re.search(r"(?<!\\)[\[\]*$<:]|www\\\.|@b|:smile", shown)


def scrambled(parameters, draw):
    """Each setting at its default or an extreme, but never so much work that the test drags."""
    most = {
        "episodes": 40,
        "total_steps": 200,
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
    draw, (page, view) = Random(seed), VIEWS[seed % len(VIEWS)]
    settings, world = settings_for(page), any_world(seed)
    if draw.random() < 0.3:
        world = world.replace(
            step_reward=draw.choice([-1e6, 1e6, 1e-300]), noise=draw.choice([1e-9, 0.5])
        )
    if draw.random() < 0.3:
        world = with_change(world, draw.choice([1, 30, 10**9]))
        with suppress(gridrl.GridRLError):  # the wall may be where a teleport leads
            world = paint(world, [(0, 0)], "#", later=True)
    settings.world, settings.preset = world, draw.choice(["aima", "random-walk", None])
    settings.view(page).plain |= scrambled(settings.view(page).declared(), draw) | view
    settings.compare.second = draw.choice([None, "n", "epsilon", "value_alpha"])
    if page in ("environment", "planning"):
        settings.view(page).cell = draw.choice([None, (0, 0), (1, 2), (63, 63)])
    settings.environment.walk = drive(any_world(seed // 2 * 2), draw.choices([0, 1], k=20), 0)[0]

    def learner(family=None):
        name = draw.choice(
            [name for name, item in LEARNERS.items() if family in (None, item.family)]
        )
        return Chosen.of(name, **scrambled(learner_parameters(name), draw))

    settings.learners.monte_carlo, settings.learners.td = learner("monte_carlo"), learner("td")
    settings.learners.entries = [learner() for _ in range(draw.randint(1, 3))]
    return page, settings


def test_random_settings(fuzz_seed):
    app = opened(*scrambled_settings(fuzz_seed))
    assert not re.search(r"\b(nan|inf|None|null)\b", text_of(app), re.IGNORECASE)
    for chart in app.get("vega_lite_chart"):
        json.dumps(json.loads(chart.proto.spec), allow_nan=False)
    # Only an impossible range, a study of nothing or a world beyond rounding may be refused.
    refusals = "is empty|no steps yet|gamma is|noise is|seed is|no setting to vary|rounding hides"
    refusals += "|UCB chooses for certain|the view cannot follow"  # settings that clash
    assert all(re.search(refusals, e.value) for e in app.error)


def test_a_random_world_can_be_edited_and_reset():
    app = opened("environment", settings_for("environment", tab="edit"))
    app.session_state["edit.random"] = True
    button(app.run(), "Draw a world").click().run()
    drawn = settings_of(app).world
    assert drawn.shape == (8, 10) and settings_of(app).preset is None
    send(app, "world.noise", 0.5)
    button(app, "Reset").click().run()
    assert settings_of(app).world == drawn


def test_another_preset_keeps_the_chosen_algorithm_and_entries():
    settings = settings_for("td")
    settings.learners.td = Chosen.of("dyna_q", planning_steps=2)
    settings.learners.entries = [Chosen.of("double_q")]
    app = opened("td", settings)
    app.selectbox(key="world.preset").set_value("cliff").run()
    app.session_state["share"] = True
    app.run()
    assert "Dyna-Q · episodes 500 · α 0.5 · ε 0.1 · planning steps 2" in text_of(app)
    assert settings_of(app).learners.entries == [Chosen.suited("double_q", "cliff")]


def test_prediction_and_control_are_not_ranked_together():
    settings = settings_for("compare")
    settings.learners.entries = [Chosen.of("td_prediction"), Chosen.of("sarsa")]
    assert "not ranked" in text_of(opened("compare", settings))


def test_a_painted_policy_is_the_one_described():
    text = text_of(opened("planning", settings_for("planning", tab="paint")))
    assert "Your policy's expected return" in text and "Value iteration" not in text


def test_the_blindfold_gives_nothing_away():
    settings = settings_for("environment", blindfold=True)
    settings.world = world_of("S.#G")
    assert "(0, 3)" not in text_of(opened("environment", settings))


def test_changing_the_noise_leaves_the_walk_as_it_was():
    settings = settings_for("environment")
    settings.environment.walk = drive(settings.world, [0] * 4, 0)[0]
    app = opened("environment", settings)

    def steps():
        app.session_state["environment.steps"] = True
        return app.run().dataframe[0].value

    before = steps()
    send(app, "world.noise", 0.5)
    assert len(before) == 4 and steps().equals(before) and settings_of(app).world.noise == 0.5


def test_a_failed_run_says_what_happened_but_not_in_a_lesson():
    settings = settings_for("td", "dyna-maze")
    settings.learners.td.given["max_steps"] = 25
    assert "The goal was never reached" in text_of(opened("td", settings))
    settings.lesson = "dyna"
    assert "never reached" not in text_of(opened("td", settings))


def test_a_change_is_added_typed_timed_removed_and_undone():
    app = opened("environment", settings_for("environment", tab="edit", tool="text"))

    def unfolded():
        app.session_state["edit.change"] = True
        return app

    button(unfolded().run(), "Add a change").click()
    unfolded().run().text_area[0].set_value("...G\n...P\nS...")
    unfolded().run().number_input(key="world.after_steps").set_value(70)
    world = settings_of(unfolded().run()).world
    assert world.map == gridrl.preset("aima").map and world.change == (70, ("...G", "...P", "S..."))
    assert settings_of(opened("environment", settings_of(app))).world == world
    button(app, "Remove the change").click().run()
    assert settings_of(app).world == gridrl.preset("aima")
    assert settings_of(app.button(key="edit.undo").click().run()).world == world


@pytest.mark.parametrize("preset", ["aima", "blocking-maze"])
def test_a_snippet_rebuilds_a_world_that_changes(preset):
    changed = paint(with_change(gridrl.preset(preset), 7), [(0, 0)], "#", later=True)
    for world in (changed, changed.after_change(), paint(changed, [(0, 1)], "#")):
        exec(snippets.snippet(world), names := {})
        assert names["world"] == world


@pytest.mark.parametrize(("phase", "steps"), [("before", 16), ("after", 10)])
def test_planning_solves_either_map(phase, steps):
    text = text_of(opened("planning", settings_for("planning", "shortcut-maze", phase=phase)))
    assert f"**{0.95 ** (steps - 1):.4g}**" in text
    assert ("first map" in text) == (phase == "before")


def test_a_changing_maze_opens_on_cumulative_reward_against_steps():
    settings = settings_for("compare", "blocking-maze", seeds=2, episodes=1)
    app = opened("compare", settings)
    assert re.search("cumulative reward|most reward", text_of(app))
    assert "total steps 3,000" in text_of(app) and "episodes 1" not in text_of(app)
    assert "Steps taken" in app.get("vega_lite_chart")[0].proto.spec


def test_a_study_draws_a_line_for_each_value_of_a_second_setting():
    view = {"second": "n", "second_values": "1, 4", "values": "0.1, 0.4", "average": True}
    text = text_of(
        opened("compare", settings_for("compare", "random-walk-19", tab="study", **view))
    )
    assert "for n 1 is lowest at **α 0.4**" in text and "n 4" in text


def test_a_study_offers_only_settings_in_effect():
    settings = light("compare", tab="study")
    settings.learners.entries = [Chosen.of("sarsa", exploration="softmax")]
    offered = opened("compare", settings).selectbox(key="compare.parameter").options
    assert offered == ["Step size α", "Temperature τ"]


def test_a_stochastic_policy_is_not_called_greedy():
    settings = light("compare", "aliased")
    settings.learners.entries = [Chosen.of("reinforce", baseline=False)]
    assert "greedy" not in text_of(opened("compare", settings)).lower()


def test_total_steps_replace_the_episodes():
    settings = settings_for("td")
    settings.learners.td = Chosen.of("sarsa", episodes=1, total_steps=300)
    run = gridrl.train(settings.world, "sarsa", **settings.learners.td.settings)
    assert run.steps.sum() == 300
    assert "td.episodes" not in [box.key for box in opened("td", settings).selectbox]


def test_unsuitable_settings_stay_behind():
    chosen = Chosen.of("sarsa", alpha=1, seed=3)
    chosen.switch("actor_critic")
    assert chosen.settings == Chosen.of("actor_critic", seed=3).settings
    for preset in ("aliased", "blocking-maze"):
        learners = Learners.suited_to(preset)
        learners.td.switch("sarsa", preset)
        learners.entries[0].switch("sarsa", preset)
        carried = learners.carried_over(preset, "aima")
        assert carried.td.settings == Chosen.of("sarsa").settings
        assert carried.entries[0].settings["features"] == "table"
