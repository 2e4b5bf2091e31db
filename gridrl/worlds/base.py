"""What any world gives: its model, what the manual shows, and an object for each of its roles.

Outside the core, a state goes by a key that outlasts an edit, such as a grid's (row, column). A
*place* is anything that has such a key: a state, or somewhere that the agent never acts from.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from gridrl.errors import GridRLError, quote
from gridrl.mdp.model import Model
from gridrl.worlds.names import Name, State
from gridrl.worlds.roles.editor import Editor
from gridrl.worlds.roles.file import WorldFile
from gridrl.worlds.roles.layout import Layout
from gridrl.worlds.roles.names import Names
from gridrl.worlds.roles.places import Places
from gridrl.worlds.roles.rules import Rules
from gridrl.worlds.roles.timeline import Timeline

if TYPE_CHECKING:
    import pandas as pd


class Move(NamedTuple):
    state: State
    action: str
    direction: str  # the action that really took effect
    arrival: State  # the place where the move ends, before any jump; None for an end with no name
    reward: float
    next_state: State


class Transition(NamedTuple):
    probability: float
    arrival: State
    reward: float
    next_state: State


class AnyWorld(ABC):
    """A world never changes once it is made. An edit gives a new world."""

    gamma: float

    # The MDP

    @property
    @abstractmethod
    def model(self) -> Model:
        """The MDP with numbered states and actions, which planners and learners work on."""

    def forget_model(self) -> None:  # noqa: B027
        """Frees whatever the world keeps of its model, which is built again when it is needed."""

    @property
    @abstractmethod
    def actions(self) -> tuple[Name, ...]: ...

    @property
    @abstractmethod
    def nonterminal(self) -> Sequence[State]:
        """The key of each of the model's states."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, ...]:
        """The shape of a result's `values`."""

    @abstractmethod
    def replace(self, /, **changes: Any) -> Self:
        """A copy with some fields of the world file changed."""

    @abstractmethod
    def describe(self) -> str:
        """The world's rules in a few sentences."""

    def describe_briefly(self) -> str:
        """Only what someone needs to know for a first move."""
        return "Earn as much reward as you can."

    # The roles

    @property
    @abstractmethod
    def places(self) -> Places: ...

    @property
    @abstractmethod
    def names(self) -> Names: ...

    @property
    @abstractmethod
    def layout(self) -> Layout:
        """An MDP's layout can be slow to find, so only figures and pages should ask for it."""

    @property
    @abstractmethod
    def rules(self) -> Rules: ...

    @property
    @abstractmethod
    def editor(self) -> Editor: ...

    @property
    @abstractmethod
    def file(self) -> WorldFile: ...

    @property
    def timeline(self) -> Timeline:
        return Timeline(self)

    # Steps, by name

    @abstractmethod
    def move(self, state: State, a: int, outcome: int) -> Move:
        """A sampled step. `a` is an index among the state's allowed actions."""

    @abstractmethod
    def given_move(self, state: State, action: str | None, reward: float, to: State) -> Move:
        """A step that someone wrote down, which the model need not allow."""

    def tell(self, move: Move, random: Random) -> str:
        """What happened in a step, such as a coin's fall, or nothing if the step says it all.

        What the model leaves out is drawn from `random`, with its chance given the step.
        """
        return ""

    def transitions(self, state: State, action: int) -> list[Transition]:
        """One row of P(s′ | s, a), the likeliest first. Outcomes that are alike are merged."""
        model = self.model
        s = self.places.state_index[state]
        if action not in model.actions[s]:
            names = self.names
            raise GridRLError(f"{names.of(state)} does not allow {names.actions[action]}.")
        a = model.actions[s].index(action)
        chances = model.chances(s, action) if model.noisy else [1.0]
        merged: dict[tuple[State, float, State], float] = {}
        for outcome, probability in enumerate(chances):
            if probability:
                move = self.move(state, a, outcome)
                result = (move.arrival, move.reward, move.next_state)
                merged[result] = merged.get(result, 0.0) + probability
        found = [Transition(probability, *result) for result, probability in merged.items()]
        return sorted(found, key=lambda transition: -transition.probability)

    @abstractmethod
    def table(self) -> "pd.DataFrame":
        """A row for each outcome, in a form that `MDP` reads."""

    # Saving and comparing

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The world file's content, with every rule spelled out."""

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2) + "\n"

    def save(self, path: str | PathLike[str]) -> None:
        try:
            Path(path).write_text(self.to_json(), encoding="utf-8")
        except (OSError, TypeError, ValueError) as error:
            raise GridRLError(f"Cannot write the file: {error}. Check its path.") from error

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """Text that only equal worlds share."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AnyWorld) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def _repr_mimebundle_(self, **options: Any) -> object:
        """A notebook shows a world as its figure."""
        from gridrl import charts

        return charts.world(self)._repr_mimebundle_(**options)


def as_world(world: object) -> AnyWorld:
    """Each public function checks its first argument with this."""
    if not isinstance(world, AnyWorld):
        raise GridRLError(
            f"{quote(world)} is not a world. Make one with preset, load, parse or from_gymnasium."
        )
    return world
