"""A numpy array that lives in the index's database, so that it changes in the same transactions as the rest."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, overload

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


class Columns:
    """Indexed like a structured array. Each field lies by itself, which makes a pass over one many times faster."""

    def __init__(self, columns: dict[str, NDArray[Any]]) -> None:
        self._columns = columns

    def __len__(self) -> int:
        return len(next(iter(self._columns.values())))

    @overload
    def __getitem__(self, key: str) -> NDArray[Any]: ...
    @overload
    def __getitem__(self, key: slice | NDArray[np.intp]) -> "Columns": ...
    def __getitem__(self, key: str | slice | NDArray[np.intp]) -> "NDArray[Any] | Columns":
        if isinstance(key, str):
            return self._columns[key]
        return Columns({name: column[key] for name, column in self._columns.items()})

    def __setitem__(self, places: slice, values: "NDArray[Any] | Columns") -> None:
        for name, column in self._columns.items():
            column[places] = values[name]


class PagedArray:
    """`dtype` is a structured type."""

    def __init__(self, db: Database, name: str, dtype: np.dtype[Any]) -> None:
        self._db, self._name, self._dtype = db, name, dtype
        self._loaded = self._zeros(0)
        self._version = 0

    def read(self, length: int) -> Columns:
        """Return the first `length` elements, loading only the pages that changed. For one thread at a time."""
        if length + _PAGE > len(self._loaded):
            grown = self._zeros(length + length // 4 + _PAGE)
            grown[: len(self._loaded)] = self._loaded
            self._loaded = grown
        sql = "SELECT number, version, checksum, data FROM pages WHERE name = ? AND version > ?"
        for number, version, checksum, data in self._db.run(sql, (self._name, self._version)):
            self._loaded[number * _PAGE : (number + 1) * _PAGE] = self._decode(checksum, data)
            self._version = max(self._version, version)
        return self._loaded[:length]

    def _zeros(self, length: int) -> Columns:
        return Columns({name: np.zeros(length, self._dtype[name]) for name in self._dtype.names or ()})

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
