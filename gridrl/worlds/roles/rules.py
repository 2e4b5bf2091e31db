"""A world's rules: the settings that `replace` takes, and what follows from declaring them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from scipy import sparse

from gridrl.declaring import TABLE
from gridrl.mdp.model import Array
from gridrl.parameters import Number, Parameter
from gridrl.worlds.names import State

if TYPE_CHECKING:
    from gridrl.worlds.base import AnyWorld

GAMMA = Number(
    "gamma",
    label="Discount",
    default=0.95,
    help="A reward k steps ahead counts γᵏ times as much.",
    symbol="γ",
)
NamedPolicies = Mapping[str, Callable[[State], str]]  # each gives the action for a state


class Control(NamedTuple):
    """Something that a page can set in a world."""

    parameter: Parameter
    value: object
    edit: Callable[[Any, Any], "AnyWorld"]  # from the world and a new value to the new world


class Mistake(NamedTuple):
    name: str
    how: str  # ends the sentence "This is the answer ..."
    advice: str = ""


# A mistake about the rules, with the changes to the world that would make the mistake right.
Misreading = tuple[Mistake, Mapping[str, object]]


class Rules(Mapping[str, Parameter]):
    """Each rule's declaration, by name. The world has the rule's value under the same name."""

    feature_sets: Mapping[str, str] = {TABLE: "Table"}  # from name to label

    def __init__(self, world: "AnyWorld", declared: Mapping[str, Parameter]) -> None:
        self._world = world
        self._declared = declared

    def __getitem__(self, name: str) -> Parameter:
        return self._declared[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._declared)

    def __len__(self) -> int:
        return len(self._declared)

    def value_of(self, name: str) -> Any:
        return getattr(self._world, name)

    # In words

    @property
    def main(self) -> Sequence[str]:
        """The rules that a caption states, and that the sidebar offers first."""
        return list(self)

    def caption(self, without: str = "") -> str:
        stated = [name for name in self.main if name != without]
        return " · ".join(self[name].describe(self.value_of(name)) for name in stated)

    @property
    def discounting(self) -> str:
        """Ends the sentence "The future ..."."""
        gamma = self._world.gamma
        return "is not discounted" if gamma == 1 else f"is discounted by {gamma:.12g}"

    @property
    def conventions(self) -> str:
        """What else a student must know to work this world's numbers out by hand."""
        return ""

    # Changing them

    def control(self, name: str) -> Control:
        def edit(world: "AnyWorld", value: object) -> "AnyWorld":
            return world.replace(**{name: value})

        return Control(self[name], self.value_of(name), edit)

    def more_controls(self) -> list[Control]:
        """What the sidebar offers after the main rules."""
        return []

    @property
    def variable(self) -> dict[str, str]:
        """The rules that an experiment can vary smoothly, from name to label."""
        labels = {}
        for name, rule in self.items():
            if isinstance(rule, Number) and not rule.whole:
                labels[name] = rule.label or name
        labels[GAMMA.name] = "Discount γ"
        return labels

    def usual_range(self, name: str) -> tuple[float, float]:
        """The values that an experiment takes a variable rule through, unless it is told others."""
        rule = self[name]
        assert isinstance(rule, Number)
        low = rule.low
        high = rule.high
        if high - low > 1:  # a reward may go up to a million, so stay near the default
            reach = abs(rule.default or 1)
            centre = rule.default or 0
            low = max(low, centre - reach)
            high = min(high, centre + reach)
        return float(low), float(high)

    # What learners and markers can use

    @property
    def is_bandit(self) -> bool:
        """Whether there is one state, and every action ends the episode. A grid is no bandit."""
        if self._world.places.form_a_map:
            return False
        model = self._world.model
        return model.n_states == 1 and bool(model.ends.all())

    @property
    def policies(self) -> NamedPolicies:
        """The named policies that only this world has."""
        return {}

    @property
    def offer_features(self) -> bool:
        """Whether there is a feature set other than the table."""
        return len(self.feature_sets) > 1

    def features(self, name: str, slots: Array) -> Array | sparse.csr_array:
        """A feature set other than the table, as (state, feature)."""
        raise NotImplementedError

    @property
    def terminal_values(self) -> Mapping[State, Sequence[float]]:
        """The terminal states that an answer is marked at, each with the values that are right."""
        return {}

    def leaves_out(self, label: object) -> bool:
        """Whether a label is a state in other people's form of this problem, but not here."""
        return False

    def misreadings(self) -> Iterable[Misreading]:
        """The mistakes that students often make about these rules."""
        return ()
