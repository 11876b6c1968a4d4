"""The search index: one SQLite file, derived from the store, that any process may bring up to date.

Each entry has a row number, which is its place in `facts`. Numbers are never used again.
Row 0 is nobody's, so that it can stand for "no neighbour".
"""

import json
import secrets
import sqlite3
from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.models.model_files import DIMENSIONS
from core.recall import paged, postings
from core.recall.entries import KINDS, Entry, Verdicts
from core.recall.paged import DamagedIndexError, Draft, PagedArray
from core.recall.postings import Rows
from core.store.database import AMONG, Database, among
from core.text.sentences import Span
from core.text.words import term_digest

# Raise this when terms, traits, tables or the encoder change, and every index is built anew.
FORMAT = 6
FACTS = np.dtype(
    [
        ("scope", "<i8"),
        ("time", "<f8"),
        ("before", "<i4"),
        ("after", "<i4"),
        ("episode", "<i4"),
        ("traits", "<u4"),
        ("voice", "<u2"),
        ("part", "<u2"),
        ("parts", "<u2"),
        ("length", "u1"),
        ("kind", "u1"),
        ("place", "u1"),
        ("sentences", "u1"),
        ("asking", "u1"),
        *((name, "u1") for name in Verdicts._fields),
    ]
)
_CODE_PARTS = [f"bits{first}" for first in range(0, DIMENSIONS, 64)]
_CODE = np.dtype([(name, "<u8") for name in _CODE_PARTS])
# So many codes are compared at once, which keeps the work within the processor's cache.
_CODES_AT_ONCE = 32768
_SCHEMA = f"""
CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO marks VALUES ('rows', 1), ('encoded', 1), ('codes', 0), ('messages', 0), ('changes', 0);
CREATE TABLE entries (
    row INTEGER PRIMARY KEY, item TEXT NOT NULL, start INTEGER NOT NULL, stop INTEGER NOT NULL,
    sentences TEXT NOT NULL, thread INTEGER, terms BLOB NOT NULL
);
CREATE INDEX entries_by_item ON entries (item);
CREATE INDEX entries_by_thread ON entries (thread) WHERE thread IS NOT NULL;
CREATE TABLE vectors (row INTEGER PRIMARY KEY, first_code INTEGER NOT NULL, vector BLOB NOT NULL);
CREATE TABLE documents (path TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE chunks (digest TEXT PRIMARY KEY, path TEXT NOT NULL, offset INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX chunks_by_path ON chunks (path);
CREATE TABLE passages (id TEXT NOT NULL, chunk TEXT NOT NULL, passage TEXT NOT NULL, PRIMARY KEY (id, chunk));
CREATE INDEX passages_by_chunk ON passages (chunk);
{paged.SCHEMA}{postings.SCHEMA}
"""
# An episode is one sitting of a thread. A reply may come much later than that, and still be a neighbour.
_EPISODE_PAUSE, _EPISODE_ROWS, _NEIGHBOUR_PAUSE = 3 * 3600, 50, 36 * 3600
# Vectors are stored about this value, so that no byte is NUL and SQLite can join hundreds into one result.
_ZERO, _SCALE = 128, 500


class Place(NamedTuple):
    """A row's item, and where in its text the passage and its encoded sentences stand."""

    item: str
    start: int
    stop: int
    sentences: list[Span]


