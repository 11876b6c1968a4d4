"""Background work. `schedule` only ticks: each job works out from stored state what is due."""

import logging
import threading
from collections.abc import Callable
from typing import Self

import schedule

from core.capture.daily_notes import repair_notes
from core.capture.saving import due_threads, run_triggers
from core.importers.running import Imports
from core.library import Library
from core.problems import watched
from core.scopes import EVERY_SCOPE, View

_log = logging.getLogger(__name__)
# A burst of recording finishes before the saves that it caused compete with it.
_QUIET_SECONDS = 0.25
_LONGEST_BURST_PAUSES = 40
_HISTORY_THREADS = 20
_STOP_SECONDS = 5


def _save_due(library: Library) -> None:
    """Live threads first, then a spell of old history, unless an import is still bringing it in."""
    due = due_threads(library, View(EVERY_SCOPE))
    run_triggers(library, [(thread, reason) for thread, reason in due if reason != "import"])
    history = [(thread, reason) for thread, reason in due if reason == "import"]
    if history and not library.part(Imports).progress() and run_triggers(library, history[:_HISTORY_THREADS]):
        library.wake.set()


class Scheduler:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._stopping = threading.Event()
        self._jobs = schedule.Scheduler()
        self._thread = threading.Thread(target=self._run, name="scheduler", daemon=True)
        self._every(10, "triggers", _save_due)
        self._every(60, "notes", repair_notes)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stopping.set()
        self._library.wake.set()
        self._thread.join(_STOP_SECONDS)

    def _every(self, seconds: int, name: str, job: Callable[[Library], object]) -> None:
        self._jobs.every(seconds).seconds.do(self._attempt, name, job)

    def _attempt(self, name: str, job: Callable[[Library], object]) -> None:
        try:
            with watched(self._library, name):
                job(self._library)
        except Exception:
            _log.exception("The %s job failed", name)

    def _run(self) -> None:
        self._jobs.run_all()
        while not self._stopping.is_set():
            if self._library.wake.wait(min(10, max(0, self._jobs.idle_seconds or 0))):
                self._wait_for_quiet()
                self._attempt("triggers", _save_due)
            self._library.clock.follow_system_zone()
            # `schedule` would stall until a clock that was put back has caught up.
            if (self._jobs.idle_seconds or 0) > 60:
                self._jobs.run_all()
            self._jobs.run_pending()

    def _wait_for_quiet(self) -> None:
        for _ in range(_LONGEST_BURST_PAUSES):
            self._library.wake.clear()
            if self._stopping.wait(_QUIET_SECONDS) or not self._library.wake.is_set():
                return
