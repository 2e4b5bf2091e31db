"""Setting the process up as a server. Nothing here happens on import."""

import ctypes
import platform
import sys
import threading
from functools import cache
from time import sleep

TRIM_SECONDS = 3
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h


@cache
def tune_process() -> None:
    # A light rerun needs the interpreter many times, and waits this long each time for a heavy one.
    sys.setswitchinterval(0.001)
    if platform.libc_ver()[0] != "glibc":
        return
    # Each rerun has a thread of its own, and glibc keeps what those threads free in separate pools.
    # Left alone, the server grows by about 60 MB a thousand reruns, although what it uses does not.
    glibc = ctypes.CDLL(None)
    glibc.mallopt(_M_ARENA_MAX, 1)
    glibc.mallopt(_M_TRIM_THRESHOLD, 4 << 20)
    glibc.mallopt(_M_MMAP_THRESHOLD, 1 << 20)

    def hand_memory_back() -> None:
        while True:
            sleep(TRIM_SECONDS)
            glibc.malloc_trim(0)

    threading.Thread(target=hand_memory_back, daemon=True).start()
