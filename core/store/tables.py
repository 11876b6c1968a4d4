"""Whole tables in and out, row for row, for those who copy a database and do not look into it."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from core.store.database import Database


def dump_table(db: Database, table: str) -> Iterator[dict[str, Any]]:
    return (dict(row) for row in db.run(f"SELECT * FROM {table}"))


def load_table(db: Database, table: str, rows: Iterable[Mapping[str, Any]]) -> None:
    """Keys that name no column are ignored. A value that is missing, or of the wrong type, raises ValueError."""
    kinds = {row["name"]: row["type"] for row in db.rows(f"PRAGMA table_info({table})")}
    with db.write():
        for row in rows:
            known = {name: value for name, value in row.items() if name in kinds}
            for name, value in known.items():
                if value is not None and not isinstance(value, str if kinds[name] == "TEXT" else int | float):
                    raise ValueError(f"`{name}` has the wrong type")
            try:
                db.insert(table, known, "REPLACE")
            except (sqlite3.IntegrityError, sqlite3.OperationalError, OverflowError, UnicodeError) as error:
                if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                    raise
                raise ValueError(str(error)) from None
