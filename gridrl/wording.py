"""Numbers and lists as a sentence shows them."""

import re
import unicodedata
from collections.abc import Sequence
from math import isinf, isnan

UNDEFINED = "—"
_RAISED = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
_PLAIN = "-0123456789"
_TO_RAISED = str.maketrans(_PLAIN, _RAISED)
_TO_PLAIN = str.maketrans(_RAISED, _PLAIN)


def number(value: float, digits: int = 4, sign: str = "") -> str:
    """Up to `digits` significant digits, with a true minus sign. Never "nan", "inf" or "e-09".

    A larger number is written out whole, up to a billion. With sign="+", a positive one is signed.
    """
    if isnan(value):
        return UNDEFINED
    if isinf(value):
        return "+∞" if value > 0 else "−∞"
    if value == 0:
        return "0"
    is_written_whole = 10**digits <= abs(value) + 0.5 < 1e9  # the half allows for rounding up
    style = ",.0f" if is_written_whole else f".{digits}g"
    text, _, exponent = format(value, sign + style).partition("e")
    if exponent:
        text += "×10" + str(int(exponent)).translate(_TO_RAISED)
    return text.replace("-", "−")


def fixed(value: float, decimals: int) -> str:
    """A number with so many decimals, as a grid draws it. A large one is left to `number`."""
    if abs(value) < 1e4:
        return f"{value:.{decimals}f}".replace("-", "−")
    return number(value)


def in_e_notation(text: str) -> str:
    """5×10⁻⁹ as a program reads it: 5e-9."""
    return re.sub(f"×10([{_RAISED}]+)", lambda found: "e" + found[1].translate(_TO_PLAIN), text)


def counted(count: int, noun: str) -> str:
    """As in "1 step" and "2,000 steps"."""
    if count == 1:
        return f"{count:,} {noun}"
    return f"{count:,} {noun}s"


def listed(items: Sequence[str]) -> str:
    """As in "a, b and c"."""
    if not items:
        return ""
    all_but_last = ", ".join(items[:-1])
    last = items[-1]
    if all_but_last and last:
        return f"{all_but_last} and {last}"
    return all_but_last or last


def _greek_name(letter: str) -> str:
    """Unicode calls α "GREEK SMALL LETTER ALPHA"."""
    return unicodedata.name(letter).split()[-1].lower()


_GREEK = {letter: _greek_name(letter) for letter in "αβγδεζηθικμνξπρστφχψω"}
_GREEK["λ"] = "lambda"  # Unicode spells it "lamda"
_SIGNS = {"∞": "inf", "−": "-", "′": "'", "×": "*", "“": '"', "”": '"'}
_SPELLED = str.maketrans(_GREEK | _SIGNS)


def in_ascii(text: str) -> str:
    """For a terminal that cannot print Greek."""
    spelled = in_e_notation(text).translate(_SPELLED)
    return spelled.encode("ascii", "replace").decode()
