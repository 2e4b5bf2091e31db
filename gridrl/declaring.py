"""How an algorithm is declared, and the settings that algorithms share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gridrl.agent import FINAL_EPSILON, ON_POLICY, SAMPLE_AVERAGE, Schedule
from gridrl.errors import GridRLError, quote
from gridrl.parameters import SEED, Choice, Number, Parameter
from gridrl.policies import Policy
from gridrl.world import reward_parameter

EPISODES = Number("episodes", "Episodes", 2000, "How many episodes to learn from.", 1, 1e9, 1, True)
ALPHA = Number(
    "alpha",
    "Step size",
    None,
    "How far an estimate moves toward its target. Left empty, it shrinks as the estimate gathers "
    "updates. For Monte Carlo that is the sample average.",
    symbol="α",
    unset="decaying",
    study=(0.1, 0.2, 0.4, 0.6, 0.8, 1.0),
)
EPSILON = Number(
    "epsilon",
    "Exploration",
    None,
    f"The probability of a random action. Left empty, it falls from 1 to {FINAL_EPSILON} over the "
    "run.",
    symbol="ε",
    unset="decaying",
    study=(0, 0.05, 0.1, 0.2, 0.4),
)
MAX_STEPS = Number(
    "max_steps", "Step cap", 1000, "An episode is cut off after this many steps.", 1, 1e9, 100, True
)
INITIAL_VALUE = reward_parameter(
    "initial_value", "Initial value", "Every estimate starts here. A high one invites exploration."
)
POLICY = Policy("policy", "Policy", "uniform", "The fixed policy whose values are estimated.")
FAMILY = Choice("family", "Family", "td", options={"monte_carlo": "Monte Carlo", "td": "TD"})

# Given to the agent. An algorithm's other parameters are passed to its function by name.
AGENT_SETTINGS = (EPISODES, ALPHA, EPSILON, MAX_STEPS, INITIAL_VALUE, SEED)


@dataclass(frozen=True)
class Learner:
    learn: Callable[..., None]
    name: str
    title: str
    family: str  # the page that offers it
    section: str  # of Sutton & Barto
    equation: str  # LaTeX
    parameters: Mapping[str, Parameter]
    schedule: Schedule
    predicts: bool  # True if it learns V for a given policy, False if it learns Q for control

    def settings(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Every setting, checked, with defaults filled in."""
        for name in given:
            if name not in self.parameters:
                raise GridRLError(
                    f"{self.name} has no setting {quote(name)}. "
                    f"It takes: {', '.join(self.parameters)}."
                )
        return {name: p.check(given.get(name, p.default)) for name, p in self.parameters.items()}

    def accepted(self, offered: Mapping[str, Any]) -> dict[str, Any]:
        """Those of the offered settings that this algorithm takes."""
        return {name: value for name, value in offered.items() if name in self.parameters}


def learner(
    title: str,
    *,
    family: str = "td",
    section: str = "",
    equation: str = "",
    parameters: Sequence[Parameter] = (ALPHA, EPSILON),
    schedule: Schedule | None = None,
) -> Callable[[Callable[..., None]], Learner]:
    """Declare an algorithm. Its name is its function's. With POLICY, it predicts."""

    def declare(learn: Callable[..., None]) -> Learner:
        declared = {p.name: p for p in (EPISODES, *parameters, MAX_STEPS, INITIAL_VALUE, SEED)}
        predicts = POLICY.name in declared
        name, page = learn.__name__, FAMILY.check(family)
        decay = schedule or (SAMPLE_AVERAGE if page == "monte_carlo" else ON_POLICY)
        return Learner(learn, name, title, page, section, equation, declared, decay, predicts)

    return declare
