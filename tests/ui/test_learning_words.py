"""What Monte Carlo and TD say is true of the world, the frame and the episode on show."""

import pytest

import gridrl
from gridrl.charts import run_curves
from gridrl.charts.pulls import pull_counts
from gridrl.exact.chains import Chain
from gridrl.experiments import training
from gridrl.experiments.scoring import Scorer
from gridrl.settings.exercises import Question
from gridrl.settings.requests import training_of
from gridrl.ui.panels.learning.representation import _model_content
from gridrl.ui.panels.learning.runs import RunRequest
from gridrl.ui.panels.learning.sentences import found_by
from gridrl.ui.server.cache import Ready
from gridrl.worlds.episodes import episode_labels, named_rows, read_episodes
from gridrl.worlds.presets import PRESETS
from tests.course.asking import posed
from tests.ui.apps import (
    choose_schedule,
    opened,
    settings_for,
    settings_of,
    text_of,
    with_schedule_open,
)

CAR = gridrl.preset("racing-car")
BANDIT = gridrl.preset("bandit")
TYPED = "0,cool,fast,2,warm\n0,warm,fast,-10,overheated\n2,cool,slow,1,cool"


def sentences(world, algorithm):
    run = gridrl.train(world, algorithm, episodes=6, max_steps=20, snapshots=4)
    scorer = Scorer(run)
    return " ".join(found_by(scorer, snapshot) for snapshot in run.snapshots)


@pytest.mark.parametrize("preset", [name for name in PRESETS if name != "car-rental"])
def test_no_sentence_invents_a_start_or_a_need_to_arrive(preset):
    world = gridrl.preset(preset)
    said = " ".join(sentences(world, name) for name in ("q_learning", "td_prediction", "reinforce"))
    if len(world.model.starts) > 1:
        assert "averaged over" in said
        assert "the start " not in said and "route" not in said
    if not Chain(world.model, gridrl.solve(world).by_state.policy).arrives():
        assert "loop" not in said and "route" not in said
    if world.rules.is_bandit:
        assert "episode" not in said and "start" not in said and "action" not in said


def test_a_policy_that_ought_to_arrive_is_still_said_not_to():
    assert "can loop for ever" in sentences(gridrl.preset("cliff"), "sarsa")


def test_every_curve_of_a_stopped_run_says_so():
    run = gridrl.train(gridrl.preset("aima"), "sarsa", budget=300, snapshots=5)
    scorer = Scorer(run)
    figures = [run_curves.policy_values(scorer), run_curves.errors(scorer)]
    figures += [run_curves.rewards(run), run_curves.changes(run)]
    assert all("partial" in repr(figure).lower() for figure in figures)


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        (["0", "1"], ["0", "1"]),
        (["B", "A", "B"], ["B", "A", "B (2)"]),
        (["7", "", "7 (2)"], ["7", "7 (2)", "7 (2) (2)"]),
        (["", "1"], ["1", "1 (2)"]),
        (["1", "2"], []),
        (["", ""], []),
    ],
)
def test_episodes_keep_their_labels_and_stay_apart(typed, labels):
    episodes = read_episodes(CAR, "\n".join(f"{label},warm,fast,-10,overheated" for label in typed))
    assert len(episodes) == len(typed) and episode_labels(episodes) == labels
    assert [row[0] for row in named_rows(CAR, episodes)] == (labels or [1, 2])


def test_a_typed_episode_goes_by_its_label_and_a_link_by_its_position():
    settings = settings_for("td", "racing-car", source="given", tab="update", episode=1)
    settings.experience = TYPED
    app = opened("td", settings)
    assert "Episode 2 has 1 step" in text_of(app)
    assert app.selectbox(key="td.episode").options == ["0", "2"]
    assert "Episode 0 has 2 steps" in text_of(app.selectbox(key="td.episode").set_value(0).run())
    _, given = training_of(settings, "td")
    with pytest.raises(gridrl.GridRLError, match="episode 2 stops before"):
        gridrl.train(CAR, "sarsa", **given)


