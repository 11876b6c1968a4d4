"""Run an import from start to finish, and tell how far the running ones are."""

from pathlib import Path
from typing import Any

from core.capture import saving
from core.events import add_event
from core.importers.formats import formats_of
from core.importers.job import DateOrder, Job
from core.importers.source import open_source
from core.journal import messages as journal
from core.journal import threads
from core.library import Library
from core.scopes import View

_SAVED_AT_ONCE = 500


class Imports:
    """The imports in this process. While the app runs, every import is forwarded to it."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._jobs: dict[int, Job] = {}

    def run(self, path: Path, scope: str | None, date_order: DateOrder | None, dry_run: bool) -> dict[str, Any]:
        from core.recall.engine import Recall

        with open_source(path) as source:
            formats = formats_of(source)
            job = Job(self._library, source, scope, date_order, dry_run)
            self._jobs[id(job)] = job
            try:
                for format in formats:
                    format.run(job)
            finally:
                del self._jobs[id(job)]
        result: dict[str, Any] = {"format": "+".join(format.name for format in formats), **job.counts}
        if job.counts["imported"] and not dry_run:
            add_event(self._library, "imported", **result)
            self._have_saved(job.scopes)
            self._library.part(Recall).files_changed()
        return result | {"dry_run": dry_run, "scopes": sorted(job.scopes)} | job.details

    def _have_saved(self, scopes: set[str]) -> None:
        """History is searchable as it is. Distilling a long one is left to the app, or to the next save."""
        library = self._library
        waiting = [thread for scope in scopes for thread in threads.unsaved_threads(library, View(scope))]
        history = [thread for thread in waiting if thread.source == journal.IMPORT]
        with library.db.write():
            for thread in history:
                threads.request_save(library, thread.thread, "import", thread.scope)
        if sum(thread.unsaved for thread in history) <= _SAVED_AT_ONCE:
            saving.run_triggers(library, [(thread, "import") for thread in history])

    def progress(self) -> list[dict[str, Any]]:
        jobs = list(self._jobs.values())
        return [{"path": str(job.source.path), "progress": round(job.progress, 3), **job.counts} for job in jobs]
