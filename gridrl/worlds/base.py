"""What any world gives: its model, the names of its states and actions, its layout and its rules.

Outside the core, a state goes by a key that outlasts an edit, such as a grid's (row, column). A
*place* is anything that has such a key: a state, or somewhere that the agent never acts from.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from gridrl.declaring import TABLE
from gridrl.errors import GridRLError, quote
from gridrl.lazy import lazy
from gridrl.mdp.model import Array, Model
from gridrl.mdp.sampling import Phase
from gridrl.parameters import Number, Parameter
from gridrl.wording import listed
from gridrl.worlds.names import Name, loosely, text_of

FILE_VERSION = 1
FEW_STARTS = 30
TERMINAL = "terminal"
Columns = list[tuple[str, Any]]  # a user's action may have the name of another column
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
    arrival: State  # the place where the move ends, before any jump; None for an end with no name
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


class Control(NamedTuple):
    """Something that can be set in a world, other than one of its `rules`."""

    parameter: Parameter
    value: Any
    edit: Callable[[Any, Any], "AnyWorld"]  # from the world and a new value


class Timeline(NamedTuple):
    """A world as a learner meets it. If it changes, its states are those of all its phases."""

    worlds: Sequence["AnyWorld"]
    phases: Sequence[Phase]  # one for each world, with the states numbered alike
    slots: Array  # each state's index among the places


class Layout:
    """How a world is drawn and driven. Each kind of layout has its scene in `charts/`."""

    has_routes = False  # whether a band can show where a policy travels
    shape: tuple[int, ...] = ()  # its rows and columns, if places are chosen by those

    def __init__(self, world: "AnyWorld", width: float, height: float) -> None:
        """The size is in units of the room that a state takes."""
        self.world, self.width, self.height = world, width, height

    @property
    def is_wide(self) -> bool:
        """Whether it is too wide to be read beside another drawing."""
        return self.width > max(2 * self.height, 5)

    @property
    def is_strip(self) -> bool:
        """Whether it needs a page's whole width to show its numbers."""
        return self.width > 12 * self.height

    @property
    def action_labels(self) -> dict[str, str]:
        return {action: action for action in self.world.action_names}

    def button(self, action: str) -> tuple[Any, ...]:
        """An action's sign, and on a keypad how far down and right of the centre it goes."""
        return (action,)

    @property
    def counts(self) -> dict[str, int]:
        world = self.world
        return {"States": len(world.places), "Actions": len(world.actions)}


