"""Planning with a learned model (Sutton & Barto, chapter 8)."""

from gridrl.agent import Agent
from gridrl.algorithms.td import toward
from gridrl.declaring import ALPHA, EPSILON, learner
from gridrl.parameters import Number

PLANNING_STEPS = Number(
    "planning_steps",
    label="Planning steps",
    default=5,
    help="Remembered steps replayed after each real one.",
    high=1000,
    step=1,
    whole=True,
    study=(0, 1, 5, 20, 50),
)


@learner(
    "Dyna-Q",
    section="8.2",
    next_estimate="max Q(S′, a)",
    equation=toward(r"R + \gamma \max_a Q(S',a)") + r", \quad Model(S,A) \leftarrow R, S'",
    parameters=(ALPHA, EPSILON, PLANNING_STEPS),
)
def dyna_q(agent: Agent, planning_steps: int) -> None:
    """Q-learning that also replays remembered steps after each real one.

    Section 8.2. The book's model keeps a pair's last outcome, which is wrong under noise, and this
    one counts them all. Only real steps wear down a decaying α.
    """
    Q, update, gamma, alpha = agent.Q, agent.update, agent.gamma, agent.estimates.step_size
    model = agent.new_model()
    for episode in agent.episodes():
        for s, a, r, s_next in episode:
            update(s, a, r + gamma * max(Q[s_next]))  # Q[s][a] += alpha * (target - Q[s][a])
            model.add(s, a, r, s_next)
            for s, a, r, s_next in model.sample(planning_steps):
                update(s, a, r + gamma * max(Q[s_next]), alpha(s, a))
