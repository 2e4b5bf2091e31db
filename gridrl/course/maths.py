"""The TeX between dollar signs in a question's text, and a plain form of it for a text file."""

import re
import unicodedata

# Pandoc's rule, by which "$5 and $10" is text.
MATHS = re.compile(r"(\$\$[^$]+\$\$|\$(?=\S)[^$]+(?<=\S)\$(?!\d))")

_SIGNS = {
    **dict.fromkeys(["left", "right", "big", "Big", "bigl", "bigr", "displaystyle", "!"], ""),
    **dict.fromkeys([",", ";", ":", " ", "\\", "quad", "qquad"], " "),
    **dict.fromkeys(["dots", "ldots", "cdots"], "…"),
    **dict.fromkeys(["leftarrow", "gets"], "←"),
    **dict.fromkeys(["rightarrow", "to"], "→"),
    **dict.fromkeys(["le", "leq"], "≤"),
    **dict.fromkeys(["ge", "geq"], "≥"),
    **dict.fromkeys(["ne", "neq"], "≠"),
    **dict.fromkeys(["ast", "star"], "*"),
    **dict.fromkeys(["mid", "vert"], "|"),
    "approx": "≈",
    "cdot": "·",
    "doteq": "≐",
    "forall": "∀",
    "in": "∈",
    "infty": "∞",
    "lambda": "λ",  # Unicode spells it "lamda"
    "nabla": "∇",
    "partial": "∂",
    "pm": "±",
    "prime": "′",
    "prod": "Π",
    "sim": "~",
    "sum": "Σ",
    "times": "×",
    "top": "⊤",
}
_ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}
_LOWERED = dict(zip("0123456789+-=()aehiklmnoprstx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢₖₗₘₙₒₚᵣₛₜₓ", strict=True))
_RAISED = dict(zip("0123456789+-=()iknt*′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁱᵏⁿᵗ*′", strict=True))
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)


def in_plain_text(text: str) -> str:
    """Such as "Q(s, a) ← γ maxₐ V₂" for its TeX. The text around the maths stays as it is."""
    return MATHS.sub(lambda found: _formula(found[0].strip("$")), text)


def _formula(tex: str) -> str:
    tokens = _TOKEN.findall(tex)[::-1]  # the next token is the last, where it is quick to take
    plain = ""
    try:
        while tokens:
            plain += _next_piece(tokens)
    except RecursionError:
        return tex
    return " ".join(plain.split())


def _next_piece(tokens: list[str]) -> str:
    """Takes one sign, one group in braces, or one command with its arguments."""
    token = tokens.pop() if tokens else ""
    if token == "{":
        group = ""
        while tokens and tokens[-1] != "}":
            group += _next_piece(tokens)
        del tokens[-1:]
        return group
    if token == "_":
        return _script("_", _next_piece(tokens), _LOWERED)
    if token == "^":
        return _script("^", _next_piece(tokens), _RAISED)
    if token.startswith("\\"):
        return _command(token[1:], tokens)
    return token


def _script(sign: str, text: str, small: dict[str, str]) -> str:
    letters = text.replace(" ", "")
    if all(letter in small for letter in letters):
        return "".join(small[letter] for letter in letters)
    if text == "*":
        return text
    return sign + _grouped(text)


def _grouped(text: str) -> str:
    return text if len(text) == 1 or text.replace(".", "").isalnum() else f"({text})"


def _command(name: str, tokens: list[str]) -> str:
    if name in _SIGNS:
        return _SIGNS[name]
    if name.endswith("frac"):
        numerator = _next_piece(tokens)
        return f"{_grouped(numerator)}/{_grouped(_next_piece(tokens))}"
    if name == "sqrt":
        return f"√{_grouped(_next_piece(tokens))}"
    if name in _ACCENTS:
        while tokens and tokens[-1] == " ":
            tokens.pop()
        return _next_piece(tokens) + _ACCENTS[name]
    if name.startswith(("text", "math", "operatorname", "boldsymbol")):  # these only choose a font
        return ""
    return _greek(name.removeprefix("var")) or name  # such as max


def _greek(name: str) -> str:
    size = "CAPITAL" if name[:1].isupper() else "SMALL"
    try:
        return unicodedata.lookup(f"GREEK {size} LETTER {name}")
    except KeyError:
        return ""
