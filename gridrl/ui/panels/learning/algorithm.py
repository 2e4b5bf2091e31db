"""Algorithm: the learner's equation and source, with the parts that its settings pick."""

import inspect
from typing import NamedTuple

import streamlit as st

from gridrl.charts import rules
from gridrl.declaring import Learner, LearnerSettings, in_effect, is_linear
from gridrl.learning.estimates import Estimates
from gridrl.learning.exploration import EpsilonGreedy, Softmax, UpperConfidenceBound
from gridrl.learning.linear import LinearEstimates
from gridrl.learning.softmax_policy import SoftmaxPolicy
from gridrl.ui import show
from gridrl.ui.panels.learning.runs import RunRequest


class Exploration(NamedTuple):
    """A rule for choosing actions."""

    implementation: type
    equation: str


_EXPLORATIONS = {
    "epsilon_greedy": Exploration(
        EpsilonGreedy,
        r"A = \text{a random action with probability } \varepsilon, \text{ or else } "
        r"\arg\max_a Q(S,a)",
    ),
    "softmax": Exploration(Softmax, r"\pi(a \mid S) \propto e^{Q(S,a) / \tau}"),
    "ucb": Exploration(
        UpperConfidenceBound,
        r"A = \arg\max_a \big[\,Q(S,a) + c \sqrt{\ln N(S) / N(S,a)}\,\big]",
    ),
}


def panel(request: RunRequest) -> None:
    def exports() -> show.Exports:
        return show.Exports(request.snippet("print(gridrl.score(run))"), {})

    learner = request.learner.running(request.settings)
    sentence = f"**{show.plain(learner.title)}.** {show.plain(learner.idea)}"
    if learner.section:
        sentence += f" It is §{learner.section} of Sutton & Barto, 2nd edition."
    show.headline(sentence, exports)
    for equation in equations(request.learner, request.settings):
        st.latex(equation)
    show.source(inspect.unwrap(learner.learn))  # a user's own function is wrapped in a guard
    label = "The update and the exploration that algorithms share"
    if folded := show.folded(label, "algorithm.shared"):
        with folded:
            st.code(_shared_source(request.learner, request.settings))


def equations(learner: Learner, settings: LearnerSettings) -> list[str]:
    """The update, and then a line on what the estimates are made of and how actions are chosen."""
    update = rules.latex(learner, settings)
    parts = []
    if is_linear(settings):
        if r"\mathbf w_A" in update:
            parts.append(r"Q(s,a) = \mathbf w_a \cdot \mathbf x(s)")
        elif r"\mathbf w" in update:
            parts.append(r"V(s) = \mathbf w \cdot \mathbf x(s)")
    if learner.learns_policy:
        if is_linear(settings):
            parts.append(r"H(s,a) = \boldsymbol\theta_a \cdot \mathbf x(s)")
        parts.append(r"\pi(a \mid s) \propto e^{H(s,a)}")
    elif exploration := _exploration(learner, settings):
        parts.append(exploration.equation)
    definitions = r", \qquad ".join(parts)
    return [line for line in (update, definitions) if line]


def _exploration(learner: Learner, settings: LearnerSettings) -> Exploration | None:
    name = in_effect(learner, settings).get("exploration")
    return _EXPLORATIONS[name] if name else None


def _shared_source(learner: Learner, settings: LearnerSettings) -> str:
    estimates = LinearEstimates if is_linear(settings) else Estimates
    sources = [inspect.getsource(estimates._updater)]
    if learner.learns_policy:
        sources.append(inspect.getsource(SoftmaxPolicy))
    elif exploration := _exploration(learner, settings):
        sources.append(inspect.getsource(exploration.implementation))
    return "\n".join(sources)
