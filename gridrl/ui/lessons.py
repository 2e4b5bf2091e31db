"""The course, read from lessons.toml."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gridrl.algorithms import LEARNERS
from gridrl.ui.settings import Settings, entry, fresh


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    page: str
    preset: str
    attempt: str
    look_for: str
    why: str
    rules: dict[str, Any] = field(default_factory=dict)  # changes to the preset's world
    view: dict[str, Any] = field(default_factory=dict)  # the page's own settings
    training: dict[str, Any] = field(default_factory=dict)  # the learner, or what entries share
    entries: list[dict[str, Any]] = field(default_factory=list)

    def settings(self) -> Settings:
        settings = fresh(self.preset)
        settings["lesson"] = self.name
        settings["world"] = settings["world"].replace(**self.rules)
        settings[self.page] |= self.view
        if self.entries:
            settings["training"]["shared"] |= self.training
            settings["training"]["entries"] = [entry(e["algorithm"], **e) for e in self.entries]
            last = settings["training"]["shared"] | self.entries[-1]
            # Its own page opens on the last entry, for a closer look.
            settings["training"][LEARNERS[last["algorithm"]].family] = entry(
                last["algorithm"], **last
            )
        elif self.training:
            settings["training"][self.page] = entry(self.training["algorithm"], **self.training)
        return settings


_COURSE = tomllib.loads((Path(__file__).parent / "lessons.toml").read_text(encoding="utf-8"))
LESSONS = {name: Lesson(name, **fields) for name, fields in _COURSE.items()}
