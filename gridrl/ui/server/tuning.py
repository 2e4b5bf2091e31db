"""Setting the process up as a server or a worker. Nothing here happens on import."""

import ctypes
import gc
import platform
import sys
import threading
from time import sleep

TRIM_SECONDS = 1
# The settings of glibc's allocator, as malloc.h numbers them.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_M_ARENA_MAX = -8
_KIB = 1024
_first_call = threading.Lock()


def tune_process() -> None:
    """Only the first call does anything, even if a cold server's first visitors come together."""
    if not _first_call.acquire(blocking=False):
        return
    # A light rerun needs the interpreter many times, and each time waits this long for a heavy one.
    sys.setswitchinterval(0.001)
    gc.freeze()  # what is loaded by now stays, so collections need not look at it

    glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
    if glibc:
        _keep_little_free_memory(glibc)
    if arrow := sys.modules.get("pyarrow"):  # Arrow's own allocator holds on to about 90 MB
        arrow.set_memory_pool(arrow.system_memory_pool())
    threading.Thread(target=_hand_memory_back, args=(glibc,), daemon=True).start()


def _keep_little_free_memory(glibc: ctypes.CDLL) -> None:
    """Each rerun has its own thread, and glibc keeps what each thread frees in a separate arena.

    Left alone, the server grows by about 60 MB a thousand reruns, although it uses no more.
    """
    glibc.mallopt(_M_ARENA_MAX, 1)
    glibc.mallopt(_M_TRIM_THRESHOLD, 4096 * _KIB)
    glibc.mallopt(_M_MMAP_THRESHOLD, 128 * _KIB)


def _hand_memory_back(glibc: ctypes.CDLL | None) -> None:
    while True:
        sleep(TRIM_SECONDS)
        # Python has collected young objects since the last time only if the process was busy.
        _, *collections = gc.get_count()
        if any(collections):
            gc.collect()
            if glibc:
                glibc.malloc_trim(0)
