"""How the right answer comes about where a student's was wrong, as lines of arithmetic."""

from gridrl.course.forms.base import Mark
from gridrl.course.quantity import Quantity
from gridrl.course.questions import ASKS
from gridrl.course.source import Source
from gridrl.experiments import arithmetic
from gridrl.experiments.planning import Plan
from gridrl.mdp.model import Array
from gridrl.wording import counted, number
from gridrl.worlds.base import State

MOST_TERMS = 12
MOST_STATES = 16
MOST_STEPS = 40  # of a run that could be worked by hand

# The wrong entries: for each state, the actions whose Q is wrong, or None for the whole state.
Entries = dict[State, list[str] | None]


def working(source: Source, quantity: Quantity, mark: Mark) -> list[str]:
    """Nothing, where the answer is right, or is only looked up, counted by a run, or chosen."""
    if mark.correct:
        return []
    if quantity.working:
        return [quantity.working()]
    if "sweep" not in source.reads:
        return []
    entries = _wrong_entries(source, mark)
    if source.learns:
        return _updates(source, entries)
    lines = []
    for state in list(entries)[:MOST_STATES]:
        lines += _backup(source, state, entries[state])
    if len(entries) > MOST_STATES:
        lines.append(f"and so on, for {counted(len(entries) - MOST_STATES, 'other')}")
    return lines


def _wrong_entries(source: Source, mark: Mark) -> Entries:
    """A table that is blank or unreadable is wrong throughout."""
    question = source.question
    if "cell" in source.reads:
        return {source.state: [question.action] if question.ask == "q" else None}
    world = source.shown_world
    states = [
        state for state in mark.wrong or world.nonterminal if state in world.places.state_index
    ]
    entries: Entries = {}
    for state in states:
        actions = [name for name in world.names.actions if (state, name) in mark.wrong_actions]
        entries[state] = actions or None
    return entries


def _updates(source: Source, entries: Entries) -> list[str]:
    run = source.run
    if sum(run.steps) > MOST_STEPS:
        return []
    lines = []
    for episode in range(len(run.steps)):
        replay = run.replay(episode)
        for update in replay:
            if update.state not in entries:
                continue
            actions = entries[update.state]
            if actions is None or update.action in actions:
                entry = arithmetic.entry_name(source.world, update.state, update.action)
                lines.append(
                    f"{update.table}({entry}) ← {arithmetic.update_as_text(replay, update)}"
                )
    return lines if len(lines) <= MOST_STEPS else []


def _read_values(source: Source, s: int) -> Array:
    """A sweep's value comes from the values before it. Its Q and arrows look ahead from its own."""
    result = source.result
    asks_value = ASKS[source.question.ask].needs == "values"
    if asks_value and isinstance(result, Plan) and not result.round_policies:
        return arithmetic.values_read(result, s)
    return result.by_state.values


def _backup(source: Source, state: State, wrong_actions: list[str] | None) -> list[str]:
    world = source.world
    result = source.result
    s = world.places.state_index[state]
    name = world.names.of(state)
    V = _read_values(source, s)
    policy = result.by_state.policy[s]
    asks_value = ASKS[source.question.ask].needs == "values"
    is_round = isinstance(result, Plan) and bool(result.round_policies)
    is_average = asks_value and (result.fixed_policy or is_round)
    actions = list(world.model.actions[s])
    if wrong_actions:
        actions = [a for a in actions if world.names.actions[a] in wrong_actions]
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
        lines.append(f"{world.names.actions[a]} from {name}: {written} = {number(q)}")
    if asks_value:
        if is_average:
            how = writer.average(policy[actions], action_values)
        else:
            how = "the greatest of these"
        lines.append(f"V({name.strip('()')}) = {how} = {number(result.by_state.values[s])}")
    return lines
