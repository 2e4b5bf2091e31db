"""One-step temporal-difference learning (Sutton & Barto, chapter 6).

They differ only in their target. `update(s, a, target)` is the book's line
Q(s, a) ← Q(s, a) + α [target − Q(s, a)], and every value of the end is 0.
"""

from gridrl.agent import OFF_POLICY, Agent, Table
from gridrl.declaring import ALPHA, POLICY, learner


def toward(target: str) -> str:
    return rf"Q(S,A) \leftarrow Q(S,A) + \alpha\,\big[\,{target} - Q(S,A)\,\big]"


@learner(
    "TD(0) prediction",
    section="6.1",
    equation=r"V(S) \leftarrow V(S) + \alpha\,\big[\,R + \gamma V(S') - V(S)\,\big]",
    parameters=(ALPHA, POLICY),
)
def td_prediction(agent: Agent, policy: Table) -> None:
    V, update = agent.state_values()
    for episode in agent.episodes(policy):
        for s, _, r, s_next in episode:
            target = r + agent.gamma * V[s_next]
            update(s, target)  # V(s) ← V(s) + α [target − V(s)]


@learner("SARSA", section="6.4", equation=toward(r"R + \gamma\, Q(S',A')"))
def sarsa(agent: Agent) -> None:
    Q, update, gamma = agent.Q, agent.update, agent.gamma
    for episode in agent.episodes(look_ahead=True):
        for s, a, r, s_next, a_next in episode:
            target = r + gamma * Q[s_next][a_next]
            update(s, a, target)  # Q(s, a) ← Q(s, a) + α [target − Q(s, a)]


@learner(
    "Q-learning", section="6.5", equation=toward(r"R + \gamma \max_a Q(S',a)"), schedule=OFF_POLICY
)
def q_learning(agent: Agent) -> None:
    Q, update, gamma = agent.Q, agent.update, agent.gamma
    for episode in agent.episodes():
        for s, a, r, s_next in episode:
            target = r + gamma * max(Q[s_next])
            update(s, a, target)  # Q(s, a) ← Q(s, a) + α [target − Q(s, a)]


@learner(
    "Expected SARSA", section="6.6", equation=toward(r"R + \gamma \sum_a \pi(a \mid S')\, Q(S',a)")
)
def expected_sarsa(agent: Agent) -> None:
    Q, update, gamma = agent.Q, agent.update, agent.gamma
    for episode in agent.episodes():
        for s, a, r, s_next in episode:
            target = r + gamma * agent.expected(Q[s_next])
            update(s, a, target)  # Q(s, a) ← Q(s, a) + α [target − Q(s, a)]


@learner(
    "Double Q-learning",
    section="6.7",
    equation=r"Q_1(S,A) \leftarrow Q_1(S,A) + \alpha\,\big[\,R + \gamma\, "
    r"Q_2\big(S', \arg\max_a Q_1(S',a)\big) - Q_1(S,A)\,\big]",
    schedule=OFF_POLICY,
)
def double_q(agent: Agent) -> None:
    (Q1, update1), (Q2, update2) = agent.new_table("Q1"), agent.new_table("Q2")
    for episode in agent.episodes():
        for s, a, r, s_next in episode:
            # One table picks the action and the other values it, so luck is not counted twice.
            picks, judges, update = (Q1, Q2, update1) if agent.random() < 0.5 else (Q2, Q1, update2)
            target = r + agent.gamma * judges[s_next][agent.greedy(picks[s_next])]
            update(s, a, target)
            agent.Q[s][a] = (Q1[s][a] + Q2[s][a]) / 2  # the agent acts on the mean
