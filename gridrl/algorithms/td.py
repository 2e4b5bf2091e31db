"""One-step temporal-difference learning (Sutton & Barto, chapter 6).

They differ only in their target. Every estimate of a terminal state is 0.
"""

from dataclasses import replace

from gridrl.agent import Agent
from gridrl.declaring import ALPHA, EPSILON, POLICY, learner
from gridrl.learning.estimates import Table
from gridrl.worlds.features import FEATURES


def toward(target: str, estimate: str = "Q(S,A)") -> str:
    return rf"{estimate} \leftarrow {estimate} + \alpha\,\big[\,{target} - {estimate}\,\big]"


@learner(
    "TD(0) prediction",
    section="6.1",
    equation=toward(r"R + \gamma V(S')", "V(S)"),
    parameters=(replace(ALPHA, default="n^-0.6"), POLICY, FEATURES),
)
def td_prediction(agent: Agent, policy: Table) -> None:
    """Estimate a policy's values from one reward and the estimate of the next state.

    Section 6.1.
    """
    V, update = agent.state_values()
    gamma = agent.gamma
    for episode in agent.episodes(policy):
        for s, _, r, s_next in episode:
            target = r + gamma * V[s_next]
            update(s, target)  # V[s] += alpha * (target - V[s])


@learner(
    "SARSA",
    section="6.4",
    parameters=(ALPHA, EPSILON, FEATURES),
    next_estimate="Q(S′, A′)",
    equation=toward(r"R + \gamma\, Q(S',A')"),
)
def sarsa(agent: Agent) -> None:
    """Learn the values of the exploring policy itself, from the action that it takes next.

    Section 6.4.
    """
    Q, update, gamma = agent.Q, agent.update, agent.gamma
    for episode in agent.episodes(look_ahead=True):
        for s, a, r, s_next, a_next in episode:
            target = r + gamma * Q[s_next][a_next]
            update(s, a, target)  # Q[s][a] += alpha * (target - Q[s][a])


@learner(
    "Q-learning",
    section="6.5",
    parameters=(ALPHA, EPSILON, FEATURES),
    next_estimate="max Q(S′, a)",
    equation=toward(r"R + \gamma \max_a Q(S',a)"),
)
def q_learning(agent: Agent) -> None:
    """Learn the optimal values while exploring, from the best action in the next state.

    Section 6.5.
    """
    Q, update, gamma = agent.Q, agent.update, agent.gamma
    for episode in agent.episodes():
        for s, a, r, s_next in episode:
            target = r + gamma * max(Q[s_next])
            update(s, a, target)  # Q[s][a] += alpha * (target - Q[s][a])


@learner(
    "Expected SARSA",
    section="6.6",
    parameters=(ALPHA, EPSILON, FEATURES),
    next_estimate="Σ π(a | S′) Q(S′, a)",
    equation=toward(r"R + \gamma \sum_a \pi(a \mid S')\, Q(S',a)"),
)
def expected_sarsa(agent: Agent) -> None:
    """SARSA without the luck of the next action: it averages over all that it might take.

    Section 6.6, with the exploring policy as π.
    """
    Q, update, gamma, expected = agent.Q, agent.update, agent.gamma, agent.expected
    for episode in agent.episodes():
        for s, a, r, s_next in episode:
            target = r + gamma * expected(Q[s_next], s_next)
            update(s, a, target)  # Q[s][a] += alpha * (target - Q[s][a])


@learner(
    "Double Q-learning",
    section="6.7",
    next_estimate="the other table’s Q(S′, A*)",
    equation=toward(r"R + \gamma\, Q_2\big(S', \arg\max_a Q_1(S',a)\big)", "Q_1(S,A)"),
)
def double_q(agent: Agent) -> None:
    """One table picks the next action and another values it, so luck is not counted twice.

    Section 6.7. It acts on, and reports, the mean of the two tables where the book has their sum.
    """
    Q, gamma, random, greedy = agent.Q, agent.gamma, agent.random, agent.greedy
    Q1, update1 = agent.new_table("Q1")
    Q2, update2 = agent.new_table("Q2")
    agent.depends_on("the coin that picks a table")
    for episode in agent.episodes():
        for s, a, r, s_next in episode:
            if random() < 0.5:
                target = r + gamma * Q2[s_next][greedy(Q1[s_next])]
                update1(s, a, target)  # Q1[s][a] += alpha * (target - Q1[s][a])
            else:
                target = r + gamma * Q1[s_next][greedy(Q2[s_next])]
                update2(s, a, target)  # Q2[s][a] += alpha * (target - Q2[s][a])
            Q[s][a] = (Q1[s][a] + Q2[s][a]) / 2
