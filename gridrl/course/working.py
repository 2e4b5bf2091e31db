"""How a question's right answer comes about, as lines of arithmetic."""

import numpy as np

from gridrl.course.asks.learning import arithmetic
from gridrl.course.questions import ASKS
from gridrl.course.source import Source
from gridrl.experiments.planning import Plan
from gridrl.mdp.model import Array
from gridrl.wording import number
from gridrl.worlds.base import State

MOST_TERMS, MOST_STATES, MOST_UPDATES = 12, 16, 40


def working(source: Source) -> list[str]:
    """Nothing, where the answer is only looked up, counted by a run, or chosen."""
    question, world = source.question, source.world
    quantity = ASKS[question.ask].pose(source)
    if quantity.working:
        return [f"Working: {quantity.working()}"]
    if "sweep" not in ASKS[question.ask].reads:
        return []
    if source.learns:
        return _updates(source)
    states = [source.state] if "cell" in ASKS[question.ask].reads else world.nonterminal
    if len(states) > MOST_STATES:
        return []
    return ["Working:", *(line for state in states for line in _backup(source, state))]


def _updates(source: Source) -> list[str]:
    """Those of a run that is short enough to work by hand."""
    run, lines = source.run, []
    if sum(run.steps) > MOST_UPDATES:
        return []
    for made in (made for episode in range(len(run.steps)) for made in run.replay(episode)):
        entry = ", ".join(filter(None, [source.world.name(made.state), made.action]))
        lines.append(f"  {made.table}({entry}) = {arithmetic(made)}")
    return ["Working:", *lines] if len(lines) <= MOST_UPDATES else []


def _term(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)


def _read_values(source: Source, s: int) -> Array:
    """A sweep's value comes from those before it. Its Q and arrows look ahead from its own."""
    result = source.result
    if (
        not isinstance(result, Plan)
        or result.round_policies
        or ASKS[source.question.ask].needs != "values"
    ):
        return result.by_state.values
    before, after = result.state_history[-2:]
    return np.where(result.in_place & (np.arange(len(after)) < s), after, before)


def _backup(source: Source, state: State) -> list[str]:
    world, result, question = source.world, source.result, source.question
    s, name = world.index[state], world.name(state)
    V, lines, policy = _read_values(source, s), [], result.by_state.policy[s]
    actions = [source.a] if question.ask == "q" else world.model.actions[s]
    is_average = ASKS[question.ask].needs == "values" and (
        result.fixed_policy or bool(getattr(result, "round_policies", ()))
    )
    means = {}
    for a in (a for a in actions if policy[a] or not is_average):
        terms = [
            (p, r, 0.0 if to is None else V[world.index[to]])
            for p, _, r, to in world.transitions(state, a)
        ]
        with np.errstate(invalid="ignore"):
            means[a] = sum(p * (r + world.gamma * ahead) for p, r, ahead in terms)
        written = [
            f"{number(p)} × ({number(r)} + {world.gamma:g} × {_term(v)})" for p, r, v in terms
        ]
        sum_text = " + ".join(written[:MOST_TERMS]) + " + …" * (len(written) > MOST_TERMS)
        lines.append(f"  {world.action_names[a]} from {name}: {sum_text} = {number(means[a])}")
    if ASKS[question.ask].needs == "values":
        how = " + ".join(f"{number(policy[a])} × {_term(q)}" for a, q in means.items())
        how = how if is_average else "the greatest of these"
        lines.append(f"  V({name.strip('()')}) = {how} = {number(result.by_state.values[s])}")
    return lines
