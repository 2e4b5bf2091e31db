"""Compare's panels: what they mark, what their titles say, and which seed they show."""

import numpy as np
import pytest

import gridrl
from gridrl.charts import palette, side_by_side
from gridrl.charts.grid import travel
from gridrl.charts.mistakes import mistakes
from gridrl.experiments.comparing import planned_comparison
from gridrl.experiments.trials import make_entries
from gridrl.mdp.model import evenly
from gridrl.settings.requests import comparison_of
from gridrl.settings.whole import Settings
from gridrl.ui.panels.compare.summary import typical_seed
from gridrl.ui.server.jobs import UNASKED_STEPS
from gridrl.wording import number
from gridrl.worlds.presets import PRESETS

ROOM = gridrl.World(["S.G", "...", "..."], {"G": {"reward": -1, "to": "end"}}, step_reward=-1)


def following(world, *rows):
    """The policy that has these first letters of actions, by cell."""
    letters = [action[0] for action in world.actions]
    return np.eye(len(letters))[[letters.index(rows[r][c]) for r, c in world.nonterminal]]


def cells(world, chosen):
    return {world.nonterminal[s] for s in np.flatnonzero(chosen)}


def test_only_a_mistake_that_the_agent_meets_is_costly():
    policy = following(ROOM, "dru", "rru", "ulu")
    found = mistakes(ROOM, policy, policy > 0, gridrl.solve(ROOM))
    assert cells(ROOM, found.wrong.any(axis=1)) == {(0, 0), (2, 1)}
    assert cells(ROOM, found.costly) == {(0, 0)}


def test_the_band_follows_the_route_and_stops_at_a_loop():
    def edges(*rows):
        flow = travel.flow(ROOM.model, following(ROOM, *rows))
        return {edge for edge, times in flow.items() if times > 0.9}

    assert edges("rru", "uuu", "uuu") == {((0, 0), (0, 1)), ((0, 1), (0, 2))}
    assert edges("ddu", "rdu", "uuu") == {((0, 0), (1, 0)), ((1, 0), (1, 1))}


def test_every_tied_route_is_shaded_however_seldom_it_is_taken():
    rows = ["S" + "." * 7, *["." * 8] * 6, "." * 7 + "G", "." * 8]
    world = gridrl.World(rows, {"G": {"reward": 1, "to": "end"}})
    shaded = cells(
        world, travel.on_routes(world.model, evenly(gridrl.solve(world).by_state.arrows))
    )
    assert shaded - {(7, 7)} == {(r, c) for r in range(8) for c in range(8)} - {(7, 7)}


@pytest.mark.parametrize("name", ["aima", "cliff", "blocking-maze"])
def test_a_title_is_true_of_the_seed_that_it_draws(name):
    world = gridrl.preset(name)
    result = gridrl.compare(world, ["q_learning", "actor_critic"], seeds=3, episodes=60, n_jobs=1)
    for entry, trials in zip(result.entries, result.trials, strict=True):
        for trial in trials:
            figure = side_by_side.learned(entry, trial, palette.INK, (0, 1), routes=True)
            said = next(p["value"] for p in figure.spec["params"] if p["name"] == "verdict")
            ended = trial.result
            value = gridrl.evaluate(ended.world, ended.policy).start_value
            told = number(value, 3) if "about 0" not in said[0] else f"about {abs(value):.0f}"
            assert said[0] == f"Seed {trial.seed} earns {told}"
            best = gridrl.solve(ended.world).start_value
            assert ("✓" in said[1]) == (value == pytest.approx(best))
            if "optimal" in said[1]:
                arrows = ended.by_state.arrows
                assert not mistakes(
                    ended.world, None, arrows, gridrl.solve(ended.world)
                ).wrong.any()


def test_the_opening_seed_ranks_the_entries_as_the_means_do():
    aima = gridrl.preset("aima")
    result = gridrl.compare(aima, ["sarsa", "q_learning"], seed=40, episodes=100, n_jobs=1)
    values = result.runs.pivot(index="seed", columns="entry", values="policy_value")
    lead = values["SARSA"] - values["Q-learning"]
    assert lead.min() <= 0 < lead.max() and lead[typical_seed(result)] * lead.mean() > 0


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_keeps_each_algorithms_colour_and_does_not_wait_for_run(name):
    settings = Settings.fresh(name)
    entries, shared = comparison_of(settings)
    one_seed = planned_comparison(settings.world, entries, 1, None, shared).run(n_jobs=1)
    labels = [entry.label for entry in one_seed.entries]
    colours, own = palette.line_colours(labels), [palette.line_colours([one])[0] for one in labels]
    assert all(colours[own.index(colour)] == colour for colour in own)  # repeats get a spare
    assert one_seed.work * settings.compare.seeds < UNASKED_STEPS


def test_entries_of_one_algorithm_each_say_how_they_differ_and_have_their_own_colour():
    entries = make_entries(["sarsa", {"algorithm": "sarsa", "initial_value": 5}], {})
    labels = [entry.label for entry in entries]
    assert labels == ["SARSA, initial value 0", "SARSA, initial value 5"]
    assert len(set(palette.line_colours(labels))) == 2
