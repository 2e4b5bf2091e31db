"""Episodes that a person writes down: as lists of steps, or as a table."""

from collections.abc import Callable, Iterable
from itertools import dropwhile
from typing import Any, NamedTuple

from gridrl import reading
from gridrl.errors import GridRLError, errors_at, quote
from gridrl.mdp.sampling import Given
from gridrl.parameters import reward_parameter
from gridrl.worlds.base import TERMINAL, AnyWorld, Move, State
from gridrl.worlds.numbering import PlaceReader, action_of, action_order

EXIT = "exit"  # the one action of a terminal cell that pays on leaving
COLUMNS = ("episode", "state", "action", "reward", "next state")
_ALIASES = {"ep": "episode", "trial": "episode", "s": "state", "a": "action", "r": "reward"}
_ALIASES |= dict.fromkeys(("nextstate", "s'", "s2", "snext", "nexts"), "next state")


class GivenStep(NamedTuple):
    state: State
    action: str | None  # a prediction needs none
    reward: float | None  # None in a last step that only names the next action
    next_state: State  # for a terminal state, None or its name


Episodes = list[list[GivenStep]]


def checked_episodes(
    world: AnyWorld, episodes: Any, actions: Iterable[str] | None = None
) -> Episodes:
    """They need not obey the world's odds or rewards, but each step starts where the last ended."""
    if isinstance(episodes, str) or hasattr(episodes, "to_csv"):
        return read_episodes(world, episodes, actions)
    form = "a list of episodes, each a list of (state, action, reward, next state or None)"
    try:
        nested = [[GivenStep(*step) for step in episode] for episode in episodes]
    except TypeError:
        raise GridRLError(f"The experience is {quote(episodes)}. Give {form}.") from None
    if not nested or not all(nested):
        raise GridRLError(f"The experience, or one of its episodes, is empty. Give {form}.")
    add_step = _step_adder(world, actions)
    checked: Episodes = [[] for _ in nested]
    for number, steps in enumerate(nested):
        for t, step in enumerate(steps):
            with errors_at(f"Episode {number}, step {t}"):
                add_step(checked[number], *step)
    return checked


def read_episodes(world: AnyWorld, table: Any, actions: Iterable[str] | None = None) -> Episodes:
    """An episode ends at a terminal state, or where the episode column changes."""
    rows, add_step = step_rows(table), _step_adder(world, actions)
    if not rows:
        raise GridRLError("There are no steps yet. Type some, or use a walk that you drove.")
    rewards = reading.with_decimal_points([str(row[3]) if row[3:] else "" for row in rows])
    episodes: Episodes = []
    label, ended = "", True
    for number, (row, reward) in enumerate(zip(rows, rewards, strict=True), 1):
        with errors_at(f"Row {number}"):
            if len(row) != len(COLUMNS):
                raise GridRLError(f"It needs these columns: {', '.join(COLUMNS)}.")
            episode, state, action, _, after = row
            if reward and after == "" and isinstance(table, str):
                raise GridRLError(f"The next state is missing. Write its name, or {TERMINAL}.")
            if reward and reading.number_in(reward) is None:
                raise GridRLError(f"The reward {quote(reward)} is not a plain number, such as 0.5.")
            if ended or episode not in ("", label):
                episodes.append([])
            add_step(episodes[-1], state, action, reading.number_in(reward), after)
        label = label if episode == "" else episode
        ended = episodes[-1][-1].next_state not in world.index
    return episodes


def step_rows(table: Any) -> reading.Rows:
    """Each step's `COLUMNS`. With no header they come in that order, with or without the first."""
    rows = reading.table_rows(table)
    if isinstance(table, str) and any(len(row) < len(COLUMNS) - 1 for row in rows[1:]):
        # A row that was typed under pasted ones may have a separator of its own.
        rows = [row for line in table.splitlines() for row in reading.table_rows(line)]
    rows = [row for row in rows if any(map(str, row))]
    for start, header in enumerate(rows):
        names = reading.column_names(header, _ALIASES)
        if {"state", "reward", "next state"} <= set(names):
            steps = [row for row in rows[start:] if row != header]
            return reading.columns_of(names, steps, COLUMNS)
    below = dropwhile(lambda row: row[0] != "" and not any(map(str, row[2:])), rows[:-1])  # titles
    rows = [row for row in [*below, *rows[-1:]] if "action" not in reading.column_names(row, {})]
    return [[""] * (len(row) == len(COLUMNS) - 1) + row for row in rows]


