"""One update's working is arithmetic that a student can check."""

import re

import pytest

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.charts import palette, updates
from gridrl.charts.figure import line_text
from gridrl.charts.working import WhatIf
from gridrl.declaring import learner
from gridrl.wording import in_e_notation

WORLD = gridrl.preset("aima").replace(gamma=0.9)
SAMPLED = [
    ("mc_prediction", {"policy": "optimal", "behaviour": "uniform", "sampling": sampling})
    for sampling in ("ordinary", "weighted")
]


def captions(name, what_if=None, **settings):
    run = gridrl.train(WORLD, name, episodes=60, **settings)
    episode = int(run.changes.nonzero()[0][-1])
    figure = updates.episode(run, run.replay(episode), what_if=what_if)
    return [list(map(line_text, lines)) for lines in figure.captions], figure.opening


def both_sides(working):
    python = in_e_notation(working.removeprefix("What if: ")).translate(
        str.maketrans("−×[]", "-*()")
    )
    left, right = re.match(r"(.*?) = ([^,]*)", re.sub(r",(?=\d)", "", python)).groups()
    return eval(left), float(right)


@pytest.mark.parametrize(("name", "settings"), [(name, {}) for name in LEARNERS] + SAMPLED, ids=str)
def test_every_learners_working_adds_up(name, settings):
    frames, opening = captions(name, WhatIf(0.25, 0.5), **settings)
    frames += captions(name, WhatIf(0.25), **settings)[0]
    assert "←" in frames[opening][1] and any(len(lines) == 4 for lines in frames)
    for lines in frames:
        for working in lines[2:]:
            worked, stated = both_sides(working)
            assert worked == pytest.approx(stated, rel=0.01, abs=0.005), working


def test_it_opens_on_an_update_that_changes_something():
    run = gridrl.train(gridrl.preset("dyna-maze"), "q_learning", episodes=1, max_steps=10_000)
    figure = updates.episode(run, run.replay(0))
    assert "terminal state" in line_text(figure.captions[figure.opening][0])


@pytest.mark.parametrize(("name", "settings"), [(name, {}) for name in LEARNERS] + SAMPLED, ids=str)
def test_what_if_at_the_runs_own_settings_is_its_own_update(name, settings):
    settings = settings | LEARNERS[name].accepted({"alpha": 0.3})
    frames, _ = captions(name, WhatIf(0.3, WORLD.gamma), **settings)
    worked = [lines[2:] for lines in frames if len(lines) > 2]
    assert worked and all(what_if == f"What if: {own}" for own, what_if in worked)


def test_the_rule_has_the_colours_of_its_numbers():
    run = gridrl.train(WORLD, "q_learning", episodes=1)
    rule = updates.episode(run, run.replay(0)).captions[0][1]
    assert line_text(rule) == "Q(S, A) ← Q(S, A) + α [ R + γ maxₐ Q(S′, a) − Q(S, A) ]"
    assert {phrase for phrase in rule if isinstance(phrase, tuple)} == {
        ("Q(S, A)", palette.UPDATED),
        ("R", palette.REWARD),
        ("maxₐ Q(S′, a)", palette.NEXT),
    }


def test_a_learner_that_says_nothing_of_its_target_has_no_what_if_for_gamma():
    @learner("Mine")
    def mine(agent):
        for episode in agent.episodes():
            for s, a, r, s_next in episode:
                agent.update(s, a, r + max(agent.Q[s_next]) * agent.gamma)

    for what_if, lines in ((WhatIf(gamma=0.5), 3), (WhatIf(alpha=0.5), 4)):
        frames, _ = captions(mine, what_if)
        assert {len(frame) for frame in frames} == {lines} and "[ target − " in frames[0][1]


@pytest.mark.parametrize(
    ("name", "word"),
    [("sarsa_lambda", "α δ z"), ("mc_off_policy", "mean W = "), ("dyna_q", "planned update")],
)
def test_traces_weights_and_planning_are_named(name, word):
    frames, _ = captions(name)
    assert any(word in line for lines in frames for line in lines)
