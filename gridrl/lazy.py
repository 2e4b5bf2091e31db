"""An attribute that is worked out when it is first read."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class lazy(Generic[T]):
    """Like `functools.cached_property`, but with no lock, so two threads may both do the work.

    On Python 3.11 that has one lock for all instances. A visitor who held it while waiting in the
    server's queue would block those at the front of the queue, and nobody would move again.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        # The instance's own attribute hides this one from now on.
        return vars(instance).setdefault(self.name, self.compute(instance))
