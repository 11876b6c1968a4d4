"""Run an import from start to finish, and tell how far the running ones are."""

from pathlib import Path
from typing import Any

from core.events import add_event
from core.importers.formats import formats_of
from core.importers.job import DateOrder, Job
from core.importers.source import open_source
from core.library import Library


class Imports:
    """The imports in this process. While the app runs, every import is forwarded to it."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._jobs: dict[int, Job] = {}

    def run(self, path: Path, scope: str | None, date_order: DateOrder | None, dry_run: bool) -> dict[str, Any]:
        with open_source(path) as source:
            formats = formats_of(source)
            job = Job(self._library, source, scope, date_order, dry_run)
            self._jobs[id(job)] = job
            try:
                for format in formats:
                    format.run(job)
            finally:
                del self._jobs[id(job)]
        result = {"format": "+".join(format.name for format in formats), **job.counts}
        if job.counts["imported"] and not dry_run:
            add_event(self._library, "imported", **result)
        return result | {"dry_run": dry_run, "scopes": sorted(job.scopes)} | job.details

    def progress(self) -> list[dict[str, Any]]:
        jobs = list(self._jobs.values())
        return [{"path": str(job.source.path), "progress": round(job.progress, 3), **job.counts} for job in jobs]
