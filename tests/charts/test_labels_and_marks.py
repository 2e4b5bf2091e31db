"""A bandit's rewards and numbers, actions with long names, and counted probabilities."""

import re

import pytest

import gridrl
from gridrl.charts import grids, palette, representation
from gridrl.charts.scenes import scene_of
from gridrl.worlds.base import Move
from tests.charts.drawing import best, drawn, vl_convert, words

BANDIT = gridrl.preset("bandit")
[START] = BANDIT.nonterminal
LONG = [f"continue the current treatment {how}" for how in ("conservatively", "aggressively")]


@pytest.mark.parametrize("reward", [-2, 2])
def test_a_reward_is_drawn_at_its_height(reward):
    scene = scene_of(BANDIT)
    blank = Move._make([None] * len(Move._fields))
    scene.reward_tag(blank._replace(state=START, action="5", reward=reward))
    drawing = drawn(scene.figure())
    dot = drawing.one("symbol", fill=palette.ACCENT)
    ticks = [mark for mark in drawing.all("text") if mark["text"] == str(reward).replace("-", "−")]
    assert min(abs(tick["y"] - dot["y"]) for tick in ticks) < 3


def test_a_backup_has_short_numbers_and_every_arm():
    plan = best("bandit")
    assert "−0.80" in words(drawn(grids.backup(plan, "", START, 2, 4)))
    assert len(grids.action_bars(plan, START, plan.by_state.arrows[0], 2, 4).data["bars"]) == 10


def test_long_action_names_are_wrapped_and_whole(tmp_path):
    rows = [f"s{s},{action},s{s + 1},1,{-a}" for s in range(20) for a, action in enumerate(LONG)]
    path = tmp_path / "ward.csv"
    path.write_text("\n".join(["state,action,next state,probability,reward", *rows]))
    plan = gridrl.solve(gridrl.load(path))
    bars = grids.action_bars(plan, "s0", plan.by_state.arrows[0], 0, 2)
    assert [label.replace("\n", " ") for label in bars.data["bars"].action] == LONG
    assert all("\n" in label for label in bars.data["bars"].action)
    assert "\n" in grids.values(plan, "").data["states"]["b0"][0]


def test_a_counted_model_is_not_labelled_with_the_true_probabilities():
    car = gridrl.preset("racing-car")
    figure = representation.transitions(car, "cool", {"cool": 0.25, "warm": 0.75}, "Counted")
    svg = vl_convert.vegalite_to_svg(figure.standalone().to_dict())
    texts = re.findall(r">([^<>]+)</(?:text|tspan)>", svg)
    assert "0.75" in texts and not any("0.5" in text for text in texts)
