"""Where experience comes from. Learners, walks and Gymnasium all sample a world through this."""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator
from math import floor, inf
from typing import Any

from gridrl.model import Model

Step = tuple[Any, ...]  # (s, a, r, s_next), and then a_next when looking ahead


class Sampler:
    """Episodes drawn from a world's model. It keeps count of what happened in them."""

    def __init__(self, model: Model, random: Callable[[], float], cap: float = inf) -> None:
        self.model, self.random, self.cap = model, random, cap
        self.on_move: Callable[[int, int, int], None] | None = None  # told (s, a, outcome)
        self.visits = [0] * model.end
        self.exits = Counter[tuple[int, int]]()  # the (s, outcome) that ended each episode
        self.returns: list[float] = []
        self.steps: list[int] = []
        self.truncated: list[bool] = []

    def start(self, anywhere: bool = False) -> int:
        starts = range(self.model.end) if anywhere else self.model.starts
        return starts[floor(self.random() * len(starts))]

    def episode(
        self, s: int, a: int, choose: Callable[[int], int], look_ahead: bool = False
    ) -> Iterator[Step]:
        """Steps from s and a, until a terminal state or the cap. This is the inner loop."""
        outcomes, slips, terminal = self.model.outcomes, self.model.slips, self.model.end
        random, visits, on_move, noisy = self.random, self.visits, self.on_move, self.model.noisy
        steps, earned = 0, 0.0
        while True:
            outcome = bisect(slips[a], random()) if noisy else a
            r, s_next = outcomes[s][outcome]
            steps += 1
            earned += r
            visits[s] += 1
            if on_move is not None:
                on_move(s, a, outcome)
            if s_next == terminal:
                yield (s, a, r, s_next, 0) if look_ahead else (s, a, r, s_next)
                self.exits[s, outcome] += 1
                break
            if look_ahead:  # SARSA chooses its next action before its update, and the rest after
                a_next = choose(s_next)
                yield s, a, r, s_next, a_next
            else:
                yield s, a, r, s_next
                a_next = choose(s_next)
            if steps >= self.cap:
                break
            s, a = s_next, a_next
        self.returns.append(earned)
        self.steps.append(steps)
        self.truncated.append(s_next != terminal)
