"""The resident process's threads for recall: one prepares the encoder, one follows the store, and two encode."""

import gc
import logging
import sys
import threading
import time
from collections.abc import Callable

from core.library import Library
from core.models.allocator import give_back_freed_memory, share_one_arena
from core.models.model import Model
from core.models.threads import encoding_threads
from core.problems import watched
from core.recall.following import MapTexts

_log = logging.getLogger(__name__)
# How soon another process's writes, and edits to files, are noticed when nobody is searching.
_STORE_SECONDS, _FILES_SECONDS = 5, 60
_STOP_SECONDS = 5
# Saves leave gaps in the heap, some 25 MB in all, which would go on counting as used.
_TRIM_SECONDS = 2
_SWITCH_SECONDS, _YOUNG_COLLECTIONS = 0.00005, 100


class Background:
    """Calls `work(files_too, map_texts)` for as long as it finds something to do, and again on waking."""

    def __init__(self, library: Library, work: Callable[[bool, MapTexts], bool]) -> None:
        self._library, self._model, self._work = library, library.part(Model), work
        self._awake, self._closed = threading.Event(), threading.Event()
        self._encoders = encoding_threads()
        self._thread = threading.Thread(target=self._run, name="recall", daemon=True)
        tune_process()
        self._preparing = self._start_preparing()
        self._thread.start()

    def wake(self) -> None:
        self._awake.set()

    def close(self) -> None:
        self._closed.set()
        self.wake()
        self._thread.join(_STOP_SECONDS)
        self._encoders.shutdown(cancel_futures=True)

    def _run(self) -> None:
        next_files = next_trim = 0.0
        while not self._closed.is_set():
            self._awake.clear()
            if files_too := time.monotonic() >= next_files:
                next_files = time.monotonic() + _FILES_SECONDS
            if time.monotonic() >= next_trim:
                next_trim = time.monotonic() + _TRIM_SECONDS
                give_back_freed_memory()
            if not self._attempt(files_too):
                self._awake.wait(_STORE_SECONDS)

    def _attempt(self, files_too: bool) -> bool:
        try:
            with watched(self._library, "index"):
                if self._model.missing and not self._preparing.is_alive():
                    self._preparing = self._start_preparing()
                return self._work(files_too, self._encoders.map)
        except Exception:
            _log.exception("Indexing failed")
        return False

    def _start_preparing(self) -> threading.Thread:
        def prepare() -> None:
            self._model.prepare_patiently()
            self.wake()

        thread = threading.Thread(target=prepare, name="model", daemon=True)
        thread.start()
        return thread


def tune_process() -> None:
    """Set the interpreter and the allocator up for a process that answers requests for days."""
    # A search lets go of the interpreter dozens of times. By default a busy import would keep it for 5 ms each time.
    sys.setswitchinterval(_SWITCH_SECONDS)
    # With many facts in memory a full collection stops every request for 50 ms, so it is made ten times rarer.
    gc.set_threshold(*gc.get_threshold()[:2], _YOUNG_COLLECTIONS)
    share_one_arena()
