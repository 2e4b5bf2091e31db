"""Setting the process up as a server or a worker. Nothing here happens on import."""

import ctypes
import gc
import platform
import sys
import threading
from time import sleep

TRIM_SECONDS = 1
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h
_first_call = threading.Lock()


def tune_process() -> None:
    if not _first_call.acquire(blocking=False):  # a cold server's first visitors come together
        return
    # A light rerun needs the interpreter many times, and waits this long each time for a heavy one.
    sys.setswitchinterval(0.001)
    gc.freeze()  # what is loaded by now stays, so collections need not look at it
    # Each rerun has a thread of its own, and glibc keeps what those threads free in separate pools.
    # Left alone, the server grows by about 60 MB a thousand reruns, although what it uses does not.
    glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
    if glibc:
        glibc.mallopt(_M_ARENA_MAX, 1)
        glibc.mallopt(_M_TRIM_THRESHOLD, 4 << 20)
        glibc.mallopt(_M_MMAP_THRESHOLD, 1 << 17)

    if arrow := sys.modules.get("pyarrow"):  # its own allocator holds on to about 90 MB
        arrow.set_memory_pool(arrow.system_memory_pool())

    def hand_memory_back() -> None:
        while True:
            sleep(TRIM_SECONDS)
            if any(gc.get_count()[1:]):  # something has happened since the last time
                gc.collect()
                if glibc:
                    glibc.malloc_trim(0)

    threading.Thread(target=hand_memory_back, daemon=True).start()
