"""Any finite MDP, from a table of its transitions. It is checked once, and immutable afterwards."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from gridrl.errors import GridRLError, quote
from gridrl.lazy import lazy
from gridrl.mdp.model import Array, Model, SparseModel
from gridrl.parameters import Number
from gridrl.wording import counted
from gridrl.worlds.base import AnyWorld, Move
from gridrl.worlds.names import Name, State, checked_name, loosely, text_of
from gridrl.worlds.roles.file import FILE_VERSION, check_fields
from gridrl.worlds.roles.layout import Layout
from gridrl.worlds.roles.names import Names
from gridrl.worlds.roles.rules import GAMMA
from gridrl.worlds.tables.arrays import FIRST, rows_of_arrays, with_action_first
from gridrl.worlds.tables.editor import TableEditor
from gridrl.worlds.tables.file import TableFile
from gridrl.worlds.tables.layout import layout_of
from gridrl.worlds.tables.nested import is_nested, rows_of_nested
from gridrl.worlds.tables.places import TablePlaces
from gridrl.worlds.tables.rows import (
    END,
    MAX_ROWS,
    NO_ACTION,
    Rows,
    adds_up_to_one,
    at_most,
    numbered_rows,
)
from gridrl.worlds.tables.rules import TableRules
from gridrl.worlds.tables.text import rows_in, written_rows

if TYPE_CHECKING:
    import pandas as pd

FIELDS = ("rows", "start", "gamma", "states", "actions", "axes")  # of the world file
_REPLACEABLE = ("rows", "start", "gamma")
_START_CHANCE = Number("A start's probability")

Start = State | dict[State, float] | None  # one state, each state's probability, or the usual start


@dataclass(frozen=True, eq=False)
class TableModel(SparseModel):
    # Each outcome's next state as an index of `states`. Unlike the model, it tells endings apart.
    arrivals: Array


@dataclass(frozen=True, eq=False, repr=False, init=False)
class MDP(AnyWorld):
    """Rows are (state, action, next state, probability, reward). See docs/mdps.md."""

    rows: Rows
    start: Start
    gamma: float
    axes: tuple[str, ...]  # what each part of a state's name stands for, if that is given

    prompt: ClassVar[str] = "Choose an action."  # for the layout to show to someone who drives

    def __init__(
        self,
        rows: Any,
        start: object = None,
        gamma: float = GAMMA.default,
        *,
        states: Iterable[Name] = (),
        actions: Iterable[Name] = (),
        axes: Iterable[str] = (),
    ) -> None:
        """`rows` may also be a DataFrame, or Gymnasium's P[s][a].

        A state is terminal if it has no rows, or if it is absorbing.
        `states` and `actions` set an order.
        """
        if hasattr(rows, "to_csv"):  # a DataFrame
            rows = rows_in(rows)
        if is_nested(rows):
            rows = rows_of_nested(rows, states, actions)
        if not isinstance(rows, Rows):
            rows = numbered_rows(rows, states, actions)
        gamma = GAMMA.check(gamma)
        axes = tuple(text_of(checked_name(axis)) for axis in at_most(MAX_ROWS, axes, "axes"))
        # A frozen dataclass refuses assignment, so the checked fields go straight into its dict.
        vars(self).update(rows=rows, gamma=gamma, axes=axes)
        vars(self).update(start=self._checked_start(start))

    @classmethod
    def from_arrays(
        cls,
        P: Any,
        R: Any,
        gamma: float = GAMMA.default,
        start: object = None,
        *,
        first: str = FIRST.default,
    ) -> "MDP":
        """From pymdptoolbox's P[a, s, s′], and R[s], R[s, a] or R[a, s, s′], dense or sparse.

        With `first="state"`, from QuantEcon's P[s, a, s′], and R[s], R[s, a] or R[s, a, s′].
        """
        from gridrl.worlds.tables.dense import dense_mdp  # which imports this file

        P, R = with_action_first(P, R, first)
        return dense_mdp(P, R, start, gamma) or MDP(rows_of_arrays(P, R), start, gamma)

    def replace(self, /, **changes: Any) -> Self:
        """A copy with another `start`, `gamma` or `rows`."""
        check_fields(changes, _REPLACEABLE)
        fields = {name: getattr(self, name) for name in _REPLACEABLE} | changes
        return type(self)(**fields, axes=self.axes)

    def with_rows(self, rows: object) -> "MDP":
        """With another table. The start is kept if it can be, and else becomes the first state."""
        edited = MDP(rows, gamma=self.gamma, axes=self.axes)
        start = self.start
        if start is None and not self.starts_evenly:
            start = self.usual_start  # such as blackjack's deal, which a plain MDP does not know
        try:
            return edited.replace(start=start)
        except GridRLError:
            return edited.replace(start=edited.nonterminal[0])

    def describe(self) -> str:
        size = counted(len(self.states), "state")
        if self.model.has_choice.any():
            size += f" and {counted(len(self.actions), 'action')}"
        sentences = [f"There are {size}."]
        if self.model.can_end:
            sentences.append(f"An episode starts in {self._start_in_words()}.")
        else:
            sentences.append(f"An episode starts in {self._start_in_words()}, and never ends.")
        endings = self.terminal_states
        if endings:
            states_are = "state is" if len(endings) == 1 else "states are"
            sentences.append(f"The terminal {states_are} {self.names.list_of(endings)}.")
        sentences.append(f"The future {self.rules.discounting}.")
        return " ".join(sentences)

    # The start

    @property
    def _possible_starts(self) -> list[State]:
        return [self.states[slot] for slot in np.flatnonzero(self.rows.with_rows).tolist()]

    def _checked_start(self, start: object) -> Start:
        if start is None:
            return None
        possible = self._possible_starts
        known = {loosely(state): state for state in possible}
        known |= {loosely(self.names.of(state)): state for state in possible}

        def state_called(name: object) -> State:
            if loosely(name) not in known:
                raise GridRLError(
                    f"The start, {quote(name)}, is not a state that has rows. "
                    f"Those are {self.names.list_of(possible)}."
                )
            return known[loosely(name)]

        if not isinstance(start, Mapping):
            return state_called(start)
        chances = {state_called(name): _START_CHANCE.check(p) for name, p in start.items()}
        total = sum(chances.values())
        if not adds_up_to_one(total, terms=len(chances)):
            raise GridRLError(f"The starts' probabilities add up to {total:.7g}, not 1.")
        return {state: chances[state] for state in possible if state in chances}

    @property
    def usual_start(self) -> dict[State, float]:
        """Each state's weight as a start, if `start` is None."""
        return dict.fromkeys(self.nonterminal, 1.0)

    @property
    def starts_evenly(self) -> bool:
        """Whether all the usual starts are equally likely."""
        return len(set(self.usual_start.values())) == 1

    @property
    def start_chances(self) -> Array:
        """The probability of starting in each of the model's states."""
        if self.start is None:
            weights = self.usual_start
        elif isinstance(self.start, dict):
            weights = self.start
        else:
            weights = {self.start: 1.0}
        chances = np.array([weights.get(state, 0.0) for state in self.nonterminal])
        return chances / chances.sum()

    def _start_in_words(self) -> str:
        if self.start is None:
            return "any state"
        starts = [self.nonterminal[s] for s in self.model.starts]
        names = self.names.list_of(starts, most=3)
        return f"one of {names}" if isinstance(self.start, dict) else names

    # The MDP

    @property
    def states(self) -> tuple[State, ...]:
        """All the states, including the terminal states."""
        return self.rows.states

    @property
    def actions(self) -> tuple[Name, ...]:
        return self.rows.actions

    @lazy
    def nonterminal(self) -> list[State]:
        return self.places.nonterminal

    @property
    def terminal_states(self) -> list[State]:
        return list(filter(self.places.ends_in, self.states))

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.states),)

    @lazy
    def model(self) -> Model:
        return _model_of(self)

    def forget_model(self) -> None:
        vars(self).pop("model", None)
        vars(self).pop("layout", None)

    def build_model(self) -> Model:
        rows = self.rows
        slots = self.places.slots
        n_states = len(slots)
        n_actions = len(self.actions)
        # Every ending becomes the model's one terminal state. The extra entry is for END, or −1.
        number_of_slot = np.full(len(rows.states) + 1, n_states)
        number_of_slot[slots] = np.arange(n_states)
        pairs = number_of_slot[rows.state] * n_actions + rows.action
        # The model lists the rows that can happen, in the order of their pairs.
        order = np.argsort(pairs, kind="stable")
        can_happen = (rows.probability > 0) & (pairs < n_states * n_actions)
        order = order[can_happen[order]]
        allowed = np.zeros((n_states, n_actions), bool)
        allowed.flat[pairs[order]] = True
        # An absorbing state that is a start stays a state, whose every action ends the episode.
        arrivals = np.where(rows.absorbing[rows.state], END, rows.next_state)
        return TableModel(
            self.gamma,
            self.start_chances,
            allowed,
            probabilities=(rows.probability / rows.totals)[order],
            next_states=number_of_slot[arrivals[order]],
            outcome_rewards=rows.reward[order],
            pairs=pairs[order],
            deviations=None if rows.deviation is None else rows.deviation[order],
            arrivals=arrivals[order],
        )

    # The roles

    @lazy
    def places(self) -> TablePlaces:
        is_state = self.rows.with_rows & ~self.rows.absorbing
        starts = self.start if isinstance(self.start, dict) else {self.start}
        is_state |= [state in starts for state in self.states]
        return TablePlaces(self.states, np.flatnonzero(is_state))

    @lazy
    def names(self) -> Names:
        return Names(self.actions, self.axes)

    @lazy
    def layout(self) -> Layout:
        return _layout_of(self)

    @property
    def rules(self) -> TableRules:
        return TableRules(self, {GAMMA.name: GAMMA})

    @property
    def editor(self) -> TableEditor:
        return TableEditor(self)

    @property
    def file(self) -> TableFile:
        return TableFile(self)

    # Steps, by name

    def outcome(self, s: int, action: int, outcome: int) -> tuple[float, State]:
        """An outcome's mean reward, and the key of the state that it leads to."""
        model = self.model
        assert isinstance(model, TableModel)
        position = model.span(s, action).start + outcome
        reward = model.outcome_rewards[position].item()
        arrival = model.arrivals[position]
        if arrival == END:
            return reward, None
        return reward, self.states[arrival]

    def move(self, state: State, a: int, outcome: int) -> Move:
        s = self.places.state_index[state]
        action = self.model.actions[s][a]
        reward, to = self.outcome(s, action, outcome)
        return self.given_move(state, self.names.actions[action], reward, to)

    def given_move(self, state: State, action: str | None, reward: float, to: State) -> Move:
        action = action or ""
        next_state = to if to in self.places.state_index else None
        return Move(state, action, action, to, reward, next_state)

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame(written_rows(self.rows), columns=self.rows.headings)
        if self.actions == (NO_ACTION,):
            return frame.drop(columns="action")
        return frame

    # Saving and comparing

    @property
    def _written_start(self) -> Start:
        if isinstance(self.start, dict):  # JSON's keys are text
            return {text_of(state): chance for state, chance in self.start.items()}
        return self.start

    def to_dict(self) -> dict[str, Any]:
        content = {
            "version": FILE_VERSION,
            "rows": self.rows.named(),
            "start": self._written_start,
            "gamma": self.gamma,
            "states": self.states,
            "actions": self.actions,
        }
        if self.axes:
            content["axes"] = self.axes
        return content

    def to_json(self) -> str:
        """With a line for each field, and for each row."""
        content = self.to_dict()
        rows = content.pop("rows", ())
        fields = [f'  "{name}": {json.dumps(value)}' for name, value in content.items()]
        if rows:
            lines = ",\n".join(f"    {json.dumps(row)}" for row in rows)
            fields.append(f'  "rows": [\n{lines}\n  ]')
        return "{\n" + ",\n".join(fields) + "\n}\n"

    @lazy
    def fingerprint(self) -> str:
        return f"{self.rows.digest} {self.start!r} {self.gamma!r} {self.axes!r}"

    def __repr__(self) -> str:
        states = counted(len(self.states), "state")
        actions = counted(len(self.actions), "action")
        return f"<MDP: {states}, {actions}, gamma {self.gamma:g}>"

    def __reduce__(self) -> tuple[object, ...]:
        return partial(MDP, axes=self.axes), (self.rows, self.start, self.gamma)


# Equal worlds share a model and a layout through these caches. Each world also keeps its own, or
# a crowd of visitors would push them out of the caches while a page is still being drawn.
_model_of = lru_cache(maxsize=2)(lambda world: world.build_model())
_layout_of = lru_cache(maxsize=8)(layout_of)
