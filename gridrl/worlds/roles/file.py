"""A world as it is written down."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from gridrl.errors import GridRLError, quote
from gridrl.worlds.names import State

FILE_VERSION = 1


class WorldFile(ABC):
    @property
    @abstractmethod
    def written(self) -> object:
        """Stands for the map or the table. A change of rules leaves this equal."""

    @property
    @abstractmethod
    def row_count(self) -> int:
        """How many outcomes the file lists."""

    @abstractmethod
    def as_text(self, most_rows: int) -> str:
        """The map or the table, or nothing if it has more rows than this."""

    @abstractmethod
    def sketch(self, agent: State) -> str:
        """Where the agent is, as lines of text."""


def check_version(version: object) -> None:
    if version != FILE_VERSION:
        raise GridRLError(
            f"The world file has version {quote(version)}, and this gridrl reads version "
            f"{FILE_VERSION}. Upgrade gridrl to open it."
        )


def check_fields(given: Iterable[str], fields: Sequence[str]) -> None:
    for name in given:
        if name not in fields:
            raise GridRLError(f"A world has no field {quote(name)}. Use: {', '.join(fields)}.")
