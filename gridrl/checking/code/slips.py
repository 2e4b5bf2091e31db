"""Slips of the pen that only code makes, each made on purpose.

`checking/mistakes.py` has the mistakes of understanding, which people also make by hand.
"""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from gridrl.agent import Agent
from gridrl.checking.code.probes import END
from gridrl.checking.replanning import Calculation
from gridrl.checking.reruns import V_COLUMN, Reruns
from gridrl.experiments.results import Result
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array
from gridrl.worlds.roles.rules import Mistake
from gridrl.worlds.tables.world import MDP

SWEEPS = 300

# Planners


def of_planner(exact: Result) -> Iterator[tuple[Mistake, Array]]:
    """Each slip, with the values that it gives."""
    model = exact.world.model
    values = exact.by_state.values
    advice = "Only the next state's value is discounted: r + γ V(s′)."
    yield (
        Mistake("discounted_reward", "if γ multiplies the reward too", advice),
        model.gamma * values,
    )
    yield (
        Mistake("no_future", "with V(s′) left out", "Add γ V(s′) to the reward."),
        _at_gamma(exact),
    )
    advice = "Terminated takes away the next state's value, and leaves the reward."
    yield Mistake("last_reward_lost", "if the last reward is lost", advice), _unpaid_ends(exact)
    if exact.fixed_policy:
        advice = "Weight each action's value by the policy's probability of it."
        uniform = Calculation(exact.world, exact.world.places.view(model.uniform)).result
        yield Mistake("uniform_policy", "for the uniform policy", advice), uniform.by_state.values
        optimum = Calculation(exact.world, None).result
        yield Mistake("max_for_mean", "for the best actions", advice), optimum.by_state.values
        return
    advice = "The optimum takes the best action's value."
    least = _iterated(exact, lambda q: q.min(axis=0))
    yield Mistake("min_for_max", "with the min of the actions in place of the max", advice), least
    advice = "Start the search from −∞, as every action may be worth less than 0."
    never_negative = _iterated(exact, lambda q: q.max(axis=0).clip(min=0))
    yield Mistake("max_from_zero", "if the best value starts at 0", advice), never_negative


def _at_gamma(exact: Result) -> Array:
    """The values at γ = 0."""
    policy = exact.policy if exact.fixed_policy else None
    return Calculation(exact.world, policy).under(gamma=0).by_state.values


def _unpaid_ends(exact: Result) -> Array:
    """The values if a step that ends the episode paid nothing."""
    world = exact.world
    rows = []
    for state, (a, action) in product(world.nonterminal, enumerate(world.names.actions)):
        for outcome in world.transitions(state, a):
            if outcome.next_state is None:
                rows.append((state, action, END, outcome.probability, 0.0))
            else:
                rows.append(
                    (state, action, outcome.next_state, outcome.probability, outcome.reward)
                )
    policy = exact.policy if exact.fixed_policy else None
    return Calculation(MDP(rows, gamma=world.gamma), policy).result.by_state.values


def _iterated(exact: Result, best: Callable[[Array], Array]) -> Array:
    """Value iteration, with `best` in place of the max over an array of (action, state)."""
    model = exact.world.model
    V = np.zeros(model.n_states)
    for _ in range(SWEEPS):
        V = best(model.rewards + model.expect(V, model.gamma))
    return V


# One-step learners


class Terms(NamedTuple):
    """What one update is made of."""

    old: float
    alpha: float
    r: float
    gamma: float
    ahead: float  # the estimate of the next state, as the algorithm takes it
    row: list[float]  # all the next state's estimates
    is_last: bool

    @property
    def target(self) -> float:
        return self.r + self.gamma * self.ahead

    def toward(self, target: float) -> float:
        return self.old + self.alpha * (target - self.old)


_RULE = "The update is old + α × (r + γ × next − old)."
_NEXT = "The target takes the next state's greatest estimate."
# Each slip's name, how it goes, the advice, and the new estimate that it gives.
_UPDATES: list[tuple[str, str, str, Callable[[Terms], float]]] = [
    (
        "misplaced_bracket",
        "with old + α × (r + γ × (next − old))",
        _RULE,
        lambda t: t.old + t.alpha * (t.r + t.gamma * (t.ahead - t.old)),
    ),
    (
        "misplaced_bracket",
        "with old + α × (r + γ × next) − old",
        _RULE,
        lambda t: t.alpha * t.target,
    ),
    (
        "misplaced_bracket",
        "with old + α × r + γ × next − old",
        _RULE,
        lambda t: t.alpha * t.r + t.gamma * t.ahead,
    ),
    ("old_not_subtracted", "if old is not subtracted", _RULE, lambda t: t.old + t.alpha * t.target),
    ("overwritten", "with = in place of +=", _RULE, lambda t: t.alpha * (t.target - t.old)),
    (
        "wrong_sign",
        "with the error's sign reversed",
        _RULE,
        lambda t: t.old - t.alpha * (t.target - t.old),
    ),
    (
        "weights_swapped",
        "with α and 1 − α swapped",
        _RULE,
        lambda t: t.alpha * t.old + (1 - t.alpha) * t.target,
    ),
    (
        "alpha_and_gamma_swapped",
        "with α and γ swapped",
        _RULE,
        lambda t: t.old + t.gamma * (t.r + t.alpha * t.ahead - t.old),
    ),
    (
        "discounted_reward",
        "if γ multiplies the reward too",
        _RULE,
        lambda t: t.toward(t.gamma * (t.r + t.ahead)),
    ),
    ("no_reward", "with the reward left out", _RULE, lambda t: t.toward(t.gamma * t.ahead)),
    (
        "max_from_zero",
        "if the next estimate is never below 0",
        "Start the search for the greatest estimate from −∞, as all of them may be negative.",
        lambda t: t.toward(t.r + t.gamma * max(0, t.ahead)),
    ),
    ("no_future", "with the next estimate left out", _RULE, lambda t: t.toward(t.r)),
    (
        "last_step_skipped",
        "if the last step of an episode makes no update",
        "Update before you leave the loop.",
        lambda t: t.old if t.is_last else t.toward(t.target),
    ),
    (
        "last_reward_lost",
        "if the last reward is lost",
        "Terminated takes away the next estimate, and leaves the reward.",
        lambda t: t.toward(0 if t.is_last else t.target),
    ),
    (
        "argmax_for_max",
        "with argmax in place of max",
        "argmax is the best action's number, and max is its value.",
        lambda t: t.toward(t.r + t.gamma * t.row.index(max(t.row))),
    ),
    (
        "min_for_max",
        "with min in place of max",
        _NEXT,
        lambda t: t.toward(t.r + t.gamma * min(t.row)),
    ),
    (
        "plain_mean",
        "with the plain mean of the next state's estimates",
        "Each action counts as much as the policy takes it.",
        lambda t: t.toward(t.r + t.gamma * sum(t.row) / len(t.row)),
    ),
]


