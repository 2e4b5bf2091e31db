"""Builds Vega expressions: small formulas, written as text, that the browser works out.

In an expression, `datum` is the row of the table that is being drawn.
"""

from collections.abc import Mapping

Code = str | float  # an expression, or a number that stands in an expression


def when(condition: str, then: Code, otherwise: Code) -> str:
    return f"({condition} ? {then} : {otherwise})"


def cases(results: Mapping[str, Code], otherwise: Code) -> str:
    """The result of the first condition that holds, as in a chain of `if` and `elif`."""
    branches = "".join(f"{condition} ? {result} : " for condition, result in results.items())
    return f"({branches}{otherwise})"


def quoted(text: str) -> str:
    """Our own words or a colour, as a string. Users' text must reach a chart only as data."""
    return f"'{text}'"


def text_if(condition: str, text: str) -> str:
    return when(condition, text, "''")


def joined(*texts: str) -> str:
    return " + ".join(texts)


def area(side: Code) -> str:
    """Vega takes a symbol's size as the area of the square around the symbol."""
    return f"pow({side}, 2)"
