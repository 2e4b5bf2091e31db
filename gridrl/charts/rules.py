"""A learner's declared rule, as coloured phrases or as LaTeX.

In a rule, the first pair of braces holds the rewards, and later pairs hold the next estimate.
"""

import re
from unicodedata import normalize

from gridrl.charts import palette
from gridrl.charts.figure import Phrase
from gridrl.declaring import Learner, LearnerSettings, is_linear, toward
from gridrl.experiments.replay import Update

_BETWEEN_CLAUSES = ",  "
APART = ",\u2003\u2003"  # em spaces, as a browser runs ordinary spaces together

_LATEX = {
    "←": r"\leftarrow ",
    "−": "-",
    "′": "'",
    "|": r"\mid ",
    "…": r"\dots ",
    "Σ": r"\sum ",
    "√": r"\sqrt ",
    "[": r"\big[\,",
    "]": r"\,\big]",
    "{": "",
    "}": "",
    "\\": r"\backslash ",
    "#": r"\#",
    "$": r"\$",
    "%": r"\%",
    "&": r"\&",
    "max": r"\max ",
    "argmax": r"\arg\max ",
    "ln": r"\ln ",
}
# The start of a clause in LaTeX that moves an estimate, such as Q(S, A) ← Q(S, A).
_ESTIMATE_UPDATE = re.compile(
    r"^(?P<table>[VQH])(?P<entry>\(S(?:, .)?\)) \\leftarrow +(?P=table)(?P=entry)"
)
_WEIGHTS = {"V": r"\mathbf w", "Q": r"\mathbf w_A", "H": r"\boldsymbol\theta"}


def _rule(learner: Learner, settings: LearnerSettings) -> str:
    """The declared rule, or the usual step toward a target if none was declared."""
    usual = toward("target", "V(S)") if learner.predicts else toward("target")
    return learner.rule_for(settings) or usual


def coloured(learner: Learner, settings: LearnerSettings, update: Update) -> list[Phrase]:
    """The rule, with its rewards, next estimate and old estimate in the colours that mark them."""
    in_braces = r"\{.*?\}"
    marked = f"({in_braces}|{_old_estimate_pattern(update)})"
    # Splitting on a group keeps the matches, so plain and marked parts alternate.
    parts = re.split(marked, _rule(learner, settings))

    phrases: list[Phrase] = []
    brace_colour = palette.REWARD
    for index, part in enumerate(parts):
        if index % 2 == 0:
            phrases.append(part.replace(_BETWEEN_CLAUSES, APART))
        elif part.startswith("{"):
            phrases.append((part[1:-1], brace_colour))
            brace_colour = palette.NEXT
        else:
            phrases.append((part, palette.UPDATED))
    return phrases


def _old_estimate_pattern(update: Update) -> str:
    """A regular expression for the updated estimate, wherever the rule reads that estimate."""
    table = re.escape(update.table[:1])
    if update.kind == "trace":
        # A trace moves the estimates of earlier steps, so the rule names the whole table.
        entry = r"\b(?!\()"
    else:
        entry = r"[₁₂]?\(S(?:, [Aa])?\)"  # such as (S), (S, A) or ₁(S, A)
    not_assigned_to = "(?! ←)"
    return table + entry + not_assigned_to


def latex(learner: Learner, settings: LearnerSettings) -> str:
    """The learner's own equation, or else its rule. With features, the rule moves the weights."""
    clauses = [_clause_latex(clause) for clause in _rule(learner, settings).split(_BETWEEN_CLAUSES)]
    if is_linear(settings):
        clauses = [_on_weights(clause) for clause in clauses]
    return learner.equation or r", \quad ".join(clauses)


def _clause_latex(clause: str) -> str:
    is_formula = "←" in clause or "=" in clause
    if not is_formula:
        return _remark_latex(clause)
    text = re.sub("[a-z]+|.", _token_latex, clause)
    text = re.sub("[₀-₉ₐₙₜ₊₋]+", lambda found: "_" + _script_latex(found), text)
    return re.sub("[⁰¹²³⁴-⁹ⁿᵗ⁺⁻]+", lambda found: "^" + _script_latex(found), text)


def _remark_latex(words: str) -> str:
    """Characters that are special to LaTeX are escaped where that is simple, or else dropped."""
    words = re.sub(r"[\\{}^~]", "", words)
    words = re.sub(r"([#$%&_])", r"\\\1", words)
    return r"\text{" + words + "}"


def _token_latex(found: re.Match[str]) -> str:
    """A token is a word in small letters, or any other single character."""
    token = found[0]
    if token in _LATEX:
        return _LATEX[token]
    if len(token) > 1:
        return r"\operatorname{" + token + "}"
    return token


def _script_latex(found: re.Match[str]) -> str:
    """Subscripts or superscripts, as ordinary characters in braces."""
    ordinary = normalize("NFKC", found[0]).replace("−", "-")
    return "{" + ordinary + "}"


def _on_weights(clause: str) -> str:
    """Rewrites the update of an estimate as the update of its weights."""
    found = _ESTIMATE_UPDATE.match(clause)
    if not found:
        return clause
    weights = _WEIGHTS[found["table"]]
    step = clause[found.end() :]
    # A gradient is already taken by the weights. An error moves the weights along x(S).
    if "∇" not in step:
        step += r"\,\mathbf x(S)"
    return rf"{weights} \leftarrow {weights}{step}"
