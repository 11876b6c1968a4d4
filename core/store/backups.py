"""Whole copies of the database."""

import sqlite3
from contextlib import closing
from pathlib import Path

from core.store.database import connect


def copy_database(source: sqlite3.Connection, target: Path) -> None:
    """Write a consistent copy, which appears under its name only once it is whole."""
    draft = target.with_name(f".{target.name}.tmp")
    draft.unlink(missing_ok=True)
    try:
        with closing(connect(draft)) as copy:
            source.backup(copy)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
