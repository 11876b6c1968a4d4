"""Whole copies of the database, and telling a sound one from a damaged one."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from core.store.database import connect


def copy_database(
    source: sqlite3.Connection, target: Path, check: Callable[[sqlite3.Connection], None] = lambda copy: None
) -> None:
    """Write a consistent copy, which appears under its name only once it is whole and `check` has passed."""
    draft = target.with_name(f".{target.name}.tmp")
    draft.unlink(missing_ok=True)
    try:
        with closing(connect(draft)) as copy:
            source.backup(copy)
            check(copy)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def open_to_read(path: Path, *, unused: bool = False) -> sqlite3.Connection:
    """With `unused`, for a file that no program has open, nothing is even created beside it."""
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro&immutable={int(unused)}", uri=True)


def check_sound(connection: sqlite3.Connection, *, indexes: bool = True) -> None:
    """Read every page, and raise as SQLite does if any is damaged. Comparing the indexes takes much longer."""
    check = "integrity_check" if indexes else "quick_check"
    if (verdict := connection.execute(f"PRAGMA {check}(1)").fetchone()[0]) != "ok":
        error = sqlite3.DatabaseError(verdict)
        error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
        raise error


def is_damage(error: BaseException | None) -> bool:
    """Whether an error, or the one behind it, says that a database's content is damaged."""
    if error is None:
        return False
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or is_damage(error.__cause__)
