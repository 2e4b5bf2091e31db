"""The learners that a visitor has chosen: one for each learning page, and Compare's entries."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import count

from gridrl.algorithms import LEARNERS
from gridrl.declaring import AGENT_SETTINGS, EPISODES, Learner
from gridrl.errors import GridRLError, errors_at, quote
from gridrl.experiments.own_learners import DECLARED_IN, menu_title
from gridrl.parameters import Choice, Parameter, Values
from gridrl.settings.section import Checked, Section, Setting, for_app
from gridrl.worlds.presets import PRESET, PRESETS

MAX_ENTRIES = 6
SHARED = ("episodes", "total_steps", "max_steps", "seed")  # Compare sets these for all its entries
# Each learning page's usual algorithm, for control and for prediction.
_CONTROLLING = {"monte_carlo": "mc_control", "td": "q_learning"}
_PREDICTING = {"monte_carlo": "mc_prediction", "td": "td_prediction"}
# These learn little from an episode, so Compare gives them as many as their own page does.
_SLOW = ("mc_exploring_starts", "mc_off_policy", "reinforce", "actor_critic")
_serials = count()


@cache
def learner_parameters(algorithm: str) -> dict[str, Parameter]:
    return {name: for_app(parameter) for name, parameter in LEARNERS[algorithm].parameters.items()}


def algorithm_choice(family: str | None = None) -> Choice:
    """A family's algorithms, or all of them. The predicting ones come first."""
    offered = [learner for learner in LEARNERS.values() if family in (None, learner.family)]
    offered.sort(key=lambda learner: not learner.predicts)
    titles = {learner.name: menu_title(learner) for learner in offered}
    return Choice("algorithm", label="Algorithm", default=offered[0].name, options=titles)


@dataclass
class Chosen:
    """An algorithm and its settings.

    `given` also keeps the settings of algorithms that were chosen before, in case they come back.
    """

    algorithm: str
    given: Values
    serial: int = field(default_factory=lambda: next(_serials), compare=False)  # for widget keys

    @classmethod
    def of(cls, algorithm: str, /, **settings: object) -> "Chosen":
        return cls.read(settings | {"algorithm": algorithm})

    @classmethod
    def suited(cls, algorithm: str, preset: str | None) -> "Chosen":
        """The algorithm as it comes on this preset."""
        return cls.of(algorithm, **_suited(algorithm, preset))

    @classmethod
    def read(cls, content: Mapping[str, object], family: str | None = None) -> "Chosen":
        named = content.get("algorithm")
        if isinstance(named, str) and named not in LEARNERS:
            raise _lacking(named, family)
        algorithm = algorithm_choice(family).check(named)
        own = learner_parameters(algorithm)
        given = {name: parameter.default for name, parameter in own.items()}
        with _naming_its_file(algorithm):
            for name, value in content.items():
                if name in own:
                    given[name] = own[name].check(value)
                elif name != "algorithm":
                    given[name] = _check_kept(name, value)
        return cls(algorithm, given)

    @property
    def learner(self) -> Learner:
        return LEARNERS[self.algorithm]

    @property
    def settings(self) -> Values:
        settings = {name: self.given[name] for name in learner_parameters(self.algorithm)}
        if settings["total_steps"]:  # the steps end the run, so allow every episode that could fit
            settings["episodes"] = settings["total_steps"]
        return settings

    @property
    def entry(self) -> Values:
        """The algorithm and its own settings, as an entry of `compare`."""
        own = {name: value for name, value in self.settings.items() if name not in SHARED}
        return {"algorithm": self.algorithm} | own

    def changes(self, preset: str | None) -> Values:
        """The settings that differ from how the algorithm comes on this preset."""
        usual = Chosen.suited(self.algorithm, preset).given.items()
        return {name: value for name, value in self.given.items() if (name, value) not in usual}

    def switch(self, algorithm: str, preset: str | None = None) -> None:
        """Another algorithm as it comes on this preset, with the visitor's changes."""
        changes = self.changes(preset)
        # A link that kept a user's own setting would not open without their file.
        changes = {name: value for name, value in changes.items() if _is_built_in(name)}
        if LEARNERS[algorithm].learns_policy != self.learner.learns_policy:
            changes.pop("alpha", None)  # a step size for values does not suit preferences
        given = _suited(algorithm, preset) | changes
        for name, parameter in learner_parameters(self.algorithm).items():
            if name in changes and changes[name] == parameter.default:
                del given[name]  # the old algorithm's default gives way to the new one's
        for name, parameter in learner_parameters(algorithm).items():
            try:
                parameter.check(given.get(name, parameter.default))
            except GridRLError:  # outside the new algorithm's range, so its default applies
                del given[name]
        self.given = Chosen.of(algorithm, **given).given
        self.algorithm = algorithm

    def to_dict(self) -> Values:
        return self.given | {"algorithm": self.algorithm}


