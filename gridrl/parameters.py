"""Declared settings. One declaration gives a default, validation and a control in the app."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from gridrl.errors import GridRLError, quote

MAX_REWARD = 1_000_000


@dataclass(frozen=True)
class Parameter:
    name: str
    label: str = ""
    default: Any = None
    help: str = ""

    def check(self, value: Any) -> Any:
        """The value in its plain form, or an error that says what is allowed."""
        return value

    def describe(self, value: Any) -> str:
        """The setting as a caption states it."""
        return f"{self.label.lower()} {value}"

    def numbers(self, value: Any) -> Any:
        with suppress(TypeError, ValueError, OverflowError):
            if (array := np.array(value, float)).ndim:
                return array
        raise self.refuse(value, "a table of numbers")

    def refuse(self, value: Any, allowed: str) -> GridRLError:
        return GridRLError(f"{self.name} is {quote(value)}. It must be {allowed}.")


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
        number: Any = value if isinstance(value, Real) and not isinstance(value, bool) else None
        if number is None or not self.low <= number <= self.high or (self.whole and number % 1):
            kind = "a whole number" if self.whole else "a number"
            raise self.refuse(value, f"{kind} from {self.low:,.12g} to {self.high:,.12g}")
        return int(number) if self.whole else float(number) + 0.0  # adding zero turns -0.0 into 0.0

    def describe(self, value: Any) -> str:
        shown = self.unset if value is None else f"{value:,}" if self.whole else f"{value:.6g}"
        return f"{self.symbol or self.label.lower()} {shown.replace('-', '−')}"


@dataclass(frozen=True)
class Count(Number):
    low: float = 1
    high: float = 1e9
    step: float = 1
    whole: bool = True


@dataclass(frozen=True)
class Choice(Parameter):
    options: Mapping[Any, str] = field(default_factory=dict)  # value: label

    def check(self, value: Any) -> Any:
        if isinstance(value, str | Real | None):
            for option in self.options:
                if option == value:
                    return option
        raise self.refuse(value, "one of " + ", ".join(map(repr, self.options)))

    def describe(self, value: Any) -> str:
        return f"{self.options[value]} {self.label}".lower()


@dataclass(frozen=True)
class Named(Choice):
    """A choice whose options need no word after them."""

    def describe(self, value: Any) -> str:
        return self.options[value]


@dataclass(frozen=True)
class Flag(Parameter):
    off: str = ""  # how a caption states False

    def check(self, value: Any) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise self.refuse(value, "true or false")
        return bool(value)

    def describe(self, value: Any) -> str:
        return self.label.lower() if value else self.off


@dataclass(frozen=True)
class Text(Parameter):
    longest: int = 200
    unset: str = ""  # what None means; empty if None is not allowed

    def check(self, value: Any) -> str | None:
        if value is None and self.unset:
            return None
        if not isinstance(value, str) or len(value) > self.longest or not value.isprintable():
            raise self.refuse(value, f"one line of at most {self.longest:,} characters")
        return value


def reward_parameter(name: str, label: str, help: str = "", unset: str = "") -> Number:
    default = None if unset else 0.0
    return Number(name, label, default, help, -MAX_REWARD, MAX_REWARD, step=0.01, unset=unset)


SEED = Count(
    "seed",
    label="Seed",
    default=0,
    help="The same seed gives the same random draws.",
    low=0,
    high=2**32 - 1,
)
