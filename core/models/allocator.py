"""Keep glibc from holding on to memory that is no longer in use. On other systems these do nothing."""

import ctypes
import platform
import sys

_M_ARENA_MAX = -8
_GLIBC = ctypes.CDLL(None) if sys.platform == "linux" and platform.libc_ver()[0] == "glibc" else None


def share_one_arena() -> None:
    """By default each thread keeps the most that it ever used, some 40 MB in all. Call this before threads start."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def give_back_freed_memory() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)
