"""Learning the policy itself, along the gradient of its value (Sutton & Barto, chapter 13)."""

from dataclasses import replace

from gridrl.agent import Agent
from gridrl.algorithms.monte_carlo import last_state, returns_of
from gridrl.declaring import ALPHA, FEATURES, LearnerSettings, learner
from gridrl.learning.softmax_policy import SoftmaxPolicy
from gridrl.parameters import Flag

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
    help="Subtract a learned V(s) from each return. This lowers the variance.",
    off="no baseline",
)
CRITIC_SETTINGS = ("value_alpha", "initial_value")
ASCENT = "H(S, a) ← H(S, a) + α γᵗ %s ∇ ln π(A | S)"
CRITIC_AND_ASCENT = "V(S) ← V(S) + β δ,  " + ASCENT % "δ"


def _reinforce_rule(settings: LearnerSettings) -> str:
    if settings["baseline"]:
        return "δ = {G} − V(S),  " + CRITIC_AND_ASCENT
    return ASCENT % "G"


@learner(
    "REINFORCE",
    family="monte_carlo",
    section="13.3",
    rule=_reinforce_rule,
    parameters=(POLICY_ALPHA, BASELINE, VALUE_ALPHA, FEATURES),
    idle=lambda settings: () if settings.get("baseline", True) else CRITIC_SETTINGS,
    learns_policy=True,
)
def reinforce(agent: Agent, baseline: bool, value_alpha: float) -> None:
    """Make each action more likely in proportion to the return that followed it.

    Section 13.3, and 13.4 with the baseline. The baseline completes the return of a truncated
    episode, which without one simply stops.
    """
    pi = SoftmaxPolicy(agent)
    gamma = agent.gamma
    V, update = agent.critic(value_alpha) if baseline else (None, None)
    for episode in agent.episodes(pi):
        steps = list(episode)
        ahead = V[last_state(steps)] if V else 0.0
        returns = returns_of(steps, ahead, gamma)
        for t, (s, a, _, _) in enumerate(steps):
            G = returns[t]
            delta = G
            if V and update:
                delta = G - V[s]
                update(s, G, ahead)  # V[s] += beta * delta
            pi.ascend(s, a, gamma**t * delta)  # theta += alpha * gamma**t * delta * grad ln pi


@learner(
    "Actor-critic",
    section="13.5",
    rule="δ = {R} + γ {V(S′)} − V(S),  " + CRITIC_AND_ASCENT,
    parameters=(POLICY_ALPHA, VALUE_ALPHA, FEATURES),
    learns_policy=True,
)
def actor_critic(agent: Agent, value_alpha: float) -> None:
    """A critic learns V by TD, and its TD error tells the policy which actions to favour.

    Section 13.5, the one-step form.
    """
    pi = SoftmaxPolicy(agent)
    gamma = agent.gamma
    V, update = agent.critic(value_alpha)
    for episode in agent.episodes(pi):
        for t, (s, a, r, s_next) in enumerate(episode):
            ahead = V[s_next]
            target = r + gamma * ahead
            delta = target - V[s]
            update(s, target, ahead)  # V[s] += beta * delta
            pi.ascend(s, a, gamma**t * delta)  # theta += alpha * gamma**t * delta * grad ln pi
