"""The room that text takes, judged without a font. Lengths are in ems."""

from textwrap import fill, wrap

LINE_HEIGHT = 1.1
MOST_LINES = 3  # of a name
# The width of each Latin character, a little wider than in bold Arial.
_WIDTHS = {
    **dict.fromkeys(map(chr, range(0x250)), 0.78),  # unless a line below gives another width
    **dict.fromkeys("abcdeghknopqsuvxyz0123456789+−×_?", 0.6),
    **dict.fromkeys("frt()-", 0.38),
    **dict.fromkeys("ijlI.,:;'/ ", 0.29),
    **dict.fromkeys("mwMW@%ÆæŒœ", 1.0),
}
_WIDEST = 1.25  # other scripts and emoji count as this wide


def extent(text: str) -> complex:
    """The text's width + its height × i."""
    lines = text.split("\n")
    width = max(map(_line_width, lines))
    return complex(width, LINE_HEIGHT * len(lines))


def _line_width(line: str) -> float:
    return sum(_WIDTHS.get(letter, _WIDEST) for letter in line)


def wrapped(name: str, letters: int) -> str:
    """The name in lines of so many letters, or longer lines if it would take too many.

    A word is never split.
    """
    while len(wrap(name, letters, break_long_words=False)) > MOST_LINES:
        letters += 1
    return fill(name, letters, break_long_words=False)
