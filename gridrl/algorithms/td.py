"""One-step temporal-difference learning (Sutton & Barto, chapter 6).

They differ only in the estimate that lies ahead in their target. That of a terminal state is 0.
"""

from dataclasses import replace

from gridrl.agent import Agent
from gridrl.declaring import ALPHA, EPSILON, FEATURES, POLICY, learner, toward
from gridrl.learning.estimates import Table


@learner(
    "TD(0) prediction",
    section="6.1",
    rule=toward("{R} + γ {V(S′)}", "V(S)"),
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
            ahead = V[s_next]
            target = r + gamma * ahead
            update(s, target, ahead)  # V[s] += alpha * (target - V[s])


@learner(
    "SARSA",
    section="6.4",
    parameters=(ALPHA, EPSILON, FEATURES),
    rule=toward("{R} + γ {Q(S′, A′)}"),
)
def sarsa(agent: Agent) -> None:
    """Learn the values of the exploring policy itself, from the action that it takes next.

    Section 6.4.
    """
    Q = agent.Q
    update = agent.update
    gamma = agent.gamma
    for episode in agent.episodes(look_ahead=True):
        for s, a, r, s_next, a_next in episode:
            ahead = Q[s_next][a_next]
            target = r + gamma * ahead
            update(s, a, target, ahead)  # Q[s][a] += alpha * (target - Q[s][a])


@learner(
    "Q-learning",
    section="6.5",
    parameters=(ALPHA, EPSILON, FEATURES),
    rule=toward("{R} + γ {maxₐ Q(S′, a)}"),
)
def q_learning(agent: Agent) -> None:
    """Learn the optimal values while exploring, from the best action in the next state.

    Section 6.5.
    """
    Q = agent.Q
    update = agent.update
    gamma = agent.gamma
    for episode in agent.episodes():
        for s, a, r, s_next in episode:
            ahead = max(Q[s_next])
            target = r + gamma * ahead
            update(s, a, target, ahead)  # Q[s][a] += alpha * (target - Q[s][a])


@learner(
    "Expected SARSA",
    section="6.6",
    parameters=(ALPHA, EPSILON, FEATURES),
    rule=toward("{R} + γ {Σₐ π(a | S′) Q(S′, a)}"),
)
def expected_sarsa(agent: Agent) -> None:
    """SARSA without the luck of the next action: it averages over all that it might take.

    Section 6.6, with the exploring policy as π.
    """
    Q = agent.Q
    update = agent.update
    gamma = agent.gamma
    expected = agent.expected
    for episode in agent.episodes():
        for s, a, r, s_next in episode:
            ahead = expected(Q[s_next], s_next)
            target = r + gamma * ahead
            update(s, a, target, ahead)  # Q[s][a] += alpha * (target - Q[s][a])


@learner(
    "Double Q-learning",
    section="6.7",
    rule=toward("{R} + γ {Q₂(S′, argmaxₐ Q₁(S′, a))}", "Q₁(S, A)") + ",  or the other way round",
)
def double_q(agent: Agent) -> None:
    """One table picks the next action and another values it, so luck is not counted twice.

    Section 6.7. It acts on, and reports, the mean of the two tables where the book has their sum.
    """
    Q = agent.Q
    gamma = agent.gamma
    random = agent.random
    greedy = agent.greedy
    Q1, update1 = agent.new_table("Q1")
    Q2, update2 = agent.new_table("Q2")
    agent.depends_on("the coin that picks a table")
    for episode in agent.episodes():
        for s, a, r, s_next in episode:
            if random() < 0.5:
                ahead = Q2[s_next][greedy(Q1[s_next])]
                target = r + gamma * ahead
                update1(s, a, target, ahead)  # Q1[s][a] += alpha * (target - Q1[s][a])
            else:
                ahead = Q1[s_next][greedy(Q2[s_next])]
                target = r + gamma * ahead
                update2(s, a, target, ahead)  # Q2[s][a] += alpha * (target - Q2[s][a])
            Q[s][a] = (Q1[s][a] + Q2[s][a]) / 2
