"""The ways in which a right learner may have learned, as its parameters leave some things open."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from gridrl.checking.code.probes import N_ACTIONS
from gridrl.checking.code.student import Student
from gridrl.parameters import Values

# No slip turns one of these into another: α is not 1 − α, nor γ, nor γ².
ALPHA = 0.3
GAMMA = 0.8
EPSILON = 0.2
MOST_FLOORS = 3

Rate = float | str  # a number, or a schedule


class Reading(NamedTuple):
    gamma: float
    settings: Values  # as `train` takes them

    def describe(self) -> str:
        parts = [f"γ = {self.gamma:g}", _rate("α", self.settings["alpha"])]
        if "epsilon" in self.settings:
            parts.append(_rate("ε", self.settings["epsilon"]))
        if "first_visit" in self.settings:
            parts.append("first visits" if self.settings["first_visit"] else "every visit")
        return ", ".join(parts)


def _rate(symbol: str, rate: Rate) -> str:
    if isinstance(rate, float):
        return f"{symbol} = {rate:.4g}"
    return f"{symbol} from {rate}" if " to " in rate else f"{symbol} = {rate}"


def readings(student: Student, algorithm: str, stated: Values) -> list[Reading]:
    """From the likeliest. `stated` has any schedule that the caller gave for α or ε."""
    is_monte_carlo = algorithm.startswith("mc_")
    options: dict[str, list[object]] = {"alpha": list(_alphas(student, is_monte_carlo))}
    if algorithm == "expected_sarsa":  # no other target depends on ε
        options["epsilon"] = list(_epsilons(student))
    if is_monte_carlo:
        options["first_visit"] = [True, False]
    for name in options.keys() & stated.keys():
        options[name] = [stated[name]]
    gammas = _given_or_own(student, "gamma", GAMMA)
    if not student.signature.has("gamma"):
        gammas = [*gammas, 1.0]
    return [
        Reading(gamma, dict(zip(options, chosen, strict=True)))
        for gamma in dict.fromkeys(gammas)
        for chosen in product(*(dict.fromkeys(values) for values in options.values()))
    ]


def knows_every_setting(student: Student, algorithm: str) -> bool:
    """If not, a function that fits no reading may still be right."""
    needed = ["gamma"]
    if not algorithm.startswith("mc_"):
        needed.append("alpha")
    if algorithm == "expected_sarsa":
        needed.append("epsilon")
    return all(student.signature.has(role) or student.constants.named(role) for role in needed)


def may_have_schedule(student: Student) -> bool:
    """Monte Carlo with no α takes the mean, and has nothing that could decay."""
    return student.signature.has("alpha") or bool(student.constants.named("alpha"))


def _given_or_own(student: Student, role: str, given: float) -> list[float]:
    return [given] if student.signature.has(role) else student.constants.for_role(role)


def _alphas(student: Student, is_monte_carlo: bool) -> Iterator[Rate]:
    """α = 1 is left out, since that is the mistake of having no α."""
    takes_alpha = student.signature.has("alpha")
    if is_monte_carlo and not takes_alpha:
        yield "1/n"
        yield from (alpha for alpha in student.constants.for_role("alpha") if alpha < 1)
        return
    starts = [alpha for alpha in _given_or_own(student, "alpha", ALPHA) if alpha < 1]
    yield from starts
    yield "1/n"
    yield from _decays(student, starts[:1])
    if not takes_alpha:
        yield from (f"n^-{power:g}" for power in sorted(student.constants.powers))


def _epsilons(student: Student) -> Iterator[Rate]:
    starts = _given_or_own(student, "epsilon", EPSILON)
    for epsilon in starts:
        yield epsilon
        # Some courses share ε among the other actions alone, which is the same as a larger ε.
        yield min(1.0, epsilon * N_ACTIONS / (N_ACTIONS - 1))
    yield "1/n"
    yield from _decays(student, starts[:1])


def _decays(student: Student, starts: list[float]) -> Iterator[str]:
    """A straight line to 0, or a factor that the function holds.

    The factor is applied after each episode or before it, down to a floor.
    """
    constants = student.constants
    for start in starts:
        yield f"{start:.12g} to 0, power 1"
    for start, rate in product(starts, constants.decay_rates):
        floors = [value for value in constants.all if value < start][:MOST_FLOORS]
        for first, floor in product([start, start * rate], [0, *floors]):
            yield f"{first:.12g} to {floor:.12g}, rate {rate:.12g}"