class AnyWorld(ABC):
    """A kind of world must give `gamma` and the abstract members. The rest have defaults."""

    gamma: float
    rules: ClassVar[Mapping[str, Parameter]] = {GAMMA.name: GAMMA}
    main_rules: ClassVar[Sequence[str]] = (GAMMA.name,)  # those that a caption states
    feature_sets: ClassVar[Mapping[str, str]] = {TABLE: "Table"}  # with their labels
    policies: ClassVar[Mapping[str, Callable[[Any], str]]] = {}  # its own, from state to action
    group: ClassVar[str] = "MDPs"  # in a menu of worlds
    prompt: ClassVar[str] = "Choose an action."  # to one who drives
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
    def actions(self) -> tuple[Name, ...]: ...

    @abstractmethod
    def replace(self, /, **rules: Any) -> Self: ...

    @property
    @abstractmethod
    def layout(self) -> Any:
        """Where each state is drawn, and how an action looks there."""

    @abstractmethod
    def move(self, state: State, a: int, outcome: int) -> Move:
        """A sampled step, by name. `a` is a place among the state's allowed actions."""

    @abstractmethod
    def given_move(self, state: State, action: str | None, reward: float, to: State) -> Move: ...

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def table(self) -> Any:
        """A data frame with a row for each outcome, which `MDP` reads."""

    # Its file

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The world file's content, with every rule spelled out."""

    @property
    @abstractmethod
    def written(self) -> object:
        """Stands for what was drawn or typed to make it. A change of rules leaves it equal."""

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """Text that only equal worlds share."""

    @property
    def row_count(self) -> int:
        """How many outcomes its file lists."""
        return 0

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2) + "\n"

    def save(self, path: str | PathLike[str]) -> None:
        try:
            Path(path).write_text(self.to_json(), encoding="utf-8")
        except (OSError, TypeError, ValueError) as error:
            raise GridRLError(f"Cannot write the file: {error}. Check its path.") from error

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # it never changes

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AnyWorld) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from gridrl import charts

        return charts.world(self)._repr_mimebundle_(**options)

    # What can be changed

    def control(self, rule: str) -> Control:
        def edit(world: AnyWorld, new: Any) -> AnyWorld:
            return world.replace(**{rule: new})

        return Control(self.rules[rule], getattr(self, rule), edit)

    def more_controls(self) -> list[Control]:
        """Those that a sidebar offers beside the main rules."""
        return []

    def lost_in(self, edited: "AnyWorld") -> str:
        """A sentence on anything that an edit took away without being asked."""
        return ""

    @abstractmethod
    def with_rewards(self, changed: Callable[[str, float], float]) -> Self:
        """`changed` is given each reward, and a name for it that never changes."""

    @abstractmethod
    def with_reward(self, label: str, reward: float) -> Self:
        """With one reward changed: a kind of cell's, or that of "state, action, next state"."""

    @abstractmethod
    def with_start(self, place: State) -> "AnyWorld": ...

    def painted_policy(self, painted: Any) -> Any:
        """What was painted, made to fit this world. Any other state takes its first action."""
        chosen, policy = painted if isinstance(painted, dict) else {}, {}
        for state, actions in zip(self.nonterminal, self.model.actions, strict=True):
            allowed, name = [self.action_names[a] for a in actions], self.name(state)
            policy[name] = chosen[name] if chosen.get(name) in allowed else allowed[0]
        return policy

    def paint_policy(self, painted: Any, places: Iterable[State], action: str) -> Any:
        """What is painted once these places take this action."""
        states = [place for place in places if place in self.index]
        for state in states:
            self.transitions(state, self.action_names.index(action))  # it must be allowed there
        earlier = painted if isinstance(painted, dict) else {}
        return earlier | dict.fromkeys(map(self.name, states), action)

    # Names

    @property
    @abstractmethod
    def nonterminal(self) -> Sequence[State]:
        """The key of each of the model's states."""

    @lazy
    def action_names(self) -> tuple[str, ...]:
        """Outside the core, an action goes by its text."""
        return tuple(map(text_of, self.actions))

    def named(self, naming: str) -> Self:
        """With its places named as a book does, if there is more than one way."""
        return self

    def ordered(self, places: Iterable[State]) -> list[State]:
        """Those that it has, in its own order. Names of unlike types cannot be sorted."""
        chosen = set(places)
        return [place for place in self.places if place in chosen]

    @lazy
    def index(self) -> Mapping[State, int]:
        return {state: s for s, state in enumerate(self.nonterminal)}

    def name(self, place: State) -> str:
        return TERMINAL if place is None else text_of(place)

    @property
    def labels(self) -> Sequence[Any]:
        """What a data frame's index calls each state."""
        return self.nonterminal

    @property
    def naming_key(self) -> str:
        """How to read a name."""
        return "name"

    @property
    def naming_note(self) -> str:
        """A sentence, where names do not speak for themselves."""
        note = f"{self.noun.capitalize()}s are named by {self.naming_key}."
        return "" if self.naming_key == "name" else note

    def list_of(self, places: Sequence[State], most: int = 9) -> str:
        names = [self.name(place) for place in places[:most]]
        return listed(names + [f"{len(places) - most:,} more"] * (len(places) > most))

    def where(self, chosen: Array) -> list[State]:
        """The states at which an array by state is true."""
        states = self.nonterminal
        return [states[s] for s in np.flatnonzero(chosen).tolist()]

    @lazy
    def aliases(self) -> Mapping[str, str]:
        """The ways in which people write each action, in lower case and with no spaces."""
        return {loosely(action): action for action in self.action_names}

    @property
    def symbols(self) -> str:
        """Marks that an answer may copy from the world, in place of a blank."""
        return ""

    def state_columns(self, columns: Columns) -> Columns:
        """Columns by state, with those that say which state each row is."""
        return [(self.noun, list(map(self.name, self.nonterminal))), *columns]

    # A result's documented shapes, as views of arrays by state

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.places),)

    @property
    @abstractmethod
    def slots(self) -> Array:
        """Each state's index among the places."""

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

    def forget_model(self) -> None:  # noqa: B027
        """Frees whatever it keeps of its model, which is then built again when it is needed."""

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

    @abstractmethod
    def ends_in(self, place: State) -> bool:
        """Whether a place that is not a state ends the episode."""

    def ending(self, place: State) -> State:
        """How a written episode names the terminal place that it ends in."""
        return None

    def touched(self, reached: Array) -> set[State]:
        """The places that one step from these states can get to."""
        return set(self.where(reached))

    def transitions(self, state: State, action: int) -> list[Transition]:
        """One row of P(s′ | s, a), the likeliest first. Outcomes that are alike are merged."""
        s, merged = self.index[state], dict[tuple[State, float, State], float]()
        if action not in self.model.actions[s]:
            raise GridRLError(f"{self.name(state)} does not allow {self.action_names[action]}.")
        a = self.model.actions[s].index(action)
        odds = self.model.odds(s, action) if self.model.noisy else [1.0]
        for outcome, probability in enumerate(odds):
            if probability:
                key = self.move(state, a, outcome)[3:]
                merged[key] = merged.get(key, 0.0) + probability
        found = [Transition(probability, *key) for key, probability in merged.items()]
        return sorted(found, key=lambda transition: -transition.probability)

    @property
    def first_state(self) -> State:
        """The one that a view opens on: a start, and of many the one in the middle."""
        starts = self.model.starts
        return self.nonterminal[starts[len(starts) // 2 if len(starts) > FEW_STARTS else 0]]

    def state_at(self, s: int) -> State:
        return None if s == self.model.terminal else self.nonterminal[s]

    def features(self, name: str, slots: Array) -> Any:
        """One of `feature_sets` other than the table, as (state, feature)."""
        raise NotImplementedError

    def misread_rules(self) -> Iterable[tuple[Mistake, dict[str, Any]]]:
        return ()

    @abstractmethod
    def as_text(self, most_rows: int) -> str:
        """Its map or its table, unless that has more rows."""

    def sketch(self, agent: State) -> str:
        """Where the agent is, as lines of text."""
        return f"{self.name(agent)}\n"

    @property
    def discounting(self) -> str:
        return "is not discounted" if self.gamma == 1 else f"is discounted by {self.gamma:.12g}"

    def caption(self, without: str = "") -> str:
        stated = [name for name in self.main_rules if name != without]
        return " · ".join(self.rules[name].describe(getattr(self, name)) for name in stated)


def as_world(world: Any) -> AnyWorld:
    """What each public function does with its first argument."""
    if not isinstance(world, AnyWorld):
        raise GridRLError(f"{quote(world)} is not a world. Make one with preset, load or parse.")
    return world


def check_fields(given: Iterable[str], fields: Sequence[str], version: Any = FILE_VERSION) -> None:
    if version != FILE_VERSION:
        raise GridRLError(
            f"The world file has version {quote(version)}, and this gridrl reads version "
            f"{FILE_VERSION}. Upgrade gridrl to open it."
        )
    for name in given:
        if name not in fields:
            raise GridRLError(f"A world has no field {quote(name)}. Use: {', '.join(fields)}.")
