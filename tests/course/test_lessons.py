"""Each lesson's claim and question, on the lesson's own settings."""

import math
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
from gridrl.wording import number
from gridrl.worlds import walking
from tests.course.asking import mark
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
    low = gridrl.solve(world.replace(gamma=0.5)).table().loc["low"]
    assert low[["Q(wait)", "Q(recharge)"]].tolist() == approx([2, 1.83], abs=5e-3)


@claim("counting")
def _(settings, world):
    table = trained(settings, "td").counted_model().set_index(["state", "action", "next state"])
    assert table.loc["cool", "fast", "warm"].tolist() == [0.75, 3, 2]
    # The figure mixes a state's actions, so it shows the card's numbers only if there is one.
    assert set(table.index.get_level_values("action")) == {"fast"}
    assert settings.learners.td.settings["policy"] == "fast"


@claim("spread")
def _(settings, world):
    assert (gridrl.value_iteration(world).history[:, 2, 0] > 0).argmax() == 14


@claim("flips")
def _(settings, world):
    intervals = gridrl.policy_flips(world, "step_reward", -2, 0).intervals
    beside_pit = [world.actions[interval.optimum.policy[1, 2].argmax()] for interval in intervals]
    assert len(intervals) == 9 and (beside_pit[0], beside_pit[-1]) == ("right", "left")
    assert gridrl.policy_flips(world, "step_reward", -0.025, 0).points == approx([-0.022], abs=5e-4)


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
    assert sweeps == sorted(sweeps) and (sweeps[0], sweeps[-1]) == (16, 370)
    assert gridrl.value_iteration(world.replace(gamma=0.92)).iterations == 105
    assert max(gridrl.policy_iteration(each).iterations for each in worlds) < 10


@claim("gambler")
def _(settings, world):
    assert plan_of(world, settings.planning).exact().table().action[64] == "11/14/36"


@claim("car-rental")
def _(settings, world):
    plan = plan_of(world, settings.planning).plan()
    assert plan.iterations == 5 and plan.table().action[20, 0] == "5"
    under_five_requests = sum(math.exp(-4) * 4**k / math.factorial(k) for k in range(5))
    assert 1 - under_five_requests == approx(0.37, abs=5e-3)


@claim("mouse")
def _(settings, world):
    values = gridrl.solve(world).table().value
    assert (values["(0, 0)"], values["(0, 0) taken"]) == approx((9.1, 8.1))
    actions = gridrl.solve(world.replace(gamma=0.99)).table().action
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
    assert trained(settings, "td", epsilon=1).visits[2, 3] == 642


@claim("q-optimum")
def _(settings, world):
    run, best = trained(settings, "td"), gridrl.solve(world)
    assert (run.arrows == best.arrows).all() and np.nanmax(abs(run.values - best.values)) < 0.02
    for cell in (2, 1), (1, 2), (2, 2), (2, 3):
        assert f"× {run.values[cell]:.3f}" in LESSONS["q-optimum"].explanation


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
    first_episode = trained(settings, "td", episodes=1).replay(0)
    assert len(first_episode) == LESSONS["sweeping"].question["answer"]


@statistical_claim("n-step")
def _(settings, world):
    view, (entries, shared) = settings.compare, comparison_of(settings)
    alphas = literal_eval(view.values)
    options = {"seeds": view.seeds, "average": view.average} | shared
    table = gridrl.study(world, entries, "alpha", alphas, **options).table
    errors = table.query("measure == 'value_error'")
    best = errors.loc[errors.groupby("entry", sort=False)["mean"].idxmin()]
    assert best.alpha.is_monotonic_decreasing and best.alpha.is_unique
    # The study's lines pass through the question's own numbers.
    result = compared(settings)
    asked = errors.query("alpha == 0.4")["mean"]
    assert asked.tolist() == approx(result.summary.value_error.tolist())
    assert result.leader("value_error", lower_is_better=True).endswith("n 4")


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


STEP = -0.04

