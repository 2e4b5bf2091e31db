"""On Training too, Share and Check my answer hold the frame on screen, and name it."""

import pytest
from numpy.testing import assert_array_equal

import gridrl
from gridrl.algorithms import LEARNERS
from tests.ui.apps import opened, text_of
from tests.ui.test_one_story import (
    AIMA,
    WORLDS,
    View,
    assert_grid_draws,
    assert_snippet_gives_the_tables,
    training,
)
from tests.ui.test_paused_frames import contents, pause  # noqa: F401


@pytest.mark.parametrize(
    ("name", "world", "chosen"),
    [
        ("q_learning", AIMA, {}),
        ("actor_critic", AIMA, {}),
        ("dyna_q", WORLDS[2], {"episodes": 300, "total_steps": 300}),
    ],
)
def test_an_earlier_frame_of_a_run(contents, name, world, chosen):  # noqa: F811
    page, settings = training(name, world, chosen)
    app = opened(page, settings)
    whole = View(app, contents[-1])
    pause(app, 3, f"{page}.check")
    held = View(app, contents[-1])

    frame_name = whole.figures[0].captions[3][0][0].partition(" of ")[0].lower()
    assert f"**Files:** {frame_name} " in text_of(app)
    assert f"Marked against **{frame_name}**" in text_of(app)
    assert_snippet_gives_the_tables(held, "Values", "Policy")
    app.session_state[f"{page}.check"] = True
    app.text_area(key=f"{page}.check.answer").set_value(held.csv["Values"]).run()
    assert "Correct" in app.success[0].value
    assert_grid_draws(whole, 0, held.tables["Values"], 3)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_snapshots_work_is_a_budget_that_stops_there(name):
    whole = gridrl.train(AIMA, name, episodes=10, max_steps=30, snapshots=20)
    snapshot = whole.snapshots[4]
    stopped = gridrl.train(AIMA, name, episodes=10, max_steps=30, budget=snapshot.work)
    assert len(stopped.steps) == 4
    assert_array_equal(stopped.snapshots[-1].table, snapshot.table)