def test_pulls_are_counted_in_a_run_too_long_to_keep_its_episodes(monkeypatch):
    monkeypatch.setattr(training, "MANY_EPISODES", 10)
    run = training.train_lightly(BANDIT, "sarsa", snapshots=0, budget=10**6, episodes=40)
    pulled = [steps[0].action for steps in run.episodes()]
    assert pull_counts(run).tolist() == [pulled.count(arm) for arm in BANDIT.names.actions]


@pytest.mark.parametrize(
    ("grid", "figures", "words"),
    [("q", 2, "prefers **arm"), ("visits", 1, "1,000 pulls"), ("two_epsilons", 2, "of a pull")],
)
def test_a_bandit_has_arms_and_pulls(grid, figures, words):
    app = opened("td", settings_for("td", "bandit", grid=grid))
    assert words in text_of(app) and len(app.get("vega_lite_chart")) == figures


def test_a_power_of_one_keeps_its_box():
    app = opened("td", settings_for("td", tab="algorithm"))
    with_schedule_open(app, "td.alpha").run().number_input(key="td.alpha.speed").set_value(1)
    with_schedule_open(app, "td.alpha").run()
    assert settings_of(app).learners.td.given["alpha"] == "1/n"
    assert app.selectbox(key="td.alpha.kind").value == "count"
    assert app.number_input(key="td.alpha.speed").value == 1
    choose_schedule(app, "td.alpha", "average")
    assert "td.alpha.speed" not in [box.key for box in app.number_input]


@pytest.mark.parametrize("page", ["monte_carlo", "td"])
@pytest.mark.parametrize("preset", ["blackjack", "gambler"])
def test_the_curve_opens_on_the_value_of_the_policy(page, preset):
    assert settings_for(page, preset).view(page).curve == "usual"


def test_a_question_and_its_table_name_an_episode_alike():
    settings = settings_for("td", "racing-car", source="given")
    settings.experience = TYPED
    asked = posed(Question(page="td", ask="changed", episode=1), settings)
    [steps] = [table for table in asked.tables if "episode" in table.header]
    assert [row[0] for row in steps.rows] == ["0", "0", "2"]
    assert "episode 2 of" in asked.quantity.subject


@pytest.mark.parametrize("page", ["monte_carlo", "td", "compare"])
def test_a_bandits_controls_speak_of_pulls(page):
    app = opened(page, settings_for(page, "bandit"))
    app.session_state[f"{page}.more"] = True
    app.run()
    labels = [box.label for box in [*app.selectbox, *app.number_input]]
    assert "Pulls" in labels and {"Seed", "First seed"} & set(labels)
    assert not {"Episodes", "Step cap", "Total steps"} & set(labels)


def test_the_counted_model_of_a_stopped_run_says_so():
    world = gridrl.preset("aima")
    run = gridrl.train(world, "dyna_q", budget=300)
    request = RunRequest(world, "dyna_q", run.settings, 300, Ready(run, run.work))
    counted, true = _model_content(request, world.layout.first_state).figures
    assert "partial" in counted.title and "partial" not in true.title


@pytest.mark.parametrize(("preset", "noun"), [("aima", "Episode"), ("bandit", "Pull")])
def test_one_update_counts_as_the_playback_does(preset, noun):
    app = opened("td", settings_for("td", preset, tab="update", episode=0))
    box = app.number_input(key="td.episode")
    assert (box.label, box.value) == (noun, 1) and f"{noun} 1 " in text_of(app)
    assert settings_of(box.set_value(7).run()).td.episode == 6


@pytest.mark.parametrize("preset", ["racing-car", "recycling-robot"])
def test_earning_infinity_is_not_called_optimal_and_gets_no_curve(preset):
    world = gridrl.preset(preset).replace(gamma=1)
    assert gridrl.solve(world).start_value == float("inf")
    said = sentences(world, "q_learning")
    assert "+∞" in said and "optimal policy" not in said and "never goes" not in said
    for page in ("td", "compare"):
        settings = settings_for(page, preset)
        settings.world = world
        settings.compare.tab = "curves"
        app = opened(page, settings)
        offered = [box.options for box in [*app.selectbox, *app.get("button_group")]]
        assert "Policy value" not in str(offered) and "Training return" in str(offered)
