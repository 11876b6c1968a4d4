"""A package manager replaces or removes a bundle while it runs. The app then restarts as the new build, or quits."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

# The package manager is still moving the other files into place when the program changes.
_SETTLING_POLLS = 3


class Bundle:
    """Poll it about once a second."""

    def __init__(self, program: Path, stop: Callable[[], None]) -> None:
        self._program, self._stop = program, stop
        self._started_as, self._polls_since_change = self._stamp(), 0

    def poll(self) -> None:
        self._polls_since_change = self._polls_since_change + 1 if self._stamp() != self._started_as else 0
        if self._polls_since_change >= _SETTLING_POLLS:
            self._stop()

    def restart_if_replaced(self) -> None:
        if self._polls_since_change >= _SETTLING_POLLS and self._program.exists():
            os.execv(self._program, [str(self._program), *(sys.argv[1:] or ["--background"])])

    def _stamp(self) -> tuple[int, float] | None:
        try:
            status = self._program.stat()
        except FileNotFoundError:
            return None
        return status.st_size, status.st_mtime
