"""What the host allows: its settings in the environment, and its cores and memory."""

import os
from math import inf
from pathlib import Path

from joblib import cpu_count

from gridrl.parameters import Number

MAX_WORKERS = 8
SERVER_BYTES = 400e6
WORKER_BYTES = 120e6
_WORKERS = Number("GRIDRL_WORKERS", high=64, whole=True)
_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def setting_from_environment(declared: Number) -> int:
    """The whole number in the environment variable of this name, or else the default."""
    text = os.environ.get(declared.name)
    if text is None:
        return declared.default
    try:
        return declared.check(float(text))
    except ValueError:
        raise declared.refuse(text, f"a whole number of at least {declared.low:g}") from None


def worker_count() -> int:
    """As many as the CPU quota and the memory allow. If that is one, the server works alone."""
    if _WORKERS.name in os.environ:
        return setting_from_environment(_WORKERS)
    fit_in_memory = (_memory_limit() - SERVER_BYTES) / WORKER_BYTES
    count = int(min(cpu_count(), MAX_WORKERS, fit_in_memory))
    return count if count > 1 else 0


def _memory_limit() -> float:
    """The bytes that the server's container may use."""
    texts = [path.read_text().strip() for path in map(Path, _MEMORY_LIMITS) if path.exists()]
    limits = [int(text) for text in texts if text.isdecimal()]  # "max" stands for no limit
    return min(limits, default=inf)
