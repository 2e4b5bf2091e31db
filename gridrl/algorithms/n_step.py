"""Between TD and Monte Carlo: n-step returns (Sutton & Barto, chapter 7)."""

from collections import deque

from gridrl.agent import Agent
from gridrl.declaring import ALPHA, EPSILON, POLICY, learner, toward
from gridrl.learning.estimates import Table
from gridrl.parameters import Count

N = Count(
    "n",
    label="Steps ahead",
    default=4,
    help="How many real rewards the target adds up before it uses an estimate.",
    high=512,
    symbol="n",
    study=(1, 2, 4, 8, 16),
)
N_REWARDS = "{R₁ + γ R₂ + … + γⁿ⁻¹ Rₙ}"


@learner(
    "n-step TD prediction",
    section="7.1",
    rule=toward(N_REWARDS + " + γⁿ {V(Sₙ)}", "V(S)"),
    parameters=(ALPHA, POLICY, N),
)
def n_step_td(agent: Agent, policy: Table, n: int) -> None:
    """Estimate a policy's values from n real rewards, and then the estimate of where they lead.

    Section 7.1. A queue of the last n steps stands for the book's indices τ to τ + n.
    """
    V, update = agent.state_values()
    gamma = agent.gamma
    waiting: deque[tuple[int, float]] = deque()  # the newest step first

    def update_oldest(ahead: float) -> None:
        G = ahead
        for _, r in waiting:
            G = r + gamma * G
        s, _ = waiting.pop()
        update(s, G, ahead)  # V[s] += alpha * (G - V[s])

    for episode in agent.episodes(policy):
        for s, _, r, s_next in episode:
            waiting.appendleft((s, r))
            if len(waiting) == n:
                update_oldest(V[s_next])
        while waiting:  # the last steps have fewer than n rewards ahead
            update_oldest(V[s_next])


@learner(
    "n-step SARSA",
    section="7.2",
    rule=toward(N_REWARDS + " + γⁿ {Q(Sₙ, Aₙ)}"),
    parameters=(ALPHA, EPSILON, N),
)
def n_step_sarsa(agent: Agent, n: int) -> None:
    """SARSA that waits for n real rewards before it trusts an estimate.

    Section 7.2. A queue of the last n steps stands for the book's indices τ to τ + n.
    """
    Q = agent.Q
    update = agent.update
    gamma = agent.gamma
    waiting: deque[tuple[int, int, float]] = deque()  # the newest step first

    def update_oldest(ahead: float) -> None:
        G = ahead
        for _, _, r in waiting:
            G = r + gamma * G
        s, a, _ = waiting.pop()
        update(s, a, G, ahead)  # Q[s][a] += alpha * (G - Q[s][a])

    for episode in agent.episodes(look_ahead=True):
        for s, a, r, s_next, a_next in episode:
            waiting.appendleft((s, a, r))
            if len(waiting) == n:
                update_oldest(Q[s_next][a_next])
        while waiting:  # the last steps have fewer than n rewards ahead
            update_oldest(Q[s_next][a_next])