class Index:
    def __init__(self, path: Path, store_id: str) -> None:
        self.db, self.store_id = _IndexDatabase(path), store_id
        self.facts = PagedArray(self.db, "facts", FACTS)
        # One bit for each dimension of a sentence's vector, by which candidates are picked, and the row of each.
        self.codes = PagedArray(self.db, "codes", _CODE)
        self.code_rows = PagedArray(self.db, "code_rows", np.dtype([("row", "<i4")]))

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
                if entry.thread is not None and not entry.part:
                    thread = term_digest(f"{entry.scope}\0{entry.thread}")
                    before, last_rows[thread] = last_rows.get(thread) or self._last_row(thread), row
                _place(facts, row, entry, before)
                terms[row] = array("q", map(term_digest, entry.terms))
                sentences = json.dumps(entry.sentences)
                records.append((row, entry.item, entry.start, entry.stop, sentences, thread, terms[row]))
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
        sql = f"SELECT first_code, length(vector) / {DIMENSIONS} FROM vectors WHERE row {AMONG}"
        with self.codes.editing() as codes, self.code_rows.editing() as code_rows:
            for first, count in self.db.rows(sql, (among(row for row, *_ in held),)):
                for place in range(first, first + count):
                    codes[place] = code_rows[place] = 0
        with self.facts.editing() as facts:
            for row, *_ in held:
                before, after = facts[row]["before"], facts[row]["after"]
                if before:
                    facts[before]["after"] = after
                if after:
                    facts[after]["before"] = before
                facts[row] = 0
        for table in ("entries", "vectors"):
            self.db.run_many(f"DELETE FROM {table} WHERE row = ?", [(row,) for row, *_ in held])

    def set_times(self, times: dict[str, float]) -> None:
        with self.facts.editing() as facts:
            for row, item, _ in self._entries_of(times):
                facts[row]["time"] = times[item]

    def set_verdicts(self, verdicts: dict[int, Verdicts]) -> None:
        with self.facts.editing() as facts:
            for row, each in verdicts.items():
                for name, value in each._asdict().items():
                    facts[row][name] = value

    def rows_of(self, items: Iterable[str]) -> list[int]:
        return self.db.column(f"SELECT row FROM entries WHERE item {AMONG}", (among(items),))

    def _entries_of(self, items: Iterable[str]) -> list[sqlite3.Row]:
        sql = f"SELECT row, item, terms FROM entries WHERE item {AMONG} ORDER BY row"
        return self.db.rows(sql, (among(items),))

    def locate(self, rows: Sequence[int]) -> dict[int, Place]:
        sql = f"""SELECT json_group_array(json_array(row, item, start, stop, json(sentences))) FROM entries
                 WHERE row {AMONG}"""
        found = json.loads(self.db.value(sql, (among(rows),)))
        return {row: Place(item, start, stop, list(map(tuple, spans))) for row, item, start, stop, spans in found}

    def add_vectors(self, vectors: dict[int, NDArray[Any]], upto: int) -> None:
        """Store the sentences' vectors of the rows below `upto`, less any that were removed or encoded meanwhile.

        None may be longer than 1.
        """
        with self.db.write(), self.codes.editing() as codes, self.code_rows.editing() as code_rows:
            marks = self.marks()
            count = marks["codes"]
            for row in self.locate([row for row in vectors if row >= marks["encoded"]]):
                rounded = np.rint(vectors[row] * _SCALE).clip(-127, 127) + _ZERO
                self.db.run("INSERT INTO vectors VALUES (?, ?, ?)", (row, count, rounded.astype(np.uint8).tobytes()))
                for code in _codes_of(vectors[row]):
                    codes[count], code_rows[count] = code, row
                    count += 1
            self.mark("codes", count)
            self.mark("encoded", max(marks["encoded"], upto))

    def vectors(self, rows: Rows) -> tuple[NDArray[np.float32], Rows]:
        """The vectors of these rows' sentences, and for each row how many of them are its. The rows are in order."""
        sql = f"""SELECT json_group_array(row), json_group_array(length(vector) / {DIMENSIONS}),
                  CAST(group_concat(vector, '') AS BLOB) FROM vectors WHERE row {AMONG}"""
        found, sizes, packed = self.db.rows(sql, (among(rows.tolist()),))[0]
        counts = np.zeros(len(rows), np.intp)
        counts[np.searchsorted(rows, json.loads(found))] = json.loads(sizes)
        if len(packed or b"") != counts.sum() * DIMENSIONS:
            raise DamagedIndexError("vectors")
        values = (np.frombuffer(packed or b"", np.uint8) - np.uint8(_ZERO)).view(np.int8)
        return np.multiply(values.reshape(-1, DIMENSIONS), 1 / _SCALE, dtype=np.float32), counts

    def distances(self, vector: NDArray[Any], count: int) -> tuple[NDArray[np.int16], Rows]:
        """In how many bits each of the first `count` sentences' codes differs from the vector's, and each one's row."""
        codes, (wanted,), distances = self.codes.read(count), _codes_of(vector), np.zeros(count, np.int16)
        for part in (slice(start, start + _CODES_AT_ONCE) for start in range(0, count, _CODES_AT_ONCE)):
            for name in _CODE_PARTS:
                distances[part] += np.bitwise_count(codes[name][part] ^ wanted[name])
        return distances, self.code_rows.read(count)["row"]

    def scrub(self) -> None:
        """Leave no trace of removed text. SQLite zeroes what it frees, but a page that it keeps may hold old copies."""
        with self.db.write():
            for table in ("passages", "chunks", "documents"):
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


def _codes_of(vectors: NDArray[Any]) -> NDArray[Any]:
    return np.packbits(vectors > 0).view(_CODE)


def unit(vectors: NDArray[np.floating[Any]]) -> NDArray[np.float32]:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    scaled: NDArray[np.float32] = vectors / np.maximum(lengths, 1e-6)[..., None]
    return scaled


def needs_rebuilding(error: sqlite3.DatabaseError) -> bool:
    """As opposed to a busy file or a full disk, which a new index would not cure."""
    name = getattr(error, "sqlite_errorname", "")
    signs = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_CONSTRAINT", "SQLITE_IOERR_SHORT_READ")
    return isinstance(error, DamagedIndexError) or name.startswith(signs)


def _place(facts: Draft, row: int, entry: Entry, before: int) -> None:
    """Describe a new row. An item's first row is joined to that of the item before it in its thread."""
    episode, place = row, 0
    if entry.part:
        episode, place = facts[row - 1]["episode"], facts[row - 1]["place"]
    elif before:
        earlier = facts[before]
        pause = abs(entry.time - earlier["time"])
        if pause > _NEIGHBOUR_PAUSE:
            before = 0
        else:
            earlier["after"] = row
        if pause <= _EPISODE_PAUSE and earlier["place"] < _EPISODE_ROWS:
            episode, place = earlier["episode"], earlier["place"] + 1
    voice = term_digest(entry.voice) % 0xFFFF + 1 if entry.voice else 0
    facts[row] = (
        *(term_digest(entry.scope), entry.time, before, 0, episode, entry.traits, voice, entry.part, entry.parts),
        *(min(entry.length, 255), KINDS.index(entry.kind), place, len(entry.sentences), entry.asking, *entry.verdicts),
    )
