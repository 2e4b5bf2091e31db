"""Planning with a learned model (Sutton & Barto, chapter 8)."""

from collections import Counter
from math import floor

from gridrl.agent import OFF_POLICY, Agent
from gridrl.algorithms.td import toward
from gridrl.declaring import ALPHA, EPSILON, learner
from gridrl.parameters import Number

PLANNING_STEPS = Number(
    "planning_steps", "Planning steps", 5, "Remembered steps replayed after each real one.",
    0, 1000, 1, True, study=(0, 1, 5, 20, 50),
)  # fmt: skip


@learner(
    "Dyna-Q",
    section="8.2",
    equation=toward(r"R + \gamma \max_a Q(S',a)") + r", \quad Model(S,A) \leftarrow R, S'",
    parameters=(ALPHA, EPSILON, PLANNING_STEPS),
    schedule=OFF_POLICY,
)
def dyna_q(agent: Agent, planning_steps: int) -> None:
    Q, gamma, random = agent.Q, agent.gamma, agent.random
    # The book keeps a pair's last outcome, which is wrong under noise. This counts them all.
    model: dict[tuple[int, int], Counter[tuple[float, int]]] = {}
    tried: list[tuple[int, int]] = []
    for episode in agent.episodes():
        for s, a, r, s_next in episode:
            agent.update(s, a, r + gamma * max(Q[s_next]))
            if (s, a) not in model:
                model[s, a] = Counter()
                tried.append((s, a))
            model[s, a][r, s_next] += 1
            for _ in range(planning_steps):
                s, a = tried[floor(random() * len(tried))]
                r, s_next = agent.draw(model[s, a])
                agent.side_update("planned", s, a, r + gamma * max(Q[s_next]))