# Each question's right answer, and then likely wrong ones. An answer is a number, an option,
# cells to click, or a change to the settings. An entry of Compare is named by its place.
ANSWERS = {
    "slips": [0.8 + 0.1, 0.8, 1, 0.1],
    "return": [
        sum(STEP * 0.9**t for t in range(6)) + 0.9**6,
        6 * STEP + 1,  # not discounted
        sum(STEP * 0.9**t for t in range(1, 7)) + 0.9**7,  # discounted once too often
        sum(STEP * 0.9**t for t in range(7)) + 0.9**6,  # the last step costs too
    ],
    "backup": [
        STEP + 0.8 * 0.695 + 0.1 * 0.802 + 0.1 * 0.745,
        STEP + 0.695,  # no slips
        0.8 * 0.695 + 0.1 * 0.802 + 0.1 * 0.745,  # no reward
        0.745,  # the best action
    ],
    "racing-car": [2 + 0.5 * (2 + 1) / 2, 2, 2 + (2 + 1) / 2, 2 + 0.5 * 2],
    "student": [1 + 0.2 * 6 + 0.4 * 8 + 0.4 * 10, 0.2 * 6 + 0.4 * 8 + 0.4 * 10, 10, 1 + 24 / 3],
    "spread": [14, 13, 15, 2 + 8],
    "flips": [{"step_reward": reward} for reward in (-0.01, -0.04, -0.03, -2)],
    "robot": [{"gamma": gamma} for gamma in (0.5, 0.9, 0.6, 0.99)],
    "editions": [STEP + 0.8 + 0.2 * STEP, STEP + 0.8, 0.8 + 0.2 * STEP, STEP + 1],
    "evaluation": [(1 + 3 * STEP) / 4, STEP + 1 / 4, 1 / 4, 0.8 + 0.2 * STEP],
    "race": [{"gamma": gamma} for gamma in (0.92, 0.99, 0.95, 0.8)],
    "gambler": [0.4 * 0.4, 25 / 100, 0.4, 0.4**3],
    "car-rental": ["5", "0", "4", "3"],
    "mouse": [
        1 + 0.9**2 * 10,
        1 + 10,  # not discounted
        0.9 + 0.9**2 * 10,  # the cheese is discounted once too often
        0.9 + 0.9**3 * 10,  # so is the goal
        0.9**2 * 10,  # no cheese
    ],
    "bandit": ["1", "2", "3", "4", "5"],
    "blindfold": [
        [(0, 0), (0, 1), (1, 0)],
        [(1, 0)],
        [(0, 1), (1, 0)],
        [(0, 0), (0, 1), (1, 0), (1, 1)],
    ],
    "counting": [3 / 4, 0.5, 3 / 7, 1 / 4],
    "visits": [len("ABCDE"), 17, 6, 1],
    "blackjack": [1 / 13, 1 / 10, 4 / 13, 4 / 49],
    "one-hand": [4 / 13, 1 / 13, 3 / 13, 16 / 49],
    "sampling": ["2", "1"],
    "random-walk": ["1", "2"],
    "q-update": [
        0.1773 + 0.5 * (-0.1 + 0.95 * 0.5054 - 0.1773),
        0.1773 + 0.5 * (-0.1 + 0.5054 - 0.1773),  # not discounted
        0.1773 + 0.5 * (-0.1 + 0.95 * 0.5054),  # the old Q is not subtracted
        -0.1 + 0.95 * 0.5054,  # the target
    ],
    "exploration": [{"epsilon": epsilon} for epsilon in (1.0, 0.05, 0.0, 0.5)],
    "q-optimum": ["left", "up", "right", "down"],
    "cliff": ["1", "2"],
    "traces": ["1", "2", "3"],
    "dyna": [[(1, 8)], [(2, 0)], [(1, 8), (2, 8)]],
    "sweeping": [5, 1, 5 + 1, 5 * 1626],
    "n-step": ["2", "1", "3"],
    "td-lambda": [0.5 * 0.8**2, 0, 0.5 * 0.8, 0.5 * 0.8**3],
    "adp": [6 / 8, 0, 6 / 7, 2 / 3],
    "blocking": ["2", "1"],
    "shortcut": ["left", "right", "up", "down"],
    "five-moves": [1 / (1 - 0.9), 1, 0.9 / (1 - 0.9), 1 + 0.9],
    "explorers": ["1", "2", "3", "4"],
    "casino": ["1", "2"],
    "tiles": ["2", "1"],
    "fit": [{"gamma": gamma} for gamma in (0.5, 1, 0.99, 0.9)],
    "divergence": [{"features": "table"}, {"features": "plane"}],
    "aliased": [1 / 2, 1, 1 / 4, 0],
    "baseline": ["2", "1"],
    "actor-critic": [1 * 0.5 * (1 - 0.5), 0, 0.5, 0.5**3],
}


def typed(answer):
    """A student gives a number to three significant digits."""
    return f"{answer:.3g}" if isinstance(answer, int | float) else answer


def is_accepted(lesson, posed, answer):
    if isinstance(answer, list):
        return posed.mark(posed.form.answer_of(answer)).correct
    if not isinstance(answer, dict):
        return posed.mark(typed(answer)).correct
    settings = lesson.asking()
    if lesson.control in settings.world.rules:
        settings.world = settings.world.replace(**answer)
    else:
        settings.learners.on(lesson.page).given.update(answer)
    return mark(settings.exercise.question, settings, "").correct


@pytest.mark.parametrize("name", LESSONS)
def test_only_the_right_answer_is_accepted_and_it_is_explained(name):
    lesson = LESSONS[name]
    posed = lesson.posed()
    right, *wrong = ANSWERS[name]
    assert [answer for answer in (right, *wrong) if is_accepted(lesson, posed, answer)] == [right]

    assert lesson.explanation
    quoted = re.findall(r"−?\d+(?:[.,]\d+)*", lesson.explanation)
    if isinstance(right, int | float):
        assert typed(right) in quoted or number(right) in quoted
    elif posed.question.ask in ("highest", "lowest"):
        means = posed.source.comparison.summary[posed.question.measure]
        mean = means.iloc[int(right) - 1]
        assert number(mean, 3) in quoted or f"{mean:,.0f}" in quoted


@pytest.mark.parametrize("name", LESSONS)
def test_the_lesson_asks_and_then_tells(name):
    lesson = LESSONS[name]
    answer = typed(ANSWERS[name][0])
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


@pytest.mark.parametrize("name", [name for name in LESSONS if LESSONS[name].solution is not None])
def test_showing_the_answer_finds_the_setting(name):
    app = opened(LESSONS[name].page, query={"lesson": name})
    button(app, "Show the answer").click().run()
    assert "Answer shown" in text_of(app) and not settings_of(app).ticks
