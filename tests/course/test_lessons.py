"""Each lesson's claim, on the lesson's own settings."""

import re
from ast import literal_eval

import numpy as np
import pytest
from pytest import approx

import gridrl
from gridrl.course.course_file import LESSONS
from gridrl.experiments.replay import Skip
from gridrl.settings.requests import comparison_of, plan_of, training_of
from gridrl.ui.panels.planning.race import GAMMAS
from gridrl.worlds import walking
from tests.ui.apps import ROOT, button, opened, settings_of, text_of

CLAIMS = {}
OTHER_SEED = 5000


def claim(name):
    return lambda check: CLAIMS.setdefault(name, check)


def outcomes(world, cell, action):
    rows = world.transitions(cell, world.actions.index(action))
    return {(row.next_state, row.reward): row.probability for row in rows}


def trained(settings, page, **changes):
    algorithm, given = training_of(settings, page)
    return gridrl.train(settings.world, algorithm, **given | changes)


def statistical_claim(name):
    """It must hold from the lesson's own first seed, and from another."""

    def register(check):
        def from_both_seeds(settings, world):
            check(settings, world)
            settings.compare.seed = OTHER_SEED
            for page in ("monte_carlo", "td"):
                settings.learners.on(page).given["seed"] = OTHER_SEED
            check(settings, world)

        CLAIMS[name] = from_both_seeds

    return register


def compared(settings):
    entries, shared = comparison_of(settings)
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
    assert [walking.running_returns(rewards, g)[-1] for g in (0.9, 1)] == approx(
        [0.344, 0.76], abs=5e-4
    )


@claim("backup")
def _(settings, world):
    best = gridrl.solve(world)
    assert best.q[2, 0].argmax() == 0 and best.q[2, 0, 0] == approx(best.start_value) == approx(
        0.7453, abs=5e-5
    )
    assert best.q[2, 0, world.actions.index(settings.planning.expanded)] == approx(0.6709, abs=5e-5)


@claim("racing-car")
def _(settings, world):
    plan = gridrl.value_iteration(world)
    assert plan.history[1:3, 0].tolist() == [2, 2.75] and plan.values[0] == approx(3.5, abs=1e-5)
    assert plan.table().action.to_dict() == {"cool": "fast", "warm": "slow"}


@claim("student")
def _(settings, world):
    best = gridrl.solve(world).table()
    assert best.loc["Class 3", ["Q(pub)", "Q(study)"]].tolist() == approx([9.4, 10])
    assert best.value["Class 1"] == approx(6)
    assert gridrl.evaluate(world).start_value == approx(-1.308, abs=5e-4)


@claim("robot")
def _(settings, world):
    found = gridrl.policy_flips(world, "gamma", 0, 0.99)
    assert found.points == approx([5 / 9], abs=1e-5)
    assert [each.optimum.table().action["low"] for each in found.intervals] == ["wait", "recharge"]


@claim("counting")
def _(settings, world):
    table = trained(settings, "td").counted_model().set_index(["state", "action", "next state"])
    assert table.loc["cool", "fast", "warm"].tolist() == [0.75, 3, 2]


@claim("spread")
def _(settings, world):
    assert (gridrl.value_iteration(world).history[:, 2, 0] > 0).argmax() == 14


@claim("flips")
def _(settings, world):
    intervals = gridrl.policy_flips(world, "step_reward", -2, 0).intervals
    beside_pit = [world.actions[interval.optimum.policy[1, 2].argmax()] for interval in intervals]
    assert len(intervals) == 9 and (beside_pit[0], beside_pit[-1]) == ("right", "left")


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


@claim("gambler")
def _(settings, world):
    assert plan_of(world, settings.planning).exact().table().action[64] == "11/14/36"


@claim("car-rental")
def _(settings, world):
    plan = plan_of(world, settings.planning).plan()
    assert plan.iterations == 5 and plan.table().action[20, 0] == "5"


@claim("mouse")
def _(settings, world):
    actions = gridrl.solve(world).table().action
    assert (actions["(0, 2)"], actions["(0, 2) taken"]) == ("left", "down")


@statistical_claim("bandit")
def _(settings, world):
    greedy, explorer, *others = compared(settings).summary.late_return
    assert greedy < 1.25 < explorer < min(others) and max(others) < 1.55


@statistical_claim("blackjack")
def _(settings, world):
    exact = gridrl.evaluate(world, "stick on 20").values
    for episodes, low, high in (10_000, 0.14, 0.26), (500_000, 0, 0.04):
        errors = trained(settings, "monte_carlo", episodes=episodes).values - exact
        assert low < np.sqrt(np.mean(errors**2)) < high
        assert errors[1::2].std() > 1.5 * errors[::2].std()


