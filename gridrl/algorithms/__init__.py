"""The learners. Any that a file in this folder declares is found here, and so by the pages."""

from importlib import import_module
from pkgutil import iter_modules

from gridrl.declaring import Learner
from gridrl.errors import GridRLError, quote


def _place_in_book(learner: Learner) -> list[str]:
    """Padded with zeros, so that section 6.4 comes before section 12.2."""
    return [number.zfill(3) for number in learner.section.split(".")]


def _discover() -> dict[str, Learner]:
    found = []
    for file in iter_modules(__path__):
        module = import_module(f"{__name__}.{file.name}")
        found += [member for member in vars(module).values() if type(member) is Learner]
    found.sort(key=_place_in_book)
    return {learner.name: learner for learner in found}


LEARNERS = _discover()  # in the book's order. `gridrl --with` adds a user's own after them.


def find_learner(algorithm: str | Learner) -> Learner:
    if isinstance(algorithm, Learner):
        return algorithm
    if not isinstance(algorithm, str) or algorithm not in LEARNERS:
        raise GridRLError(
            f"There is no algorithm {quote(algorithm)}. Use one of {', '.join(LEARNERS)}, or a "
            "function declared with @gridrl.learner."
        )
    return LEARNERS[algorithm]
