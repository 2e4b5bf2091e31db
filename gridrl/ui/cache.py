"""The app's one cache, shared by all visitors and bounded in bytes."""

from collections.abc import Callable
from functools import wraps
from hashlib import sha256
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import streamlit as st

P = ParamSpec("P")
T = TypeVar("T")

# Streamlit's key covers only the cached function's own source, not the algorithms that it calls.
_SOURCE = sha256(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
).hexdigest()


@st.cache_data(max_size="64MiB", max_entries=4000, show_spinner=False)
def _remembered(key: str, _work: Callable[[], Any]) -> Any:
    return _work()


def cached(function: Callable[P, T]) -> Callable[P, T]:
    """For functions of worlds and plain values, whose `repr` is complete and so can be the key."""

    @wraps(function)
    def lookup(*args: P.args, **kwargs: P.kwargs) -> T:
        key = repr((_SOURCE, function.__module__, function.__qualname__, args, kwargs))
        return _remembered(key, lambda: function(*args, **kwargs))

    return lookup
