"""The learners that a visitor has chosen: one for each learning page, and Compare's entries."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import count
from typing import Any

from gridrl.algorithms import LEARNERS
from gridrl.declaring import AGENT_SETTINGS, Learner
from gridrl.errors import GridRLError, quote
from gridrl.parameters import Choice, Parameter
from gridrl.settings.section import Checked, Section, Setting, for_app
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
    def suited(cls, algorithm: str, preset: str | None) -> "Chosen":
        return cls.of(algorithm, **_suited(algorithm, preset))

    @classmethod
    def read(cls, content: Mapping[str, Any], family: str | None = None) -> "Chosen":
        algorithm = algorithm_choice(family).check(content.get("algorithm"))
        own = learner_parameters(algorithm)
        given = {name: parameter.default for name, parameter in own.items()}
        for name in content.keys() - {"algorithm"}:
            value = content[name]
            given[name] = own[name].check(value) if name in own else _check_kept(name, value)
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

    def changes(self, preset: str | None) -> dict[str, Any]:
        """The settings that differ from those that its algorithm comes with on this preset."""
        usual = Chosen.suited(self.algorithm, preset).given.items()
        return {name: value for name, value in self.given.items() if (name, value) not in usual}

    def switch(self, algorithm: str, preset: str | None = None) -> None:
        """Another algorithm as it comes on this preset, with the visitor's changes."""
        changes = self.changes(preset)
        if LEARNERS[algorithm].learns_policy != self.learner.learns_policy:
            changes.pop("alpha", None)  # a step size for values does not suit preferences
        given = _suited(algorithm, preset) | changes
        for name, parameter in learner_parameters(self.algorithm).items():
            if name in changes and changes[name] == parameter.default:
                del given[name]  # one algorithm's default gives way to the other's
        for name, parameter in learner_parameters(algorithm).items():
            try:
                parameter.check(given.get(name, parameter.default))
            except GridRLError:  # outside the new algorithm's range, so its default applies
                del given[name]
        self.algorithm, self.given = algorithm, Chosen.of(algorithm, **given).given

    def to_dict(self) -> dict[str, Any]:
        return self.given | {"algorithm": self.algorithm}


def _check_kept(name: str, value: Any) -> Any:
    """A setting that is kept for another algorithm. Their ranges differ, and any one will do."""
    owners = [own for own in map(learner_parameters, LEARNERS) if name in own]
    if not owners:
        raise GridRLError(f"There is no setting {quote(name)}.")
    for own in owners[1:]:
        with suppress(GridRLError):
            return own[name].check(value)
    return owners[0][name].check(value)


def _read_entries(entries: Any) -> list[Chosen]:
    if not 1 <= len(entries) <= MAX_ENTRIES:
        raise GridRLError(f"Compare takes 1 to {MAX_ENTRIES} entries.")
    return list(map(Chosen.read, entries))


def _suited(algorithm: str, preset: str | None) -> dict[str, Any]:
    """The settings that a preset gives an algorithm."""
    if preset is None:
        return {}
    source, learner = PRESETS[preset], LEARNERS[algorithm]
    training = dict(source.training)
    same_task = learner.predicts == LEARNERS[source.learners[0]].predicts
    if learner.family != "td" or learner.learns_policy or not same_task:
        training.pop("alpha", None)
        training.pop("epsilon", None)
    return training | dict(source.exceptions.get(algorithm, {}))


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

    def episodes_needed(self, preset: str | None, usual: int) -> int:
        """The most that this preset gives any entry, as Compare runs them all for as long."""
        return max(_suited(item.algorithm, preset).get("episodes", usual) for item in self.entries)

    @classmethod
    def suited_to(cls, preset: str) -> "Learners":
        def suited(algorithm: str) -> dict[str, Any]:
            return Chosen.suited(algorithm, preset).to_dict()

        pages = {page: suited(_opening(page, preset)) for page in _CONTROLLING}
        entries = PRESETS[preset].entries or [{"algorithm": n} for n in PRESETS[preset].learners]
        return cls(**pages, entries=[suited(entry["algorithm"]) | dict(entry) for entry in entries])

    def carried_over(self, old: str | None, new: str) -> "Learners":
        """The new preset's settings, keeping the algorithms and entries that the visitor chose."""
        usual, suited = self.suited_to(old or PRESET.default), self.suited_to(new)
        general = {parameter.name for parameter in AGENT_SETTINGS}
        for page in _CONTROLLING:
            mine = self.on(page)
            if mine.algorithm != usual.on(page).algorithm:
                own = {n: value for n, value in mine.changes(old).items() if n not in general}
                given = own | _suited(mine.algorithm, new)
                suited.plain[page] = Chosen.of(mine.algorithm, **given)
        if self.entries != usual.entries:
            suited.entries = [
                Chosen.of(entry.algorithm, **_suited(entry.algorithm, new) | entry.changes(old))
                for entry in self.entries
            ]
        return suited
