import numpy as np

import gridrl


def test_car_rental_in_place_is_one_state_at_a_time():
    """Sweeping in place asks for a few pairs at once, which has a path of its own."""
    world = gridrl.preset("car-rental").replace(most_moved=1)
    model = world.model
    V = np.zeros(model.n_states)
    for s, actions in enumerate(model.actions):
        V[s] = max(model.rewards[a, s] + 0.9 * (np.array(model.chances(s, a)) @ V) for a in actions)
    plan = gridrl.value_iteration(world, in_place=True, max_sweeps=1)
    np.testing.assert_allclose(plan.by_state.values, V)
