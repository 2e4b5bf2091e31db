"""Small worlds, seeded random ones, and a way to feed an algorithm chosen experience."""

from inspect import signature
from random import Random

import gridrl
from gridrl.agent import Agent
from gridrl.algorithms import LEARNERS

GOAL = {"reward": 1, "to": "end"}
PIT = {"reward": -1, "to": "end"}


def world_of(rows, **rules):
    return gridrl.World(rows.split(), **{"cells": {"G": GOAL, "P": PIT}} | rules)


def any_world(seed, side=4):
    """Every rule and every kind of cell, extremes included."""
    draw = Random(seed)
    rows, columns = draw.randint(1, side), draw.randint(1, side)
    grid = [draw.choices(".#SGPCmt", [10, 3, 1, 1, 1, 1, 1, 1], k=columns) for _ in range(rows)]
    row, column = draw.randrange(rows), draw.randrange(columns)
    grid[row][column] = draw.choice("S" if any("C" in line for line in grid) else "S.")
    open_cells = [(r, c) for r in range(rows) for c in range(columns) if grid[r][c] != "#"]

    def reward():
        return draw.choice([-2, -1, -0.25, 0, 0, 0.5, 1])

    return gridrl.World(
        ["".join(line) for line in grid],
        {
            "G": GOAL,
            "P": {"reward": reward(), "to": "end"},
            "C": {"reward": reward(), "to": "start"},
            "m": {"reward": reward()},
            "t": {"reward": draw.choice([None, reward()]), "to": draw.choice(open_cells)},
        },
        step_reward=draw.choice([-1, -0.25, 0, 0, 0.25]),
        gamma=draw.choice([0, 0.5, 0.875, 1, 1, 1]),
        reward_on=draw.choice(["enter", "leave"]),
        noise=draw.choice([0, 0, 0.25, 1]),
        slip=draw.choice(["sideways", "any"]),
        moves=draw.choice([2, 4, 4, 8, 9]),
        wind=draw.choice([None, None, [draw.randint(-1, 2) for _ in range(columns)]]),
        gusts=draw.random() < 0.3,
        bump_reward=draw.choice([None, None, reward()]),
    )


def fed(world, name, episodes, arguments=None, *, Q=(), draws=None, **settings):
    """The agent after the algorithm has seen exactly these episodes of (s, a, r, s_next).

    `Q` is the table to start from, and `draws` are the random numbers that the algorithm gets.
    """
    learner, arguments = LEARNERS[name], arguments or {}
    settings = learner.settings(settings)
    agent = Agent(world.model, settings)
    for s, row in enumerate(Q):
        agent.Q[s][:] = row
    if draws is not None:
        agent.random = iter(draws).__next__
    # Each step is a new tuple, as it is in a real episode.
    agent.episodes = lambda *policy, **options: (
        ((*step,) for step in map(list, steps)) for steps in episodes
    )
    learn = learner.running(settings | arguments).learn
    given = settings | arguments
    learn(agent, **{name: given[name] for name in signature(learn).parameters if name in given})
    return agent
