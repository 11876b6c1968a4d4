"""Bring a database up to date with the numbered scripts in `migrations/`."""

import sqlite3
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from core.errors import UserError
from core.store.backups import copy_database
from core.store.database import connect

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))


def migrate(path: Path, backups: Path, migrations: list[Path] = MIGRATIONS) -> None:
    """Apply what is missing, after a backup. A database from a newer memtray is refused untouched."""
    with closing(connect(path)) as connection:
        if _version(connection, path, len(migrations)) == len(migrations):
            return
        with FileLock(f"{path}.migrating", mode=0o600):
            version = _version(connection, path, len(migrations))
            if 0 < version < len(migrations):
                copy_database(connection, backups / f"before-format-{len(migrations)}.db")
            connection.execute("PRAGMA journal_mode = WAL")
            scripts = "\n".join(script.read_text(encoding="utf-8") for script in migrations[version:])
            connection.executescript(f"BEGIN IMMEDIATE; {scripts}; PRAGMA user_version = {len(migrations)}; COMMIT")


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
