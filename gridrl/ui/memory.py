"""Handing freed memory back to the system.

Each rerun has a thread of its own, and glibc keeps what those threads free. Left alone, a busy
server grows by about 60 MB for every thousand reruns, although what it uses stays level.
"""

import ctypes
import sys
from time import monotonic

INTERVAL_SECONDS = 3
_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
_due = 0.0


def release_now_and_then() -> None:
    global _due
    if _trim and monotonic() > _due:
        _due = monotonic() + INTERVAL_SECONDS
        _trim(0)
