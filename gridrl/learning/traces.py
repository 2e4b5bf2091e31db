"""Eligibility traces: how much of each TD error goes to the pairs that came before."""

from sys import float_info

from gridrl.agent import Agent

FAINT = 1e-3  # a sampled run drops fainter traces, so that a step need not touch every state
SMALLEST = float_info.min  # given episodes keep every trace above 0


class Traces:
    """The vector z. Only its entries above 0 are kept."""

    def __init__(self, agent: Agent, kind: str) -> None:
        self.accumulating, self.faint = kind == "accumulating", SMALLEST if agent.given else FAINT
        self.Q, self._update = agent.Q, agent.update
        self.recorder, self.budget, self.factor = agent.recorder, agent.budget, 1.0
        self.z: dict[tuple[int, int], float] = {}
        self.alpha: dict[tuple[int, int], float] = {}

    def reset(self) -> None:
        """z ← 0."""
        self.z = {}

    def update(self, s: int, a: int, delta: float, target: float, ahead: float) -> None:
        """z(s, a) ← 1, or z(s, a) + 1 if accumulating;  Q ← Q + α δ z."""
        Q, update, recorder, z, alpha = self.Q, self._update, self.recorder, self.z, self.alpha
        alpha[s, a] = update(s, a, target, ahead)
        if not self.accumulating:
            z.pop((s, a), None)
        for pair, trace in z.items():
            s_past, a_past = pair
            if recorder.on:
                recorder.note(kind="trace", target=None, error=delta, trace=trace)
                recorder.note(step_size=alpha[pair], decay=(self.factor, self.accumulating))
            update(s_past, a_past, Q[s_past][a_past] + delta, None, alpha[pair] * trace)
        self.budget.spend(len(z))
        z[s, a] = z.get((s, a), 0.0) + 1.0

    def decay(self, factor: float) -> None:
        """z ← factor × z."""
        faint, self.factor = self.faint, factor
        self.z = {pair: z * factor for pair, z in self.z.items() if z * factor >= faint}
