"""Each lesson's claim, on the lesson's own settings."""

import numpy as np
import pytest
from pytest import approx

import gridrl
from gridrl.experiments import walking
from gridrl.experiments.walking import running_returns
from gridrl.learning.replay import Skip
from gridrl.ui.course.lessons import LESSONS
from gridrl.ui.panels.planning.trying import GAMMAS
from gridrl.ui.session.learners import SHARED
from gridrl.worlds.world import RULES
from tests.ui.apps import button, opened, settings_of, text_of
from tests.worlds.test_model import outcomes

CLAIMS = {}


def claim(name):
    return lambda check: CLAIMS.setdefault(name, check)


def trained(settings, page, **changes):
    chosen = settings.learners.on(page)
    return gridrl.train(settings.world, chosen.algorithm, **chosen.settings | changes)


def compared(settings):
    entries = [chosen.entry for chosen in settings.learners.entries]
    shared = {name: settings.compare.plain[name] for name in SHARED}
    return gridrl.compare(settings.world, entries, seeds=settings.compare.seeds, **shared)


@claim("slips")
def _(settings, world):
    assert outcomes(world, (2, 0), "up")[(1, 0), -0.04] == approx(0.8)
    assert outcomes(world, (2, 0), "left")[(2, 0), -0.04] == approx(0.9)


@claim("return")
def _(settings, world):
    view = settings.environment
    paths = [
        walking.trajectory(world.replace(gamma=g), view.policy, view.seed, 99)
        for g in (world.gamma, 1)
    ]
    assert paths[0] == paths[1]
    rewards = [move.reward for move in paths[0]]
    assert [running_returns(rewards, g)[-1] for g in (0.9, 1)] == approx([0.344, 0.76], abs=5e-4)


@claim("backup")
def _(settings, world):
    best = gridrl.solve(world)
    assert best.q[2, 0].argmax() == 0 and best.q[2, 0, 0] == approx(best.start_value) == approx(
        0.7453, abs=5e-5
    )


@claim("spread")
def _(settings, world):
    assert (gridrl.value_iteration(world).history[:, 2, 0] > 0).argmax() == 14


@claim("flips")
def _(settings, world):
    stretches = gridrl.policy_flips(world, "step_reward", -2, 0).stretches
    beside_pit = [world.actions[stretch.optimum.policy[1, 2].argmax()] for stretch in stretches]
    assert len(stretches) == 9 and (beside_pit[0], beside_pit[-1]) == ("right", "left")


@claim("editions")
def _(settings, world):
    third, fourth = gridrl.solve(world), gridrl.solve(world.replace(reward_on="enter"))
    assert (third.start_value, fourth.start_value) == approx((0.7053, 0.7453), abs=5e-5)
    for cell in world.find(".S"):
        assert fourth.values[cell] - third.values[cell] == approx(0.04)
        assert fourth.arrows[cell].tolist() == third.arrows[cell].tolist()


@claim("evaluation")
def _(settings, world):
    assert gridrl.evaluate(world, settings.planning.policy).start_value == approx(-1.547, abs=5e-4)
    assert gridrl.evaluate(world, "down").start_value == -np.inf


@claim("race")
def _(settings, world):
    worlds = [world.replace(gamma=gamma) for gamma in GAMMAS]
    sweeps = [gridrl.value_iteration(each).iterations for each in worlds]
    assert sweeps == sorted(sweeps) and 10 <= sweeps[0] < 100 and 200 <= sweeps[-1] < 1000
    assert max(gridrl.policy_iteration(each).iterations for each in worlds) < 10


@claim("blindfold")
def _(settings, world):
    moves, _ = walking.drive(world, [1] * 30, settings.environment.seed)
    assert len({move.next_cell for move in moves if move.cell == (0, 0)}) > 1


