"""A policy that is learned directly: a softmax over a preference H(s, a) for each action."""

from gridrl.agent import Agent
from gridrl.learning.exploration import softmax


class SoftmaxPolicy:
    def __init__(self, agent: Agent) -> None:
        """It becomes the policy that the run reports. Its preferences start at 0."""
        (self.H, self._update), self.recorder = agent.new_table("H", 0.0), agent.recorder
        agent.policy, agent.estimates = self, agent.tables["H"]
        agent.budget.step_work = 3 * (agent.budget.step_work + 2)

    def __getitem__(self, s: int) -> list[float]:
        return softmax(self.H[s])

    def ascend(self, s: int, a: int, amount: float) -> None:
        """θ ← θ + α × amount × ∇ ln π(a | s).

        That gradient is x(s) for the action taken, less π(b | s) x(s) for every action b.
        """
        preferences = list(self.H[s])
        for b, probability in enumerate(softmax(preferences)):
            gradient = (b == a) - probability
            if self.recorder.on:
                self.recorder.note(kind="preference", target=None, error=amount, trace=gradient)
            self._update(s, b, preferences[b] + amount * gradient)