def _step_adder(world: AnyWorld, actions: Iterable[str] | None) -> Callable[..., None]:
    """A function that checks a step as it was written, and adds it to its episode."""
    model, index, place_of = world.model, world.index, PlaceReader(world)
    order, check_reward = action_order(world, actions), reward_parameter("The reward", "").check

    def named(action: Any, state: State) -> str | None:
        if action is None or str(action) == "":
            return world.action_names[0] if len(world.actions) == 1 else None
        if str(action).lower() == EXIT and EXIT not in world.aliases:
            if model.acts[index[state]]:
                raise GridRLError(f"{world.name(state)} has no exit, as it is not terminal.")
            return EXIT
        if isinstance(action := action_of(world, action), int) and actions is None:
            raise GridRLError(
                f"{action} is not an action until you say how they are numbered. Write its name, "
                f"or in Python give their order, as in actions={world.action_names}."
            )
        a = order[action] if isinstance(action, int) else world.action_names.index(str(action))
        if not model.allowed[index[state], a]:
            raise GridRLError(f"{world.name(state)} does not allow {world.action_names[a]}.")
        return world.action_names[a]

    def add_step(steps: list[GivenStep], label: Any, action: Any, reward: Any, after: Any) -> None:
        state, to = place_of(label), place_of(after)
        if state not in index:
            name = quote(label) if state is None else world.name(state)
            raise GridRLError(f"The agent cannot act from {name}, which is not a state.")
        if steps and state != (before := steps[-1].next_state):
            ended = f"ended at {world.name(before)}" if before in index else "ended the episode"
            raise GridRLError(
                f"It starts at {world.name(state)}, but the step before it {ended}. "
                "Start a new episode here."
            )
        if not steps or reward is not None or to is not None:  # or it only names the next action
            reward = check_reward(reward)
        if to is not None and to not in index and not world.ends_in(to):
            raise GridRLError(
                f"The agent cannot stand in {world.name(to)}. Name the {world.noun} where the step "
                "leaves it."
            )
        steps.append(
            GivenStep(state, named(action, state), reward, to if to in index else world.ending(to))
        )

    return add_step


def numbered(world: AnyWorld, episodes: Episodes) -> Given:
    """The episodes as a learner takes them."""
    index, terminal, actions = world.index, world.model.terminal, world.model.actions
    ids = {name: a for a, name in enumerate(world.action_names)}
    found, exits = [], set()
    for steps in episodes:
        taken: list[int | None] = [
            actions[index[state]].index(ids[action]) if action in ids else 0
            for state, action, _, _ in steps
        ]
        taken.append(None if steps[-1][3] in index else 0)
        found.append([
            (index[state], taken[t], reward, index.get(to, terminal), taken[t + 1])
            for t, (state, _, reward, to) in enumerate(steps)
            if reward is not None
        ])  # fmt: skip
        exits |= {index[state] for state, action, _, _ in steps if action == EXIT not in ids}
    return Given(found, exits)


def given_step(world: AnyWorld, move: Move) -> GivenStep:
    to = world.ending(move.arrival) if move.next_state is None else move.next_state
    return GivenStep(move.state, move.action, move.reward, to)


def episodes_of(world: AnyWorld, moves: Iterable[Move]) -> Episodes:
    """A walk, cut after each terminal state."""
    episodes: Episodes = []
    for move in moves:
        if not episodes or episodes[-1][-1].next_state not in world.index:
            episodes.append([])
        episodes[-1].append(given_step(world, move))
    return episodes


def named_rows(world: AnyWorld, episodes: Episodes, first: int = 0) -> list[tuple[Any, ...]]:
    """The rows that `read_episodes` reads."""
    rows = []
    for number, steps in enumerate(episodes, first):
        for state, action, reward, to in steps:
            after = world.name(to) if to is not None else "" if reward is None else TERMINAL
            rows.append((number, world.name(state), action, reward, after))
    return rows
