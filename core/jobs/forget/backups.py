"""Forgetting in the copies of the database that memtray keeps."""

import os
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from core.changes import last_change
from core.errors import UserError
from core.jobs.backups.barred import bar_again
from core.jobs.backups.copies import backups
from core.jobs.backups.scratch import scratch_library
from core.jobs.forget.plan import Plan
from core.jobs.forget.records import erase_barred
from core.library import Library
from core.store.backups import copy_database


def erase_from_backups(library: Library, plans: Sequence[Plan]) -> list[Path]:
    """Erase all that is barred from each backup. Return those that could not be opened or written."""
    left = []
    with library.lock("backup"):
        for path in backups(library.places):
            try:
                _erase(library, path, {plan.scope: list(plan.statements) for plan in plans})
            except (OSError, UserError, sqlite3.DatabaseError):
                left.append(path)
    return left


def _erase(library: Library, path: Path, statements: dict[str, list[str]]) -> None:
    """One that holds none of it stays as it is, in its own format."""
    made = path.stat().st_mtime
    with scratch_library(library.places, library.clock, path) as copy:
        before = last_change(copy)
        bar_again(copy, library.places)
        erase_barred(copy, statements)
        if last_change(copy) != before:
            copy.db.run("VACUUM")
            copy_database(copy.db.connection, path)
            os.utime(path, (made, made))
