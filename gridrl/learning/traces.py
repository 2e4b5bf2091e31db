"""Eligibility traces: how much of each TD error goes to the pairs that came before."""

from sys import float_info

from gridrl.agent import Agent
from gridrl.learning.estimates import Pair

FAINT = 1e-3  # a sampled run drops fainter traces, so that a step need not touch every state
SMALLEST = float_info.min  # given episodes keep every trace above 0


class Traces:
    """The vector z. Only its entries above 0 are kept."""

    def __init__(self, agent: Agent, kind: str) -> None:
        self.Q = agent.Q
        self._update = agent.update
        self.recorder = agent.recorder
        self.budget = agent.budget
        self.accumulating = kind == "accumulating"
        self.faintest = SMALLEST if agent.given else FAINT
        self.z: dict[Pair, float] = {}
        self.alpha: dict[Pair, float] = {}  # the step size of each pair's latest real update

    def reset(self) -> None:
        """z ← 0."""
        self.z = {}

    def update(self, s: int, a: int, delta: float, target: float, ahead: float) -> None:
        """z(s, a) ← 1, or z(s, a) + 1 if accumulating;  Q ← Q + α δ z."""
        Q = self.Q
        z = self.z
        alpha = self.alpha
        update = self._update
        recorder = self.recorder
        alpha[s, a] = update(s, a, target, ahead)  # this visit's trace of 1 is an ordinary update
        if not self.accumulating:
            z.pop((s, a), None)
        for pair, trace in z.items():
            s_past, a_past = pair
            if recorder.on:
                recorder.note(kind="trace", target=None, error=delta, trace=trace)
                recorder.note(step_size=alpha[pair])
            # A step of α z toward Q + δ adds α δ z.
            update(s_past, a_past, Q[s_past][a_past] + delta, None, alpha[pair] * trace)
        self.budget.spend(len(z))
        z[s, a] = z.get((s, a), 0.0) + 1.0

    def decay(self, factor: float) -> None:
        """z ← factor × z. Call it once a step. What if γ takes the factor to be a multiple of γ."""
        faintest = self.faintest
        self.z = {pair: z * factor for pair, z in self.z.items() if z * factor >= faintest}
