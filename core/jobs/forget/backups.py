"""Forgetting in the copies of the database that memtray keeps."""

import os
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from core.errors import UserError
from core.jobs.backups.barred import bar_again
from core.jobs.backups.copies import backups
from core.jobs.backups.scratch import scratch_library
from core.jobs.forget.logs import erase_from_logs
from core.jobs.forget.plan import Plan
from core.jobs.forget.records import erase_barred
from core.library import Library
from core.scopes import OWNER
from core.store.backups import copy_database


def erase_from_backups(library: Library, plans: Sequence[Plan]) -> list[Path]:
    """Erase all that is barred from each backup. Return those that could not be opened or written."""
    left = []
    with library.lock("backup"):
        for path in backups(library.places):
            try:
                _erase(library, path, plans)
            except (OSError, UserError, sqlite3.DatabaseError):
                left.append(path)
    return left


def _erase(library: Library, path: Path, plans: Sequence[Plan]) -> None:
    """One that holds none of it stays as it is, in its own format."""
    made = path.stat().st_mtime
    with scratch_library(library.places, library.clock, path) as copy:
        bar_again(copy, library.places)
        before = copy.db.connection.total_changes
        erase_barred(copy, {plan.scope: list(plan.statements) for plan in plans})
        # The log of what was handed outlasts a restore, so a backup can have that without the records.
        with copy.db.write():
            for plan in plans:
                erase_from_logs(copy, plan.erased, progress_too=plan.scope == OWNER)
        if copy.db.connection.total_changes != before:
            copy.db.run("VACUUM")
            copy_database(copy.db.connection, path)
            os.utime(path, (made, made))
