"""What `vary` changes, where a step, a label or a page could mean several things."""

import pytest

import gridrl
from gridrl.course.varying import vary
from gridrl.errors import GridRLError
from gridrl.settings.whole import Settings
from gridrl.worlds.episodes import read_episodes

# A bet has two outcomes with the same next state, and a third with another.
BETS = gridrl.MDP(
    [
        ("a", "bet", "a", 0.25, 1),
        ("a", "bet", "a", 0.5, -2),
        ("a", "bet", "b", 0.25, 3),
        ("a", "go", "b", 1, 4),
        ("b", "go", None, 1, 5),
    ]
)


def on_bets(experience=""):
    settings = Settings.fresh()
    settings.world = BETS
    settings.preset = None
    settings.experience = experience
    return settings


def rewards_of(world):
    return world.table().reward.tolist()


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("a, bet, b", [1, -2, 9, 4, 5]),
        ("a, go", [1, -2, 3, 9, 5]),
        ("b, go", [1, -2, 3, 4, 9]),
    ],
)
def test_a_rewards_label_changes_only_the_rows_that_it_names(label, expected):
    settings = on_bets()
    vary(settings, "planning", {f"rewards.{label}": 9})
    assert rewards_of(settings.world) == expected


@pytest.mark.parametrize("variant", [1, 2, 3])
def test_a_given_step_keeps_its_own_outcome_among_those_with_one_next_state(variant):
    settings = on_bets("state,action,reward,next state\na,bet,1,a\na,bet,-2,a\na,bet,3,b")
    vary(settings, "td", {"variant": variant})
    [episode] = read_episodes(settings.named_world, settings.experience)
    varied = rewards_of(settings.world)
    assert varied != rewards_of(BETS)
    assert [step.reward for step in episode] == varied[:3]


def test_a_given_step_that_fits_no_outcome_is_refused():
    settings = on_bets("state,action,reward,next state\na,bet,7,a")
    with pytest.raises(GridRLError, match="could pay several rewards"):
        vary(settings, "td", {"rewards.b, go": 9})


def test_every_entry_of_a_comparison_is_varied():
    settings = Settings.fresh()
    vary(settings, "compare", {"alpha": 0.37})
    alphas = [entry.settings["alpha"] for entry in settings.learners.entries]
    assert len(alphas) > 1
    assert set(alphas) == {0.37}


def test_a_given_step_is_paid_for_the_next_state_that_it_reached():
    settings = on_bets("state,action,reward,next state\na,bet,0,b")
    vary(settings, "td", {"rewards.a, bet, b": 9})
    [[step]] = read_episodes(settings.named_world, settings.experience)
    assert step.reward == 9


def test_a_driven_walk_is_paid_what_the_varied_world_pays():
    settings = on_bets()
    settings.environment.walk = [
        BETS.given_move("a", "go", 4, "b"),
        BETS.given_move("b", "go", 5, None),
    ]
    vary(settings, "environment", {"rewards.b, go": 9})
    assert [move.reward for move in settings.environment.walk] == [4, 9]


def test_the_start_is_varied():
    settings = on_bets()
    vary(settings, "planning", {"start": "b"})
    assert gridrl.solve(settings.world).start_value == 5
