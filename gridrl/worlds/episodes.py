"""Episodes that a person writes down: as lists of steps, or as a table."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from gridrl import reading
from gridrl.errors import GridRLError, errors_at, quote
from gridrl.mdp.sampling import Given
from gridrl.parameters import reward_parameter
from gridrl.worlds.base import AnyWorld, Move, State
from gridrl.worlds.numbering import PlaceReader, action_of, action_order
from gridrl.worlds.roles.names import TERMINAL

EXIT = "exit"  # the one action of a terminal cell that pays on leaving
COLUMNS = ("episode", "state", "action", "reward", "next state")
_REWARD_COLUMN = COLUMNS.index("reward")
_ALIASES = {"ep": "episode", "trial": "episode", "s": "state", "a": "action", "r": "reward"}
_ALIASES |= dict.fromkeys(("nextstate", "s'", "s2", "snext", "nexts"), "next state")
_REWARD = reward_parameter("The reward", "")


class GivenStep(NamedTuple):
    state: State
    action: str | None  # a prediction needs none
    reward: float | None  # None in a last step that only names the next action
    next_state: State  # for a terminal state, None or its name


Episodes = list[list[GivenStep]]


class LabelledEpisode(list[GivenStep]):
    """An episode that goes by what its writer called it. Any other goes by its position."""

    def __init__(self, label: str, steps: Iterable[GivenStep]) -> None:
        super().__init__(steps)
        self.label = label


def episode_labels(episodes: Episodes | None) -> list[str]:
    """What each episode is called. Empty if the episodes are just numbered from 1."""
    return [steps.label for steps in episodes or [] if isinstance(steps, LabelledEpisode)]


def episode_name(episodes: Episodes | None, position: int) -> str:
    """What follows the word "episode". A position counts from 0, but people count from 1."""
    labels = episode_labels(episodes)
    if position < len(labels):
        return labels[position]
    return f"{position + 1:,}"


def _numbers(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def _labelled(episodes: Episodes, written: list[str]) -> Episodes:
    """`written` has each episode's label, or a blank. A repeated label is numbered, as "A (2)"."""
    labels = []
    repeats: Counter[str] = Counter()
    taken = set()
    for number, text in enumerate(written, 1):
        stem = text or str(number)
        label = stem
        while label in taken:
            repeats[stem] += 1
            label = f"{stem} ({repeats[stem] + 1})"
        taken.add(label)
        labels.append(label)
    if labels == _numbers(len(episodes)):
        return episodes
    return [LabelledEpisode(label, steps) for label, steps in zip(labels, episodes, strict=True)]


def checked_episodes(
    world: AnyWorld, episodes: Any, actions: Iterable[str] | None = None
) -> Episodes:
    """From lists of steps, text or a data frame. `actions` is the order of any numbered actions.

    A dict gives each list of steps a label.
    The steps need not obey the world's model, but each starts where the last one ended.
    """
    is_data_frame = hasattr(episodes, "to_csv")
    if isinstance(episodes, str) or is_data_frame:
        return read_episodes(world, episodes, actions)
    form = "a list of episodes, each a list of (state, action, reward, next state or None)"
    labels = []
    if isinstance(episodes, Mapping):
        labels = [str(label) for label in episodes]
        episodes = episodes.values()
    elif isinstance(episodes, list):
        labels = episode_labels(episodes)
    try:
        unchecked = [[GivenStep(*step) for step in episode] for episode in episodes]
    except TypeError:
        raise GridRLError(f"The experience is {quote(episodes)}. Give {form}.") from None
    if not unchecked or not all(unchecked):
        raise GridRLError(f"The experience, or one of its episodes, is empty. Give {form}.")

    checker = _StepChecker(world, actions)
    if len(labels) != len(unchecked):
        labels = _numbers(len(unchecked))
    checked = []
    for label, steps in zip(labels, unchecked, strict=True):
        episode: list[GivenStep] = []
        for t, step in enumerate(steps, 1):
            with errors_at(f"Episode {label}, step {t}"):
                episode.append(checker.checked(step, earlier=episode))
        checked.append(episode)
    return _labelled(checked, labels)


