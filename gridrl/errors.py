"""The one error that bad input raises."""


class GridRLError(ValueError):
    """Bad input. The message names the cause and the mend."""


def quote(value: object) -> str:
    """A value as a message shows it, cut short so that a huge input gives a short message."""
    text = repr(value)
    return text if len(text) <= 40 else text[:39] + "…"
