"""A numpy array that lives in the index's database, so that it changes in the same transactions as the rest."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.store.database import Database

SCHEMA = """
CREATE TABLE pages (
    name TEXT, number INTEGER, version INTEGER NOT NULL, checksum INTEGER NOT NULL, data BLOB NOT NULL,
    UNIQUE (name, number)
);
CREATE INDEX pages_by_version ON pages (name, version);
"""
_PAGE = 256


class DamagedIndexError(sqlite3.DatabaseError):
    """The index holds what memtray cannot have written."""


class PagedArray:
    def __init__(self, db: Database, name: str, dtype: np.dtype[Any]) -> None:
        self._db, self._name, self._dtype = db, name, dtype
        self._loaded = np.zeros(0, dtype)
        self._version = 0

    def read(self, length: int) -> NDArray[Any]:
        """Return the first `length` elements, loading only the pages that changed. For one thread at a time."""
        if length + _PAGE > len(self._loaded):
            grown = np.zeros(length + length // 4 + _PAGE, self._dtype)
            grown[: len(self._loaded)] = self._loaded
            self._loaded = grown
        sql = "SELECT number, version, checksum, data FROM pages WHERE name = ? AND version > ?"
        for number, version, checksum, data in self._db.run(sql, (self._name, self._version)):
            self._loaded[number * _PAGE : (number + 1) * _PAGE] = self._decode(checksum, data)
            self._version = max(self._version, version)
        return self._loaded[:length]

    @contextmanager
    def editing(self) -> Iterator["Draft"]:
        """Change elements, inside a write transaction."""
        draft = Draft(self)
        yield draft
        version = self._db.value("SELECT coalesce(max(version), 0) + 1 FROM pages WHERE name = ?", (self._name,))
        changed = ((number, page.tobytes()) for number, page in draft.pages.items())
        self._db.run_many(
            "REPLACE INTO pages VALUES (?, ?, ?, ?, ?)",
            ((self._name, number, version, zlib.crc32(data), data) for number, data in changed),
        )

    def stored_page(self, number: int) -> NDArray[Any]:
        stored = self._db.row("SELECT checksum, data FROM pages WHERE name = ? AND number = ?", (self._name, number))
        return self._decode(*stored).copy() if stored else np.zeros(_PAGE, self._dtype)

    def _decode(self, checksum: int, data: bytes) -> NDArray[Any]:
        if not isinstance(data, bytes) or zlib.crc32(data) != checksum:
            raise DamagedIndexError(self._name)
        return np.frombuffer(data, self._dtype)


class Draft:
    """Elements on their way to the database. An element that is read from it can be changed in place."""

    def __init__(self, array: PagedArray) -> None:
        self._array = array
        self.pages: dict[int, NDArray[Any]] = {}

    def __getitem__(self, position: int) -> Any:
        return self._page(position)[position % _PAGE]

    def __setitem__(self, position: int, value: object) -> None:
        self._page(position)[position % _PAGE] = value

    def _page(self, position: int) -> NDArray[Any]:
        number = int(position) // _PAGE
        if number not in self.pages:
            self.pages[number] = self._array.stored_page(number)
        return self.pages[number]
