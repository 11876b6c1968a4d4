"""Connections and transactions. Any number of threads and processes may use one database."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from core.store.files import make_private_folder

Parameters = Sequence[object] | Mapping[str, object]
OnConflict = Literal["ABORT", "IGNORE", "REPLACE"]
# Tests a column against a list, which is bound as one JSON parameter.
AMONG = "IN (SELECT value FROM json_each(?))"
_BUSY_SECONDS = 60


def among(values: Iterable[object]) -> str:
    """The parameter for `AMONG`."""
    return json.dumps(list(values))


def connect(path: Path) -> sqlite3.Connection:
    # SQLite gives the WAL the mode of the database, so this makes all three files private.
    if not path.exists():
        os.close(os.open(make_private_folder(path.parent) / path.name, os.O_CREAT | os.O_RDWR, 0o600))
    connection = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    connection.row_factory = sqlite3.Row
    return connection


class Database:
    """One connection for each thread."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connections: dict[threading.Thread, sqlite3.Connection] = {}
        self._opening = threading.Lock()

    @property
    def connection(self) -> sqlite3.Connection:
        return self._connections.get(threading.current_thread()) or self._open()

    def _open(self) -> sqlite3.Connection:
        connection = connect(self.path)
        connection.execute("PRAGMA synchronous = FULL")
        # Every thread has a connection, and the system caches the file once for them all.
        connection.execute("PRAGMA cache_size = -400")
        # What is forgotten must not linger in free pages.
        connection.execute("PRAGMA secure_delete = ON")
        with self._opening:
            for ended in [thread for thread in self._connections if not thread.is_alive()]:
                self._connections.pop(ended).close()
            self._connections[threading.current_thread()] = connection
        return connection

    @contextmanager
    def write(self) -> Iterator[None]:
        """Make the statements inside one transaction. An inner `write` joins the outer one."""
        connection = self.connection
        if connection.in_transaction:
            yield
            return
        connection.execute("BEGIN IMMEDIATE")
        try:
            yield
            connection.commit()
        except BaseException:
            connection.rollback()
            raise

    @contextmanager
    def reading(self) -> Iterator[None]:
        """See one state of the database throughout: that at the first read inside."""
        self.run("BEGIN")
        try:
            yield
        finally:
            self.connection.rollback()

    def insert(self, table: str, row: Mapping[str, object], on_conflict: OnConflict = "ABORT") -> None:
        """Store a row whose keys are the columns' names."""
        sql = f"INSERT OR {on_conflict} INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        self.run(sql, list(row.values()))

    def update(self, table: str, key: Mapping[str, object], values: Mapping[str, object]) -> None:
        """Set columns of the rows that have these values in the columns of `key`."""
        assignments, tests = (", ".join(f"{name} = ?" for name in values), " AND ".join(f"{name} = ?" for name in key))
        self.run(f"UPDATE {table} SET {assignments} WHERE {tests}", [*values.values(), *key.values()])

    def run(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        return self.connection.execute(sql, parameters)

    def run_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        with self.write():
            self.connection.executemany(sql, rows)

    def rows(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        return self.run(sql, parameters).fetchall()

    def row(self, sql: str, parameters: Parameters = ()) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, parameters)), None)

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        row = self.row(sql, parameters)
        return row[0] if row else None

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.run(sql, parameters)]

    def close(self) -> None:
        with self._opening:
            while self._connections:
                self._connections.popitem()[1].close()
