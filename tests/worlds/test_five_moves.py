"""Staying by choice."""

import pytest
from pytest import approx

import gridrl
from tests.helpers import world_of


def test_zhaos_values():
    world = gridrl.preset("zhao")
    values = gridrl.solve(world).values
    assert world.actions == ("up", "right", "down", "left", "stay")
    assert values[0] == approx([5.832, 5.58, 6.2, 6.48, 5.832]) and values[3, 2] == approx(10)


@pytest.mark.parametrize(("moves", "staying"), [(5, -1), (9, -3)])
def test_staying_is_a_bump_only_with_nine_moves(moves, staying):
    world = world_of("S", moves=moves, step_reward=-1, bump_reward=-3, gamma=0.5)
    assert gridrl.evaluate(world, "stay").start_value == approx(2 * staying)
    assert gridrl.evaluate(world, "up").start_value == approx(2 * -3)


@pytest.mark.parametrize("slip", ["sideways", "any"])
def test_gymnasium_has_the_same_five_moves(slip):
    world = gridrl.preset("zhao").replace(noise=0.2, slip=slip)
    best, P = gridrl.solve(world), gridrl.to_gymnasium(world).P
    for s, q in enumerate(best.q.reshape(25, 5)):
        backed_up = [
            sum(p * (r + 0.9 * best.values.flat[s_next]) for p, s_next, r, _ in P[s][a])
            for a in range(5)
        ]
        assert backed_up == approx(q)
