"""The small worlds that a function is tried on.

A frozen lake hides bugs: its rewards are never negative, and nothing follows its ends. Each
probe here has what some bug needs in order to show. All have four actions, as the lake has.
"""

from functools import cache
from random import Random
from typing import NamedTuple

from gridrl.worlds.base import AnyWorld
from gridrl.worlds.grid.cells import Cell
from gridrl.worlds.grid.world import World
from gridrl.worlds.tables.world import MDP

N_ACTIONS = 4
N_REACHABLE = 5
UNREACHABLE = 5  # a state that no episode visits, so its estimates show where a table started
END = 6
CORRIDOR_ACTIONS = ("right", "up", "left", "down")


class Probe(NamedTuple):
    world: AnyWorld
    live_ends: bool = False  # whether a terminal state has rows that pay, as in Taxi
    split_rows: bool = False  # whether P lists one next state twice, as on the frozen lake

    @property
    def actions(self) -> tuple[str, ...]:
        """In the order in which the function numbers them."""
        return CORRIDOR_ACTIONS if self.world.places.form_a_map else self.world.names.actions

    def at(self, gamma: float) -> "Probe":
        return self._replace(world=self.world.replace(gamma=gamma))


@cache
def tangle(seed: int, lowest: int = -6, highest: int = 9, ending: float = 0.25) -> AnyWorld:
    """An MDP with noise and loops. Every step ends the episode with the probability `ending`."""
    random = Random(seed)
    rewards = [reward for reward in range(lowest, highest + 1) if reward != 0]
    rows = []
    for state in range(UNREACHABLE + 1):
        for action in range(N_ACTIONS):
            likelier, other = random.sample(range(N_REACHABLE), 2)
            rows.append((state, action, likelier, 0.7 * (1 - ending), random.choice(rewards)))
            rows.append((state, action, other, 0.3 * (1 - ending), random.choice(rewards)))
            rows.append((state, action, END, ending, random.choice(rewards)))
    return MDP(rows, start=0)


def corridor(cells: str, step_reward: float, goal: float = 10, noise: float = 0) -> AnyWorld:
    """A world that a student can work out by hand."""
    kinds = {"G": Cell(reward=goal, to="end"), "g": Cell(reward=0.95 * goal, to="end")}
    return World((cells,), kinds, step_reward=step_reward, noise=noise, slip="any")


def falling() -> Probe:
    """Every reward is negative, so a maximum must not start from 0."""
    return Probe(tangle(2, lowest=-9, highest=-1))


def rising() -> Probe:
    """Every reward is positive, and the values are slow to settle."""
    return Probe(tangle(3, lowest=1, ending=0.02))


@cache
def now_or_later() -> Probe:
    """States 0 and 1 choose between a prize now and 100 a step later, so γ decides."""
    prizes = {0: 99.5, 1: 85.0}
    rows = []
    for state in range(UNREACHABLE + 1):
        for action in range(N_ACTIONS):  # later actions pay less, so that none tie
            if state not in prizes:
                rows.append((state, action, END, 1, 100.0 - action))
            elif action == N_ACTIONS - 1:
                rows.append((state, action, END, 1, prizes[state]))
            else:
                rows.append((state, action, len(prizes), 1, -action))
    return Probe(MDP(rows, start=0))


@cache
def end_first() -> Probe:
    """The terminal state is 0, so the last state has a value, as in Taxi."""
    rows = []
    for state in range(1, END + 1):
        for action in range(N_ACTIONS):
            rows.append((state, action, state - 1, 1, 2.5 + (state + action) % N_ACTIONS))
    return Probe(MDP(rows, start=END))


def large_for_planners() -> list[Probe]:
    """The first is the plainest, and is where a mistake is named."""
    return [
        Probe(tangle(1)),
        falling(),
        rising(),
        Probe(tangle(4), split_rows=True),
        Probe(tangle(5), live_ends=True),
        # More worlds give more choices to get wrong, for a function that returns only a policy.
        *(Probe(tangle(seed, lowest=-9, highest=6)) for seed in range(6, 12)),
        now_or_later(),
        end_first(),
    ]


def small_for_planners() -> list[Probe]:
    """From the smallest."""
    return [
        Probe(corridor("SG", -1)),
        Probe(corridor("SG", -1), live_ends=True),
        Probe(corridor("SG", -1), split_rows=True),
        Probe(corridor("GS", -1)),
        Probe(corridor("S.G", -1)),
        Probe(corridor("SG", -1, noise=0.3)),
        Probe(corridor("S.G", -2, goal=-4)),
        Probe(corridor("S.G", -1, noise=0.3)),
        Probe(corridor("S.G", -2, goal=-4, noise=0.3)),
        Probe(corridor("gS.G", 0)),
    ]


def large_for_learners() -> Probe:
    return Probe(tangle(0))


def long_for_learners() -> Probe:
    """One episode of it is long enough to show any bug that a single episode can."""
    return Probe(tangle(0, ending=0.03))


@cache
def level_for_learners() -> Probe:
    """Every step pays −1 and moves one state on, so estimates tie, and all are negative."""
    rows = []
    for state in range(UNREACHABLE + 1):
        next_state = state + 1 if state + 1 < N_REACHABLE else END
        for action in range(N_ACTIONS):
            rows.append((state, action, next_state, 1, -1.0))
    return Probe(MDP(rows, start={0: 0.5, 1: 0.5}))  # as in Taxi, not every episode starts in 0


@cache
def one_way_for_learners() -> Probe:
    """No episode visits a state twice, so an episode changes each estimate at most once."""
    random = Random(0)
    rows = []
    for state in range(UNREACHABLE + 1):
        next_state = state - 1 if state > 0 else END  # so that a step leads to state 0 too
        for action in range(N_ACTIONS):
            for reward in random.sample([-6, -4, -3, -1, 2, 3, 5, 7, 9], 2):
                rows.append((state, action, next_state, 0.5, reward))
    return Probe(MDP(rows, start=N_REACHABLE - 1))


def small_for_learners() -> list[Probe]:
    """Moves slip so often that any policy soon ends the episode."""
    return [
        Probe(corridor("SG", 1, noise=0.5)),
        Probe(corridor("S.G", -1, noise=0.5)),
        Probe(corridor("SG", -1, goal=-2, noise=0.5)),
        Probe(corridor("GS", 1, noise=0.5)),
    ]
