"""A group of typed settings. Each is declared once, for its type, its check and its control."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Generic, Self, TypeVar, overload

from gridrl.declaring import Behaviour, Features, Policy
from gridrl.errors import GridRLError, quote
from gridrl.parameters import Choice, Number, Parameter, Text
from gridrl.settings.worlds import POLICIES, ActionChoice
from gridrl.worlds.grid.world import World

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
    plain = parameter.name, parameter.label, parameter.default, parameter.help
    if isinstance(parameter, Behaviour):
        return Text(*plain, unset=parameter.unset)
    if isinstance(parameter, Policy):
        return ActionChoice(*plain, options=POLICIES)
    if isinstance(parameter, Features):
        return Choice(*plain, options=World.feature_sets)
    if isinstance(parameter, Number) and parameter.name in _CEILINGS:
        return replace(parameter, high=_CEILINGS[parameter.name])
    return parameter


class Setting(Generic[T]):
    """On a section, this reads as its value. On the section's class, it is the declaration."""

    def __init__(self, parameter: Parameter) -> None:
        self.parameter = for_app(parameter)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.parameter = name, replace(self.parameter, name=name)

    @overload
    def __get__(self, section: None, owner: Any = None) -> Self: ...
    @overload
    def __get__(self, section: "Section", owner: Any = None) -> T: ...
    def __get__(self, section: "Section | None", owner: Any = None) -> Any:
        return self if section is None else section.plain[self.name]

    def __set__(self, section: "Section", value: T) -> None:
        section.plain[self.name] = value


class Section:
    scope = ""  # what its widgets' keys start with

    def __init__(self, /, **given: Any) -> None:
        """Anything that a control could not hold is an error. The missing take their defaults."""
        declared = self.declared()
        for name in given.keys() - declared.keys():
            raise GridRLError(f"There is no setting {quote(name)}.")
        self.plain = {name: p.check(given.get(name, p.default)) for name, p in declared.items()}

    @classmethod
    @cache
    def declared(cls) -> dict[str, Parameter]:
        members = (item for owner in cls.__mro__ for item in vars(owner).values())
        return {item.name: item.parameter for item in members if isinstance(item, Setting)}

    def key(self, setting: Setting[Any]) -> str:
        """Of the setting's widget."""
        return f"{self.scope}.{setting.name}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Section) and self.to_dict() == other.to_dict()

    def to_dict(self) -> dict[str, Any]:
        return self.plain


@dataclass(frozen=True)
class Checked(Parameter):
    """A setting with a form of its own. `read` makes it from what a link holds."""

    read: Callable[[Any], Any] = field(kw_only=True)
    optional: bool = False

    def check(self, value: Any) -> Any:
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
    return Checked("", default={}, read=lambda content: kind(**content))


def long_text(subject: str, longest: int) -> Parameter:
    """Text of many lines. `subject` begins the sentence that refuses anything else."""

    def read(text: Any) -> str:
        if not isinstance(text, str) or len(text) > longest:
            raise GridRLError(f"{subject} text of at most {longest:,} characters.")
        return text

    return Checked("", default="", read=read)


def choice(label: str = "", help: str = "", /, **options: str) -> Choice:
    """The first option is the default."""
    return Choice("", label=label, default=next(iter(options)), help=help, options=options)