@statistical_claim("one-hand")
def _(settings, world):
    curves = compared(settings).curves("start_error").groupby("entry")["mean"]
    assert curves.max().iloc[0] > 1 > curves.max().iloc[1]
    assert curves.last().tolist() == approx([0.01, 0.01], abs=0.005)


@claim("blindfold")
def _(settings, world):
    moves, _ = walking.drive(world, [1] * 30, settings.environment.seed)
    assert len({move.next_state for move in moves if move.state == (0, 0)}) > 1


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
    low, high = (trained(settings, "td", epsilon=epsilon) for epsilon in (0.05, 0.8))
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


@statistical_claim("sweeping")
def _(settings, world):
    curves = compared(settings).curves("policy_value", "updates").query("mean > 0.3")
    dyna, sweeping = curves.groupby("entry", sort=False).updates.min()
    assert sweeping < dyna / 2


@statistical_claim("n-step")
def _(settings, world):
    view, (entries, shared) = settings.compare, comparison_of(settings)
    alphas, lines = literal_eval(view.values), {view.second: literal_eval(view.second_values)}
    options = {"seeds": view.seeds, "average": view.average, "lines": lines} | shared
    table = gridrl.study(world, entries, "alpha", alphas, **options).table
    errors = table.query("measure == 'value_error'")
    best = errors.loc[errors.groupby("entry", sort=False)["mean"].idxmin()]
    assert best["mean"].argmin() in (1, 2) and best["mean"].min() == approx(0.27, abs=0.02)
    assert best.alpha.is_monotonic_decreasing and best.alpha.nunique() > 3
    assert compared(settings).leader("value_error", lower_is_better=True).endswith("n 4")


@claim("td-lambda")
def _(settings, world):
    for decay, gains in {0.8: [0.32, 0.4, 0.5], 0: [0, 0, 0.5], 1: [0.5, 0.5, 0.5]}.items():
        assert trained(settings, "td", trace_decay=decay).values[0, 3:6] == approx(gains)


@claim("adp")
def _(settings, world):
    assert trained(settings, "td").start_value == approx(0.75)
    assert trained(settings, "monte_carlo").values[2, :2] == approx([0, 0.75])


@statistical_claim("blocking")
def _(settings, world):
    result = compared(settings)
    assert result.leader("cumulative_reward") == "Dyna-Q+"
    assert result.summary.cumulative_reward["Dyna-Q+"] == approx(130, abs=15)
    assert sum(trial.score.policy_value == 0 for trial in result.trials[0]) >= 4


@statistical_claim("shortcut")
def _(settings, world):
    result = compared(settings)
    assert sum(trial.score.gap > 0.05 for trial in result.trials[0]) >= 7
    curves = result.curves("cumulative_reward", "steps").groupby("entry", sort=False)["mean"]
    dyna, plus = (total.iloc[-1] - total.iloc[-11] for _, total in curves)
    assert plus > 1.2 * dyna


@claim("five-moves")
def _(settings, world):
    def enters_a_costly_cell(gamma):
        arrows = gridrl.solve(world.replace(gamma=gamma)).arrows
        return any(
            reward < 0
            for cell in world.find(".")
            for action in np.flatnonzero(arrows[cell])
            for _, reward in outcomes(world, cell, world.actions[action])
        )

    assert enters_a_costly_cell(0.9) and not enters_a_costly_cell(0.5)


@statistical_claim("explorers")
def _(settings, world):
    result, softmax = compared(settings), settings.learners.entries[1]
    greedy, *others = result.summary.late_return
    assert greedy < 2 and min(others) > 8
    assert result.leader("cumulative_reward") == result.entries[3].label
    cold = softmax.entry | {"temperature": 0.1}
    runs = gridrl.compare(world, [cold], episodes=100, seed=settings.compare.seed).runs
    assert runs.late_return.median() == approx(1, abs=0.1)


@statistical_claim("casino")
def _(settings, world):
    result = compared(settings)
    q_learning, double_q = result.summary.steps / settings.compare.episodes
    assert q_learning == approx(1.4, abs=0.07) and double_q < 1.2
    assert result.leader("steps") == "Q-learning"


@statistical_claim("tiles")
def _(settings, world):
    late = compared(settings).curves("steps").query("episodes > 30")
    table, tiles = late.groupby("entry", sort=False)["mean"].mean()
    assert table > 200 and tiles < 70


@statistical_claim("fit")
def _(settings, world):
    best, td = (gridrl.linear_fit(world, features="plane", method=m) for m in ("best", "td"))
    assert (best.error, td.error) == approx((0.120, 0.142), abs=5e-4)
    for page, near, far in (("monte_carlo", best, td), ("td", td, best)):
        first = settings.compare.seed
        runs = [trained(settings, page, seed=first + seed).values for seed in range(5)]
        mean = np.mean(runs, axis=0)
        assert np.nansum((mean - near.values) ** 2) < np.nansum((mean - far.values) ** 2)


