"""The app's one cache, shared by all visitors and bounded in bytes."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, wraps
from hashlib import sha256
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

import streamlit as st

from gridrl.worlds.base import AnyWorld

P = ParamSpec("P")
T = TypeVar("T")


@st.cache_data(max_size="20MiB", max_entries=4000, show_spinner=False)
def remembered(key: str, _work: Callable[[], Any]) -> Any:
    """The work must never wait for a turn: others wait for this key, and keep their turns."""
    return _work()


@cache
def _source_digest() -> str:
    """Streamlit's key covers only the cached function's own source, not the code that it calls."""
    files = sorted(Path(__file__).parents[2].rglob("*.py"))
    return sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


@dataclass(frozen=True)
class Ready(Generic[T]):
    """A job's result, which may be partial. In a key, how far the job had got stands for it."""

    result: T
    extent: int


def key_of(function: Callable[..., Any], *arguments: Any) -> str:
    """Only worlds and JSON's plain values can be in a key, so nothing is ever left out of one."""

    def plain(value: object) -> Any:
        if isinstance(value, Ready):
            return value.extent
        if isinstance(value, AnyWorld):
            return value.fingerprint, getattr(value, "naming", None)
        raise TypeError(f"A {type(value).__name__} cannot be part of a cache key.")

    call = _source_digest(), function.__module__, function.__qualname__, arguments
    return f"{sha256(json.dumps(call, default=plain).encode()).hexdigest()}-{function.__name__}"


def cached(function: Callable[P, T]) -> Callable[P, T]:
    @wraps(function)
    def lookup(*args: P.args, **kwargs: P.kwargs) -> T:
        return remembered(key_of(function, args, kwargs), lambda: function(*args, **kwargs))

    return lookup


def _missing() -> None:
    raise KeyError


def peek(key: str) -> Any:
    """What is cached under this key, or None."""
    with suppress(KeyError):
        return remembered(key, _missing)


def store(key: str, value: Any) -> None:
    remembered.clear(key, _missing)
    remembered(key, lambda: value)