def _is_built_in(setting: str) -> bool:
    ours = LEARNERS.keys() - DECLARED_IN.keys()
    return any(setting in learner_parameters(algorithm) for algorithm in ours)


def _naming_its_file(algorithm: str) -> AbstractContextManager[None]:
    """A user's learner may have been edited since its settings were saved."""
    if algorithm not in DECLARED_IN:
        return nullcontext()
    return errors_at(f"{algorithm}, as {DECLARED_IN[algorithm].path.name} now declares it")


def _lacking(name: str, family: str | None) -> GridRLError:
    offered = ", ".join(algorithm_choice(family).options)
    return GridRLError(
        f"This gridrl has no algorithm {quote(name)}. If it is someone's own, start gridrl with "
        f"the file that declares it: gridrl --with FILE.py. Otherwise use one of {offered}."
    )


def _check_kept(name: str, value: object) -> object:
    """A setting that is kept for other algorithms. It need only be in range for one of them."""
    forms = [own[name] for own in map(learner_parameters, LEARNERS) if name in own]
    if not forms:
        raise GridRLError(f"There is no setting {quote(name)}.")
    first, *others = forms
    for parameter in others:
        with suppress(GridRLError):
            return parameter.check(value)
    return first.check(value)  # if this refuses the value too, its message is the one shown


def _read_entries(entries: Sequence[Values]) -> list[Chosen]:
    if not 1 <= len(entries) <= MAX_ENTRIES:
        raise GridRLError(f"Compare takes 1 to {MAX_ENTRIES} entries.")
    return list(map(Chosen.read, entries))


def _suited(algorithm: str, preset: str | None) -> Values:
    """The settings that a preset gives an algorithm."""
    if preset is None:
        return {}
    source = PRESETS[preset]
    learner = LEARNERS[algorithm]
    training = dict(source.training)
    same_task = learner.predicts == LEARNERS[source.learners[0]].predicts
    # A preset's α and ε suit TD learners of values, on the task that the preset is about.
    if learner.family != "td" or learner.learns_policy or not same_task:
        training.pop("alpha", None)
        training.pop("epsilon", None)
    return training | dict(source.exceptions.get(algorithm, {}))


def _opening(family: str, preset: str) -> str:
    """A page's usual algorithm, unless the preset is about other algorithms of that page."""
    names = PRESETS[preset].learners
    is_about_prediction = LEARNERS[names[0]].predicts
    usual = _PREDICTING[family] if is_about_prediction else _CONTROLLING[family]
    in_family = [name for name in names if LEARNERS[name].family == family]
    if in_family and usual not in in_family:
        return in_family[-1]
    return usual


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
        """The most that this preset gives any entry, as Compare runs all entries equally long."""
        needs = []
        for entry in self.entries:
            otherwise = EPISODES.default if entry.algorithm in _SLOW else usual
            needs.append(_suited(entry.algorithm, preset).get("episodes", otherwise))
        return max(needs)

    def shared_cap(self, preset: str | None) -> int | None:
        """The preset's step cap, or None if an entry is better off with its algorithm's own."""
        caps = [_suited(entry.algorithm, preset).get("max_steps") for entry in self.entries]
        if preset is None or None in caps:
            return None
        return PRESETS[preset].training.get("max_steps")

    @classmethod
    def suited_to(cls, preset: str) -> "Learners":
        def suited(algorithm: str) -> Values:
            return Chosen.suited(algorithm, preset).to_dict()

        source = PRESETS[preset]
        entries = source.entries or [{"algorithm": name} for name in source.learners]
        return cls(
            monte_carlo=suited(_opening("monte_carlo", preset)),
            td=suited(_opening("td", preset)),
            entries=[suited(entry["algorithm"]) | dict(entry) for entry in entries],
        )

    def carried_over(self, old: str | None, new: str) -> "Learners":
        """The new preset's settings, keeping the algorithms and entries that the visitor chose."""
        usual = self.suited_to(old or PRESET.default)
        carried = self.suited_to(new)
        for page in ("monte_carlo", "td"):
            chosen = self.on(page)
            if chosen.algorithm != usual.on(page).algorithm:
                given = _own_changes(chosen, old) | _suited(chosen.algorithm, new)
                carried.plain[page] = Chosen.of(chosen.algorithm, **given)
        if self._has_own_entries(old):
            carried.entries = []
            for entry in self.entries:
                given = _suited(entry.algorithm, new) | entry.changes(old)
                carried.entries.append(Chosen.of(entry.algorithm, **given))
        return carried

    def _has_own_entries(self, preset: str | None) -> bool:
        """A world of the visitor's own keeps the entries of whichever preset came before it."""
        presets = [preset] if preset else PRESETS
        return all(self.entries != self.suited_to(name).entries for name in presets)


def _own_changes(chosen: Chosen, preset: str | None) -> Values:
    """The visitor's changes, apart from those to the settings that every agent has."""
    general = {parameter.name for parameter in AGENT_SETTINGS}
    return {name: value for name, value in chosen.changes(preset).items() if name not in general}
