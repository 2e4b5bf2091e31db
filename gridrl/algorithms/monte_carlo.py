"""Monte Carlo learning from whole returns (Sutton & Barto, chapter 5).

Returns are summed backwards, so that G ← r + γG. The book starts G at 0, as its episodes always
end. Here G starts at the estimate of the last state. That is 0 for a terminal state, and it
completes the return of an episode that the step cap truncated.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from gridrl.agent import Agent
from gridrl.declaring import (
    ALPHA,
    EPSILON,
    FEATURES,
    MAX_STEPS,
    POLICY,
    RULE_SETTINGS,
    Behaviour,
    LearnerSettings,
    learner,
    toward,
)
from gridrl.errors import GridRLError
from gridrl.learning.estimates import Table
from gridrl.learning.importance import GreedyPolicy, ImportanceSampling
from gridrl.mdp.sampling import Step
from gridrl.parameters import Choice, Flag

FIRST_VISIT = Flag(
    "first_visit",
    label="First visit only",
    default=False,
    help="Use only the first visit in each episode. If this is off, every visit is used.",
    off="every visit",
)
SAMPLING = Choice(
    "sampling",
    label="Importance sampling",
    default="weighted",
    help="Both add up W·G, the weighted returns. Ordinary sampling divides by their number, and "
    "weighted sampling by the sum of W.",
    options={"weighted": "Weighted", "ordinary": "Ordinary"},
)
BEHAVIOUR = Behaviour(
    "behaviour",
    label="Behaviour policy",
    help="The policy that chooses the actions. Write uniform, or a probability for each action, "
    "such as 0.4, 0.4, 0.1, 0.1 for up, right, down and left.",
    unset="on-policy",
)
BEHAVIOUR_OR_Q = replace(BEHAVIOUR, unset="exploring on Q")
# A greedy policy may loop until the step cap, so two learners keep their episodes short.
# With exploring starts, the return of one long loop would swamp every estimate that led into it.
# Off-policy control learns only from an episode's end, so it finds a loop only if that is inside.
SHORT_EPISODES = replace(MAX_STEPS, default=None, unset="twice the states")
EXPLORING = ("exploration", *RULE_SETTINGS.values())
RETURN = "G ← R + γ G,  "


def weighted_rule(estimate: str, settings: LearnerSettings) -> str:
    if settings["sampling"] == "ordinary":
        update = toward("W {G}", estimate)
    else:
        update = toward("{G}", estimate, "α W / mean W")
    return f"{RETURN}{update},  W ← W π(A | S) / b(A | S)"


def prediction_rule(settings: LearnerSettings) -> str:
    if settings["behaviour"] is None:
        return RETURN + toward("{G}", "V(S)")
    return weighted_rule("V(S)", settings)


@learner(
    "Monte Carlo prediction",
    family="monte_carlo",
    section="5.1",
    rule=prediction_rule,
    parameters=(replace(ALPHA, default="1/n"), POLICY, FIRST_VISIT, BEHAVIOUR, SAMPLING, FEATURES),
    idle=lambda settings: ["sampling"] if settings.get("behaviour") is None else [],
)
def mc_prediction(agent: Agent, policy: Table, first_visit: bool) -> None:
    """Estimate a state's value as the average of the returns that followed it.

    Section 5.1. With α = 1/n the update is the book's average. Every visit counts, unless
    `first_visit` is set.
    """
    V, update = agent.state_values()
    gamma = agent.gamma
    for episode in agent.episodes(policy):
        steps = list(episode)
        # Going backwards, each state is left with its earliest step.
        first = {step[0]: step for step in reversed(steps)} if first_visit else None
        ahead = V[last_state(steps)]
        G = ahead
        for step in reversed(steps):
            s, _, r, _ = step
            G = r + gamma * G
            if first is None or first[s] is step:
                update(s, G, ahead)  # V[s] += alpha * (G - V[s])


@mc_prediction.variant(when="behaviour", section="5.5")
def off_policy_prediction(
    agent: Agent, policy: Table, behaviour: Table, first_visit: bool, sampling: str
) -> None:
    """Estimate one policy's values from another's episodes, by weighting each return.

    Section 5.5, for state values. Ordinary sampling counts the returns of weight 0 too. With
    features the updates go forwards, as in section 9.3.
    """
    V, _ = agent.state_values()
    gamma = agent.gamma
    estimator = ImportanceSampling(agent, sampling)

    def weighted_returns(steps: list[Step], ahead: float) -> Iterator[tuple[int, float, float]]:
        # Going backwards, each state is left with its earliest step.
        first = {step[0]: step for step in reversed(steps)} if first_visit else None
        G = ahead
        W = 1.0
        for step in reversed(steps):
            s, a, r, _ = step
            W *= policy[s][a] / behaviour[s][a]
            if W == 0 and estimator.weighted:
                break  # every earlier weight is 0 too
            G = r + gamma * G
            if first is None or first[s] is step:
                yield s, G, W

    for episode in agent.episodes(behaviour):
        steps = list(episode)
        ahead = V[last_state(steps)]
        returns = weighted_returns(steps, ahead)  # the last step's comes first
        if agent.features is not None:
            returns = reversed(list(returns))
        for s, G, W in returns:
            estimator.update(s, 0, G, W, ahead)


@mc_prediction.variant(when="features", section="9.3")
def gradient_monte_carlo(agent: Agent, policy: Table, first_visit: bool) -> None:
    """Move the weights, so that each state's estimate nears the return that followed it.

    Section 9.3. Every visit counts, unless `first_visit` is set.
    """
    V, update = agent.state_values()
    for episode in agent.episodes(policy):
        steps = list(episode)
        seen = set()
        ahead = V[last_state(steps)]
        returns = returns_of(steps, ahead, agent.gamma)
        for (s, _, _, _), G in zip(steps, returns, strict=True):
            if not (first_visit and s in seen):
                update(s, G, ahead)  # w += alpha * (G - V[s]) * x(s)
            seen.add(s)


@learner(
    "Monte Carlo, exploring starts",
    family="monte_carlo",
    section="5.3",
    rule=RETURN + toward("{G}"),
    parameters=(ALPHA, replace(FIRST_VISIT, default=True), SHORT_EPISODES),
)
def mc_exploring_starts(agent: Agent, first_visit: bool) -> None:
    """Start from a random state and action, and then act greedily.

    Section 5.3. The default α forgets early returns, where the book averages them all. The default
    step cap is short, because a greedy policy may loop.
    """
    for episode in agent.episodes(exploring=True):
        learn_from_returns(agent, list(episode), first_visit)


@learner(
    "Monte Carlo control",
    family="monte_carlo",
    section="5.4",
    rule=RETURN + toward("{G}"),
    parameters=(ALPHA, EPSILON, FIRST_VISIT),
)
def mc_control(agent: Agent, first_visit: bool) -> None:
    """Explore on Q, and move each action's value toward the return that followed it.

    Section 5.4. The default α forgets early returns, where the book averages them all. Every visit
    counts, unless `first_visit` is set.
    """
    for episode in agent.episodes():
        learn_from_returns(agent, list(episode), first_visit)


def learn_from_returns(agent: Agent, steps: list[Step], first_visit: bool) -> None:
    update = agent.update
    gamma = agent.gamma
    last = last_state(steps)
    # Going backwards, each state and action is left with its earliest step.
    first = {step[:2]: step for step in reversed(steps)} if first_visit else None
    ahead = agent.expected(agent.Q[last], last)
    G = ahead
    for step in reversed(steps):
        s, a, r, _ = step
        G = r + gamma * G
        if first is None or first[s, a] is step:
            update(s, a, G, ahead)  # Q[s][a] += alpha * (G - Q[s][a])


@learner(
    "Off-policy Monte Carlo",
    family="monte_carlo",
    section="5.7",
    rule=partial(weighted_rule, "Q(S, A)"),
    parameters=(ALPHA, EPSILON, BEHAVIOUR_OR_Q, SAMPLING, SHORT_EPISODES),
    idle=lambda settings: [] if settings.get("behaviour") is None else EXPLORING,
)
def mc_off_policy(agent: Agent, behaviour: Table | None) -> None:
    """Learn the greedy policy's values from an exploring policy's episodes.

    Section 5.7, where α = 1/n gives the book's step, W / C. Of tied actions, π takes the first. In
    a sampled run with no starting table, π is greedy among the actions tried so far, or an untried
    action's initial value would stop every backward pass. W then grows only in states where all
    have been tried, or the first episodes would outweigh all the rest.
    """
    gamma = agent.gamma
    estimator = ImportanceSampling(agent, "weighted")
    pi = GreedyPolicy(agent)
    for episode in agent.episodes(behaviour):
        steps = list(episode)
        b = behaviour_probabilities(agent, behaviour, steps)
        ahead = pi.value(last_state(steps))
        G = ahead
        W = 1.0
        for t in reversed(range(len(steps))):
            s, a, r, _ = steps[t]
            G = r + gamma * G
            # C[s][a] += W;  Q[s][a] += W / C[s][a] * (G - Q[s][a])
            estimator.update(s, a, G, W, ahead)
            pi.tried(s, a)
            if t == 0 or not pi.takes(s, a):
                break
            if pi.all_tried(s):
                W /= b[t]


@mc_off_policy.variant(when="sampling", section="5.7")
def ordinary_off_policy(agent: Agent, behaviour: Table | None) -> None:
    """Learn the greedy policy's values from the plain average of its weighted returns.

    Section 5.7, with the ordinary sampling of section 5.5. π shares ties evenly. It stays fixed
    during an episode, so that no weight depends on the return that it multiplies.
    """
    gamma = agent.gamma
    estimator = ImportanceSampling(agent, "ordinary")
    pi = GreedyPolicy(agent)
    for episode in agent.episodes(behaviour):
        steps = list(episode)
        b = behaviour_probabilities(agent, behaviour, steps)
        weights = [0.0] * (len(steps) - 1) + [1.0]
        for t in reversed(range(1, len(steps))):
            s, a, _, _ = steps[t]
            weights[t - 1] = weights[t] * pi.probability(s, a) / b[t]
            if weights[t - 1] == 0:
                break  # every earlier weight is 0 too
        ahead = pi.value(last_state(steps))
        G = ahead
        for (s, a, r, _), W in zip(reversed(steps), reversed(weights), strict=True):
            G = r + gamma * G
            estimator.update(s, a, G, W, ahead)  # Q[s][a] += alpha * (W * G - Q[s][a])
            pi.tried(s, a)


def behaviour_probabilities(
    agent: Agent, behaviour: Table | None, steps: list[Step]
) -> list[float]:
    """b(A | S) of each step, read before the episode's updates change what is greedy."""
    exploring = agent.exploration.probability
    single_action = agent.experience.single_action
    b = []
    for s, a, _, _ in steps:
        if s in single_action:
            b.append(1.0)
        elif behaviour:
            b.append(behaviour[s][a])
        else:
            b.append(exploring(s, a))
    if 0 in b[1:]:  # no weight divides by the first action's probability
        raise GridRLError(
            "An episode has an action that the behaviour policy never takes. Explore more, or "
            "give a behaviour policy."
        )
    return b


def returns_of(steps: list[Step], G: float, gamma: float) -> list[float]:
    """The return that follows each step, in order. G is what follows the last."""
    returns = []
    for _, _, r, _ in reversed(steps):
        G = r + gamma * G
        returns.append(G)
    return returns[::-1]


def last_state(steps: list[Step]) -> int:
    _, _, _, s_next = steps[-1]
    return s_next
