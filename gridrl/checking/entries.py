"""An answer's entries, each in the place of its state and action, but not yet understood."""

from typing import NamedTuple

from gridrl.mdp.model import Array

# What people write where there is no number or no action.
BLANKS = {"", "nan", "none", "wall", "end", "exit", "goal", "terminal", "--", *"#.-–—_?*xtgo■█"}
HEADER = "A header needs row and column, or state, and then value, action or each action's name."


class Entries(NamedTuple):
    table: Array  # shaped like a result's `q`, or with one entry for each state
    numbered: bool  # True if only their order says which action is which
    by_position: bool = False  # True if only their order says which state is which
