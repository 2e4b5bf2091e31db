"""The learners in a user's own file, which `gridrl --with` adds to ours.

The file is read once. Every process runs that same text, so an edit cannot mix two versions.
"""

import inspect
import linecache
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from functools import wraps
from importlib.util import decode_source
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from typing import NamedTuple, ParamSpec, TypeVar

from gridrl.agent import Agent
from gridrl.algorithms import LEARNERS
from gridrl.declaring import Algorithm, Learner
from gridrl.errors import GridRLError, errors_at, quote
from gridrl.learning.recorder import RecordingOver

P = ParamSpec("P")
T = TypeVar("T")

MODULE = "gridrl_own_learners"  # not the file's name, which could hide a module such as `random`
# gridrl raises these through a learner, to stop it or to refuse its input.
_OUR_OWN = (GridRLError, RecordingOver, CancelledError)


class OwnFile(NamedTuple):
    path: Path
    source: str

    @classmethod
    def read(cls, path: Path) -> "OwnFile":
        try:
            return cls(path.resolve(), decode_source(path.read_bytes()))
        except OSError as error:
            raise GridRLError(f"{path} cannot be read: {error.strerror}.") from None
        except (SyntaxError, UnicodeError):
            raise GridRLError(
                f"{path} is not text in UTF-8. Save it with the UTF-8 encoding."
            ) from None

    @property
    def is_outdated(self) -> bool:
        """Whether the file has been edited or removed since it was read."""
        try:
            return OwnFile.read(self.path) != self
        except GridRLError:
            return True

    def at(self, line: int) -> str:
        return f"{self.path.name}, line {line}"


FILES: list[OwnFile] = []  # those whose learners have been added in this process
DECLARED_IN: dict[str, OwnFile] = {}  # by the name of each learner that has been added


def add_learners(file: OwnFile) -> list[Learner]:
    """Runs the file and adds the learners that it declares. After an error, none is added."""
    added: dict[str, Learner] = {}
    for learner in _declared_in(file):
        with errors_at(_place_of(learner.learn, file)):
            _refuse_clash(learner, LEARNERS | added)
            _refuse_undeclared_arguments(learner)
            learner.settings({})  # checks the defaults
        added[learner.name] = _guarded_learner(learner, file)
    if not added:
        raise GridRLError(
            f"{file.path.name} declares no learner. "
            'Put @gridrl.learner("Its title") above a function that takes an agent.'
        )
    LEARNERS.update(added)
    FILES.append(file)
    DECLARED_IN.update(dict.fromkeys(added, file))
    return list(added.values())


def _declared_in(file: OwnFile) -> list[Learner]:
    declared: list[Learner] = []
    for member in vars(_executed(file)).values():
        # The file may import one of our learners, or give its own a second name.
        if isinstance(member, Learner) and member not in [*LEARNERS.values(), *declared]:
            declared.append(member)
    return declared


def _executed(file: OwnFile) -> ModuleType:
    filename = str(file.path)
    module = ModuleType(f"{MODULE}_{len(FILES)}")
    module.__file__ = filename
    sys.modules[module.__name__] = module  # dataclasses and pickle look for it there
    # `inspect` shows this text. An entry with no time is never read again from the disk.
    lines = [line + "\n" for line in file.source.split("\n")]
    linecache.cache[filename] = (len(file.source), None, lines, filename)
    try:
        exec(compile(file.source, filename, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise _located(error, file, otherwise=file.path.name) from None
    return module


def _refuse_clash(learner: Learner, others: dict[str, Learner]) -> None:
    if learner.name in others:
        raise GridRLError(
            f"There is already a learner {quote(learner.name)}. Rename your function, for example "
            f"to my_{learner.name}."
        )
    for other in others.values():
        if learner.title == other.title or menu_title(learner) == menu_title(other):
            raise GridRLError(
                f"{other.name} already has the title {quote(other.title)}, so a menu could not "
                "tell the two apart. Give yours another."
            )


def _refuse_undeclared_arguments(learner: Learner) -> None:
    arguments = list(inspect.signature(learner.learn).parameters.values())
    for argument in arguments[1:]:  # the first is the agent
        is_required = argument.default is argument.empty and argument.kind != argument.VAR_KEYWORD
        if is_required and argument.name not in learner.parameters:
            raise GridRLError(
                f"{learner.name} takes {quote(argument.name)}, which is not among its parameters. "
                "A learner takes an agent, which holds the world and γ, and then its parameters."
            )


def menu_title(learner: Learner) -> str:
    task = "Prediction" if learner.predicts else "Control"
    return f"{task} · {learner.title.removesuffix(' prediction')}"


# Telling an exception with its line


def _guarded_learner(learner: Learner, file: OwnFile) -> Learner:
    """The learner, with each of its functions raising only errors that a page can show."""
    rule = learner.rule
    if callable(rule):
        rule = _guarded(rule, file)
    return replace(
        learner,
        learn=_guarded_algorithm(learner.learn, file),
        rule=rule,
        idle=_guarded(learner.idle, file),
        variants={when: _guarded_learner(other, file) for when, other in learner.variants.items()},
    )


def _guarded_algorithm(learn: Algorithm, file: OwnFile) -> Algorithm:
    place = _place_of(learn, file)

    @wraps(learn)
    def guarded(agent: Agent, **settings: object) -> None:
        with _located_errors(file, place):
            learn(agent, **settings)
        budget = agent.budget
        if not budget.complete and budget.work < budget.limit:
            raise GridRLError(
                f"{place}: {learn.__name__} returned before its episodes were over. "
                "It must loop over agent.episodes() to the end."
            )

    return guarded


def _guarded(function: Callable[P, T], file: OwnFile) -> Callable[P, T]:
    @wraps(function)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> T:
        with _located_errors(file, _place_of(function, file)):
            return function(*args, **kwargs)

    return guarded


@contextmanager
def _located_errors(file: OwnFile, otherwise: str) -> Iterator[None]:
    try:
        yield
    except _OUR_OWN:
        raise
    except (Exception, SystemExit) as error:
        raise _located(error, file, otherwise) from None


def _located(error: BaseException, file: OwnFile, otherwise: str) -> GridRLError:
    """The error with the last line of the file that it passed, or `otherwise` if it passed none."""
    filename = str(file.path)
    if isinstance(error, SyntaxError) and error.filename == filename and error.lineno:
        return GridRLError(f"{file.at(error.lineno)}: {type(error).__name__}: {error.msg}")
    cause = f"{type(error).__name__}: {error}".removesuffix(": ")
    if isinstance(error, GridRLError):
        cause = str(error)
    elif isinstance(error, ModuleNotFoundError):
        cause += ". The file can import only installed packages, and not the files beside it"
    for frame in reversed(extract_tb(error.__traceback__)):
        if frame.filename == filename and frame.lineno:
            place = file.at(frame.lineno)
            return GridRLError(f"{place}: {cause.removesuffix('.')}. The line is: {frame.line}")
    return GridRLError(f"{otherwise}: {cause}")


def _place_of(function: Callable[..., object], file: OwnFile) -> str:
    """Where a function is declared."""
    declared = inspect.unwrap(function)
    if inspect.isfunction(declared) and declared.__code__.co_filename == str(file.path):
        return file.at(declared.__code__.co_firstlineno)
    return file.path.name
