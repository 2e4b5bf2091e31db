"""Keeping a busy server's memory level.

Each rerun has a thread of its own, and glibc keeps what those threads free in separate pools. Left
alone, the server grows by about 60 MB a thousand reruns, although what it uses does not.
"""

import ctypes
import platform
from time import monotonic

INTERVAL_SECONDS = 3
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_due = 0.0

if _glibc:
    _glibc.mallopt(_M_ARENA_MAX, 1)
    _glibc.mallopt(_M_TRIM_THRESHOLD, 4 << 20)
    _glibc.mallopt(_M_MMAP_THRESHOLD, 1 << 20)


def release_now_and_then() -> None:
    global _due
    if _glibc and monotonic() > _due:
        _due = monotonic() + INTERVAL_SECONDS
        _glibc.malloc_trim(0)
