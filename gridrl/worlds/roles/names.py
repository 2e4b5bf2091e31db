"""What sentences and tables call a world's places and actions."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gridrl.lazy import lazy
from gridrl.wording import listed
from gridrl.worlds.names import Name, State, loosely, text_of

TERMINAL = "terminal"
# Headings with their entries. It is no dict, as a user's action may share a heading's name.
Columns = list[tuple[str, Any]]


class Names:
    """Places go by the names that their user gave them. A grid makes up names for its cells."""

    noun = "state"  # what a sentence calls a place
    action_noun = "action"  # what a figure's title calls an action
    episode = "episode"  # what Play calls an episode
    key = "name"  # completes "States are named by ..."
    not_a_place = "is not a state"  # what an error says of a name that the world lacks
    scheme = ""  # the way of naming that is in use, if there are several
    typed_as = ""  # a sentence on how to type a place, if that differs from how it is read
    symbols = ""  # marks that an answer may copy from the world, in place of a blank

    def __init__(self, actions: Iterable[Name], axes: tuple[str, ...] = ()) -> None:
        self.actions = tuple(map(text_of, actions))  # outside the core, an action goes by its text
        self.axes = axes  # what each part of a state's name stands for, if that is given

    def of(self, place: State) -> str:
        """The name that a person reads."""
        return TERMINAL if place is None else text_of(place)

    def stored(self, place: State) -> str:
        """The name that links, hand-ins and CSVs hold. Either name is read."""
        return self.of(place)

    def of_action(self, action: str) -> str:
        """An action in a sentence, where a bare number may be unclear."""
        if action.lstrip("+-−").replace(".", "", 1).isdigit():
            return f"action {action}"
        return action

    def list_of(self, places: Sequence[State], most: int = 9) -> str:
        """The first few names, as in "a, b and 3 more"."""
        items = [self.of(place) for place in places[:most]]
        if len(places) > most:
            items.append(f"{len(places) - most:,} more")
        return listed(items)

    @property
    def note(self) -> str:
        """A sentence on how to read the names, or nothing if they speak for themselves."""
        return ""

    @lazy
    def aliases(self) -> Mapping[str, str]:
        """From each way of writing an action, in lower case and with no spaces, to the action."""
        return {loosely(action): action for action in self.actions}

    def labels(self, states: Sequence[State]) -> Sequence[Name]:
        """What a data frame's index calls these states."""
        return states

    def columns(self, states: Sequence[State], by_state: Columns) -> Columns:
        """The columns by state, together with columns that say which state each row is."""
        return [(self.noun, list(map(self.stored, states))), *by_state]


class WordedNames(Names, ABC):
    """People read a state in words, and files hold its key, which programs can take apart."""

    @abstractmethod
    def in_words(self, place: State) -> str:
        """It has no comma or semicolon, so that it stays whole in a list."""

    def of(self, place: State) -> str:
        return TERMINAL if place is None else self.in_words(place)

    def stored(self, place: State) -> str:
        return TERMINAL if place is None else text_of(place)
