"""Numbers and lists as a sentence shows them."""

import re
import unicodedata
from collections.abc import Sequence
from math import isinf, isnan

UNDEFINED = "—"
_RAISED, _LOWERED = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789"


def number(value: float, digits: int = 4, sign: str = "") -> str:
    """Up to `digits` significant digits, with a true minus sign. Never "nan", "inf" or "e-09"."""
    if isnan(value):
        return UNDEFINED
    if isinf(value):
        return "+∞" if value > 0 else "−∞"
    style = ",.0f" if 10**digits <= abs(value) + 0.5 < 1e9 else f".{digits}g"
    text, _, power = (format(value, sign + style) if value else "0").partition("e")
    if power:
        text += "×10" + str(int(power)).translate(str.maketrans(_LOWERED, _RAISED))
    return text.replace("-", "−")


def in_e_notation(text: str) -> str:
    """5×10⁻⁹ as a program reads it: 5e-9."""
    lowered = str.maketrans(_RAISED, _LOWERED)
    return re.sub(f"×10([{_RAISED}]+)", lambda found: "e" + found[1].translate(lowered), text)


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
    return in_e_notation(text).translate(_SPELLED).encode("ascii", "replace").decode()


def fixed(value: float, decimals: int) -> str:
    """A number with so many decimals, as a grid draws it."""
    if not abs(value) < 1e4:
        return number(value)
    return f"{value:.{decimals}f}".replace("-", "−")
