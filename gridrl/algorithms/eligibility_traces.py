"""Eligibility traces (Sutton & Barto, chapter 12)."""

from dataclasses import replace

from gridrl.agent import Agent
from gridrl.declaring import ALPHA, EPSILON, POLICY, LearnerSettings, Rule, learner
from gridrl.learning.estimates import Table
from gridrl.learning.traces import Traces
from gridrl.parameters import Choice, Number

TRACE_DECAY = Number(
    "trace_decay",
    label="Trace decay",
    default=0.8,
    help="How far back along the path an error is passed.",
    symbol="λ",
    study=(0, 0.4, 0.8, 0.9, 0.95),
)
TRACES = Choice(
    "traces",
    label="Traces",
    default="replacing",
    help="When the agent visits a state again, a replacing trace is set to 1. An accumulating "
    "trace grows by 1.",
    options={"replacing": "Replacing", "accumulating": "Accumulating"},
)


def _with_traces(table: str, now: str, after: str) -> Rule:
    def rule(settings: LearnerSettings) -> str:
        visit = f"z({now}) + 1" if settings["traces"] == "accumulating" else "1"
        return (
            f"δ = {{R}} + γ {{{table}({after})}} − {table}({now}),  z({now}) ← {visit},  "
            f"{table} ← {table} + α δ z,  z ← γ λ z"
        )

    return rule


@learner(
    "TD(λ) prediction",
    section="12.2",
    rule=_with_traces("V", "S", "S′"),
    parameters=(ALPHA, POLICY, TRACE_DECAY, replace(TRACES, default="accumulating")),
)
def td_lambda(agent: Agent, policy: Table, trace_decay: float, traces: str) -> None:
    """TD prediction that passes each TD error back along the path, fading by γλ a step.

    Section 12.2, on a table. A sampled run drops traces under 0.001.
    """
    V, _ = agent.state_values()
    gamma = agent.gamma
    z = Traces(agent, traces)
    for episode in agent.episodes(policy):
        z.reset()
        for s, _, r, s_next in episode:
            ahead = V[s_next]
            target = r + gamma * ahead
            delta = target - V[s]
            z.update(s, 0, delta, target, ahead)  # z[s] += 1;  V += alpha * delta * z
            z.decay(gamma * trace_decay)


@learner(
    "SARSA(λ)",
    section="12.7",
    rule=_with_traces("Q", "S, A", "S′, A′"),
    parameters=(ALPHA, EPSILON, TRACE_DECAY, TRACES),
)
def sarsa_lambda(agent: Agent, trace_decay: float, traces: str) -> None:
    """SARSA that passes each TD error back along the path, fading by γλ a step.

    Section 12.7, on a table. A sampled run drops traces under 0.001.
    """
    Q = agent.Q
    gamma = agent.gamma
    z = Traces(agent, traces)
    for episode in agent.episodes(look_ahead=True):
        z.reset()
        for s, a, r, s_next, a_next in episode:
            ahead = Q[s_next][a_next]
            target = r + gamma * ahead
            delta = target - Q[s][a]
            z.update(s, a, delta, target, ahead)  # z[s][a] = 1;  Q += alpha * delta * z
            z.decay(gamma * trace_decay)