def read_episodes(world: AnyWorld, table: object, actions: Iterable[str] | None = None) -> Episodes:
    """From text or a data frame. An episode ends at a terminal state, or at a new label."""
    rows = step_rows(table)
    checker = _StepChecker(world, actions)
    if not rows:
        raise GridRLError("There are no steps yet. Type some, or use a walk that you drove.")
    rewards = reading.with_decimal_points([_reward_text(row) for row in rows])

    episodes: Episodes = []
    labels = []
    current_label = ""
    for number, (row, reward) in enumerate(zip(rows, rewards, strict=True), 1):
        with errors_at(f"Row {number}"):
            label, step = _label_and_step(row, reward, is_text=isinstance(table, str))
            has_new_label = label not in ("", current_label)  # a blank goes on with the episode
            if has_new_label:
                current_label = label
            if has_new_label or _needs_new_episode(world, episodes):
                episodes.append([])
                labels.append(str(current_label))
            episode = episodes[-1]
            episode.append(checker.checked(step, earlier=episode))
    return _labelled(episodes, labels)


def _reward_text(row: list[object]) -> str:
    return str(row[_REWARD_COLUMN]) if len(row) > _REWARD_COLUMN else ""


def _label_and_step(row: list[Any], reward_text: str, is_text: bool) -> tuple[str, GivenStep]:
    """The label of a row's episode, and the row's step, which is still to be checked."""
    if len(row) != len(COLUMNS):
        raise GridRLError(f"It needs these columns: {', '.join(COLUMNS)}.")
    label, state, action, _, next_state = row
    # In a data frame, a blank next state was None, which is the terminal state.
    if reward_text and next_state == "" and is_text:
        raise GridRLError(f"The next state is missing. Write its name, or {TERMINAL}.")
    reward = reading.number_in(reward_text)
    if reward_text and reward is None:
        raise GridRLError(f"The reward {quote(reward_text)} is not a plain number, such as 0.5.")
    return label, GivenStep(state, action, reward, next_state)


def _needs_new_episode(world: AnyWorld, episodes: Episodes) -> bool:
    """Whether there is no episode yet, or the last episode has reached a terminal state."""
    if not episodes:
        return True
    last_step = episodes[-1][-1]
    return last_step.next_state not in world.places.state_index


def step_rows(table: object) -> reading.RawRows:
    """Each step's `COLUMNS`. With no header they come in that order, with or without the first."""
    without_episode = len(COLUMNS) - 1
    rows = reading.table_rows(table)
    if isinstance(table, str) and any(len(row) < without_episode for row in rows[1:]):
        # A row that was typed under pasted rows may have a separator of its own.
        rows = [row for line in table.splitlines() for row in reading.table_rows(line)]
    rows = [row for row in rows if _is_filled(row)]

    for index, header in enumerate(rows):
        names = reading.column_names(header, _ALIASES)
        if {"state", "reward", "next state"} <= set(names):
            below = [row for row in rows[index:] if row != header]  # the header may be repeated
            return reading.columns_of(names, below, COLUMNS)

    steps = []
    for row in _without_titles(rows):
        if "action" in reading.column_names(row, {}):  # a header, with names that are not known
            continue
        if len(row) == without_episode:
            row = ["", *row]
        steps.append(row)
    return steps


def _is_filled(entries: list[object]) -> bool:
    return any(str(entry) for entry in entries)


def _without_titles(rows: reading.RawRows) -> reading.RawRows:
    """A title fills only the first column or two. The last row is kept, whatever it holds."""
    for index, row in enumerate(rows):
        is_title = row[0] != "" and not _is_filled(row[2:])
        if not is_title:
            return rows[index:]
    return rows[-1:]


