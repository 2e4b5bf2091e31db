"""MDPs to draw."""

from random import Random

import gridrl

ODDS = [[1], [1], [0.8, 0.2], [0.5, 0.5], [0.5, 0.25, 0.25]]
AWKWARD = [0, (1, "x"), "a'] + alert(1) + \"\\", "<b>{x}</b> datum.v0", "W" * 60, "状態 🚗"]
SHORT = [
    0,
    (1, "x"),
    "'] alert\\",
    "<b>{x}",
    "状態 🚗",
]  # these fit in a graph


def exam(seed, names="ABCDEFGH"):
    """3 to 8 states, 2 or 3 actions, and 1 to 3 outcomes that lead anywhere."""
    random = Random(seed)
    states = names[: random.randint(3, len(names))]
    actions = ["left", "right", "wait"][: random.randint(2, 3)]
    rows = [
        (state, action, to, p, random.randint(-5, 10))
        for state in states[: len(states) - random.randint(0, 1)]
        for action in actions
        for to, p in zip(random.sample(states, 3), random.choice(ODDS), strict=False)
    ]
    return gridrl.MDP(rows, states[0], 0.9)


def corridor(names, actions=("on", "stay")):
    """The first action leads on, and at last to an end with no name."""
    rows = [(names[0], actions[0], "out", 0.5, 3)]
    for index, (state, to) in enumerate(zip(names, [*names[1:], None], strict=True)):
        rows.append((state, actions[0], to, 1 if index else 0.5, index))
        rows += [(state, action, state, 1, -1) for action in actions[1:] if index % 2 == 0]
    return gridrl.MDP(rows, names[0], 0.9)
