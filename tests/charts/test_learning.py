"""Charts of changing maps, learned models, features and stochastic policies."""

import numpy as np
import pytest

import gridrl
from gridrl.charts import playback, representation, run_curves, updates
from gridrl.charts.figure import line_text
from gridrl.charts.grid.spec import LEVELS
from gridrl.charts.palette import WALL
from gridrl.experiments.scoring import Scorer
from gridrl.worlds.grid.cells import DIRECTIONS

AIMA, BLOCKING = gridrl.preset("aima"), gridrl.preset("blocking-maze")
DYNA = {"total_steps": 3000, "model": "last", "alpha": 1, "epsilon": 0.1, "planning_steps": 10}


def text(figure):
    return " ".join(line_text(line) for lines in figure.captions for line in lines)


@pytest.fixture(scope="module")
def blocked():
    return gridrl.train(BLOCKING, "dyna_q_plus", snapshots=30, **DYNA)


def test_the_walls_and_the_optimum_follow_the_map(blocked):
    figure = playback.exact_answer(blocked, span=(0, 1))
    cells, last = figure.data["cells"].set_index(["row", "column"]), len(blocked.snapshots) - 1
    assert cells.fill[3, 8] == cells.later_fill[3, 0] == ""
    assert cells.fill[3, 0] == cells.later_fill[3, 8] == WALL
    assert cells.v0[5, 3] == gridrl.solve(BLOCKING).start_value
    assert cells[f"v{last}"][5, 3] == gridrl.solve(BLOCKING.after_change()).start_value
    assert text(playback.training(blocked)).endswith("Step 3,000 of 3,000, on the new map")


def test_the_curve_goes_by_steps_and_marks_the_change(blocked):
    data, ends = run_curves.rewards(blocked).data, blocked.steps.cumsum()
    assert data["marks"].x.tolist() == [ends[ends >= 1000][0]]
    assert data["series"][["x", "mean"]].iloc[-1].tolist() == [3000, blocked.returns.sum()]


def test_planning_shows_its_bonus_and_may_update_a_cell_that_is_now_a_wall(blocked):
    replay = blocked.replay(len(blocked.steps) - 2)
    assert any(update.state == (3, 8) for update in replay)
    assert "κ √τ" in text(updates.episode(blocked, replay))


def test_the_queue_is_numbered_and_an_episode_may_have_no_update():
    run = gridrl.train(gridrl.preset("dyna-maze"), "prioritized_sweeping", episodes=5, alpha=0.5)
    replay = run.replay(4)
    figure = updates.episode(run, replay)
    marked = figure.data["labels"].query("first == @figure.opening and last == first + 1")
    assert marked.text.iloc[0] == "1" and "In the queue" in text(figure)
    idle = gridrl.train(AIMA, "prioritized_sweeping", episodes=1, threshold=100)
    assert "queue stayed empty" in text(updates.episode(idle, idle.replay(0)))


@pytest.mark.parametrize("features", ["table", "plane"])
@pytest.mark.parametrize("name", ["sarsa", "td_prediction", "reinforce", "actor_critic"])
def test_the_last_frame_holds_every_estimate_that_moved(name, features):
    run = gridrl.train(AIMA, name, episodes=3, max_steps=15, features=features)
    replay, last = run.replay(2), run.snapshots[-1]
    figure = updates.episode(run, replay)
    wedges = figure.data["wedges"].query("last >= 1e9").dropna()
    assert sorted(wedges.q) == pytest.approx(sorted(last.table[last.known].ravel()))
    assert ("other cells" in text(figure)) == (features == "plane")


def test_features_that_reach_every_cell_send_few_frames():
    run = gridrl.train(gridrl.random_world(30, 30, 1), "sarsa", episodes=1, features="plane")
    assert len(updates.episode(run, run.replay(0)).data["wedges"]) < 30_000


def test_arrows_carry_the_probabilities_and_cells_the_policys_exact_values():
    run = gridrl.train(AIMA, "reinforce", episodes=100, baseline=False)
    start = playback.training(run).data["cells"].set_index(["row", "column"]).loc[2, 0]
    places = [LEVELS ** list(DIRECTIONS).index(action) for action in AIMA.actions]
    drawn = start.p0 // np.array(places) % LEVELS / (LEVELS - 1)
    assert drawn == pytest.approx(run.policy[2, 0], abs=0.02)
    assert start.v0 == pytest.approx(gridrl.score(run).policy_value)


def test_the_error_curve_stays_above_its_floor():
    run = gridrl.train(AIMA, "td_prediction", episodes=200, features="plane", snapshots=20)
    data = run_curves.errors(Scorer(run)).data
    assert data["levels"]["mean"].tolist() == pytest.approx([0.1416, 0.1201], abs=5e-5)
    assert data["series"]["mean"].min() >= data["levels"]["mean"].min()


def test_the_counted_model_nears_the_true_one():
    run = gridrl.train(AIMA, "adp_prediction", episodes=300)
    true = representation.true_chances(run, (2, 0))
    assert true == pytest.approx({(2, 0): 0.5, (1, 0): 0.25, (2, 1): 0.25})
    assert representation.counted_chances(run, (2, 0)) == pytest.approx(true, abs=0.05)
