"""How a question's right answer comes about, as lines of arithmetic."""

from gridrl.course.questions import ASKS
from gridrl.course.source import Source
from gridrl.experiments import arithmetic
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
        entry = arithmetic.entry_name(source.world, made.state, made.action)
        lines.append(f"  {made.table}({entry}) = {arithmetic.update_in_brief(made)}")
    return ["Working:", *lines] if len(lines) <= MOST_UPDATES else []


def _read_values(source: Source, s: int) -> Array:
    """A sweep's value comes from those before it. Its Q and arrows look ahead from its own."""
    result = source.result
    if (
        not isinstance(result, Plan)
        or result.round_policies
        or ASKS[source.question.ask].needs != "values"
    ):
        return result.by_state.values
    return arithmetic.values_read(result, s)


def _backup(source: Source, state: State) -> list[str]:
    world = source.world
    result = source.result
    s = world.places.state_index[state]
    name = world.names.of(state)
    V = _read_values(source, s)
    policy = result.by_state.policy[s]
    asks_value = ASKS[source.question.ask].needs == "values"
    is_round = isinstance(result, Plan) and bool(result.round_policies)
    is_average = asks_value and (result.fixed_policy or is_round)
    actions = [source.a] if source.question.ask == "q" else list(world.model.actions[s])
    if is_average:
        actions = [a for a in actions if policy[a]]

    writer = arithmetic.BackupWriter()
    lines = []
    action_values = []
    for a in actions:
        terms = arithmetic.outcomes(world, V, state, a)
        q = arithmetic.action_value(terms, world.gamma)
        action_values.append(q)
        written = " + ".join(writer.outcome(term, world.gamma) for term in terms[:MOST_TERMS])
        if len(terms) > MOST_TERMS:
            written += " + …"
        lines.append(f"  {world.names.actions[a]} from {name}: {written} = {number(q)}")
    if asks_value:
        if is_average:
            how = writer.average(policy[actions], action_values)
        else:
            how = "the greatest of these"
        lines.append(f"  V({name.strip('()')}) = {how} = {number(result.by_state.values[s])}")
    return lines
