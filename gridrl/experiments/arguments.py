"""The forms in which the public functions take a policy, experience and the entries to compare.

The types are written as text, because a worker process does without pandas.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from gridrl.declaring import Learner
from gridrl.mdp.model import Array

if TYPE_CHECKING:
    import pandas as pd

# A name such as "uniform", an action to take everywhere, a dict or a Series by state, rows of
# arrows, or an array of probabilities or of action numbers.
PolicyLike: TypeAlias = "str | int | Mapping[Any, object] | pd.Series | Sequence[object] | Array"

# Episodes whose steps are (state, action, reward, next state), or a table with a step in each row.
# A dict holds each episode under its label.
Steps: TypeAlias = Iterable[Sequence[object]]
ExperienceLike: TypeAlias = "Iterable[Steps] | Mapping[str, Steps] | pd.DataFrame | str"

# An algorithm, or a dict with "algorithm" and that entry's own settings.
EntryLike: TypeAlias = str | Learner | Mapping[str, object]
