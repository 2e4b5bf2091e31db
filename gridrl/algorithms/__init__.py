"""The learners. Any that a file in this folder declares is found here, and so by the pages."""

from importlib import import_module
from pkgutil import iter_modules

from gridrl.declaring import Learner
from gridrl.errors import GridRLError, quote


def _discover() -> dict[str, Learner]:
    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    found = [item for module in modules for item in vars(module).values() if type(item) is Learner]
    found.sort(key=lambda item: [part.zfill(3) for part in item.section.split(".")])
    return {item.name: item for item in found}


LEARNERS = _discover()  # in the book's order


def find_learner(algorithm: str | Learner) -> Learner:
    if isinstance(algorithm, Learner):
        return algorithm
    if not isinstance(algorithm, str) or algorithm not in LEARNERS:
        raise GridRLError(
            f"There is no algorithm {quote(algorithm)}. Use one of {', '.join(LEARNERS)}, or a "
            "function declared with @gridrl.learner."
        )
    return LEARNERS[algorithm]
