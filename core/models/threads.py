"""Use a second core for the model's work on saves and on the index."""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

Given = TypeVar("Given")
Outcome = TypeVar("Outcome")

_THREADS = 2
# Searches and other programs get the processor first. Then comes judging, which a caller may be waiting for.
_JUDGING_NICENESS, _ENCODING_NICENESS = 3, 10


def encoding_threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_THREADS, "encoding", _give_way, (_ENCODING_NICENESS,))


def judge_each(work: Callable[[Given], Outcome], items: Sequence[Given]) -> list[Outcome]:
    """The outcomes in order. `work` runs on other threads, so it must use neither the database nor this function."""
    return list(_JUDGING.map(work, items) if len(items) > 1 else map(work, items))


def _give_way(niceness: int) -> None:
    """Only Linux gives a thread a priority of its own."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(niceness)


_JUDGING = ThreadPoolExecutor(_THREADS, "judging", _give_way, (_JUDGING_NICENESS,))
