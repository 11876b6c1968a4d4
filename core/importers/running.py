"""Run an import from start to finish, and tell how far the running ones are."""

import secrets
from collections import Counter
from pathlib import Path
from typing import Any

from core.errors import UserError
from core.events import add_event
from core.importers.formats import recognised
from core.importers.job import DateOrder, Format, Job, Options
from core.importers.ledger import Added
from core.importers.preview import destination
from core.importers.source import open_source
from core.importers.undoing import drop_erased, undo_import
from core.jobs import save as saving
from core.jobs.backups.barred import keep_barred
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

    def run(
        self, path: Path, scope: str | None, date_order: DateOrder | None, dry_run: bool, **more: Any
    ) -> dict[str, Any]:
        """Import what is at `path`. `more` are the other `Options`."""
        from core.recall.engine import Recall

        library = self._library
        with open_source(path) as given, recognised(given, library.places.cache) as (source, formats, passed_over):
            name = "+".join(format.name for format in formats)
            job = Job(library, source, Options(scope, date_order, dry_run, **more))
            if not job.options.is_move:
                job.added = Added(secrets.token_hex(4), library.clock.now(), name)
            if passed_over:
                job.details["passed_over"] = [format.name for format in passed_over]
            self._run(job, formats)
        result: dict[str, Any] = {"format": name, **job.counts}
        if job.added and not (dry_run or job.added.is_empty):
            result["id"] = job.added.id
        if job.counts["imported"] and not dry_run:
            add_event(library, "imported", **result)
            self._have_saved(job.scopes)
            library.part(Recall).files_changed()
        return result | _describe(job)

    def _run(self, job: Job, formats: list[Format]) -> None:
        if not job.dry_run:
            drop_erased(self._library)
        self._jobs[id(job)] = job
        try:
            for format in formats:
                format.run(job)
        finally:
            del self._jobs[id(job)]
            job.finish()
        if job.details.get("bar_lifted") and not job.dry_run:
            keep_barred(self._library)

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

    def undo(self, id: str) -> dict[str, Any]:
        if any(job.added and job.added.id == id for job in list(self._jobs.values())):
            raise UserError("That import is still running.", "Undo it when it has finished.")
        return undo_import(self._library, id)

    def progress(self) -> list[dict[str, Any]]:
        jobs = list(self._jobs.values())
        return [{"path": str(job.source.path), "progress": round(job.progress, 3), **job.counts} for job in jobs]


def _describe(job: Job) -> dict[str, Any]:
    clock, scopes = job.library.clock, sorted(job.scopes)
    unexplained = Counter(other=job.counts["skipped"] - job.left_out.total())
    return {
        "dry_run": job.dry_run,
        "scopes": scopes,
        "destinations": [destination(job.library, scope, job.names.get(scope, "")) for scope in scopes],
        "left_out": dict(job.left_out + unexplained),
        "trimmed": dict(job.trimmed),
        "barred": job.left_out["erased"],
        **({"sample": job.preview.lines(clock)} if job.dry_run else {}),
        **job.preview.span(clock),
        **job.details,
    }