class _StepChecker:
    """Checks steps as people write them, and gives their states and actions the world's names."""

    def __init__(self, world: AnyWorld, actions: Iterable[str] | None) -> None:
        self._world = world
        self._model = world.model
        self._place_of = PlaceReader(world)
        self._order = action_order(world, actions)
        self._takes_numbers = actions is not None

    def checked(self, step: GivenStep, earlier: list[GivenStep]) -> GivenStep:
        """`earlier` holds the checked steps that come before this step in its episode."""
        world = self._world
        state = self._place_of(step.state)
        next_state = self._place_of(step.next_state)
        if state not in world.places.state_index:
            name = quote(step.state) if state is None else world.names.of(state)
            raise GridRLError(f"The agent cannot act from {name}, which is not a state.")
        if earlier:
            self._check_follows(state, earlier[-1])

        only_names_action = bool(earlier) and step.reward is None and next_state is None
        reward = None if only_names_action else _REWARD.check(step.reward)

        if next_state not in world.places.state_index:
            self._check_is_terminal(next_state)
            next_state = world.places.ending(next_state)
        return GivenStep(state, self._action_name(step.action, state), reward, next_state)

    def _check_follows(self, state: State, previous: GivenStep) -> None:
        world = self._world
        if state == previous.next_state:
            return
        if previous.next_state in world.places.state_index:
            ended = f"ended at {world.names.of(previous.next_state)}"
        else:
            ended = "ended the episode"
        raise GridRLError(
            f"It starts at {world.names.of(state)}, but the step before it {ended}. "
            "Start a new episode here."
        )

    def _check_is_terminal(self, place: State) -> None:
        world = self._world
        if place is not None and not world.places.ends_in(place):
            raise GridRLError(
                f"The agent cannot stand in {world.names.of(place)}. "
                f"Name the {world.names.noun} where the step leaves it."
            )

    def _action_name(self, written: object, state: State) -> str | None:
        world = self._world
        s = world.places.state_index[state]
        if written is None or str(written) == "":
            return world.names.actions[0] if len(world.actions) == 1 else None
        if str(written).lower() == EXIT and EXIT not in world.names.aliases:
            if self._model.acts[s]:
                raise GridRLError(f"{world.names.of(state)} has no exit, as it is not terminal.")
            return EXIT
        a = self._action_index(written)
        if not self._model.allowed[s, a]:
            raise GridRLError(f"{world.names.of(state)} does not allow {world.names.actions[a]}.")
        return world.names.actions[a]

    def _action_index(self, written: object) -> int:
        world = self._world
        action = action_of(world, written, has_order=self._takes_numbers)
        if not isinstance(action, int):
            return world.names.actions.index(str(action))
        if not self._takes_numbers:
            raise GridRLError(
                f"{action} is not an action until you say how they are numbered. Write its name, "
                f"or in Python give their order, as in actions={world.names.actions}."
            )
        return self._order[action]


def numbered(world: AnyWorld, episodes: Episodes) -> Given:
    """The episodes as a learner takes them: steps of (s, a, r, s_next, a_next)."""
    index = world.places.state_index
    terminal = world.model.terminal
    exit_is_own_action = EXIT in world.names.actions
    numbered_episodes = []
    exit_states = set()
    for steps in episodes:
        actions = _numbered_actions(world, steps)
        episode = []
        for t, (state, action, reward, next_state) in enumerate(steps):
            s = index[state]
            if reward is not None:
                s_next = index.get(next_state, terminal)
                episode.append((s, actions[t], reward, s_next, actions[t + 1]))
            if action == EXIT and not exit_is_own_action:
                exit_states.add(s)
        numbered_episodes.append(episode)
    return Given(numbered_episodes, exit_states, episode_labels(episodes))


def _numbered_actions(world: AnyWorld, steps: list[GivenStep]) -> list[int | None]:
    """Each step's action, by its place among those its state allows, and then the next action.

    An exit, a blank and the action in the terminal state are 0. If the episode is cut short, its
    next action is None.
    """
    allowed_in = world.model.actions
    names = world.names.actions
    actions: list[int | None] = []
    for step in steps:
        if step.action in names:
            allowed = allowed_in[world.places.state_index[step.state]]
            actions.append(allowed.index(names.index(step.action)))
        else:
            actions.append(0)
    is_cut_short = steps[-1].next_state in world.places.state_index
    actions.append(None if is_cut_short else 0)
    return actions


def given_step(world: AnyWorld, move: Move) -> GivenStep:
    next_state = move.next_state
    if next_state is None:
        next_state = world.places.ending(move.arrival)
    return GivenStep(move.state, move.action, move.reward, next_state)


def episodes_of(world: AnyWorld, moves: Iterable[Move]) -> Episodes:
    """A walk, cut after each terminal state."""
    episodes: Episodes = []
    for move in moves:
        if _needs_new_episode(world, episodes):
            episodes.append([])
        episodes[-1].append(given_step(world, move))
    return episodes


def named_rows(
    world: AnyWorld, episodes: Episodes, first: int = 1
) -> list[tuple[int | str, str, str | None, float | None, str]]:
    """The rows that `read_episodes` reads, where episodes with no label count from `first`."""
    rows = []
    for number, steps in enumerate(episodes, first):
        label = steps.label if isinstance(steps, LabelledEpisode) else number
        for state, action, reward, next_state in steps:
            if next_state is not None:
                next_name = world.names.stored(next_state)
            elif reward is None:  # the step only names the next action
                next_name = ""
            else:
                next_name = TERMINAL
            rows.append((label, world.names.stored(state), action, reward, next_name))
    return rows