@claim("visits")
def _(settings, world):
    first, every = (
        trained(settings, "monte_carlo", first_visit=flag).replay(0) for flag in (True, False)
    )
    assert any(isinstance(event, Skip) for event in first.events) and len(first) < len(every)
    assert [update.step for update in every] == list(reversed(range(len(every.moves))))


@claim("sampling")
def _(settings, world):
    ordinary, weighted = compared(settings).runs.groupby("entry", sort=False).value_error
    assert ordinary[1].std() > 0.04 and weighted[1].max() == approx(0)


@claim("random-walk")
def _(settings, world):
    assert compared(settings).summary.value_error.tolist() == approx([0.05, 0.09], abs=0.005)


@claim("q-update")
def _(settings, world):
    replay = trained(settings, "td").replay(settings.td.episode)
    assert len(replay) == len(replay.moves) and abs(replay[0].error) > 0.02
    assert all(update.new == approx((update.old + update.target) / 2) for update in replay)


@claim("exploration")
def _(settings, world):
    low, high = (
        trained(settings, "td", epsilon=epsilon)
        for epsilon in (settings.td.low_epsilon, settings.td.high_epsilon)
    )
    assert high.visits[2, 3] > 10 * low.visits[2, 3] and high.returns.mean() < low.returns.mean()


@claim("q-optimum")
def _(settings, world):
    run, best = trained(settings, "td"), gridrl.solve(world)
    assert (run.arrows == best.arrows).all() and np.nanmax(abs(run.values - best.values)) < 0.02


@claim("cliff")
def _(settings, world):
    result = compared(settings)
    assert result.leader("late_return") == "SARSA" and result.summary.gap["Q-learning"] == approx(0)
    assert result.summary.value_if_arriving["SARSA"] < -14


@claim("traces")
def _(settings, world):
    sarsa, *others = compared(settings).summary.steps
    assert max(others) < sarsa


@claim("dyna")
def _(settings, world):
    curves = compared(settings).curves("steps").query("mean < 25")
    none, _, fifty = curves.groupby("entry", sort=False).episodes.min()
    assert none == approx(25, abs=4) and fifty == approx(3, abs=1)


@pytest.mark.parametrize("name", LESSONS)
def test_the_claim_holds(name):
    settings = LESSONS[name].settings()
    CLAIMS[name](settings, settings.world)


# A right answer to each question: text, cells to click, or a change to the settings.
ANSWERS = {
    "slips": "0.9",
    "return": "0.344",
    "backup": "0.671",
    "spread": "14",
    "flips": {"step_reward": -0.01},
    "editions": "0.752",
    "evaluation": "0.22",
    "race": {"gamma": 0.92},
    "blindfold": [(0, 0), (0, 1), (1, 0)],
    "visits": "5",
    "sampling": "2",
    "random-walk": "1",
    "q-update": "0.279",
    "exploration": {"epsilon": 1.0},
    "q-optimum": "left",
    "cliff": "1",
    "traces": "1",
    "dyna": [(1, 8)],
}


@pytest.mark.parametrize("name", LESSONS)
def test_the_lesson_asks_and_then_tells(name):
    lesson, answer = LESSONS[name], ANSWERS[name]
    app = opened(lesson.page, query={"lesson": name})
    assert lesson.question["text"] in text_of(app) and app.get("vega_lite_chart") and not app.error

    button(app, "Check").click().run()
    settings = settings_of(app)
    assert lesson.why not in text_of(app) and lesson.look_for not in text_of(app)
    assert not settings.ticks and not app.exception

    if isinstance(answer, dict):
        for key, value in answer.items():
            app.number_input(key=f"{'world' if key in RULES else lesson.page}.{key}").set_value(
                value
            )
    else:
        settings.exercise.plain["cells" if isinstance(answer, list) else "answer"] = answer
    button(app, "Check").click().run()
    assert "✓ Right" in text_of(app) and lesson.why in text_of(app) and settings.ticks == [name]
    assert app.get("vega_lite_chart") and not app.error and not app.exception
