"""Reading the means of a bandit's arms."""

import re
from dataclasses import dataclass
from itertools import islice

import numpy as np

from gridrl.errors import GridRLError, quote
from gridrl.parameters import Text, reward_parameter
from gridrl.reading import number_in
from gridrl.wording import counted

MOST_ARMS = 50
_MEAN = reward_parameter("An arm's mean", "")


@dataclass(frozen=True)
class Means(Text):
    """A list of numbers, or text that spells such a list. It is kept as text, for a text box."""

    def check(self, value: object) -> str:
        # However long the input is, one part too many is enough to refuse it.
        if isinstance(value, list | tuple | np.ndarray):
            parts = value[: MOST_ARMS + 1]
        else:
            parts = self._parts(str(value).strip(), most=MOST_ARMS + 1)
        means = []
        for part in parts:
            mean = number_in(str(part))
            if mean is None:
                raise GridRLError(f"The means must be numbers, and {quote(part)} is not a number.")
            means.append(mean)
        if not 2 <= len(means) <= MOST_ARMS:
            raise self.refuse(value, f"2 to {MOST_ARMS} numbers, such as 0.2, -0.8, 1.5")
        return ", ".join(f"{_MEAN.check(mean):.12g}" for mean in means)

    def _parts(self, text: str, most: int) -> list[str]:
        has_decimal_commas = re.search(r"\d,\d", text) and re.search(r"[\s;]", text)  # 0,5 1,5
        if has_decimal_commas:
            raise self.refuse(text, "written with decimal points, as a comma separates two means")
        matches = re.finditer(r"[^\s,;]+", text)
        return [match.group() for match in islice(matches, most)]

    def describe(self, value: str) -> str:
        return counted(len(value.split(",")), "arm")
