"""A student's own tables as a result."""

import json
from collections import defaultdict
from dataclasses import astuple

import numpy as np
import pytest
from pytest import approx

import gridrl
from gridrl import GridRLError, charts

ORDER = ("left", "down", "right", "up")
AIMA = gridrl.preset("aima")
BEST = gridrl.solve(AIMA)
FLAT_Q = BEST.q.reshape(-1, 4)[:, [AIMA.actions.index(action) for action in ORDER]]


@pytest.mark.parametrize("name", ["aima", "cliff", "racing-car", "gambler", "blackjack"])
@pytest.mark.parametrize("kinds", ["q", "values", "policy", "values policy", "q values policy"])
def test_the_optimum_scores_as_the_optimum(name, kinds):
    world = gridrl.preset(name)
    best = gridrl.solve(world)
    tables = {kind: getattr(best, kind) for kind in kinds.split()}
    found = gridrl.score(gridrl.result(world, actions=world.actions, **tables))
    assert (found.gap, found.optimal_share, found.value_error) == approx((0, 1, 0), abs=1e-9)


@pytest.mark.parametrize(
    "table",
    [
        FLAT_Q,
        FLAT_Q.tolist(),
        defaultdict(lambda: np.zeros(4), enumerate(FLAT_Q)),
        defaultdict(float, np.ndenumerate(FLAT_Q)),
    ],
)
def test_numbered_actions_are_read_in_the_order_given_and_never_guessed(table):
    np.testing.assert_array_equal(gridrl.result(AIMA, q=table, actions=ORDER).q, BEST.q)
    with pytest.raises(GridRLError, match=r"q: The table numbers its actions.*actions="):
        gridrl.result(AIMA, q=table)


def test_a_policy_of_numbers_needs_an_order_and_one_of_names_does_not():
    numbers = np.nan_to_num(FLAT_Q).argmax(axis=1)
    with pytest.raises(GridRLError, match="policy: The table numbers its actions"):
        gridrl.result(AIMA, policy=numbers)
    named = gridrl.result(AIMA, policy=[ORDER[a] for a in numbers])
    assert gridrl.score(named) == gridrl.score(gridrl.result(AIMA, policy=numbers, actions=ORDER))


def test_the_table_of_a_short_run_scores_as_that_run_does():
    run = gridrl.train(AIMA, "q_learning", episodes=1, max_steps=4)
    mine = gridrl.result(AIMA, q=run.q, actions=AIMA.actions)
    assert not mine.by_state.known.all()
    np.testing.assert_array_equal(mine.arrows, run.arrows)
    assert astuple(gridrl.score(mine)) == approx(astuple(gridrl.score(run)))


def test_a_missing_entry_is_the_default_and_the_table_is_left_alone():
    Q = defaultdict(lambda: 5.0, {(8, 0): 1.0, (8, 1): 1.0, (8, 2): 1.0, (4, 0): 5.0})
    mine = gridrl.result(AIMA, q=Q, actions=ORDER)
    assert mine.q[2, 0].tolist() == [5, 1, 1, 1] and len(Q) == 4
    assert np.argwhere(mine.known).tolist() == [[2, 0]]


@pytest.mark.parametrize(
    "given", [{"values": {8: 0.5}}, {"q": {8: {"up": 0.5}}}, {"policy": {8: "up"}}]
)
def test_a_state_that_is_left_out_is_unknown_in_every_chart(given):
    mine = gridrl.result(AIMA, **given)
    choosing = AIMA.model.has_choice
    assert np.isfinite(mine.by_state.known_values[choosing]).sum() <= 1
    assert mine.by_state.arrows.any(axis=1).sum() == 1
    assert gridrl.score(mine).optimal_share <= 1 / 9
    charts.action_values(mine).to_dict(validate=False)


def test_it_shows_itself_beside_the_optimum():
    shown = json.dumps(gridrl.result(AIMA, values={8: 0.5})._repr_mimebundle_())
    assert "Yours" in shown and "The optimum" in shown


def test_infinite_values_still_give_a_policy():
    mine = gridrl.result(AIMA, values=gridrl.evaluate(AIMA, "down").values)
    assert mine.by_state.policy.sum(axis=1) == approx(1)


def test_bad_tables_are_refused_by_name():
    with pytest.raises(GridRLError, match="Give values=, q= or policy="):
        gridrl.result(AIMA)
    with pytest.raises(GridRLError, match="values: The answer has 1 row of 3"):
        gridrl.result(AIMA, values=[1, 2, 3])
    with pytest.raises(GridRLError, match="does not allow 50"):
        gridrl.result(gridrl.preset("gambler"), policy={2: 50})


@pytest.mark.parametrize("name", ["frozen-lake", "cliff", "aima"])
@pytest.mark.parametrize("kind", ["q", "policy"])
def test_a_transposed_table_is_refused(name, kind):
    world = gridrl.preset(name)
    transposed = np.full((4, np.prod(world.shape)), 0.25)
    with pytest.raises(GridRLError, match="a row for each action"):
        gridrl.result(world, actions=ORDER, **{kind: transposed})


def test_a_long_list_of_states_is_drawn_beside_the_optimum():
    chain = gridrl.MDP([(s, "on", s + 1, 1, -1) for s in range(60)], start=0)
    names = gridrl.MDP([(f"s{s}", "on", f"s{s + 1}", 1, -1) for s in range(60)], start="s0")
    for world in (chain, names):
        mine = gridrl.result(world, values=np.zeros(60))
        assert "hconcat" in (charts.values(mine) | charts.action_values(mine)).to_dict()
    assert charts.values(mine).to_dict()["usermeta"]["embedOptions"]["renderer"] == "svg"


@pytest.mark.parametrize("name", ["returns", "visits", "training", "sweeps", "world"])
def test_a_chart_that_needs_more_than_a_table_says_so(name):
    world = gridrl.preset("aima")
    with pytest.raises(gridrl.GridRLError, match=f"{name} draws a gridrl"):
        getattr(gridrl.charts, name)(gridrl.result(world, values=gridrl.solve(world).values))
