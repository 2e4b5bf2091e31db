"""The course, read from lessons.toml."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gridrl.ui.session.learners import SHARED, Chosen
from gridrl.ui.session.settings import Settings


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
        settings = Settings.fresh(self.preset)
        settings.lesson, settings.world = self.name, settings.world.replace(**self.rules)
        view = settings.view(self.page)
        shared = self.training if self.entries else {}
        settings.plain[self.page] = type(view)(**view.plain | self.view | shared)
        if self.entries:
            settings.learners.entries = list(map(Chosen.read, self.entries))
            # Its own page opens on the last entry, for a closer look.
            last = Chosen.read(
                {name: settings.compare.plain[name] for name in SHARED} | self.entries[-1]
            )
            settings.learners.plain[last.learner.family] = last
        elif self.training:
            settings.learners.plain[self.page] = Chosen.read(self.training, self.page)
        return settings


_COURSE = tomllib.loads((Path(__file__).parent / "lessons.toml").read_text(encoding="utf-8"))
LESSONS = {name: Lesson(name, **fields) for name, fields in _COURSE.items()}
