"""Planning with a learned model (Sutton & Barto, chapter 8)."""

from dataclasses import replace
from math import sqrt

from gridrl.agent import Agent
from gridrl.declaring import ALPHA, EPSILON, POLICY, learner, toward
from gridrl.learning.estimates import Table
from gridrl.learning.learned_model import LearnedModel
from gridrl.learning.priority_queue import PriorityQueue
from gridrl.parameters import Choice, Count, Number

Q_LEARNING = toward("{R} + γ {maxₐ Q(S′, a)}")
DRAWS = "which remembered steps were drawn"
PLANNING_STEPS = Count(
    "planning_steps",
    label="Planning steps",
    default=5,
    help="How many remembered steps are replayed after each real step.",
    low=0,
    high=1000,
    study=(0, 1, 5, 20, 50),
)
QUEUED_STEPS = replace(PLANNING_STEPS, low=1, study=(1, 5, 20, 50))
MODEL = Choice(
    "model",
    label="Model",
    default="counted",
    help="Count every outcome in a noisy world. Keep only the last outcome in a world that "
    "changes.",
    options={"counted": "Counted", "last": "Last outcome"},
)
BONUS = Number(
    "bonus",
    label="Bonus",
    default=1e-3,
    help="A planned step gets an extra reward of κ√τ. τ is the number of steps since the agent "
    "last tried that action there.",
    high=1e3,
    step=1e-3,
    symbol="κ",
    study=(0, 1e-4, 1e-3, 1e-2),
)
THRESHOLD = Number(
    "threshold",
    label="Threshold",
    default=1e-4,
    help="A state and action join the queue if their error is larger than this.",
    high=1e3,
    step=1e-4,
    symbol="θ",
)


@learner(
    "Dyna-Q",
    section="8.2",
    rule=Q_LEARNING + ",  and again from the model",
    parameters=(ALPHA, EPSILON, PLANNING_STEPS, MODEL),
)
def dyna_q(agent: Agent, planning_steps: int, model: str) -> None:
    """Q-learning that also replays remembered steps after each real one.

    Section 8.2. The book's model keeps a pair's last outcome, which is wrong under noise, so by
    default this one counts them all. Only real steps wear down a decaying α.
    """
    Q = agent.Q
    update = agent.update
    gamma = agent.gamma
    alpha = agent.estimates.step_size
    memory = LearnedModel(agent, model)
    if planning_steps:
        agent.depends_on(DRAWS)
    for episode in agent.episodes():
        for s, a, r, s_next in episode:
            ahead = max(Q[s_next])
            update(s, a, r + gamma * ahead, ahead)  # Q[s][a] += alpha * (target - Q[s][a])
            memory.add(s, a, r, s_next)
            for s, a, r, s_next in memory.sample(planning_steps):
                ahead = max(Q[s_next])
                update(s, a, r + gamma * ahead, ahead, alpha(s, a))


@learner(
    "Dyna-Q+",
    section="8.3",
    rule=toward("{R + κ √τ} + γ {maxₐ Q(S′, a)}") + ",  with the bonus in planning only",
    parameters=(ALPHA, EPSILON, PLANNING_STEPS, MODEL, BONUS),
)
def dyna_q_plus(agent: Agent, planning_steps: int, model: str, bonus: float) -> None:
    """Dyna-Q that plans as if long-untried actions paid a bonus, and so notices change.

    Section 8.3. Its model and its α depart from the book as Dyna-Q's do.
    """
    Q = agent.Q
    update = agent.update
    gamma = agent.gamma
    alpha = agent.estimates.step_size
    memory = LearnedModel(agent, model)
    if planning_steps:
        agent.depends_on(DRAWS)
    t = 0
    last_tried = [[0] * len(q) for q in Q]
    for episode in agent.episodes():
        for s, a, r, s_next in episode:
            ahead = max(Q[s_next])
            update(s, a, r + gamma * ahead, ahead)  # Q[s][a] += alpha * (target - Q[s][a])
            memory.add(s, a, r, s_next)
            memory.assume_untried(s, range(len(Q[s])))
            t += 1
            last_tried[s][a] = t
            for s, a, r, s_next in memory.sample(planning_steps):
                tau = t - last_tried[s][a]
                ahead = max(Q[s_next])
                update(s, a, r + bonus * sqrt(tau) + gamma * ahead, ahead, alpha(s, a))


@learner(
    "Prioritized sweeping",
    section="8.4",
    rule=Q_LEARNING + ",  with the largest error first",
    parameters=(ALPHA, EPSILON, QUEUED_STEPS, MODEL, THRESHOLD),
)
def prioritized_sweeping(agent: Agent, planning_steps: int, model: str, threshold: float) -> None:
    """Plan first where the error is largest, and then work backwards from there.

    Section 8.4. Under noise, R and max Q(S′, a) are averages over the outcomes that were counted.
    """
    Q = agent.Q
    update = agent.update
    gamma = agent.gamma
    estimates = agent.estimates
    memory = LearnedModel(agent, model)
    queue = PriorityQueue(agent, threshold)

    def best(s: int) -> float:
        return max(Q[s])

    def prioritize(s: int, a: int) -> None:
        r, ahead = memory.expected(s, a, best)
        queue.push(s, a, abs(r + gamma * ahead - Q[s][a]))

    for episode in agent.episodes():
        for s, a, r, s_next in episode:
            memory.add(s, a, r, s_next)
            estimates.next_step_size(s, a)  # only real steps wear down a decaying alpha
            prioritize(s, a)
            for s, a in queue.pop(planning_steps):
                r, ahead = memory.plan(s, a, best)
                # Q[s][a] += alpha * (target - Q[s][a])
                update(s, a, r + gamma * ahead, ahead, estimates.step_size(s, a))
                for s_before, a_before in memory.leading_to(s):
                    prioritize(s_before, a_before)


@learner(
    "Adaptive dynamic programming",
    section="6.3",
    rule="V(S) ← {mean R} + γ {Σ P(s′ | S) V(s′)},  with P and V solved from the counts",
    parameters=(POLICY,),
)
def adp_prediction(agent: Agent, policy: Table) -> None:
    """Count where each state led, and solve that model exactly as if it were the true one.

    Section 6.3 calls this the certainty-equivalence estimate, which batch TD converges to. Russell
    and Norvig call it passive ADP. It is solved after each episode, and not after each step.
    """
    V, update = agent.state_values()
    gamma = agent.gamma
    memory = LearnedModel(agent)
    for episode in agent.episodes(policy):
        for s, _, r, s_next in episode:
            memory.add(s, 0, r, s_next)  # the policy is fixed, so actions are not told apart
        solved = memory.solve(V, gamma)
        for s, _ in memory.outcomes:
            r, ahead = memory.plan(s, 0, solved.__getitem__)
            update(s, r + gamma * ahead, ahead, 1.0)  # V[s] = r + gamma * ahead
