"""A policy that is learned directly: a softmax over a preference H(s, a) for each action."""

from gridrl.agent import Agent
from gridrl.learning.exploration import softmax


class SoftmaxPolicy:
    def __init__(self, agent: Agent) -> None:
        """It becomes the policy that the run reports. Its preferences start at 0."""
        self.H, self._update = agent.new_table("H", 0.0)
        self.recorder = agent.recorder
        agent.policy = self
        agent.estimates = agent.tables["H"]
        # A step takes two softmaxes and updates every action, so it counts as more work.
        agent.budget.step_work = 3 * (agent.budget.step_work + 2)

    def __getitem__(self, s: int) -> list[float]:
        return softmax(self.H[s])

    def ascend(self, s: int, a: int, amount: float) -> None:
        """θ ← θ + α × amount × ∇ ln π(a | s).

        That gradient is x(s) for the action taken, less π(b | s) x(s) for every action b.
        """
        preferences = list(self.H[s])
        for b, probability in enumerate(softmax(preferences)):
            taken = 1.0 if b == a else 0.0
            gradient = taken - probability
            if self.recorder.on:
                self.recorder.note(kind="preference", target=None, error=amount, trace=gradient)
            self._update(s, b, preferences[b] + amount * gradient)
