"""The app's one cache, shared by all visitors and bounded in bytes."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, wraps
from hashlib import sha256
from pathlib import Path
from typing import Any, Generic, NoReturn, ParamSpec, TypeVar

import streamlit as st

from gridrl.worlds.base import AnyWorld

P = ParamSpec("P")
T = TypeVar("T")


@st.cache_data(max_size="20MiB", max_entries=4000, show_spinner=False)
def remembered(key: str, _work: Callable[[], object]) -> Any:
    """What is cached under this key, or else the result of the work, which is then cached.

    The work must never wait for a turn. Other visitors wait for this key, and keep their turns
    while they do. The underscore tells Streamlit that the work is no part of the key.
    """
    return _work()


def cached(function: Callable[P, T]) -> Callable[P, T]:
    @wraps(function)
    def lookup(*args: P.args, **kwargs: P.kwargs) -> T:
        key = key_of(function, args, kwargs)
        return remembered(key, lambda: function(*args, **kwargs))

    return lookup


def peek(key: str) -> Any:
    """What is cached under this key, or None."""
    try:
        return remembered(key, _raise_missing)
    except KeyError:
        return None


def store(key: str, value: object) -> None:
    remembered.clear(key, _raise_missing)
    remembered(key, lambda: value)


def _raise_missing() -> NoReturn:
    raise KeyError


@dataclass(frozen=True)
class Ready(Generic[T]):
    """A job's result, which may be partial. A key holds the extent in place of the result."""

    result: T
    extent: int  # how far the job had got


def key_of(function: Callable[..., object], *arguments: object) -> str:
    """Only worlds and JSON's plain values can be in a key, so no argument is ever left out."""
    call = (_source_digest(), function.__module__, function.__qualname__, arguments)
    text = json.dumps(call, default=_as_plain_value)
    digest = sha256(text.encode()).hexdigest()
    return f"{digest}-{function.__name__}"


def function_name_in(key: str) -> str:
    _digest, _, name = key.partition("-")
    return name


def _as_plain_value(value: object) -> object:
    if isinstance(value, Ready):
        return value.extent
    if isinstance(value, AnyWorld):
        world = value
        return world.fingerprint, world.names.scheme
    raise TypeError(f"A {type(value).__name__} cannot be part of a cache key.")


@cache
def _source_digest() -> str:
    """Streamlit's key covers only the cached function's own source, not the code that it calls."""
    package = Path(__file__).parents[2]
    sources = [path.read_bytes() for path in sorted(package.rglob("*.py"))]
    return sha256(b"".join(sources)).hexdigest()
