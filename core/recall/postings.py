"""For each term, the rows that hold it.

FTS5 would hand back matches one by one, and keep deleted words until its next merge. Ranking needs whole lists as
arrays, and forgetting needs exact removal. Terms are stored only as digests, so no word is ever written here.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from core.store.database import AMONG, Database
from core.text.words import term_digest

Rows = NDArray[np.intp]
NO_ROWS: Rows = np.zeros(0, np.intp)

# The block comes first in the key, so that adding rows touches only the newest part of the file.
SCHEMA = """
CREATE TABLE postings (block INTEGER, term INTEGER, offsets BLOB NOT NULL, PRIMARY KEY (block, term)) WITHOUT ROWID;
"""
_BLOCK = 8192
_OFFSET = np.dtype("<u2")


def add(db: Database, digests_by_row: Mapping[int, Iterable[int]]) -> None:
    """The rows must come in order, after every row that was added before."""
    db.run_many(
        """INSERT INTO postings VALUES (?, ?, ?)
           ON CONFLICT DO UPDATE SET offsets = CAST(offsets || excluded.offsets AS BLOB)""",
        _grouped(digests_by_row),
    )


def remove(db: Database, digests_by_row: Mapping[int, Iterable[int]]) -> None:
    for block, term, gone in _grouped(digests_by_row):
        key = "block = ? AND term = ?"
        held = np.frombuffer(db.value(f"SELECT offsets FROM postings WHERE {key}", (block, term)) or b"", _OFFSET)
        if kept := held[~np.isin(held, np.frombuffer(gone, _OFFSET))].tobytes():
            db.run(f"UPDATE postings SET offsets = ? WHERE {key}", (kept, block, term))
        else:
            db.run(f"DELETE FROM postings WHERE {key}", (block, term))


def find(db: Database, terms: Iterable[str], row_count: int) -> dict[str, Rows]:
    """Return each term's rows, in order."""
    by_digest = {term_digest(term): term for term in terms}
    # One result row: Python gives up its lock for each, and waits long to get it back while an import runs.
    listed = db.value(
        f"""SELECT group_concat(term || ' ' || block || ' ' || hex(offsets)) FROM postings
           WHERE block {AMONG} AND term {AMONG}""",
        (json.dumps(list(range(row_count // _BLOCK + 1))), json.dumps(list(by_digest))),
    )
    parts: dict[str, list[tuple[int, bytes]]] = defaultdict(list)
    for part in listed.split(",") if listed else ():
        term, block, offsets = part.split(" ")
        parts[by_digest[int(term)]].append((int(block), bytes.fromhex(offsets)))
    return {term: _joined(sorted(parts[term])) if term in parts else NO_ROWS for term in by_digest.values()}


def _joined(blocks: Sequence[tuple[int, bytes]]) -> Rows:
    starts = np.array([block * _BLOCK for block, _ in blocks], np.intp)
    sizes = [len(offsets) // _OFFSET.itemsize for _, offsets in blocks]
    return starts.repeat(sizes) + np.frombuffer(b"".join(offsets for _, offsets in blocks), _OFFSET)


def _grouped(digests_by_row: Mapping[int, Iterable[int]]) -> list[tuple[int, int, bytes]]:
    blocks: dict[int, dict[int, list[bytes]]] = defaultdict(lambda: defaultdict(list))
    for row, digests in digests_by_row.items():
        lists, offset = blocks[row // _BLOCK], (row % _BLOCK).to_bytes(_OFFSET.itemsize, "little")
        for term in digests:
            lists[term].append(offset)
    return [(block, term, b"".join(lists[term])) for block, lists in blocks.items() for term in sorted(lists)]
