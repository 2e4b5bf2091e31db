"""The numbers that a function holds for itself, such as a γ that it takes from its notebook."""

import dis
import inspect
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from numbers import Real
from types import CodeType

from gridrl.checking.code.arguments import role_of
from gridrl.checking.code.calling import is_library

SHORTEST_HORIZON = 200  # episodes. A shorter schedule is over before a check judges the choices.
_RUN_LENGTHS = ("episodes", "length")

Named = tuple[str, object]  # a name, or "" for a bare number, with its value


class Constants:
    def __init__(self, function: Callable[..., object], is_planner: bool) -> None:
        self._named: dict[str, list[float]] = {}  # by role
        self.all: list[float] = []  # each from 0 to 1, without 0
        self.powers: set[float] = set()  # that could lower α by the count, as in n ** -0.7
        self.has_horizon = (
            False  # whether some number could be a slow schedule's length, or its rate
        )
        for name, value in _held_by(function, seen=set()):
            if not isinstance(value, Real) or isinstance(value, bool):
                continue
            number = float(value)
            is_slow = abs(number) >= SHORTEST_HORIZON or 0 < abs(number) <= 1 / SHORTEST_HORIZON
            if is_slow and role_of(name, is_planner) not in _RUN_LENGTHS:
                self.has_horizon = True
            if 0.5 <= abs(number) < 1:
                self.powers.add(abs(number))
            if 0 < number <= 1:
                self.all.append(number)
                self._named.setdefault(role_of(name, is_planner) or "", []).append(number)
        self.all = list(dict.fromkeys(self.all))

    def named(self, role: str) -> list[float]:
        """Those whose names say that they have this role."""
        return list(dict.fromkeys(self._named.get(role, [])))

    def for_role(self, role: str) -> list[float]:
        """The numbers that may have this role, from the likeliest."""
        return self.named(role) or self.all

    @property
    def decay_rates(self) -> list[float]:
        """The numbers that look like the factor of a decay."""
        return [value for value in self.named("decay") + self.named("") if 0.9 <= value < 1]


def _held_by(function: object, seen: set[object]) -> Iterator[Named]:
    """In the function, and in each of the student's own functions that it calls."""
    if isinstance(function, partial):
        yield from _held_by(function.func, seen)
    if inspect.ismethod(function):
        yield from getattr(function.__self__, "__dict__", {}).items()
        function = function.__func__
    if inspect.isclass(function):
        for member in vars(function).values():
            if inspect.isfunction(member):
                yield from _held_by(member, seen)
    if not inspect.isfunction(function) or function in seen:
        return
    if is_library(function.__code__.co_filename):
        return
    seen.add(function)
    for name, parameter in inspect.signature(function).parameters.items():
        yield name, parameter.default
    reached = dict(inspect.getclosurevars(function).nonlocals)
    for code in _codes_in(function.__code__):
        yield from _written_in(code)
        for name in code.co_names:
            reached.setdefault(name, function.__globals__.get(name))
    for name, value in reached.items():
        yield name, value
        yield from _held_by(value, seen)


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of each function or comprehension inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes_in(constant)


def _written_in(code: CodeType) -> Iterator[Named]:
    """Each number in the code. In a line such as `gamma = 0.9`, it has that name."""
    for load, following in pairwise(dis.get_instructions(code)):
        if load.opname == "LOAD_CONST":
            is_stored = following.opname.startswith("STORE_") and isinstance(following.argval, str)
            yield following.argval if is_stored else "", load.argval
            if isinstance(load.argval, tuple):  # as in `alpha, gamma = 0.1, 0.9`
                yield from (("", value) for value in load.argval)
