"""A labelled box for each entry of an answer, laid out like the world."""

from typing import NamedTuple

from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.numbering import allowed_in

MOST_ACROSS = 7  # a wider map's boxes are listed
ACTIONS_ACROSS = 5
STATES_ACROSS = 4  # where the boxes are listed


class Box(NamedTuple):
    label: str
    state: State
    action: str | None = None  # only a box for Q has an action
    options: tuple[str, ...] = ()  # only a box for a policy has actions to choose from


Line = list[Box | None]  # None leaves a gap


def count_boxes(world: AnyWorld, kind: str) -> int:
    """`kind` is "values", "q" or "policy"."""
    model = world.model
    if kind == "q":
        return int(model.allowed[model.acts].sum())
    return int((model.has_choice if kind == "policy" else model.acts).sum())


def lines_of_boxes(world: AnyWorld, kind: str) -> list[Line]:
    if kind == "q":
        return _lines_for_q(world)
    model = world.model
    boxes = {}
    for state in world.places.where(model.has_choice if kind == "policy" else model.acts):
        options = tuple(allowed_in(world, state)) if kind == "policy" else ()
        boxes[state] = Box(world.names.of(state), state, options=options)
    _, width = world.places.extent
    if world.places.form_a_map and width <= MOST_ACROSS:
        return _wrapped([boxes.get(place) for place in world.places], width)
    return _wrapped(list(boxes.values()), min(len(boxes), STATES_ACROSS) or 1)


def _lines_for_q(world: AnyWorld) -> list[Line]:
    """Each state begins a line."""
    model = world.model
    width = min(int(model.allowed.sum(axis=1).max()), ACTIONS_ACROSS)
    lines = []
    for state in world.places.where(model.acts):
        name = world.names.of(state)
        actions = allowed_in(world, state)
        lines += _wrapped([Box(f"{name}, {action}", state, action) for action in actions], width)
    return lines


def _wrapped(boxes: Line, width: int) -> list[Line]:
    """The last line is filled up with gaps. A line of gaps alone is left out."""
    filled = boxes + [None] * (-len(boxes) % width)
    lines = [filled[first : first + width] for first in range(0, len(filled), width)]
    return [line for line in lines if any(line)]


def by_state(texts: dict[Box, str]) -> dict[State, dict[str | None, str]]:
    """What the boxes hold, in a form that `check` reads."""
    answer: dict[State, dict[str | None, str]] = {}
    for box, text in texts.items():
        answer.setdefault(box.state, {})[box.action] = text
    return answer
