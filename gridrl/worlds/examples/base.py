"""An MDP whose file holds its rules, and not its rows."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, ClassVar, Self

from gridrl.errors import GridRLError
from gridrl.lazy import lazy
from gridrl.parameters import Parameter
from gridrl.worlds.base import FILE_VERSION, GAMMA, check_fields
from gridrl.worlds.names import Name
from gridrl.worlds.tables.rows import Rows, numbered_rows
from gridrl.worlds.tables.world import MDP


def declared(*rules: Parameter) -> Mapping[str, Parameter]:
    return {rule.name: rule for rule in (GAMMA, *rules)}


class Example(MDP):
    """Nothing is built until it is needed. Left out, the start is the example's own."""

    example: ClassVar[str]
    usual_gamma: ClassVar[float] = 1

    def __init__(self, start: Any = None, **given: Any) -> None:
        check_fields(given, [*self.rules, "start"])
        given = {"gamma": self.usual_gamma} | given
        rules = {
            name: rule.check(given.get(name, rule.default)) for name, rule in self.rules.items()
        }
        vars(self).update(rules, start=None)  # it is frozen
        vars(self).update(start=self._checked_start(start))

    @abstractmethod
    def outcomes(self) -> Iterable[tuple[Any, ...]]:
        """Its rows."""

    def order(self) -> Iterable[Name]:
        """Its states, unless they are in order of first appearance."""
        return ()

    @property
    def _settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.rules}

    @lazy
    def rows(self) -> Rows:
        return _rows_of(type(self), tuple((self._settings | {"gamma": 1}).items()))

    def forget_model(self) -> None:
        super().forget_model()
        vars(self).pop("rows", None)

    def replace(self, /, **changes: Any) -> Self:
        return type(self)(**self._settings | {"start": self.start} | changes)

    def with_rewards(self, changed: Callable[[str, float], float]) -> Self:
        """Only the rewards that are among its rules can change."""
        return self

    def with_reward(self, label: str, reward: float) -> Self:
        raise GridRLError(f"Its rewards follow from its rules: {', '.join(self.rules)}.")

    @property
    def written(self) -> str:
        return self.example

    @property
    def row_count(self) -> int:
        return 0

    @lazy
    def fingerprint(self) -> str:
        return repr(self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        heading = {"version": FILE_VERSION, "example": self.example}
        return heading | self._settings | {"start": self._written_start}

    def __reduce__(self) -> tuple[Any, ...]:
        return _made, (type(self), self._settings | {"start": self.start})


def _made(kind: type[Example], settings: dict[str, Any]) -> Example:
    return kind(**settings)


@lru_cache(maxsize=8)
def _rows_of(kind: type[Example], settings: tuple[tuple[str, Any], ...]) -> Rows:
    example = kind(**dict(settings))
    return numbered_rows(example.outcomes(), example.order())