@statistical_claim("divergence")
def _(settings, world):
    assert trained(settings, "td").diverged
    assert gridrl.score(trained(settings, "td", features="table")).value_error < 1
    sarsa = gridrl.train(world, "sarsa", **settings.learners.td.settings)
    assert gridrl.score(sarsa).value_error < 1


@statistical_claim("aliased")
def _(settings, world):
    run, sighted = (trained(settings, "monte_carlo", features=f) for f in ("view", "table"))
    assert run.policy[0, 1, [1, 3]] == approx([0.5, 0.5], abs=0.15)
    assert gridrl.score(run).policy_value == approx(0.7, abs=0.03)
    assert gridrl.score(sighted).policy_value > 0.8


@statistical_claim("baseline")
def _(settings, world):
    result = compared(settings)
    plain, baseline = (runs for _, runs in result.runs.groupby("entry", sort=False).policy_value)
    assert (baseline > 10.9).mean() >= 0.75 and (plain < 10.1).sum() > 2 * (baseline < 10.1).sum()
    assert result.leader("policy_value") == result.entries[1].label


@claim("actor-critic")
def _(settings, world):
    run = trained(settings, "td")
    first, second = (
        {made.state for made in run.replay(episode) if made.action and made.new != made.old}
        for episode in (0, 1)
    )
    assert first == {(0, 5)} and second == {(0, 4), (0, 5)}


def test_the_manuals_links_name_lessons():
    manual = (ROOT / "docs/teaching.md").read_text(encoding="utf-8")
    linked = set(re.findall(r"\?lesson=([\w-]+)", manual))
    assert linked and linked <= LESSONS.keys()


@pytest.mark.parametrize("name", LESSONS)
def test_the_claim_holds(name):
    settings = LESSONS[name].settings()
    CLAIMS[name](settings, settings.world)


# A right answer to each question: text, cells to click, or a change to the settings.
ANSWERS = {
    "slips": "0.9",
    "return": "0.344",
    "backup": "0.671",
    "racing-car": "2.75",
    "student": "9.4",
    "robot": {"gamma": 0.5},
    "counting": "3/4",
    "gambler": "0.16",
    "car-rental": "5",
    "mouse": "10.801",
    "bandit": "1",
    "blackjack": "1/13",
    "one-hand": "4/13",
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
    "sweeping": "5",
    "n-step": "2",
    "td-lambda": "0.32",
    "adp": "0.75",
    "blocking": "2",
    "shortcut": "left",
    "five-moves": "10",
    "explorers": "1",
    "casino": "1",
    "tiles": "2",
    "fit": {"gamma": 0.5},
    "divergence": {"features": "table"},
    "aliased": "0.5",
    "baseline": "2",
    "actor-critic": "0.25",
}


@pytest.mark.parametrize("name", LESSONS)
def test_the_lesson_asks_and_then_tells(name):
    lesson, answer = LESSONS[name], ANSWERS[name]
    app = opened(lesson.page, query={"lesson": name})
    assert lesson.question["text"] in text_of(app) and app.get("vega_lite_chart") and not app.error
    assert not settings_of(app).left_behind

    button(app, "Check").click().run()
    settings = settings_of(app)
    assert lesson.why not in text_of(app) and lesson.look_for not in text_of(app)
    assert not settings.ticks and not app.exception

    if isinstance(answer, dict):
        for key, value in answer.items():
            control = f"lesson.{key}"
            if slider := app.session_state["session"].inbox.handlers.get(control):
                slider(value)
            else:
                app.get_by_key(control).set_value(value)
    else:
        settings.exercise.plain["cells" if isinstance(answer, list) else "answer"] = answer
    button(app, "Check").click().run()
    if not isinstance(answer, dict):
        assert "✓ Right" in text_of(app) and app.get("vega_lite_chart")
        button(app, "Explore the page").click().run()
    assert "✓ Right" in text_of(app) and lesson.why in text_of(app) and settings.ticks == [name]
    assert app.get("vega_lite_chart") and not app.error and not app.exception

    # The student explores, and hands the link in. The page itself is not needed for its mark.
    settings.world = settings.world.editor.with_rewards(lambda *_: -3).replace(gamma=0)
    settings.compare.seed += 1
    assert "✓ Right" in text_of(opened("environment", settings))


@pytest.mark.parametrize("name", [name for name in ANSWERS if isinstance(ANSWERS[name], dict)])
def test_showing_the_answer_finds_the_setting(name):
    app = opened(LESSONS[name].page, query={"lesson": name})
    button(app, "Show the answer").click().run()
    assert "Answer shown" in text_of(app) and not settings_of(app).ticks
