"""Algorithm: the learner's equation and source, with the parts that its settings pick."""

import inspect
from collections.abc import Mapping
from typing import Any

import streamlit as st

from gridrl.charts import rules
from gridrl.declaring import Learner, in_effect, is_linear
from gridrl.learning.estimates import Estimates
from gridrl.learning.exploration import EpsilonGreedy, Softmax, UpperConfidenceBound
from gridrl.learning.linear import LinearEstimates
from gridrl.learning.softmax_policy import SoftmaxPolicy
from gridrl.ui import show
from gridrl.ui.panels.learning.runs import RunRequest

_RULES: dict[str, tuple[type, str]] = {
    "epsilon_greedy": (
        EpsilonGreedy,
        r"A = \text{a random action with probability } \varepsilon, \text{ or else } "
        r"\arg\max_a Q(S,a)",
    ),
    "softmax": (Softmax, r"\pi(a \mid S) \propto e^{Q(S,a) / \tau}"),
    "ucb": (
        UpperConfidenceBound,
        r"A = \arg\max_a \big[\,Q(S,a) + c \sqrt{\ln N(S) / N(S,a)}\,\big]",
    ),
}


def equations(learner: Learner, settings: Mapping[str, Any]) -> list[str]:
    """The update, and then a line on what the estimates are made of and how actions are chosen."""
    update, parts = rules.latex(learner, settings), []
    if is_linear(settings):
        if r"\mathbf w_A" in update:
            parts.append(r"Q(s,a) = \mathbf w_a \cdot \mathbf x(s)")
        elif r"\mathbf w" in update:
            parts.append(r"V(s) = \mathbf w \cdot \mathbf x(s)")
    if learner.learns_policy:
        if is_linear(settings):
            parts.append(r"H(s,a) = \boldsymbol\theta_a \cdot \mathbf x(s)")
        parts.append(r"\pi(a \mid s) \propto e^{H(s,a)}")
    elif rule := in_effect(learner, settings).get("exploration"):
        parts.append(_RULES[rule][1])
    return [line for line in (update, r", \qquad ".join(parts)) if line]


def _shared_parts(learner: Learner, settings: Mapping[str, Any]) -> list[Any]:
    parts: list[Any] = [(LinearEstimates if is_linear(settings) else Estimates)._updater]
    if learner.learns_policy:
        parts.append(SoftmaxPolicy)
    elif rule := in_effect(learner, settings).get("exploration"):
        parts.append(_RULES[rule][0])
    return parts


def panel(request: RunRequest) -> None:
    learner = request.learner.running(request.settings)
    sentence = f"**{learner.title}.** {show.plain(learner.idea)}"
    if learner.section:
        sentence += f" It is §{learner.section} of Sutton & Barto, 2nd edition."
    show.headline(sentence, lambda: show.Exports(request.snippet("print(gridrl.score(run))"), {}))
    for equation in equations(request.learner, request.settings):
        st.latex(equation)
    show.source(learner.learn)
    label = "The update and the exploration that algorithms share"
    for _ in show.folded(label, "algorithm.shared"):
        parts = _shared_parts(request.learner, request.settings)
        st.code("\n".join(map(inspect.getsource, parts)))
