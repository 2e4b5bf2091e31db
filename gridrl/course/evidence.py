"""What a question's figure gains once the answer is shown, so that the figure explains it."""

import numpy as np

from gridrl.course.drawing import Drawing, Tag
from gridrl.course.source import Source
from gridrl.experiments.requests import PlanRequest
from gridrl.experiments.results import Result
from gridrl.wording import number
from gridrl.worlds.base import State

MOST_TAGS = 4  # More would cover each other on a small board.


def _with_values(drawing: Drawing, result: Result) -> Drawing:
    known = result.by_state.known_values
    is_already_drawn = "values" in drawing.tables
    if is_already_drawn or not np.isfinite(known).any():
        return drawing
    return drawing._replace(blind=False).with_table("values", known[:, None])


def values(source: Source, drawing: Drawing) -> Drawing:
    """The value of every state, since each value follows from the values around it."""
    return _with_values(drawing, source.result)


def values_ahead(source: Source, drawing: Drawing) -> Drawing:
    """A plot has no numbers, so this also writes the values of the states that come next."""
    drawing = values(source, drawing)
    result = source.result
    world = result.world
    actions = np.flatnonzero(result.by_state.policy[source.s])
    if world.layout.has_routes or world.places.form_a_map or len(actions) != 1:
        return drawing
    tags = []
    for _, _, _, next_state in world.transitions(source.state, int(actions[0])):
        if next_state in world.places.state_index:
            value = result.by_state.values[world.places.state_index[next_state]]
            tags.append(Tag(next_state, "", number(value)))
    if len(tags) > MOST_TAGS:
        return drawing
    return drawing._replace(tags=tags, dotted=[tag.state for tag in tags])


def values_and_policy(source: Source, drawing: Drawing) -> Drawing:
    return values(source, drawing).with_table("policy", source.result.by_state.arrows)


def values_after(source: Source, sweep: float, drawing: Drawing) -> Drawing:
    if np.isinf(sweep):
        return drawing
    return _with_values(drawing, source.planned(PlanRequest.after, int(sweep)))


def probabilities(source: Source, drawing: Drawing) -> Drawing:
    """The probability of every action in every state."""
    return drawing.with_table("probabilities", source.result.by_state.policy)


def outcomes(landings: list[tuple[State, float]], drawing: Drawing) -> Drawing:
    """The probability of each state where an action can lead."""
    chances: dict[State, float] = {}
    for state, chance in landings:
        if state in drawing.world.places:
            chances[state] = chances.get(state, 0) + chance
    drawing = drawing._replace(blind=False)
    if len(chances) > MOST_TAGS:
        return drawing._replace(dotted=list(chances))
    tags = [Tag(state, "", number(chance)) for state, chance in chances.items()]
    return drawing._replace(tags=tags)


def updated_states(source: Source, drawing: Drawing) -> Drawing:
    """Shades the states that the episode updates."""
    states = {update.state for update in source.replay}
    return drawing._replace(dotted=drawing.world.places.ordered(states))
