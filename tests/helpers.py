"""Small worlds and models, seeded random ones, and their outcomes in plain form."""

from random import Random

import gridrl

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


def outcomes_of(world):
    """For each state's number and each action: (probability, reward, next state's number)."""
    number = {**world.places.state_index, None: len(world.nonterminal)}
    return [
        {
            a: [
                (t.probability, t.reward, number[t.next_state]) for t in world.transitions(state, a)
            ]
            for a in range(len(world.actions))
        }
        for state in world.nonterminal
    ]


def any_mdp(seed):
    """An MDP with uneven starts and each state's own actions, and its `outcomes_of`."""
    draw = Random(seed)
    size, rewards = draw.randint(1, 5), [-2, -1, -0.25, 0, 0, 0, 0.5, 1]
    targets = range(size + (draw.random() < 0.8))  # some models never end
    odds = [[1], [1], [0.5, 0.5], [0.25, 0.75], [0.125, 0.625, 0.25], [0, 1]]
    outcomes = [
        {
            a: [(p, draw.choice(rewards), draw.choice(targets)) for p in draw.choice(odds)]
            for a in sorted(draw.sample(range(4), draw.randint(1, 3)))
        }
        for _ in range(size)
    ]
    rows = [
        (s, a, s_next, p, r)
        for s, by_action in enumerate(outcomes)
        for a, listed in by_action.items()
        for p, r, s_next in listed
    ]
    draw.shuffle(rows)
    weights = [draw.choice([0, 1, 3]) for _ in range(size - 1)] + [2]
    start = [weight / sum(weights) for weight in weights]
    return numbered_mdp(rows, start, draw.choice([0, 0.5, 0.875, 1, 1, 1])), outcomes


# Names that Markdown, maths, HTML, Vega, Python or a spreadsheet would take for their own.
AWKWARD = gridrl.MDP(
    [
        ("**$x$**", "=SUM(A1)", "<b>a|b</b>", 0.5, 1),
        ("**$x$**", "=SUM(A1)", 0, 0.5, -1),
        ("**$x$**", "[a](www.b.c)", None, 1, 0.25),
        ("<b>a|b</b>", "=SUM(A1)", 'it\'s "over" \\', 1, 2),
        (0, ":red[datum.x]", (1, 2), 1, 0),
        ((1, 2), "[a](www.b.c)", "**$x$**", 1, -1),
    ],
    start="**$x$**",
    gamma=0.9,
)


def numbered_mdp(rows, start, gamma):
    """States are 0, 1, ..., and the next number is the end. Actions are a0, a1, ..."""
    states, actions = range(len(start)), [f"a{a}" for a in range(max(row[1] for row in rows) + 1)]
    named = [(s, actions[a], to if to in states else None, p, r) for s, a, to, p, r in rows]
    return gridrl.MDP(named, dict(enumerate(start)), gamma, states=states, actions=actions)


def winding_maze(side, **rules):
    """One corridor that snakes from the top left to the goal."""
    gaps = "#" * (side - 1) + ".", "." + "#" * (side - 1)
    rows = [gaps[row // 2 % 2] if row % 2 else "." * side for row in range(side)]
    rows[0] = "S" + rows[0][1:]
    rows[-1] = rows[-1][:-1] + "G" if side % 4 == 1 else "G" + rows[-1][1:]
    return world_of(" ".join(rows), **rules)
