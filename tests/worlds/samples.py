"""Worlds such as people type in, which the presets are too tidy to stand for."""

from gridrl import MDP

ROADS = ("Just laid", "Smooth", "Sound", "Patchy", "Cracked", "Rutted", "Crumbling", "Closed")
MOST_BICYCLES = 14


def _road():
    """Eight states with three actions each. It never ends."""
    rows = []
    for wear, state in enumerate(ROADS):
        if state == "Closed":
            rows.append((state, "neglect", state, 1, -6))
        else:
            rows.append((state, "neglect", state, 0.6, 12 - wear))
            rows.append((state, "neglect", ROADS[wear + 1], 0.4, 12 - wear))
        if wear == 0:
            rows.append((state, "patch up", state, 1, -2))
        else:
            rows.append((state, "patch up", ROADS[wear - 1], 0.9, -2))
            rows.append((state, "patch up", state, 0.1, -2))
        rows.append((state, "resurface", ROADS[0], 1, -20))
    return MDP(rows)


def _depot():
    """Fifteen states with long names that differ only at their ends. It never ends."""
    deliveries = {"send no van": 0, "send one van": 4, "send two vans": 8}
    demands = {1: 0.3, 3: 0.4, 5: 0.3}
    rows = []
    for parked in range(MOST_BICYCLES + 1):
        for action, delivered in deliveries.items():
            ready = min(parked + delivered, MOST_BICYCLES)
            for demand, probability in demands.items():
                hired = min(ready, demand)
                reward = 5 * hired - 2 * delivered - ready / 4
                left = f"Bicycles parked {ready - hired}"
                rows.append((f"Bicycles parked {parked}", action, left, probability, reward))
    return MDP(rows)


def _quiz():
    """One state, which can return to itself."""
    rows = [
        ("playing", "answer", "playing", 0.75, 3),
        ("playing", "answer", "out", 0.25, 0),
        ("playing", "leave", "out", 1, 5),
    ]
    return MDP(rows)


ROAD = _road()
DEPOT = _depot()
QUIZ = _quiz()
SAMPLES = {"road": ROAD, "depot": DEPOT, "quiz": QUIZ}
