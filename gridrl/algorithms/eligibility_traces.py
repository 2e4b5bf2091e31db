"""Eligibility traces (Sutton & Barto, chapter 12)."""

from gridrl.agent import Agent
from gridrl.declaring import ALPHA, EPSILON, learner
from gridrl.parameters import Number

TRACE_DECAY = Number(
    "trace_decay",
    label="Trace decay",
    default=0.8,
    help="How far back along the path an error is passed.",
    symbol="λ",
    study=(0, 0.4, 0.8, 0.9, 0.95),
)


@learner(
    "SARSA(λ)",
    section="12.7",
    next_estimate="Q(S′, A′)",
    equation=r"\delta = R + \gamma\, Q(S',A') - Q(S,A), \quad z(S,A) \leftarrow 1, \quad "
    r"Q \leftarrow Q + \alpha\,\delta\, z, \quad z \leftarrow \gamma\lambda\, z",
    parameters=(ALPHA, EPSILON, TRACE_DECAY),
)
def sarsa_lambda(agent: Agent, trace_decay: float) -> None:
    """SARSA that passes each TD error back along the path, fading by γλ a step.

    Section 12.7, on a table. Traces under 0.001 are dropped.
    """
    Q, gamma = agent.Q, agent.gamma
    for episode in agent.episodes(look_ahead=True):
        z = agent.new_traces()
        for s, a, r, s_next, a_next in episode:
            target = r + gamma * Q[s_next][a_next]
            # delta = target - Q[s][a];  z[s][a] = 1;  Q += alpha * delta * z
            z.update(s, a, target)
            z.decay(gamma * trace_decay)
