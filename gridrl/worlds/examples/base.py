"""An example is an MDP whose file holds its rules, and not its rows.

To write one, subclass `Example`, list its rules in `own_rules`, and yield its rows from `outcomes`.
Each rule then has a control in the sidebar and a place in captions, and Experiments can vary any
rule that is a real number. Add the class to `EXAMPLES`, so that files and links can name it.
"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any, ClassVar, Self

from gridrl.errors import GridRLError
from gridrl.lazy import lazy
from gridrl.parameters import Parameter
from gridrl.worlds.names import Name, State
from gridrl.worlds.roles.editor import RewardChange
from gridrl.worlds.roles.file import FILE_VERSION, check_fields
from gridrl.worlds.roles.rules import GAMMA, NamedPolicies
from gridrl.worlds.tables.editor import TableEditor
from gridrl.worlds.tables.file import TableFile
from gridrl.worlds.tables.rows import Rows, numbered_rows
from gridrl.worlds.tables.rules import TableRules
from gridrl.worlds.tables.world import MDP

# State, action, next state, probability and reward. A next state of None ends the episode.
OutcomeRow = tuple[State, Name, State, float, float]
NoisyRow = tuple[State, Name, State, float, float, float]  # the last is the reward's deviation


class Example(MDP):
    """No rows are built until they are needed."""

    example: ClassVar[str]  # its name in a world file
    own_rules: ClassVar[Sequence[Parameter]] = ()  # beside γ. Each becomes an attribute.
    usual_gamma: ClassVar[float] = 1
    gamma_matters: ClassVar[bool] = True  # if not, captions and the sidebar leave γ out
    own_policies: ClassVar[NamedPolicies] = {}
    axes: tuple[str, ...] = ()

    @abstractmethod
    def outcomes(self) -> Iterable[OutcomeRow | NoisyRow]:
        """The rows of the example's table."""

    def order(self) -> Iterable[State]:
        """The states in order, if that is not the usual order of a table's states."""
        return ()

    def with_reward_rules(self, changed: RewardChange) -> Self:
        """A copy in which each rule that is a reward has changed, for a student's own variant."""
        return self

    def describe_briefly(self) -> str:
        return self.describe()

    # An example can leave the rest as it is.

    def __init__(self, start: object = None, **given: object) -> None:
        """A rule that is left out has its default, and a start that is left out is the usual."""
        rules = _rules_of(type(self))
        check_fields(given, [*rules, "start"])
        given.setdefault("gamma", self.usual_gamma)
        values = {name: rule.check(given.get(name, rule.default)) for name, rule in rules.items()}
        # A frozen dataclass refuses assignment, so the checked fields go straight into its dict.
        vars(self).update(values, start=None)
        vars(self).update(start=self._checked_start(start))

    @property
    def _possible_starts(self) -> list[State]:
        return self.nonterminal

    @property
    def _rule_values(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in _rules_of(type(self))}

    @property
    def _fields(self) -> dict[str, object]:
        return self._rule_values | {"start": self.start}

    def replace(self, /, **changes: object) -> Self:
        return type(self)(**(self._fields | changes))

    @lazy
    def rows(self) -> Rows:
        values = self._rule_values | {"gamma": 1}  # so that all values of γ share their rows
        return _rows_of(type(self), tuple(values.items()))

    def forget_model(self) -> None:
        super().forget_model()
        vars(self).pop("rows", None)

    @property
    def rules(self) -> "ExampleRules":
        return ExampleRules(self)

    @property
    def editor(self) -> "ExampleEditor":
        return ExampleEditor(self)

    @property
    def file(self) -> "ExampleFile":
        return ExampleFile(self)

    def to_dict(self) -> dict[str, Any]:
        heading = {"version": FILE_VERSION, "example": self.example}
        return heading | self._rule_values | {"start": self._written_start}

    @lazy
    def fingerprint(self) -> str:
        return repr(self.to_dict())

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickled, (type(self), self._fields)


@cache
def _rules_of(kind: type[Example]) -> dict[str, Parameter]:
    return {rule.name: rule for rule in (GAMMA, *kind.own_rules)}


def _unpickled(kind: type[Example], fields: dict[str, object]) -> Example:
    return kind(**fields)


@lru_cache(maxsize=8)
def _rows_of(kind: type[Example], rule_values: tuple[tuple[str, object], ...]) -> Rows:
    example = kind(**dict(rule_values))
    return numbered_rows(example.outcomes(), example.order())


class ExampleRules(TableRules):
    _world: Example

    def __init__(self, world: Example) -> None:
        super().__init__(world, _rules_of(type(world)))

    @property
    def main(self) -> Sequence[str]:
        if self._world.gamma_matters:
            return list(self)
        return [name for name in self if name != GAMMA.name]

    @property
    def policies(self) -> NamedPolicies:
        return self._world.own_policies


class ExampleEditor(TableEditor):
    _world: Example

    def with_rewards(self, changed: RewardChange) -> Example:
        return self._world.with_reward_rules(changed)

    def with_reward(self, label: str, reward: float) -> Example:
        raise GridRLError(f"Its rewards follow from its rules: {', '.join(self._world.rules)}.")


class ExampleFile(TableFile):
    _world: Example

    @property
    def written(self) -> str:
        return self._world.example

    @property
    def row_count(self) -> int:
        return 0
