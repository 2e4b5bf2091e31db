"""Any finite MDP, from a table of its transitions. It is checked once, and immutable afterwards."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, Self, cast

import numpy as np

from gridrl.errors import GridRLError, quote
from gridrl.lazy import lazy
from gridrl.mdp.model import Array, Model, SparseModel
from gridrl.parameters import Choice, Number
from gridrl.wording import counted
from gridrl.worlds.base import (
    FILE_VERSION,
    GAMMA,
    AnyWorld,
    Control,
    Layout,
    Move,
    State,
    check_fields,
)
from gridrl.worlds.names import Name, checked_name, loosely, text_of
from gridrl.worlds.tables.layout import layout_of
from gridrl.worlds.tables.rows import (
    END,
    MAX_ROWS,
    NO_ACTION,
    SUM_TOLERANCE,
    Rows,
    at_most,
    numbered_rows,
    rows_of_arrays,
)
from gridrl.worlds.tables.text import rows_in, text_of_rows

FIELDS = ("rows", "start", "gamma", "states", "actions", "axes")


@dataclass(frozen=True, eq=False)
class TableModel(SparseModel):
    arrivals: Array  # each outcome's next state among the names, which tell terminal states apart


@dataclass(frozen=True, eq=False, repr=False, init=False)
class MDP(AnyWorld):
    """Rows are (state, action, next state, probability, reward). See docs/mdps.md."""

    rows: Rows
    start: Any  # a state, {state: probability}, or None for any that is not terminal
    gamma: float
    axes: tuple[str, ...]  # what each part of a state's name stands for, if that is given

    def __init__(
        self,
        rows: Any,
        start: Any = None,
        gamma: float = GAMMA.default,
        *,
        states: Iterable[Name] = (),
        actions: Iterable[Name] = (),
        axes: Iterable[str] = (),
    ) -> None:
        """A state with no rows is terminal. `states` and `actions` set an order."""
        if not isinstance(rows, Rows):
            rows = rows_in(rows) if hasattr(rows, "to_csv") else rows
            rows = numbered_rows(rows, states, actions)
        vars(self).update(rows=rows, gamma=GAMMA.check(gamma))  # it is frozen
        axes = at_most(MAX_ROWS, axes, "axes")
        vars(self).update(axes=tuple(text_of(checked_name(axis)) for axis in axes))
        vars(self).update(start=self._checked_start(start))

    @classmethod
    def from_arrays(cls, P: Any, R: Any, gamma: float = GAMMA.default, start: Any = None) -> "MDP":
        """From pymdptoolbox's P[a, s, s′], and R[s, a] or R[a, s, s′], dense or sparse."""
        return MDP(rows_of_arrays(P, R), start, gamma)

    def _checked_start(self, start: Any) -> Any:
        if start is None:
            return None
        known = {loosely(state): state for state in self.nonterminal}

        def state(given: Any) -> State:
            if loosely(given) not in known:
                raise GridRLError(
                    f"The start, {quote(given)}, is not a state that has rows. "
                    f"Those are {self.list_of(self.nonterminal)}."
                )
            return known[loosely(given)]

        if not isinstance(start, Mapping):
            return state(start)
        chance = Number("A start's probability").check
        shares = {state(given): chance(share) for given, share in start.items()}
        if abs((total := sum(shares.values())) - 1) > SUM_TOLERANCE:
            raise GridRLError(f"The starts' probabilities add up to {total:.7g}, not 1.")
        return {state: shares[state] for state in self.ordered(shares)}

    def replace(self, /, **changes: Any) -> Self:
        """A copy with another `start`, `gamma` or `rows`."""
        check_fields(changes, FIELDS[:3])
        return type(self)(
            **{name: getattr(self, name) for name in FIELDS[:3]} | changes, axes=self.axes
        )

    def with_rows(self, rows: Any) -> "MDP":
        """Another table. It keeps its start if it can, and else starts in its first state."""
        edited = MDP(rows, gamma=self.gamma, axes=self.axes)
        is_dealt = self.start is None and not self.starts_evenly
        try:
            return edited.replace(start=self.usual_start if is_dealt else self.start)
        except GridRLError:
            return edited.replace(start=edited.nonterminal[0])

    def lost_in(self, edited: AnyWorld) -> str:
        is_moved = (
            edited.written != self.written
            and self.start is not None
            and getattr(edited, "start", None) != self.start
        )
        return (
            f"The start has no rows, so it is now {edited.name(edited.nonterminal[0])}." * is_moved
        )

    def more_controls(self) -> list[Control]:
        """A menu of starts. A name is never blank, so blanks stand for the other two choices."""
        starts: dict[str, Any] = {"": None, " ": self.start}
        options = {"": "Any state" if self.starts_evenly else "As usual"} | {
            name: name for name in map(self.name, self.nonterminal)
        }
        shown = "" if self.start is None else self.name(self.start)
        if isinstance(self.start, dict):
            options[shown := " "] = f"One of {counted(len(self.start), 'state')}"
        menu = Choice("start", "Start", help="Where each episode begins.", options=options)
        start = Control(menu, shown, lambda old, name: old.replace(start=starts.get(name, name)))
        return [start] if self.nonterminal[1:] else []

    def with_rewards(self, changed: Callable[[str, float], float]) -> Self:
        """Equal rewards stay equal."""
        rewards, same = np.unique(self.rows.reward, return_inverse=True)
        new = np.array([reward and changed(repr(reward), reward) for reward in rewards.tolist()])
        return self.replace(rows=replace(self.rows, reward=new[same]))

    def with_reward(self, label: str, reward: float) -> Self:
        """Without the next state, it is every outcome's."""
        rows = [list(row) for row in self.rows.named()]
        named = [
            r
            for r in rows
            if loosely(label) in {loosely(",".join(map(text_of, r[:n]))) for n in (2, 3)}
        ]
        if not named:
            raise GridRLError(
                'No row is called that. Write "state, action" or "state, action, next state".'
            )
        for row in named:
            row[4] = reward
        return self.replace(rows=numbered_rows(rows, self.states, self.actions))

    def with_start(self, place: State) -> Self:
        return self.replace(start=place)

    def as_text(self, most_rows: int) -> str:
        return text_of_rows(self.rows) if self.model.n_outcomes <= most_rows else ""

    # Names

    @property
    def states(self) -> tuple[State, ...]:
        """The terminal ones too."""
        return self.rows.states

    @property
    def places(self) -> tuple[State, ...]:
        return self.states

    @property
    def actions(self) -> tuple[Name, ...]:
        return self.rows.actions

    @lazy
    def slots(self) -> Array:
        return np.flatnonzero(np.bincount(self.rows.state))

    @lazy
    def nonterminal(self) -> list[State]:
        return [self.states[slot] for slot in self.slots.tolist()]

    def ending(self, place: State) -> State:
        return place

    @property
    def terminal_states(self) -> list[State]:
        return [state for state in self.states if self.ends_in(state)]

    def ends_in(self, place: State) -> bool:
        return place not in self.index

    def view(self, by_state: Array, slots: Array | None = None) -> Array:
        """A terminal state is worth 0, and allows no action."""
        table = super().view(by_state, slots)
        if table.ndim > 1 and table.dtype.kind == "f":
            table[np.setdiff1d(np.arange(len(table)), self.slots, assume_unique=True)] = np.nan
        return table

    # What happens in it

    @lazy
    def model(self) -> Model:
        return _model_of(self)

    @lazy
    def layout(self) -> Layout:
        return _layout_of(self)

    def forget_model(self) -> None:
        vars(self).pop("model", None)
        vars(self).pop("layout", None)  # it may hold an equal world, with a model of its own

    def build_model(self) -> Model:
        rows, n_states, n_actions = self.rows, len(self.slots), len(self.actions)
        number = np.full(len(rows.states) + 1, n_states)  # all endings are the one terminal state
        number[self.slots] = np.arange(n_states)
        pairs = number[rows.state] * n_actions + rows.action
        order = np.argsort(pairs, kind="stable")
        order = order[rows.probability[order] > 0]
        allowed = np.zeros((n_states, n_actions), bool)
        allowed.flat[pairs] = True
        return TableModel(
            self.gamma,
            self.start_odds,
            allowed,
            probabilities=(rows.probability / rows.totals)[order],
            next_states=number[rows.next_state[order]],
            outcome_rewards=rows.reward[order],
            pairs=pairs[order],
            deviations=None if rows.deviation is None else rows.deviation[order],
            arrivals=rows.next_state[order],
        )

    @property
    def usual_start(self) -> Any:
        """Where an episode starts if `start` is None."""
        return dict.fromkeys(self.nonterminal, 1.0)

    @property
    def starts_evenly(self) -> bool:
        return len(set(self.usual_start.values())) == 1

    @property
    def start_odds(self) -> Array:
        start = self.usual_start if self.start is None else self.start
        shares = start if isinstance(start, dict) else {start: 1.0}
        odds = np.array([shares.get(state, 0.0) for state in self.nonterminal])
        return odds / odds.sum()

    def outcome(self, s: int, action: int, outcome: int) -> tuple[float, State]:
        """Its mean reward, and the name of where it leads."""
        model = cast(TableModel, self.model)
        taken = model.span(s, action).start + outcome
        arrival = model.arrivals[taken]
        return model.outcome_rewards[taken].item(), None if arrival == END else self.states[arrival]

    def move(self, state: State, a: int, outcome: int) -> Move:
        s = self.index[state]
        action = self.model.actions[s][a]
        return self.given_move(state, self.action_names[action], *self.outcome(s, action, outcome))

    def given_move(self, state: State, action: str | None, reward: float, to: State) -> Move:
        return Move(state, action or "", action or "", to, reward, to if to in self.index else None)

    def describe(self) -> str:
        model, endings = self.model, self.terminal_states
        size = counted(len(self.states), "state")
        size += f" and {counted(len(self.actions), 'action')}" * bool(model.has_choice.any())
        starts = [self.nonterminal[s] for s in model.starts]
        begins = "any state" if self.start is None else self.list_of(starts, 3)
        episode = f"An episode starts in {'one of ' * isinstance(self.start, dict)}{begins}"
        episode += "." if model.can_end else ", and never ends."
        if endings:
            noun = "state is" if len(endings) == 1 else "states are"
            episode += f" The terminal {noun} {self.list_of(endings)}."
        return f"There are {size}. {episode} The future {self.discounting}."

    def table(self) -> Any:
        import pandas as pd

        rows = [(*map(text_of, row[:3]), *row[3:]) for row in self.rows.named()]
        frame = pd.DataFrame(rows, columns=self.rows.headings)
        return frame.drop(columns="action") if self.actions == (NO_ACTION,) else frame

    # Its file

    @property
    def written(self) -> str:
        return self.rows.digest

    @property
    def row_count(self) -> int:
        return len(self.rows)

    @lazy
    def fingerprint(self) -> str:
        return f"{self.rows.digest} {self.start!r} {self.gamma!r} {self.axes!r}"

    @property
    def _written_start(self) -> Any:
        if isinstance(self.start, dict):  # JSON's keys are text
            return {text_of(state): share for state, share in self.start.items()}
        return self.start

    def to_dict(self) -> dict[str, Any]:
        fields = self.rows.named(), self._written_start, self.gamma, self.states, self.actions
        content = {"version": FILE_VERSION} | dict(zip(FIELDS, fields, strict=False))
        return content | {"axes": self.axes} if self.axes else content

    def to_json(self) -> str:
        """With a line for each field, and for each row."""
        content = self.to_dict()
        rows = ",\n".join(f"    {json.dumps(row)}" for row in content.pop("rows", ()))
        lines = [f'  "{name}": {json.dumps(value)}' for name, value in content.items()]
        lines += [f'  "rows": [\n{rows}\n  ]'] * bool(rows)
        return "{\n" + ",\n".join(lines) + "\n}\n"

    def __repr__(self) -> str:
        states, actions = counted(len(self.states), "state"), counted(len(self.actions), "action")
        return f"<MDP: {states}, {actions}, gamma {self.gamma:g}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(MDP, axes=self.axes), (self.rows, self.start, self.gamma)


# Equal worlds share these. Each also keeps its own, or a crowd would push them out in mid-page.
_model_of = lru_cache(maxsize=2)(lambda world: world.build_model())
_layout_of = lru_cache(maxsize=8)(layout_of)