def of_learner(run: Run) -> Iterator[tuple[Mistake, Run]]:
    """Each slip, with what is then learned from the run's own steps."""
    reruns = Reruns(run)
    if run.learner.family == "monte_carlo":
        for (name, how, advice, returns), backwards in product(_RETURNS, (True, False)):
            yield (
                Mistake(name, how, advice),
                reruns.written_as(_with_returns(run, returns, backwards)),
            )
    elif isinstance(run.settings["alpha"], float):
        for name, how, advice, rule in _UPDATES:
            yield Mistake(name, how, advice), reruns.written_as(_with_rule(run, rule))
        advice = "After each step, the next state becomes the state."
        stuck = _with_rule(run, lambda t: t.toward(t.target), moves_on=False)
        yield (
            Mistake("state_not_advanced", "if the state never moves on", advice),
            reruns.written_as(stuck),
        )
    advice = "Make the table once, before the loop of episodes."
    last_alone = reruns.changed(experience=reruns.episodes[-1:])
    yield Mistake("table_reset", "of the last episode alone", advice), last_alone


def _with_rule(
    run: Run, rule: Callable[[Terms], float], moves_on: bool = True
) -> Callable[[Agent], None]:
    name = run.learner.name

    def learn(agent: Agent) -> None:
        if run.learner.predicts:
            agent.state_values()
        Q = agent.Q
        assert agent.alpha is not None
        for episode in agent.episodes(look_ahead=name == "sarsa"):
            steps = list(episode)
            for s, a, r, s_next, *a_next in steps:
                if not moves_on:
                    s = steps[0][0]
                if run.learner.predicts:
                    a = V_COLUMN
                row = list(Q[s_next])
                ahead = max(row)
                if name == "sarsa":
                    ahead = row[a_next[0]]
                elif name == "expected_sarsa":
                    ahead = agent.expected(row)
                terms = Terms(
                    Q[s][a], agent.alpha, r, agent.gamma, ahead, row, s_next == agent.terminal
                )
                agent.update(s, a, rule(terms), None, 1.0)  # a step of 1 writes the new estimate

    return learn


# Monte Carlo

Returns = Callable[[list[float], float], list[float]]  # from the rewards and γ, each step's return


def _summed(rewards: list[float], gamma: float) -> float:
    return sum(gamma**k * reward for k, reward in enumerate(rewards))


_RETURN = "Go backwards through the episode, with G = r + γ × G."
_RETURNS: list[tuple[str, str, str, Returns]] = [
    (
        "return_of_the_past",
        "if G is added up forwards",
        _RETURN,
        lambda R, gamma: [_summed(R[t::-1], gamma) for t in range(len(R))],
    ),
    (
        "discounted_from_the_start",
        "if rewards are discounted from the episode's start, and not from their own step",
        _RETURN,
        lambda R, gamma: [gamma**t * _summed(R[t:], gamma) for t in range(len(R))],
    ),
    (
        "whole_return",
        "if every step gets the whole episode's return",
        _RETURN,
        lambda R, gamma: [_summed(R, gamma)] * len(R),
    ),
    (
        "discounted_reward",
        "with G = γ × (r + G)",
        _RETURN,
        lambda R, gamma: [gamma * _summed(R[t:], gamma) for t in range(len(R))],
    ),
    (
        "discounted_once",
        "with G = G + γ × r",
        _RETURN,
        lambda R, gamma: [gamma * sum(R[t:]) for t in range(len(R))],
    ),
    (
        "own_reward_left_out",
        "if a step's own reward is left out of its return",
        _RETURN,
        lambda R, gamma: [_summed(R[t + 1 :], gamma) for t in range(len(R))],
    ),
    ("no_future", "with the reward in place of the return", _RETURN, lambda R, gamma: R),
]


def _with_returns(run: Run, returns_of: Returns, backwards: bool) -> Callable[[Agent], None]:
    """At a constant α, the order of an episode's updates matters."""

    def learn(agent: Agent) -> None:
        if run.learner.predicts:
            agent.state_values()
        for episode in agent.episodes():
            steps = list(episode)
            returns = returns_of([step[2] for step in steps], agent.gamma)
            pairs = [(s, V_COLUMN if run.learner.predicts else a) for s, a, *_ in steps]
            for t in sorted(range(len(steps)), reverse=backwards):
                if not (run.settings["first_visit"] and pairs[t] in pairs[:t]):
                    agent.update(*pairs[t], returns[t])

    return learn
