from io import StringIO

import pandas as pd
from pytest import approx

import gridrl
from gridrl.experiments.tables import policy_frame, q_frame
from tests.helpers import world_of

WORLD = world_of("S.G .##", gamma=0.5)
ACTIONS = ["up", "right", "down", "left"]


def through_csv(frame):
    return pd.read_csv(StringIO(frame.to_csv(index=False))).set_index(["row", "column"])


def test_the_q_table_has_a_row_for_each_state_and_a_column_for_each_action():
    table = through_csv(q_frame(gridrl.solve(WORLD)))
    assert list(table.index) == [(0, 0), (0, 1), (1, 0)]
    assert table.loc[(0, 0), ACTIONS].tolist() == approx([0.25, 0.5, 0.125, 0.25])
    assert table.loc[(0, 1), ACTIONS].tolist() == approx([0.5, 1, 0.5, 0.25])
    assert table.loc[(1, 0), ACTIONS].tolist() == approx([0.25, 0.125, 0.125, 0.125])


def test_the_policy_table_holds_probabilities():
    best = through_csv(policy_frame(gridrl.solve(WORLD)))
    assert best[ACTIONS].to_numpy().tolist() == [[0, 1, 0, 0], [0, 1, 0, 0], [1, 0, 0, 0]]
    uniform = through_csv(policy_frame(gridrl.evaluate(WORLD, "uniform")))
    assert uniform[ACTIONS].to_numpy().tolist() == [[0.25] * 4] * 3


def test_a_runs_tables_say_which_cells_were_learned():
    run = gridrl.train(world_of("SG."), "q_learning", episodes=20, alpha=1)
    for table in (through_csv(q_frame(run)), through_csv(policy_frame(run))):
        assert table["learned"].to_dict() == {(0, 0): True, (0, 2): False}
        assert table.loc[(0, 0), "right"] == 1
