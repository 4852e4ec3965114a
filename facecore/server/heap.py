"""glibc keeps freed memory in a pool for each thread, and Gradio's jobs move between 40 threads."""

import ctypes
import platform

M_ARENA_MAX = -8  # from malloc.h
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_pool() -> None:
    """Call before the threads start."""
    if _GLIBC:
        _GLIBC.mallopt(M_ARENA_MAX, 1)


def return_free_memory() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)
