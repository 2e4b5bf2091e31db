"""How α and ε change during a run. A schedule is a number, or a few words that a link can hold."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from gridrl.errors import GridRLError
from gridrl.parameters import Number

_NUMBER = r"((?:\d*\.)?\d+(?:e-?\d+)?)"
_BY_COUNT = re.compile(rf"n\^-{_NUMBER}")
_BY_EPISODE = re.compile(rf"{_NUMBER}to{_NUMBER},(power|rate){_NUMBER}")
MAX_POWER = 100


class Schedule(NamedTuple):
    """One of these kinds, where x is the share of the run still to come:

    constant   start
    count      n^−speed, where n counts one estimate's updates for α, and episodes for ε
    power      end + (start − end) x^speed
    rate       start × speed^episode, but never below end
    """

    kind: str
    start: float = 1.0
    end: float = 0.0
    speed: float = 0.0

    @classmethod
    def of(cls, value: float | str) -> "Schedule":
        if not isinstance(value, str):
            return cls("constant", value)
        text = "".join(value.lower().split()).replace("−", "-").replace("**", "^")
        if text == "1/n":
            return cls("count", speed=1.0)
        if found := _BY_COUNT.fullmatch(text):
            return cls("count", speed=float(found[1]))
        if found := _BY_EPISODE.fullmatch(text):
            start, end, kind, speed = found.groups()
            return cls(kind, float(start), float(end), float(speed))
        raise GridRLError(f"{value!r} is not a schedule.")

    @property
    def setting(self) -> float | str:
        """The schedule as it is written in a call or a link."""
        if self.kind == "constant":
            return self.start
        if self.kind == "count":
            return "1/n" if self.speed == 1 else f"n^-{self.speed:.12g}"
        return f"{self.start:.12g} to {self.end:.12g}, {self.kind} {self.speed:.12g}"

    @property
    def by_episode(self) -> bool:
        return self.kind in ("power", "rate")

    @property
    def is_in_range(self) -> bool:
        fastest = MAX_POWER if self.kind == "power" else 1
        return self.start <= 1 and self.end <= 1 and self.speed <= fastest

    def at(self, episode: int, progress: float) -> float:
        """The value in an episode, counted from 0. Progress goes from 0 to 1 over the run."""
        kind, start, end, speed = self
        if kind == "power":
            return end + (start - end) * (1 - progress) ** speed
        if kind == "rate":
            return max(end, start * speed**episode)
        if kind == "count":
            return (episode + 1) ** -speed
        return start


@dataclass(frozen=True)
class Rate(Number):
    """A setting from 0 to 1 that may follow a schedule. None stands for its default."""

    counts: str = "update"  # what the n of "1/n" counts

    def check(self, value: object) -> Any:
        if value is None:
            return self.default
        with suppress(GridRLError):  # the refusal below names both forms
            written = value if isinstance(value, str) else super().check(value)
            schedule = Schedule.of(written)
            if schedule.is_in_range:
                return schedule.setting
        raise self.refuse(
            value,
            'a number from 0 to 1, or a schedule such as "1/n", "n^-0.7", '
            '"1 to 0.05, power 3" or "1 to 0.05, rate 0.99"',
        )

    def describe(self, value: float | str | None) -> str:
        if not isinstance(value, str):
            return super().describe(value)
        kind, start, end, speed = Schedule.of(value)
        if kind == "count":
            return f"{self.symbol} 1/n" if speed == 1 else f"{self.symbol} decays as 1/n^{speed:g}"
        return f"{self.symbol} from {start:g} to {end:g} ({kind} {speed:g})"

    def milestones(self, schedule: Schedule) -> str:
        """A schedule in words: three of the values that it passes through."""
        if schedule.kind == "power":
            first, middle, last = (schedule.at(0, progress) for progress in (0, 0.5, 1))
            return f"{first:.3g} at first, {middle:.2g} halfway, {last:.3g} at the end of the run"
        first, middle, last = (schedule.at(n - 1, 0) for n in (1, 10, 100))
        unit = "episode" if schedule.by_episode else self.counts
        return f"{first:.3g} at first, {middle:.2g} by the 10th {unit}, {last:.2g} by the 100th"
