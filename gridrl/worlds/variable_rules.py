"""Every rule that an experiment can vary in some world, so that a link or a lesson can name it."""

from gridrl.worlds.examples import EXAMPLES
from gridrl.worlds.grid.rules import VARIABLE


def variable_rules() -> dict[str, str]:
    """From each rule's name to its label."""
    labels = dict(VARIABLE)
    for example in EXAMPLES.values():
        labels |= example().rules.variable
    return labels
