"""A learner's declared rule, as coloured phrases or as LaTeX."""

import re
from unicodedata import normalize

from gridrl.charts import palette
from gridrl.charts.figure import Phrase
from gridrl.declaring import Learner, Settings, is_linear, toward
from gridrl.experiments.replay import Update

_CLAUSES = ",  "
APART = ",\u2003\u2003"  # em spaces, as a browser runs ordinary ones together
_SYMBOLS = {"←": r"\leftarrow ", "−": "-", "′": "'", "|": r"\mid ", "…": r"\dots ", "Σ": r"\sum "}
_SYMBOLS |= {"[": r"\big[\,", "]": r"\,\big]", "√": r"\sqrt ", "{": "", "}": ""}
_SYMBOLS |= {"\\": r"\backslash "} | {special: "\\" + special for special in "#$%&"}
_SYMBOLS |= {"max": r"\max ", "argmax": r"\arg\max ", "ln": r"\ln "}
_ESTIMATE_UPDATE = re.compile(r"^([VQH])(\(S(?:, .)?\)) \\leftarrow +\1\2")
_WEIGHTS = {"V": r"\mathbf w", "Q": r"\mathbf w_A", "H": r"\boldsymbol\theta"}


def _rule(learner: Learner, settings: Settings) -> str:
    usual = toward("target", "V(S)") if learner.predicts else toward("target")
    return learner.rule_for(settings) or usual


def coloured(learner: Learner, settings: Settings, update: Update) -> list[Phrase]:
    """The rule, with its rewards, next estimate and old estimate in the colours that mark them."""
    # A trace moves the estimates of earlier steps, so the rule names the whole table.
    entry = r"\b(?!\()" if update.kind == "trace" else r"[₁₂]?\(S(?:, [Aa])?\)"
    old = rf"{re.escape(update.table[:1])}{entry}(?! ←)"
    braces, phrases = iter([palette.REWARD, palette.NEXT]), list[Phrase]()
    for index, part in enumerate(re.split(rf"(\{{.*?\}}|{old})", _rule(learner, settings))):
        if index % 2 == 0:
            phrases.append(part.replace(_CLAUSES, APART))
        elif part.startswith("{"):
            phrases.append((part[1:-1], next(braces, palette.NEXT)))
        else:
            phrases.append((part, palette.UPDATED))
    return phrases


def latex(learner: Learner, settings: Settings) -> str:
    """The learner's own equation, or else its rule. With features, that moves the weights."""
    clauses = list(map(_clause_latex, _rule(learner, settings).split(_CLAUSES)))
    if is_linear(settings):
        clauses = list(map(_on_weights, clauses))
    return learner.equation or r", \quad ".join(clauses)


def _clause_latex(clause: str) -> str:
    def token(found: re.Match[str]) -> str:
        is_word = len(found[0]) > 1
        return _SYMBOLS.get(found[0], rf"\operatorname{{{found[0]}}}" if is_word else found[0])

    def script(mark: str, found: re.Match[str]) -> str:
        return f"{mark}{{{normalize('NFKC', found[0]).replace('−', '-')}}}"

    if "←" not in clause and "=" not in clause:  # a remark in words
        return r"\text{" + re.sub(r"([#$%&_])", r"\\\1", re.sub(r"[\\{}^~]", "", clause)) + "}"
    text = re.sub("[a-z]+|.", token, clause)
    text = re.sub("[₀-₉ₐₙₜ₊₋]+", lambda found: script("_", found), text)
    return re.sub("[⁰¹²³⁴-⁹ⁿᵗ⁺⁻]+", lambda found: script("^", found), text)


def _on_weights(clause: str) -> str:
    """A gradient is by the weights already. An error moves them along x(S)."""
    if not (found := _ESTIMATE_UPDATE.match(clause)):
        return clause
    weights, step = _WEIGHTS[found[1]], clause[found.end() :]
    return rf"{weights} \leftarrow {weights}{step}" + r"\,\mathbf x(S)" * ("∇" not in step)
