"""The search index: one SQLite file, derived from the store, that any process may bring up to date.

Each entry has a row number, which is its place in `facts` and `codes`. Numbers are never used again.
Row 0 is nobody's, so that it can stand for "no neighbour".
"""

import json
import secrets
import sqlite3
from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.models.model_files import DIMENSIONS
from core.recall import paged, postings
from core.recall.entries import KINDS, Entry
from core.recall.paged import DamagedIndexError, Draft, PagedArray
from core.recall.postings import Rows
from core.store.database import AMONG, Database
from core.text.words import term_digest

# Raise this when terms, traits, tables or the encoder change, and every index is built anew.
FORMAT = 4
FACTS = np.dtype(
    [
        ("scope", "<i8"),
        ("time", "<f8"),
        ("before", "<i4"),
        ("after", "<i4"),
        ("episode", "<i4"),
        ("traits", "<u2"),
        ("voice", "<u2"),
        ("length", "u1"),
        ("kind", "u1"),
        ("place", "u1"),
    ],
    align=True,
)
_SCHEMA = f"""
CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO marks VALUES ('rows', 1), ('encoded', 1), ('messages', 0), ('changes', 0);
CREATE TABLE entries (
    row INTEGER PRIMARY KEY, item TEXT NOT NULL, start INTEGER NOT NULL, stop INTEGER NOT NULL,
    same_meaning_as TEXT, thread INTEGER, terms BLOB NOT NULL
);
CREATE INDEX entries_by_item ON entries (item);
CREATE INDEX entries_by_thread ON entries (thread) WHERE thread IS NOT NULL;
CREATE TABLE vectors (row INTEGER PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE documents (path TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE passages (id TEXT PRIMARY KEY, path TEXT NOT NULL, passage TEXT NOT NULL);
CREATE INDEX passages_by_path ON passages (path);
{paged.SCHEMA}{postings.SCHEMA}
"""
# An episode is one sitting of a thread. A reply may come much later than that, and still be a neighbour.
_EPISODE_PAUSE, _EPISODE_ROWS, _NEIGHBOUR_PAUSE = 3 * 3600, 50, 36 * 3600
# Vectors are stored about this value, so that no byte is NUL and SQLite can join hundreds into one result.
_ZERO = 128


