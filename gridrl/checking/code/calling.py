"""Calling a student's function: quietly, with the same luck each time, and never for ever."""

import inspect
import io
import linecache
import random
import sys
import sysconfig
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

from gridrl.checking.code.environment import MOST_STEPS, Endless, RecordingEnv, TooLong
from gridrl.checking.code.report import CodeReport, unsure, wrong

MOST_LINES = 2_000_000  # of the student's code, with no step of the environment between them
_LIBRARIES = (
    str(Path(__file__).parents[2]),  # gridrl
    sysconfig.get_path("stdlib"),
    sysconfig.get_path("purelib"),
    "<frozen",
)


class Outcome(NamedTuple):
    returned: object = None
    failure: CodeReport | None = None  # if the function did not return
    has_raised: bool = False
    lines: int = 0  # how far it got


@cache
def is_library(filename: str) -> bool:
    return filename.startswith(_LIBRARIES) or "site-packages" in filename


class _LineCounter:
    """Counts lines and not seconds, so that the verdict is the same on every machine."""

    def __init__(self, env: RecordingEnv) -> None:
        self._env = env
        self._steps = 0
        self._limit = MOST_LINES
        self.lines = 0

    def on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        return None if is_library(frame.f_code.co_filename) else self._on_line

    def _on_line(self, frame: FrameType, event: str, argument: object) -> Any:
        self.lines += 1
        if self.lines > self._limit:
            if self._env.steps == self._steps:
                raise Endless
            self._steps = self._env.steps
            self._limit = self.lines + MOST_LINES
        return self._on_line


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Seeds Python's and NumPy's random numbers, and afterwards puts them back as they were."""
    python_state = random.getstate()
    numpy_state = np.random.get_state()
    random.seed(seed)
    np.random.seed(seed)
    # A generator that is made with no seed takes its entropy from this function.
    entropy = patch("numpy.random.bit_generator.randbits", random.Random(seed).getrandbits)
    try:
        with entropy:
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


@contextmanager
def _quiet() -> Iterator[None]:
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def call(
    function: Callable[..., object], arguments: inspect.BoundArguments, env: RecordingEnv, seed: int
) -> Outcome:
    counter = _LineCounter(env)
    debugger = sys.gettrace()
    with _seeded(seed), _quiet():
        try:
            sys.settrace(counter.on_call)
            return Outcome(function(*arguments.args, **arguments.kwargs))
        except Endless as stop:
            return Outcome(failure=_endless(stop, env))
        except TooLong:
            why = f"It was stopped after {MOST_STEPS:,} steps. Have it take its number of episodes."
            return Outcome(failure=unsure(why))
        except (Exception, SystemExit) as error:
            return Outcome(failure=_raised(error), has_raised=True, lines=counter.lines)
        finally:
            sys.settrace(debugger)


def _own_frames(error: BaseException) -> list[traceback.FrameSummary]:
    frames = traceback.extract_tb(error.__traceback__)
    return [frame for frame in frames if not is_library(frame.filename)]


def _where(error: BaseException) -> list[str]:
    """The last line of the student's code that was reached."""
    frames = _own_frames(error)
    if not frames:
        return []
    last = frames[-1]
    return [f"It was at line {last.lineno}, in {last.name}:", f"    {last.line}".rstrip()]


def _raised(error: BaseException) -> CodeReport:
    report = wrong(f"It raised {type(error).__name__}: {error}", mistake="raises")
    lines = _where(error)
    if "cannot reshape" in str(error):
        lines.append("The test worlds are not square, so reshape the table outside the function.")
    return report.with_lines(lines)


def _endless(stop: Endless, env: RecordingEnv) -> CodeReport:
    if env.steps_past_the_end > 1:
        why = "It goes on stepping after the episode has ended. Leave the loop once terminated."
        return wrong(why, mistake="endless").with_lines(_where(stop))
    ran = f"It was stopped after running {MOST_LINES:,} lines"
    if not _has_while(stop):  # a for loop would have ended, given time
        return unsure(
            f"{ran}. See that its test for stopping can be met. If it is meant to run so long, "
            "have it take its number of sweeps, as max_iterations."
        )
    why = f"{ran}, so it seems never to stop. See that its loop's condition can change."
    return wrong(why, mistake="endless").with_lines(_where(stop))


def _has_while(stop: Endless) -> bool:
    """True also if the source cannot be read."""
    sources = []
    for frame, _ in traceback.walk_tb(stop.__traceback__):
        code = frame.f_code
        if not is_library(code.co_filename):
            numbers = {line for _, _, line in code.co_lines() if line}
            sources += [linecache.getline(code.co_filename, line) for line in numbers]
    return not any(sources) or any("while" in line for line in sources)
