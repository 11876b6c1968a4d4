"""Bring a database up to date with the numbered scripts in `migrations/`."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from core.errors import UserError
from core.store.backups import copy_database
from core.store.database import connect

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
_FACT_RECORDS = 8


def migrate(path: Path, backups: Path, migrations: Sequence[Path] = MIGRATIONS) -> None:
    """Apply what is missing in one transaction, after a backup. A database from a newer memtray is refused."""
    with closing(connect(path)) as connection:
        if _version(connection, path, len(migrations)) == len(migrations):
            return
        with FileLock(f"{path}.migrating", mode=0o600):
            version = _version(connection, path, len(migrations))
            if 0 < version < len(migrations):
                copy_database(connection, backups / f"before-format-{len(migrations)}.db")
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("BEGIN IMMEDIATE")
            for number, script in enumerate(migrations[version:], version + 1):
                for statement in _statements(script.read_text(encoding="utf-8")):
                    connection.execute(statement)
                if number == _FACT_RECORDS:
                    from core.store.format_7 import convert_format_7

                    convert_format_7(connection)
            connection.execute(f"PRAGMA user_version = {len(migrations)}")
            connection.commit()


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit between one script and the next."""
    statement = ""
    for part in script.split(";"):
        statement += f"{part};"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""


def _version(connection: sqlite3.Connection, path: Path, newest: int) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > newest:
        raise UserError(
            "{path} was written by a newer memtray (format {version}; this one reads up to {newest}).",
            "Install the newer memtray. Nothing was changed.",
            path=path,
            version=version,
            newest=newest,
        )
    return version
