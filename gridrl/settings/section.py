"""A group of typed settings. Each is declared once, for its type, its check and its control."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Generic, Self, TypeVar, overload

from gridrl.declaring import Behaviour, Features, Policy
from gridrl.errors import GridRLError, quote
from gridrl.parameters import Choice, Number, Parameter, Text, Values, checked_values
from gridrl.settings.worlds import POLICIES, ActionChoice
from gridrl.worlds.grid.rules import GridRules

T = TypeVar("T")
_CEILINGS = {
    "episodes": 1_000_000,
    "total_steps": 1_000_000,
    "max_steps": 10_000,
    "max_sweeps": 10_000,
    "seeds": 100,
    "planning_steps": 100,
}


def for_app(parameter: Parameter) -> Parameter:
    """A parameter of the Python API, narrowed to what a control can hold and a class can share."""
    basics = parameter.name, parameter.label, parameter.default, parameter.help
    if isinstance(parameter, Behaviour):
        return Text(*basics, unset=parameter.unset)
    if isinstance(parameter, Policy):
        return ActionChoice(*basics, options=POLICIES)
    if isinstance(parameter, Features):
        return Choice(*basics, options=GridRules.feature_sets)
    if isinstance(parameter, Number) and parameter.name in _CEILINGS:
        return replace(parameter, high=_CEILINGS[parameter.name])
    return parameter


class Setting(Generic[T]):
    """`view.seed` gives the setting's value, and `PlanningView.seed` gives this declaration."""

    def __init__(self, parameter: Parameter) -> None:
        self.parameter = for_app(parameter)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        self.parameter = replace(self.parameter, name=name)

    @overload
    def __get__(self, section: None, owner: type | None = None) -> Self: ...
    @overload
    def __get__(self, section: "Section", owner: type | None = None) -> T: ...
    def __get__(self, section: "Section | None", owner: type | None = None) -> Self | T:
        return self if section is None else section.plain[self.name]

    def __set__(self, section: "Section", value: T) -> None:
        section.plain[self.name] = value


class Section:
    scope = ""  # what its widgets' keys start with

    def __init__(self, /, **given: object) -> None:
        """A value that no control could hold is an error. A missing setting is its default."""
        declared = self.declared()
        for name in given:
            if name not in declared:
                raise GridRLError(f"There is no setting {quote(name)}.")
        self.plain = checked_values(declared, given)

    @classmethod
    @cache
    def declared(cls) -> dict[str, Parameter]:
        """The parameter of each setting, including the inherited settings."""
        parameters = {}
        for owner in cls.__mro__:
            for member in vars(owner).values():
                if isinstance(member, Setting):
                    parameters[member.name] = member.parameter
        return parameters

    def key(self, setting: Setting[T]) -> str:
        """The key of the setting's widget."""
        return f"{self.scope}.{setting.name}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Section) and self.to_dict() == other.to_dict()

    def to_dict(self) -> Values:
        return self.plain


@dataclass(frozen=True)
class Checked(Parameter):
    """A setting with a form of its own. `read` makes its value from what a link holds."""

    read: Callable[[Any], object] = field(kw_only=True)
    optional: bool = False

    def check(self, value: object) -> Any:
        if value is None and self.optional:
            return None
        try:
            return self.read(value)
        except GridRLError:
            raise
        except (TypeError, ValueError, KeyError, AttributeError):
            name = self.name or "the settings"
            raise GridRLError(f"{quote(value)} is not a value for {name}.") from None


def group(kind: type[Section]) -> Parameter:
    """A setting whose value is a whole section."""
    return Checked("", default={}, read=lambda content: kind(**content))


def long_text(subject: str, longest: int) -> Parameter:
    """Text of many lines. `subject` begins the sentence that refuses anything else."""

    def read(text: object) -> str:
        if not isinstance(text, str) or len(text) > longest:
            raise GridRLError(f"{subject} text of at most {longest:,} characters.")
        return text

    return Checked("", default="", read=read)


def choice(label: str = "", help: str = "", /, **options: str) -> Choice:
    """The first option is the default."""
    return Choice("", label=label, default=next(iter(options)), help=help, options=options)
