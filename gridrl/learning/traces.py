"""Eligibility traces: how much of each TD error goes to the pairs that came before."""

from sys import float_info

from gridrl.learning.budget import Budget
from gridrl.learning.estimates import Table, UpdateRule
from gridrl.learning.recorder import Recorder

FAINT = 1e-3  # a sampled run drops fainter traces, so that a step need not touch every state
SMALLEST = float_info.min  # given episodes keep every trace above 0


class Traces:
    """The vector z of one episode. Only its entries above 0 are kept."""

    def __init__(
        self,
        Q: Table,
        update: UpdateRule,
        recorder: Recorder,
        budget: Budget,
        accumulating: bool,
        faint: float,
    ) -> None:
        self.accumulating, self.faint = accumulating, faint
        self.Q, self._update, self.recorder, self.budget = Q, update, recorder, budget
        self.z: dict[tuple[int, int], float] = {}
        self.alpha: dict[tuple[int, int], float] = {}

    def update(self, s: int, a: int, target: float) -> None:
        """δ ← target − Q(s, a);  z(s, a) ← 1, or z(s, a) + 1 if accumulating;  Q ← Q + α δ z."""
        Q, update, recorder, z, alpha = self.Q, self._update, self.recorder, self.z, self.alpha
        delta = target - Q[s][a]
        alpha[s, a] = update(s, a, target)
        if not self.accumulating:
            z.pop((s, a), None)
        for pair, trace in z.items():
            s_past, a_past = pair
            if recorder.on:
                recorder.note(kind="trace", target=None, error=delta, trace=trace)
                recorder.note(step_size=alpha[pair])
            update(s_past, a_past, Q[s_past][a_past] + delta, alpha[pair] * trace)
        self.budget.spend(len(z))
        z[s, a] = z.get((s, a), 0.0) + 1.0

    def decay(self, factor: float) -> None:
        """z ← factor × z."""
        faint = self.faint
        self.z = {pair: z * factor for pair, z in self.z.items() if z * factor >= faint}
