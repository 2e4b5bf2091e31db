"""Declared settings. One declaration gives a default, validation and a control in the app."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridrl.errors import GridRLError, quote

MAX_REWARD = 1_000_000

Values = dict[str, Any]  # settings by name, each of the type that its parameter gives


@dataclass(frozen=True)
class Parameter:
    name: str
    label: str = ""
    default: Any = None
    help: str = ""

    def check(self, value: object) -> Any:
        """The value in its plain form, or an error that says what is allowed."""
        return value

    def describe(self, value: Any) -> str:
        """A checked value, as a caption states it."""
        return f"{self.label.lower()} {value}"

    def numbers(self, value: object) -> NDArray[np.float64]:
        """The value as an array of at least one dimension, or an error."""
        with suppress(TypeError, ValueError, OverflowError):
            array = np.array(value, float)
            if array.ndim > 0:
                return array
        raise self.refuse(value, "a table of numbers")

    def refuse(self, value: object, allowed: str) -> GridRLError:
        return GridRLError(f"{self.name} is {quote(value)}. It must be {allowed}.")


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


@dataclass(frozen=True)
class Number(Parameter):
    low: float = 0
    high: float = 1
    step: float = 0.05
    whole: bool = False
    symbol: str = ""
    unset: str = ""  # what None means; empty if None is not allowed
    study: tuple[float, ...] = ()  # the values that a parameter study tries by default

    def check(self, value: Any) -> Any:
        if value is None and self.unset:
            return None
        if not _is_number(value) or not self._allows(value):
            kind = "a whole number" if self.whole else "a number"
            raise self.refuse(value, f"{kind} from {self.low:,.12g} to {self.high:,.12g}")
        if self.whole:
            return int(value)
        return float(value) + 0.0  # adding zero turns -0.0 into 0.0

    def _allows(self, number: float) -> bool:
        if not self.low <= number <= self.high:
            return False
        return not self.whole or number % 1 == 0

    def describe(self, value: float | None) -> str:
        if value is None:
            shown = self.unset
        elif self.whole:
            shown = f"{value:,}"
        else:
            shown = f"{value:.6g}"
        name = self.symbol or self.label.lower()
        return f"{name} {shown.replace('-', '−')}"


@dataclass(frozen=True)
class Count(Number):
    low: float = 1
    high: float = 1e9
    step: float = 1
    whole: bool = True


@dataclass(frozen=True)
class Choice(Parameter):
    options: Mapping[Any, str] = field(default_factory=dict)  # value: label

    def check(self, value: object) -> Any:
        if isinstance(value, str | Real | None):
            for option in self.options:
                if option == value:
                    return option
        raise self.refuse(value, "one of " + ", ".join(map(repr, self.options)))

    def describe(self, value: object) -> str:
        return f"{self.options[value]} {self.label}".lower()


@dataclass(frozen=True)
class Named(Choice):
    """A choice that a caption states by its option alone: "UCB", and not "UCB exploration"."""

    def describe(self, value: object) -> str:
        return self.options[value]


@dataclass(frozen=True)
class Flag(Parameter):
    off: str = ""  # how a caption states False

    def check(self, value: object) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise self.refuse(value, "true or false")
        return bool(value)

    def describe(self, value: bool) -> str:
        return self.label.lower() if value else self.off


@dataclass(frozen=True)
class Text(Parameter):
    longest: int = 200
    unset: str = ""  # what None means; empty if None is not allowed

    def check(self, value: object) -> str | None:
        if value is None and self.unset:
            return None
        if not isinstance(value, str) or len(value) > self.longest or not value.isprintable():
            raise self.refuse(value, f"one line of at most {self.longest:,} characters")
        return value


def checked_values(parameters: Mapping[str, Parameter], given: Mapping[str, object]) -> Values:
    """Each parameter's value: the given one, or else its default."""
    values = {}
    for name, parameter in parameters.items():
        values[name] = parameter.check(given.get(name, parameter.default))
    return values


def reward_parameter(name: str, label: str, help: str = "", unset: str = "") -> Number:
    default = None if unset else 0.0
    return Number(
        name, label, default, help, low=-MAX_REWARD, high=MAX_REWARD, step=0.01, unset=unset
    )


SEED = Count(
    "seed",
    label="Seed",
    default=0,
    help="The same seed gives the same random draws.",
    low=0,
    high=2**32 - 1,
)