class Index:
    def __init__(self, path: Path, store_id: str) -> None:
        self.db, self.store_id = _IndexDatabase(path), store_id
        self.facts = PagedArray(self.db, "facts", FACTS)
        # One bit for each dimension of a vector: enough to pick candidates from a million in a few milliseconds.
        self.codes = PagedArray(self.db, "codes", np.dtype(("u1", DIMENSIONS // 8)))

    @classmethod
    def open(cls, folder: Path, store_id: str, discarding: Path | None = None) -> "Index":
        """Open this store's index, or start one. Hold a lock around this.

        Each new index has a new name, since another process may still have the old one open.
        """
        prefix = f"{FORMAT}-{store_id[:16]}-"
        newest = max(folder.glob(f"{prefix}*.db"), default=None)
        if newest is None or newest == discarding:
            number = int(newest.name.split("-")[2]) + 1 if newest else 0
            newest = folder / f"{prefix}{number:06}-{secrets.token_hex(4)}.db"
        index = cls(newest, store_id)
        try:
            if not index.db.value("SELECT count(*) FROM sqlite_master"):
                index.db.run("PRAGMA journal_mode = WAL")
                index.db.connection.executescript(f"BEGIN; {_SCHEMA} COMMIT")
        except sqlite3.DatabaseError as error:
            index.db.close()
            if discarding or not needs_rebuilding(error):
                raise
            return cls.open(folder, store_id, newest)
        index.delete_others()
        return index

    def delete_others(self) -> None:
        for path in self.db.path.parent.iterdir():
            if not path.name.startswith(self.db.path.name):
                with suppress(OSError):
                    path.unlink()

    def marks(self) -> dict[str, int]:
        """How far the index has got: its `rows`, those `encoded`, and the last `messages` and `changes` taken in."""
        marks: dict[str, int] = json.loads(self.db.value("SELECT json_group_object(name, value) FROM marks"))
        return marks

    def mark(self, name: str, value: int) -> None:
        self.db.run("UPDATE marks SET value = ? WHERE name = ?", (value, name))

    def add(self, entries: Sequence[Entry]) -> None:
        if not entries:
            return
        first = self.marks()["rows"]
        terms, records, last_rows = {}, [], dict[int, int]()
        with self.facts.editing() as facts:
            for row, entry in enumerate(entries, first):
                thread, before = None, 0
                if entry.thread is not None:
                    thread = term_digest(f"{entry.scope}\0{entry.thread}")
                    before, last_rows[thread] = last_rows.get(thread) or self._last_row(thread), row
                _place(facts, row, entry, before)
                terms[row] = array("q", map(term_digest, entry.terms))
                records.append((row, entry.item, entry.start, entry.stop, entry.same_meaning_as, thread, terms[row]))
        self.db.run_many("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)", records)
        postings.add(self.db, terms)
        self.mark("rows", first + len(entries))

    def _last_row(self, thread: int) -> int:
        return int(self.db.value("SELECT max(row) FROM entries WHERE thread = ?", (thread,)) or 0)

    def remove(self, items: Iterable[str]) -> None:
        held = self._entries_of(items)
        if not held:
            return
        postings.remove(self.db, {row: array("q", terms) for row, _, terms in held})
        encoded = self.marks()["encoded"]
        with self.facts.editing() as facts, self.codes.editing() as codes:
            for row, *_ in held:
                before, after = facts[row]["before"], facts[row]["after"]
                if before:
                    facts[before]["after"] = after
                if after:
                    facts[after]["before"] = before
                facts[row] = 0
                if row < encoded:
                    codes[row] = 0
        for table in ("entries", "vectors"):
            self.db.run_many(f"DELETE FROM {table} WHERE row = ?", [(row,) for row, *_ in held])

    def set_times(self, times: dict[str, float]) -> None:
        with self.facts.editing() as facts:
            for row, item, _ in self._entries_of(times):
                facts[row]["time"] = times[item]

    def _entries_of(self, items: Iterable[str]) -> list[sqlite3.Row]:
        sql = f"SELECT row, item, terms FROM entries WHERE item {AMONG} ORDER BY row"
        return self.db.rows(sql, (json.dumps(list(items)),))

    def locate(self, rows: Sequence[int]) -> dict[int, tuple[str, int, int]]:
        """Each row's item, and where in its text the passage starts and stops."""
        sql = f"""SELECT json_group_array(json_array(row, item, start, stop)) FROM entries
                 WHERE row {AMONG}"""
        found = json.loads(self.db.value(sql, (json.dumps(rows),)))
        return {row: (item, start, stop) for row, item, start, stop in found}

    def add_vectors(self, vectors: dict[int, NDArray[Any]], upto: int) -> None:
        """Store the vectors of the rows below `upto`, less any that were removed or encoded meanwhile."""
        with self.db.write(), self.codes.editing() as codes:
            done = self.marks()["encoded"]
            for row in self.locate([row for row in vectors if row >= done]):
                rounded = np.rint(vectors[row] * (127 / np.abs(vectors[row]).max()))
                codes[row] = code_of(rounded)
                self.db.run("INSERT INTO vectors VALUES (?, ?)", (row, (rounded + _ZERO).astype(np.uint8).tobytes()))
            self.mark("encoded", max(done, upto))

    def vectors(self, rows: Rows) -> NDArray[np.float32]:
        """The unit vectors of these rows, which must be in order; zeros for a row that has none."""
        sql = f"SELECT json_group_array(row), CAST(group_concat(vector, '') AS BLOB) FROM vectors WHERE row {AMONG}"
        found, packed = self.db.rows(sql, (json.dumps(rows.tolist()),))[0]
        places = np.searchsorted(rows, json.loads(found))
        if len(packed or b"") != len(places) * DIMENSIONS:
            raise DamagedIndexError("vectors")
        vectors = np.zeros((len(rows), DIMENSIONS), np.float32)
        vectors[places] = unpacked(packed or b"").reshape(-1, DIMENSIONS)
        return unit(vectors)

    def scrub(self) -> None:
        """Leave no trace of removed text. SQLite zeroes what it frees, but a page that it keeps may hold old copies."""
        with self.db.write():
            for table in ("passages", "documents"):
                kept = self.db.rows(f"SELECT * FROM {table}")
                self.db.run(f"DELETE FROM {table}")
                if kept:
                    self.db.run_many(f"INSERT INTO {table} VALUES ({', '.join('?' * len(kept[0]))})", map(tuple, kept))
        self.db.run("PRAGMA wal_checkpoint(TRUNCATE)")
        self.delete_others()


class _IndexDatabase(Database):
    def _open(self) -> sqlite3.Connection:
        connection = super()._open()
        # What a power cut takes from the index is simply indexed again.
        connection.execute("PRAGMA synchronous = NORMAL")
        return connection


def unpacked(stored: bytes) -> NDArray[np.int8]:
    return (np.frombuffer(stored, np.uint8) - np.uint8(_ZERO)).view(np.int8)


def code_of(vector: NDArray[Any]) -> NDArray[np.uint8]:
    return np.packbits(vector > 0)


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    scaled: NDArray[np.float32] = vectors / np.maximum(lengths, 1e-6)[..., None]
    return scaled


def needs_rebuilding(error: sqlite3.DatabaseError) -> bool:
    """As opposed to a busy file or a full disk, which a new index would not cure."""
    name = getattr(error, "sqlite_errorname", "")
    signs = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_CONSTRAINT", "SQLITE_IOERR_SHORT_READ")
    return isinstance(error, DamagedIndexError) or name.startswith(signs)


def _place(facts: Draft, row: int, entry: Entry, before: int) -> None:
    """Describe a new row, and join it to the row before it in its thread."""
    episode, place = row, 0
    if before:
        earlier = facts[before]
        pause = abs(entry.time - earlier["time"])
        if pause > _NEIGHBOUR_PAUSE:
            before = 0
        else:
            earlier["after"] = row
        if pause <= _EPISODE_PAUSE and earlier["place"] < _EPISODE_ROWS:
            episode, place = earlier["episode"], earlier["place"] + 1
    voice = term_digest(entry.voice) % 0xFFFF + 1 if entry.voice else 0
    length, kind = min(entry.length, 255), KINDS.index(entry.kind)
    facts[row] = (term_digest(entry.scope), entry.time, before, 0, episode, entry.traits, voice, length, kind, place)
