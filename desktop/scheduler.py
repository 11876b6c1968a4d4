"""Background work. `schedule` only ticks: each job works out from stored state what is due."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import schedule

from core.importers.running import Imports
from core.jobs.backlog import work_off
from core.jobs.backups.recovery import with_recovery
from core.jobs.night import run_due
from core.jobs.save import due_threads, run_triggers
from core.library import Library
from core.person.people import people_in
from core.person.plans import plans_in
from core.person.reminding import remind
from core.problems import announce_settings_fault, watched
from core.scopes import EVERY_SCOPE, OWNER, View

_log = logging.getLogger(__name__)
# A burst of recording finishes before the saves that it caused compete with it.
_QUIET_SECONDS = 0.25
_LONGEST_BURST_PAUSES = 40
_HISTORY_THREADS = 20
_STOP_SECONDS = 5


@contextmanager
def scheduled_work(library: Library) -> Iterator[None]:
    """Each job has a thread of its own, so that a long night delays no save."""
    tickers = [
        _Ticker(library, "triggers", _save_due, 10, library.wake),
        _Ticker(library, "heartbeat", _look_after_files, 60, threading.Event()),
        _Ticker(library, "plans", _look_ahead, 60, threading.Event()),
    ]
    for ticker in tickers:
        ticker.start()
    try:
        yield
    finally:
        for ticker in tickers:
            ticker.finish()


def _save_due(library: Library) -> None:
    """Live threads first. Then, unless an import is running, a spell of the judge's backlog or of old history."""
    announce_settings_fault(library)
    due = due_threads(library, View(EVERY_SCOPE))
    run_triggers(library, [(thread, reason) for thread, reason in due if reason != "import"])
    if library.part(Imports).progress():
        return
    history = [(thread, reason) for thread, reason in due if reason == "import"]
    if work_off(library) or (history and run_triggers(library, history[:_HISTORY_THREADS])):
        library.wake.set()


def _look_after_files(library: Library) -> None:
    library.clock.follow_system_zone()
    run_due(library)


def _look_ahead(library: Library) -> None:
    """Reading the people and plans now also spares the first prompt that asks about them the wait."""
    people_in(library, OWNER)
    plans_in(library, OWNER, "open")
    remind(library)


class _Ticker(threading.Thread):
    """Runs a job at once, then every so many seconds, and whenever it is woken."""

    def __init__(
        self, library: Library, name: str, job: Callable[[Library], None], seconds: int, wake: threading.Event
    ) -> None:
        super().__init__(name=name, daemon=True)
        self._library, self._job, self._seconds, self._wake = library, job, seconds, wake
        self._finishing = threading.Event()

    def finish(self) -> None:
        self._finishing.set()
        self._wake.set()
        self.join(_STOP_SECONDS)

    def run(self) -> None:
        ticks = schedule.Scheduler()
        tick = ticks.every(self._seconds).seconds.do(self._attempt)
        # Never `run_pending`, which goes by the wall clock and stalls when that is put back.
        while not self._finishing.is_set():
            tick.run()
            if self._wake.wait(min(self._seconds, max(1, ticks.idle_seconds or 0))):
                self._wait_for_quiet()

    def _attempt(self) -> None:
        try:
            with watched(self._library, self.name):
                with_recovery(self._library, lambda: self._job(self._library))
        except Exception:
            _log.exception("The %s job failed", self.name)

    def _wait_for_quiet(self) -> None:
        for _ in range(_LONGEST_BURST_PAUSES):
            self._wake.clear()
            if self._finishing.wait(_QUIET_SECONDS) or not self._wake.is_set():
                return
