"""How an algorithm is declared, and the settings that algorithms share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any

import numpy as np

from gridrl.errors import GridRLError, quote
from gridrl.learning.schedules import Rate
from gridrl.parameters import (
    MAX_REWARD,
    SEED,
    Choice,
    Count,
    Named,
    Number,
    Parameter,
    Values,
    checked_values,
)

LearnerSettings = Mapping[str, Any]  # the value of each of a learner's settings, by name
Algorithm = Callable[..., None]  # it takes an agent, and then the settings that it names
TABLE = "table"


@dataclass(frozen=True)
class Policy(Parameter):
    """A setting that reaches the algorithm as probabilities, `policy[s][a]`."""

    def describe(self, value: object) -> str:
        return super().describe(value if isinstance(value, str) else "given")


@dataclass(frozen=True)
class Behaviour(Policy):
    """The policy that gathers experience."""

    unset: str = ""  # what None means

    def describe(self, value: object) -> str:
        return self.unset if value is None else f"behaviour {value}"


@dataclass(frozen=True)
class InitialValue(Number):
    """One number, or a table laid out like a result's `values` or `q`."""

    def check(self, value: object) -> Any:
        if not isinstance(value, list | tuple | np.ndarray):
            return super().check(value)
        table = self.numbers(value)
        table[np.isnan(table)] = 0.0  # a result has NaN where it has no estimate
        largest = float(abs(table).max(initial=0))
        super().check(largest)
        return table.tolist()

    def describe(self, value: float | list[object] | None) -> str:
        if isinstance(value, list):
            return "from a starting table"
        return super().describe(value)


@dataclass(frozen=True)
class Features(Parameter):
    """The name of a set that the world offers, or an array with each state's features."""

    def check(self, value: object) -> str | np.ndarray:
        return value if isinstance(value, str) else self.numbers(value)

    def describe(self, value: str | np.ndarray) -> str:
        if not isinstance(value, str):
            return f"{value.shape[-1]} own features"
        if value == TABLE:
            return "a table"
        if value == "fourier":
            return "Fourier features"
        return f"{value.removesuffix('s')} features"


@dataclass(frozen=True)
class StepCap(Count):
    """None stands for its default. A default of None is twice the number of states."""

    def check(self, value: object) -> Any:
        return self.default if value is None else super().check(value)


EPISODES = Count(
    "episodes",
    label="Episodes",
    default=2000,
    help="How many episodes to learn from.",
)
ALPHA = Rate(
    "alpha",
    label="Step size",
    default="n^-0.7",
    help="How far an estimate moves toward its target. In a schedule, n is how often that "
    "estimate has been updated.",
    symbol="α",
    study=(0.1, 0.2, 0.4, 0.6, 0.8, 1.0),
)
EPSILON = Rate(
    "epsilon",
    label="Exploration",
    default="1 to 0.05, power 3",
    help="The probability of a random action.",
    symbol="ε",
    study=(0, 0.05, 0.1, 0.2, 0.4),
    counts="episode",
)
EXPLORATION = Named(
    "exploration",
    label="Exploration",
    default="epsilon_greedy",
    help="How the agent chooses among its actions.",
    options={"epsilon_greedy": "ε-greedy", "softmax": "Softmax", "ucb": "UCB"},
)
TEMPERATURE = Number(
    "temperature",
    label="Temperature",
    default=0.1,
    help="A higher temperature makes the choice of action more random.",
    low=1e-6,
    high=1e6,
    symbol="τ",
    study=(0.01, 0.03, 0.1, 0.3, 1),
)
CONFIDENCE = Number(
    "confidence",
    label="Confidence",
    default=1.0,
    help="The size of the bonus for actions that have rarely been tried.",
    high=1e6,
    step=0.1,
    symbol="c",
    study=(0.1, 0.3, 1, 3),
)
# Each rule of exploration, and the setting that only that rule reads.
RULE_SETTINGS = {"epsilon_greedy": "epsilon", "softmax": "temperature", "ucb": "confidence"}
TOTAL_STEPS = Count(
    "total_steps",
    label="Total steps",
    help="Stop after this many real steps, however many episodes that is.",
    step=1000,
    unset="by episodes",
)
MAX_STEPS = StepCap(
    "max_steps",
    label="Step cap",
    default=1000,
    help="An episode is truncated after this many steps.",
    step=100,
)
INITIAL_VALUE = InitialValue(
    "initial_value",
    label="Initial value",
    default=0.0,
    help="Every estimate starts at this value. A high value makes the agent explore more.",
    low=-MAX_REWARD,
    high=MAX_REWARD,
    step=0.01,
)
POLICY = Policy(
    "policy", label="Policy", default="uniform", help="The fixed policy whose values are estimated."
)
FEATURES = Features(
    "features",
    label="Features",
    default=TABLE,
    help="How the estimates are stored. A table has one for each state. With other features, one "
    "update changes many states.",
)
FAMILY = Choice(
    "family", label="Family", default="td", options={"monte_carlo": "Monte Carlo", "td": "TD"}
)

# The agent reads these. An algorithm's function is passed the settings that it names.
AGENT_SETTINGS = (EPISODES, TOTAL_STEPS, ALPHA, EPSILON, MAX_STEPS, INITIAL_VALUE, SEED)

# A caption leaves these settings out while they have their defaults.
_UNSTATED = ("initial_value", "total_steps", "exploration", "features")

# An update as plain text. Braces mark its rewards, and then the estimate that follows them.
Rule = str | Callable[[LearnerSettings], str]


