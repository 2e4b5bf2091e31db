"""An attribute that is worked out when it is first read."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class lazy(Generic[T]):
    """Like `functools.cached_property`, but with no lock, so two threads may both do the work.

    On Python 3.11, `cached_property` has one lock for all instances. A visitor who held the lock
    while waiting in the server's queue would block the visitors ahead, and nobody would move again.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute
        self.__doc__ = compute.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        # From now on Python finds the value on the instance, and does not call this method.
        return vars(instance).setdefault(self.name, self.compute(instance))
