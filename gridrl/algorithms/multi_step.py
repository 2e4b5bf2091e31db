"""Between TD and Monte Carlo: n-step returns (chapter 7) and eligibility traces (chapter 12)."""

from collections import deque

from gridrl.agent import Agent
from gridrl.algorithms.td import toward
from gridrl.declaring import ALPHA, EPSILON, learner
from gridrl.parameters import Number

N = Number(
    "n", "Steps ahead", 4, "How many real rewards a target holds.", 1, 64, 1, True, "n",
    study=(1, 2, 4, 8, 16),
)  # fmt: skip
TRACE_DECAY = Number(
    "trace_decay", "Trace decay", 0.8, "How far back along the path an error is passed.",
    symbol="λ", study=(0, 0.4, 0.8, 0.9, 0.95),
)  # fmt: skip
FAINT = 1e-3  # fainter traces are dropped, so that a step need not touch every cell


@learner(
    "n-step SARSA",
    section="7.2",
    equation=toward(r"R_1 + \gamma R_2 + \dots + \gamma^{n-1} R_n + \gamma^n Q(S_n,A_n)"),
    parameters=(ALPHA, EPSILON, N),
)
def n_step_sarsa(agent: Agent, n: int) -> None:
    Q, gamma = agent.Q, agent.gamma
    waiting: deque[tuple[int, int, int, float]] = deque()

    def update_oldest(G: float) -> None:
        for _, _, _, r in reversed(waiting):
            G = r + gamma * G
        t, s, a, _ = waiting.popleft()
        if agent.recorder:
            agent.recorder.note(step=t)
        agent.update(s, a, G)  # Q(s, a) ← Q(s, a) + α [G − Q(s, a)]

    for episode in agent.episodes(look_ahead=True):
        for t, (s, a, r, s_next, a_next) in enumerate(episode):
            waiting.append((t, s, a, r))
            if len(waiting) == n:
                update_oldest(Q[s_next][a_next])
        while waiting:  # the last steps have fewer than n rewards ahead
            update_oldest(Q[s_next][a_next])


@learner(
    "SARSA(λ)",
    section="12.7",
    equation=r"\delta = R + \gamma\, Q(S',A') - Q(S,A), \quad z(S,A) \leftarrow 1, \quad "
    r"Q \leftarrow Q + \alpha\,\delta\, z, \quad z \leftarrow \gamma\lambda\, z",
    parameters=(ALPHA, EPSILON, TRACE_DECAY),
)
def sarsa_lambda(agent: Agent, trace_decay: float) -> None:
    Q, gamma, fade = agent.Q, agent.gamma, agent.gamma * trace_decay
    alpha: dict[tuple[int, int], float] = {}  # each pair's latest step size
    for episode in agent.episodes(look_ahead=True):
        traces: dict[tuple[int, int], float] = {}
        for s, a, r, s_next, a_next in episode:
            target = r + gamma * Q[s_next][a_next]
            delta = target - Q[s][a]
            alpha[s, a] = agent.update(s, a, target)
            traces.pop((s, a), None)  # replacing traces: a revisit starts afresh
            for (s_past, a_past), z in traces.items():
                if agent.recorder:
                    agent.recorder.note(trace=z)
                target = Q[s_past][a_past] + delta
                agent.side_update("trace", s_past, a_past, target, alpha[s_past, a_past] * z)
            traces[s, a] = 1.0
            traces = {pair: z * fade for pair, z in traces.items() if z * fade >= FAINT}
