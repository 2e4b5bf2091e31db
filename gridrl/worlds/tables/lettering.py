"""The room that text takes, judged without a font."""

from textwrap import wrap

LINE_HEIGHT = 1.1
# In ems, a little wider than bold Arial. Other scripts and emoji count as the widest.
_WIDTHS = {
    **dict.fromkeys(map(chr, range(0x250)), 0.78),
    **dict.fromkeys("abcdeghknopqsuvxyz0123456789+−×_?", 0.6),
    **dict.fromkeys("frt()-", 0.38),
    **dict.fromkeys("ijlI.,:;'/ ", 0.29),
    **dict.fromkeys("mwMW@%ÆæŒœ", 1.0),
}


def extent(text: str) -> complex:
    """Width + height × i, in ems."""
    lines = text.split("\n")
    width = max(sum(_WIDTHS.get(letter, 1.25) for letter in line) for line in lines)
    return complex(width, LINE_HEIGHT * len(lines))


def wrapped(name: str, letters: int) -> str:
    """In one or two lines of so many letters, and shortened if it needs more."""
    lines = wrap(name, letters)
    if len(lines) > 2:
        lines[1] = lines[1][: letters - 1] + "…"
    return "\n".join(lines[:2])
