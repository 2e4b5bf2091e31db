"""The learners that a visitor has chosen: one for each learning page, and Compare's entries."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import count
from typing import Any

from gridrl.algorithms import LEARNERS
from gridrl.declaring import AGENT_SETTINGS, Learner
from gridrl.errors import GridRLError, quote
from gridrl.parameters import Choice, Parameter
from gridrl.ui.session.section import Checked, Section, Setting, for_app
from gridrl.worlds.features import TABLE
from gridrl.worlds.presets import PRESET, PRESETS

MAX_ENTRIES = 6
SHARED = ("episodes", "total_steps", "max_steps", "seed")  # Compare sets these for all its entries
_CONTROLLING = {"monte_carlo": "mc_control", "td": "q_learning"}
_PREDICTING = {"monte_carlo": "mc_prediction", "td": "td_prediction"}
_serials = count()


@cache
def learner_parameters(algorithm: str) -> dict[str, Parameter]:
    return {name: for_app(parameter) for name, parameter in LEARNERS[algorithm].parameters.items()}


@cache
def algorithm_choice(family: str | None = None) -> Choice:
    """Grouped: those that predict, and then those that control."""
    offered = [learner for learner in LEARNERS.values() if family in (None, learner.family)]
    offered.sort(key=lambda learner: not learner.predicts)
    titles = {
        learner.name: ("Prediction · " if learner.predicts else "Control · ")
        + learner.title.removesuffix(" prediction")
        for learner in offered
    }
    return Choice("algorithm", label="Algorithm", default=offered[0].name, options=titles)


@dataclass
class Chosen:
    """An algorithm and its settings. Other algorithms' are kept, for when the choice goes back."""

    algorithm: str
    given: dict[str, Any]
    serial: int = field(default_factory=lambda: next(_serials), compare=False)  # for widget keys

    @classmethod
    def of(cls, algorithm: str, /, **settings: Any) -> "Chosen":
        return cls.read(settings | {"algorithm": algorithm})

    @classmethod
    def read(cls, content: Mapping[str, Any], family: str | None = None) -> "Chosen":
        algorithm = algorithm_choice(family).check(content.get("algorithm"))
        own = learner_parameters(algorithm)
        known = {
            name: p for other in LEARNERS for name, p in learner_parameters(other).items()
        } | own
        given = {name: parameter.default for name, parameter in own.items()}
        for name in content.keys() - {"algorithm"}:
            if name not in known:
                raise GridRLError(f"There is no setting {quote(name)}.")
            given[name] = known[name].check(content[name])
        return cls(algorithm, given)

    @property
    def learner(self) -> Learner:
        return LEARNERS[self.algorithm]

    @property
    def settings(self) -> dict[str, Any]:
        settings = {name: self.given[name] for name in learner_parameters(self.algorithm)}
        if settings["total_steps"]:  # it replaces the episodes, so as many as could ever fit
            settings["episodes"] = settings["total_steps"]
        return settings

    @property
    def entry(self) -> dict[str, Any]:
        """As `compare` takes it."""
        own = {name: value for name, value in self.settings.items() if name not in SHARED}
        return {"algorithm": self.algorithm} | own

    def switch(self, algorithm: str) -> None:
        """Another algorithm, with the settings that were changed from their defaults."""
        usual = {name: p.default for name, p in learner_parameters(self.algorithm).items()}
        changed = {
            n: value for n, value in self.given.items() if n not in usual or value != usual[n]
        }
        if LEARNERS[algorithm].learns_policy != self.learner.learns_policy:
            changed.pop("alpha", None)  # a step size for values does not suit preferences
        self.algorithm, self.given = algorithm, Chosen.of(algorithm, **changed).given

    def to_dict(self) -> dict[str, Any]:
        return self.given | {"algorithm": self.algorithm}


def _read_entries(entries: Any) -> list[Chosen]:
    if not 1 <= len(entries) <= MAX_ENTRIES:
        raise GridRLError(f"Compare takes 1 to {MAX_ENTRIES} entries.")
    return list(map(Chosen.read, entries))


def _suited(algorithm: str, preset: str, own: Mapping[str, Any]) -> dict[str, Any]:
    """An algorithm with a preset's settings over its own. A preset's α is meant for values."""
    training = dict(PRESETS[preset].training)
    if LEARNERS[algorithm].learns_policy:
        training.pop("alpha", None)
    return {"algorithm": algorithm, **own, **training}


def _opening(family: str, preset: str) -> str:
    """A page's usual algorithm, unless the preset is about others of its family."""
    names = PRESETS[preset].learners
    usual = (_PREDICTING if LEARNERS[names[0]].predicts else _CONTROLLING)[family]
    named = [name for name in names if LEARNERS[name].family == family]
    return named[-1] if named and usual not in named else usual


def _on_page(family: str) -> Parameter:
    algorithm = _CONTROLLING[family]
    return Checked("", default={"algorithm": algorithm}, read=partial(Chosen.read, family=family))


class Learners(Section):
    monte_carlo = Setting[Chosen](_on_page("monte_carlo"))
    td = Setting[Chosen](_on_page("td"))
    entries = Setting[list[Chosen]](
        Checked("", default=[{"algorithm": "sarsa"}], read=_read_entries)
    )

    def on(self, page: str) -> Chosen:
        return self.monte_carlo if page == "monte_carlo" else self.td

    @classmethod
    def suited_to(cls, preset: str) -> "Learners":
        pages = {page: _suited(_opening(page, preset), preset, {}) for page in _CONTROLLING}
        entries = [_suited(name, preset, {}) for name in PRESETS[preset].learners]
        return cls(**pages, entries=entries)

    def carried_over(self, old: str | None, new: str) -> "Learners":
        """The new preset's settings, keeping the algorithms and entries that the visitor chose."""
        old = old or PRESET.default
        usual, suited, left = self.suited_to(old), self.suited_to(new), PRESETS[old].training
        general = {parameter.name for parameter in AGENT_SETTINGS}
        for page in _CONTROLLING:
            mine = self.on(page)
            if mine.algorithm != usual.on(page).algorithm:
                own = {
                    name: value
                    for name, value in mine.settings.items()
                    if name not in general and value != left.get(name)
                }
                suited.plain[page] = Chosen.read(_suited(mine.algorithm, new, own))
        if self.entries != usual.entries:
            suited.entries = deepcopy(self.entries)
            for entry in suited.entries:  # features that came with a preset leave with it
                if entry.given.get("features") == left.get("features", TABLE):
                    entry.given["features"] = PRESETS[new].training.get("features", TABLE)
        return suited
