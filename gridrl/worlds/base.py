"""What any world gives: its model, the names of its states and actions, its layout and its rules.

Outside the core, a state goes by a key that outlasts an edit, such as a grid's (row, column). A
*place* is anything that has such a key: a state, or somewhere that the agent never acts from.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from gridrl.declaring import TABLE
from gridrl.errors import GridRLError, quote
from gridrl.lazy import lazy
from gridrl.mdp.model import Array, Model
from gridrl.mdp.sampling import Phase
from gridrl.parameters import Number, Parameter
from gridrl.wording import counted, listed

State = Any  # a key. None stands for the terminal state.

GAMMA = Number(
    "gamma",
    label="Discount",
    default=0.95,
    help="A reward k steps ahead counts γᵏ times as much.",
    symbol="γ",
)


class Move(NamedTuple):
    state: State
    action: str
    direction: str  # the action that really took effect
    arrival: State  # the place where the move ends, before any jump
    reward: float
    next_state: State


class Transition(NamedTuple):
    probability: float
    arrival: State
    reward: float
    next_state: State


class Mistake(NamedTuple):
    name: str
    how: str  # ends the sentence "This is the answer ..."
    advice: str = ""


class Timeline(NamedTuple):
    """A world as a learner meets it. If it changes, its states are those of all its phases."""

    worlds: Sequence["AnyWorld"]
    phases: Sequence[Phase]  # one for each world, with the states numbered alike
    slots: Array  # each state's index among the places


class AnyWorld(ABC):
    """A kind of world must give `gamma` and the four abstract members. The rest have defaults."""

    gamma: float
    rules: ClassVar[Mapping[str, Parameter]] = {GAMMA.name: GAMMA}
    main_rules: ClassVar[Sequence[str]] = (GAMMA.name,)  # those that a caption states
    feature_sets: ClassVar[Mapping[str, str]] = {TABLE: "Table"}  # with their labels
    noun: ClassVar[str] = "state"  # what a sentence calls a place

    @property
    @abstractmethod
    def model(self) -> Model: ...

    @property
    @abstractmethod
    def places(self) -> Sequence[State]:
        """In the order of a result's `values`, flattened."""

    @property
    @abstractmethod
    def actions(self) -> tuple[str, ...]: ...

    @abstractmethod
    def replace(self, /, **rules: Any) -> Self: ...

    @property
    def layout(self) -> Any:
        """Where each state is drawn, and how an action looks there."""
        raise GridRLError("A bare model has no layout, so it cannot be drawn.")

    # Names

    @property
    def states(self) -> Sequence[State]:
        """The key of each of the model's states."""
        return self.places

    @lazy
    def index(self) -> Mapping[State, int]:
        return {state: s for s, state in enumerate(self.states)}

    def name(self, place: State) -> str:
        return str(place)

    @property
    def naming_key(self) -> str:
        """How to read a name."""
        return "number"

    def list_of(self, places: Sequence[State], most: int = 9) -> str:
        names = [self.name(place) for place in places[:most]]
        return listed(names + [f"{len(places) - most:,} more"] * (len(places) > most))

    def where(self, chosen: Array) -> list[State]:
        """The states at which an array by state is true."""
        states = self.states
        return [states[s] for s in np.flatnonzero(chosen).tolist()]

    @property
    def aliases(self) -> Mapping[str, str]:
        """The ways in which people write each action, in lower case."""
        return {action.lower(): action for action in self.actions}

    @property
    def symbols(self) -> str:
        """Marks that an answer may copy from the world, in place of a blank."""
        return ""

    def key_columns(self) -> dict[str, Sequence[Any]]:
        """The columns that identify each state in a table."""
        return {}

    # A result's documented shapes, as views of arrays by state

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.places),)

    @property
    def slots(self) -> Array:
        """Each state's index among the places."""
        return np.arange(len(self.places))

    @property
    def blocked(self) -> Array:
        """The places that can never be entered, flattened."""
        return np.zeros(len(self.places), bool)

    def view(self, by_state: Array, slots: Array | None = None) -> Array:
        """Places that are not states get 0, and blocked ones NaN."""
        flat = np.zeros((len(self.blocked), *by_state.shape[1:]), by_state.dtype)
        flat[self.slots if slots is None else slots] = by_state
        if flat.dtype.kind == "f":
            flat[self.blocked] = np.nan
        return flat.reshape(*self.shape, *by_state.shape[1:])

    def by_state(self, view: Array, slots: Array | None = None) -> Array:
        flat = view.reshape(-1, *view.shape[len(self.shape) :])
        return flat[self.slots if slots is None else slots]

    # What happens in it

    @property
    def timeline(self) -> Timeline:
        return Timeline([self], Phase.only(self.model), self.slots)

    @property
    def changes_at(self) -> int | None:
        """The steps after which it changes, if it does."""
        return None

    def unchanging(self) -> Self:
        return self

    @property
    def goals(self) -> list[State]:
        return []

    def ends_in(self, place: State) -> bool:
        """Whether a place that is not a state ends the episode."""
        return False

    def touched(self, reached: Array) -> set[State]:
        """The places that one step from these states can get to."""
        return set(self.where(reached))

    def move(self, state: State, a: int, outcome: int) -> Move:
        """A sampled step, by name. `a` is a place among the state's allowed actions."""
        s = self.index[state]
        reward, s_next = self.model.table[s][a][1][outcome]
        action = self.actions[self.model.actions[s][a]]
        return self.given_move(state, action, reward, self.state_at(s_next))

    def given_move(self, state: State, action: str | None, reward: float, to: State) -> Move:
        return Move(state, action or "", action or "", state if to is None else to, reward, to)

    def transitions(self, state: State, action: int) -> list[Transition]:
        """One row of P(s′ | s, a), the likeliest first. Outcomes that are alike are merged."""
        s, merged = self.index[state], dict[tuple[State, float, State], float]()
        a = self.model.actions[s].index(action)
        odds = self.model.odds(s, action) if self.model.noisy else [1.0]
        for outcome, probability in enumerate(odds):
            if probability:
                key = self.move(state, a, outcome)[3:]
                merged[key] = merged.get(key, 0.0) + probability
        found = [Transition(probability, *key) for key, probability in merged.items()]
        return sorted(found, key=lambda transition: -transition.probability)

    def state_at(self, s: int) -> State:
        return None if s == self.model.terminal else self.states[s]

    def features(self, name: str, slots: Array) -> Any:
        """One of `feature_sets` other than the table, as (state, feature)."""
        raise NotImplementedError

    def misread_rules(self) -> Iterable[tuple[Mistake, dict[str, Any]]]:
        return ()

    def describe(self) -> str:
        return f"It has {counted(len(self.states), 'state')}, and {self.caption()}."

    def caption(self, without: str = "") -> str:
        stated = [name for name in self.main_rules if name != without]
        return " · ".join(self.rules[name].describe(getattr(self, name)) for name in stated)


@dataclass(frozen=True)
class BareModel(AnyWorld):
    """A model with no names of its own: its states are 0, 1, ..., and its actions a0, a1, ..."""

    _model: Model

    @property
    def model(self) -> Model:
        return self._model

    @property
    def gamma(self) -> float:  # type: ignore[override]
        return self._model.gamma

    @property
    def places(self) -> Sequence[State]:
        return range(self._model.n_states)

    @property
    def actions(self) -> tuple[str, ...]:
        return tuple(f"a{a}" for a in range(self._model.allowed.shape[1]))

    def replace(self, /, **rules: Any) -> Self:
        return type(self)(replace(self._model, gamma=GAMMA.check(rules["gamma"])))


def as_world(world: AnyWorld | Model) -> AnyWorld:
    """What each public function does with its first argument."""
    if isinstance(world, Model):
        return BareModel(world)
    if not isinstance(world, AnyWorld):
        raise GridRLError(f"{quote(world)} is not a world. Make one with preset, load or parse.")
    return world
