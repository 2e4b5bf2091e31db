"""Numbers and lists as a sentence shows them."""

import unicodedata
from collections.abc import Sequence
from math import isinf, isnan

UNDEFINED = "—"


def number(value: float, digits: int = 4, sign: str = "") -> str:
    """Up to `digits` significant digits, with a true minus sign. Never "nan" or "inf"."""
    if isnan(value):
        return UNDEFINED
    if isinf(value):
        return "+∞" if value > 0 else "−∞"
    style = ",.0f" if 10**digits <= abs(value) + 0.5 < 1e9 else f".{digits}g"
    return (format(value, sign + style) if value else "0").replace("-", "−")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστφχψω"
}
_SIGNS = {"∞": "inf", "−": "-", "′": "'", "×": "*", "“": '"', "”": '"'}
_SPELLED = str.maketrans(_GREEK | {"λ": "lambda"} | _SIGNS)  # Unicode spells it "lamda"


def in_ascii(text: str) -> str:
    """For a terminal that cannot print Greek."""
    return text.translate(_SPELLED).encode("ascii", "replace").decode()


def fixed(value: float, decimals: int) -> str:
    """A number with so many decimals, as a grid draws it."""
    if not abs(value) < 1e4:
        return number(value)
    return f"{value:.{decimals}f}".replace("-", "−")
