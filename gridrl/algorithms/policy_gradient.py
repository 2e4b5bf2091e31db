"""Learning the policy itself, along the gradient of its value (Sutton & Barto, chapter 13)."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gridrl.agent import Agent
from gridrl.algorithms.monte_carlo import last_state, returns_of
from gridrl.declaring import ALPHA, learner
from gridrl.parameters import Flag
from gridrl.worlds.features import FEATURES

POLICY_ALPHA = replace(
    ALPHA,
    default=0.1,
    help="How far the preferences move along the gradient.",
    study=(0.01, 0.03, 0.1, 0.3, 1.0),
)
VALUE_ALPHA = replace(
    ALPHA,
    name="value_alpha",
    label="Value step size",
    symbol="β",
    default=0.1,
    help="How far an estimate of V moves toward its target.",
    study=(0.03, 0.1, 0.3),
)
BASELINE = Flag(
    "baseline",
    label="Baseline",
    default=True,
    help="Judge a return against a learned V(s), which lowers the variance.",
    off="no baseline",
)
_ASCENT = r"\theta \leftarrow \theta + \alpha\,\gamma^t\,{} \,\nabla \ln \pi(A \mid S)"


def _reinforce_equation(settings: Mapping[str, Any]) -> str:
    if not settings["baseline"]:
        return _ASCENT.format("G")
    return (
        r"\delta = G - V(S), \quad V(S) \leftarrow V(S) + \beta\,\delta, \quad "
        + _ASCENT.format(r"\delta")
    )


@learner(
    "REINFORCE",
    family="monte_carlo",
    section="13.3",
    equation=_reinforce_equation,
    parameters=(POLICY_ALPHA, BASELINE, VALUE_ALPHA, FEATURES),
    learns_policy=True,
)
def reinforce(agent: Agent, baseline: bool) -> None:
    """Make each action more likely in proportion to the return that followed it.

    Section 13.3, and 13.4 with the baseline. The baseline completes the return of a truncated
    episode, which without one simply stops.
    """
    pi, gamma = agent.softmax_policy(), agent.gamma
    V, update = agent.critic() if baseline else (None, None)
    for episode in agent.episodes(pi):
        steps = list(episode)
        returns = returns_of(steps, V[last_state(steps)] if V else 0.0, gamma)
        for t, (s, a, _, _) in enumerate(steps):
            delta = G = returns[t]
            if V and update:
                delta = G - V[s]
                update(s, G)  # V[s] += beta * delta
            pi.ascend(s, a, gamma**t * delta)  # theta += alpha * gamma**t * delta * grad ln pi


@learner(
    "Actor-critic",
    section="13.5",
    equation=r"\delta = R + \gamma V(S') - V(S), \quad V(S) \leftarrow V(S) + \beta\,\delta, \quad "
    + _ASCENT.format(r"\delta"),
    parameters=(POLICY_ALPHA, VALUE_ALPHA, FEATURES),
    learns_policy=True,
)
def actor_critic(agent: Agent) -> None:
    """A critic learns V by TD, and its TD error tells the policy which actions to favour.

    Section 13.5, the one-step form.
    """
    pi, gamma = agent.softmax_policy(), agent.gamma
    V, update = agent.critic()
    for episode in agent.episodes(pi):
        for t, (s, a, r, s_next) in enumerate(episode):
            target = r + gamma * V[s_next]
            delta = target - V[s]
            update(s, target)  # V[s] += beta * delta
            pi.ascend(s, a, gamma**t * delta)  # theta += alpha * gamma**t * delta * grad ln pi