def toward(target: str, estimate: str = "Q(S, A)", rate: str = "α") -> str:
    """The rule that moves an estimate toward a target."""
    return f"{estimate} ← {estimate} + {rate} [ {target} − {estimate} ]"


@dataclass(frozen=True)
class Learner:
    learn: Algorithm
    name: str
    title: str
    family: str  # the page that offers it
    section: str  # of Sutton & Barto
    rule: Rule
    equation: str  # LaTeX, to show in place of the rule
    parameters: Mapping[str, Parameter]
    idle: Callable[[LearnerSettings], Iterable[str]]  # names the settings that have no effect
    learns_policy: bool  # True if it learns a stochastic policy, and no action values
    variants: dict[str, "Learner"] = field(default_factory=dict)

    @property
    def predicts(self) -> bool:
        """True if it learns V for a given policy, and False if it seeks the best policy."""
        return POLICY.name in self.parameters

    @property
    def idea(self) -> str:
        """The first line of its docstring."""
        return (self.learn.__doc__ or "").strip().partition("\n")[0]

    def settings(self, given: LearnerSettings) -> Values:
        """Every setting, checked, with defaults filled in."""
        for name in given:
            if name not in self.parameters:
                raise GridRLError(
                    f"{self.name} has no setting {quote(name)}. "
                    f"It takes: {', '.join(self.parameters)}."
                )
        total_steps = TOTAL_STEPS.check(given.get(TOTAL_STEPS.name))
        if total_steps and EPISODES.name not in given:
            given = {**given, EPISODES.name: total_steps}  # as many episodes as could ever fit
        return checked_values(self.parameters, given)

    def accepted(self, offered: LearnerSettings) -> Values:
        """The offered settings that this algorithm takes."""
        return {name: value for name, value in offered.items() if name in self.parameters}

    def variant(self, when: str, *, section: str) -> Callable[[Algorithm], Algorithm]:
        """Declare the function that runs instead whenever the setting `when` is not its default."""

        def declare(learn: Algorithm) -> Algorithm:
            self.variants[when] = replace(self, learn=learn, section=section, variants={})
            return learn

        return declare

    def running(self, settings: LearnerSettings) -> "Learner":
        """The variant that these settings call for."""
        for name, variant in self.variants.items():
            if not is_default(self.parameters[name], settings[name]):
                return variant
        return self

    def rule_for(self, settings: LearnerSettings) -> str:
        return self.rule if isinstance(self.rule, str) else self.rule(settings)


def _with_shared(own: Sequence[Parameter]) -> dict[str, Parameter]:
    """An algorithm's own parameters among the shared ones, in the order that captions use."""
    ordered = [EPISODES, *own]
    if any(parameter.name == EPSILON.name for parameter in own):
        ordered += [EXPLORATION, TEMPERATURE, CONFIDENCE]
    ordered += [TOTAL_STEPS, MAX_STEPS, INITIAL_VALUE, SEED]
    by_name = {parameter.name: parameter for parameter in ordered}
    for parameter in own:  # an algorithm may have its own form of a shared parameter
        by_name[parameter.name] = parameter
    return by_name


def learner(
    title: str,
    *,
    family: str = "td",
    section: str = "",
    rule: Rule = "",
    equation: str = "",
    parameters: Sequence[Parameter] = (ALPHA, EPSILON),
    idle: Callable[[LearnerSettings], Iterable[str]] = lambda settings: (),
    learns_policy: bool = False,
) -> Callable[[Algorithm], Learner]:
    """Declare an algorithm. It takes its name from its function.

    An algorithm with the parameter POLICY predicts. An algorithm with EPSILON explores, and so
    takes the settings of the other rules of exploration too.
    """
    if not isinstance(title, str):
        raise GridRLError('A learner needs a title. Write @gridrl.learner("Its title").')

    def declare(learn: Algorithm) -> Learner:
        return Learner(
            learn=learn,
            name=learn.__name__,
            title=title,
            family=FAMILY.check(family),
            section=section,
            rule=rule,
            equation=equation,
            parameters=_with_shared(parameters),
            idle=idle,
            learns_policy=learns_policy,
        )

    return declare


def in_effect(learner: Learner, settings: LearnerSettings) -> Values:
    """The settings that have an effect. Under softmax, for example, ε has none."""
    in_use = settings.get("exploration", EXPLORATION.default)
    idle = {name for rule, name in RULE_SETTINGS.items() if rule != in_use}
    total_steps = settings.get("total_steps")
    if "experience" in settings:
        idle |= {"experience", "episodes", "total_steps", "max_steps"}
    elif total_steps and settings.get("episodes", inf) >= total_steps:
        idle.add("episodes")
    idle |= set(learner.idle(settings))
    return {name: value for name, value in settings.items() if name not in idle}


def is_default(parameter: Parameter, value: object) -> bool:
    return isinstance(value, str | float | int | None) and value == parameter.default


def is_linear(settings: LearnerSettings) -> bool:
    """Whether the estimates are weights over features, and not a table."""
    return not is_default(FEATURES, settings.get(FEATURES.name, TABLE))


def is_stated(parameter: Parameter, value: object) -> bool:
    """False for a default that goes without saying in a caption or a label."""
    return not (parameter.name in _UNSTATED and is_default(parameter, value))


def settings_caption(learner: Learner, settings: LearnerSettings) -> str:
    phrases = []
    for name, value in in_effect(learner, settings).items():
        parameter = learner.parameters[name]
        if is_stated(parameter, value):
            phrases.append(parameter.describe(value))
    return " · ".join(phrases)
