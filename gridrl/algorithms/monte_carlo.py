"""Monte Carlo learning from whole returns (Sutton & Barto, chapter 5).

Each walks its episode backwards, so that G ← r + γG. G starts from the estimate of the last
state: that is 0 after a real ending, and it completes the return of an episode that was cut off.
"""

from dataclasses import replace

from gridrl.agent import Agent, Step, Table
from gridrl.declaring import ALPHA, EPSILON, POLICY, learner
from gridrl.parameters import Choice, Flag
from gridrl.policies import Behaviour

FIRST_VISIT = Flag(
    "first_visit",
    "First visit only",
    False,
    "Count only the first time that an episode passes through, and not every time.",
    off="every visit",
)
SAMPLING = Choice(
    "sampling",
    "Importance sampling",
    "weighted",
    "Off-policy, ordinary sampling averages W·G, and weighted sampling divides by the sum of W.",
    {"weighted": "Weighted", "ordinary": "Ordinary"},
)
BEHAVIOUR = Behaviour(
    "behaviour",
    "Behaviour policy",
    "uniform",
    "The policy that walks: uniform, or a probability for each action, such as 0.4, 0.4, 0.1, 0.1 "
    "for up, right, down and left.",
)
TOWARD_RETURN = (
    r"G \leftarrow R + \gamma G, \qquad "
    r"Q(S,A) \leftarrow Q(S,A) + \alpha\,\big[\,G - Q(S,A)\,\big]"
)


@learner(
    "Monte Carlo prediction",
    family="monte_carlo",
    section="5.1",
    equation=r"G \leftarrow R + \gamma G, \quad W \leftarrow W\,\frac{\pi(A \mid S)}{b(A \mid S)}, "
    r"\quad V(S) \leftarrow V(S) + \begin{cases} \frac{W}{C(S)}\,[\,G - V(S)\,] & \text{weighted}"
    r"\\ \alpha\,[\,W G - V(S)\,] & \text{ordinary} \end{cases}",
    parameters=(ALPHA, POLICY, FIRST_VISIT, replace(BEHAVIOUR, default=None), SAMPLING),
)
def mc_prediction(
    agent: Agent, policy: Table, first_visit: bool, behaviour: Table | None, sampling: str
) -> None:
    V, update = agent.state_values()
    behaviour = behaviour or policy  # on-policy, every weight is 1
    weights = Weights(agent.alpha)
    for episode in agent.episodes(behaviour):
        steps = list(episode)
        first = first_visits(steps, by=1)
        G, W = V[steps[-1][3]], 1.0
        for t in reversed(range(len(steps))):
            s, a, r, _ = steps[t]
            G = r + agent.gamma * G
            W *= policy[s][a] / behaviour[s][a]
            if agent.recorder:
                agent.recorder.note(step=t, G=G, weight=W)
            if first_visit and first[s,] != t:
                skip(agent, t, "revisit", G)
            elif sampling == "ordinary":
                update(s, W * G)
            elif W > 0:
                update(s, G, weights.step_size(s, W))
            else:
                skip(agent, t, "stop")  # every earlier weight is 0 too
                break


@learner(
    "Monte Carlo, exploring starts",
    family="monte_carlo",
    section="5.3",
    equation=TOWARD_RETURN,
    parameters=(ALPHA, replace(FIRST_VISIT, default=True)),
)
def mc_exploring_starts(agent: Agent, first_visit: bool) -> None:
    for episode in agent.episodes(exploring=True):  # a random first step, and then greedy
        learn_from_returns(agent, list(episode), first_visit)


@learner(
    "Monte Carlo control",
    family="monte_carlo",
    section="5.4",
    equation=TOWARD_RETURN,
    parameters=(ALPHA, EPSILON, FIRST_VISIT),
)
def mc_control(agent: Agent, first_visit: bool) -> None:
    for episode in agent.episodes():  # ε-greedy
        learn_from_returns(agent, list(episode), first_visit)


def learn_from_returns(agent: Agent, steps: list[Step], first_visit: bool) -> None:
    update, gamma, recorder = agent.update, agent.gamma, agent.recorder
    first = first_visits(steps, by=2) if first_visit else None
    G = agent.expected(agent.Q[steps[-1][3]])
    for t in reversed(range(len(steps))):
        s, a, r, _ = steps[t]
        G = r + gamma * G
        if recorder:
            recorder.note(step=t, G=G)
        if first and first[s, a] != t:
            skip(agent, t, "revisit", G)
        else:
            update(s, a, G)  # Q(s, a) ← Q(s, a) + α [G − Q(s, a)]


@learner(
    "Off-policy Monte Carlo",
    family="monte_carlo",
    section="5.7",
    equation=r"G \leftarrow R + \gamma G, \quad Q(S,A) \leftarrow Q(S,A) + \begin{cases} "
    r"\frac{W}{C(S,A)}\,[\,G - Q(S,A)\,] & \text{weighted} \\ \alpha\,[\,W G - Q(S,A)\,] & "
    r"\text{ordinary} \end{cases} \quad W \leftarrow W\,\frac{\pi(A \mid S)}{b(A \mid S)}",
    parameters=(ALPHA, BEHAVIOUR, SAMPLING),
)
def mc_off_policy(agent: Agent, behaviour: Table, sampling: str) -> None:
    Q, weights = agent.Q, Weights(agent.alpha)
    for episode in agent.episodes(behaviour):
        steps = list(episode)
        G, W = max(Q[steps[-1][3]]), 1.0
        for t in reversed(range(len(steps))):
            s, a, r, _ = steps[t]
            G = r + agent.gamma * G
            if agent.recorder:
                agent.recorder.note(step=t, G=G, weight=W)
            if sampling == "ordinary":
                agent.update(s, a, W * G)  # a weight of 0 counts too
            elif W > 0:
                agent.update(s, a, G, weights.step_size((s, a), W))
            else:
                skip(agent, t, "stop")  # every earlier weight is 0 too
                break
            best = max(Q[s])  # the target policy is greedy, and shares ties evenly
            W *= (Q[s][a] == best) / Q[s].count(best) / behaviour[s][a]


class Weights:
    """The step size of weighted importance sampling."""

    def __init__(self, alpha: float | None) -> None:
        self.alpha = alpha
        self.C: dict[object, float] = {}

    def step_size(self, key: object, W: float) -> float:
        if self.alpha is None:  # the book's W / C
            self.C[key] = self.C.get(key, 0) + W
            return W / self.C[key]
        # At a constant α, C is a running mean of the weights, so that W = 1 steps by α.
        self.C[key] = (1 - self.alpha) * self.C.get(key, 1) + self.alpha * W
        return self.alpha * W / self.C[key] if self.C[key] else 0.0


def first_visits(steps: list[Step], by: int) -> dict[Step, int]:
    """When each (s,) or (s, a) first occurs: `by` is how many of a step's fields count."""
    return {steps[t][:by]: t for t in reversed(range(len(steps)))}


def skip(agent: Agent, t: int, reason: str, G: float | None = None) -> None:
    if agent.recorder:
        agent.recorder.skip(t, reason, G)
