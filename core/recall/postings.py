"""For each term, the rows that hold it.

FTS5 would hand back matches one by one, and keep deleted words until its next merge. Ranking needs whole lists as
arrays, and forgetting needs exact removal. Terms are stored only as digests, so no word is ever written here.
"""

import json
from binascii import unhexlify
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from core.recall.paged import DamagedIndexError
from core.store.database import AMONG, Database, among
from core.text.words import term_digest

Rows = NDArray[np.intp]
NO_ROWS: Rows = np.zeros(0, np.intp)

# The block comes first in the key, so that adding rows touches only the newest part of the file.
# The lists stay out of the key's tree, where they would make every look-up several times slower.
SCHEMA = """
CREATE TABLE postings (block INTEGER NOT NULL, term INTEGER NOT NULL, offsets BLOB NOT NULL, UNIQUE (block, term));
"""
# Rows are added to a small block, which is cheap to change. Full ones are joined, so that a search reads fewer.
_BLOCK, _JOINED = 8192, 8
_OFFSET = np.dtype("<u2")


def add(db: Database, digests_by_row: Mapping[int, Collection[int]]) -> None:
    """The rows must come in order, after every row that was added before."""
    _append(db, _grouped(digests_by_row, lambda row: row // _BLOCK))
    for block in _blocks(db)[:-1]:
        if shift := block % _JOINED:
            lists = db.run("DELETE FROM postings WHERE block = ? RETURNING term, offsets", (block,))
            _append(db, ((block - shift, term, _moved(offsets, shift * _BLOCK)) for term, offsets in lists))


def remove(db: Database, digests_by_row: Mapping[int, Collection[int]]) -> None:
    blocks = _blocks(db)
    for block, term, gone in _grouped(digests_by_row, lambda row: blocks[bisect_right(blocks, row // _BLOCK) - 1]):
        key = "block = ? AND term = ?"
        held = np.frombuffer(db.value(f"SELECT offsets FROM postings WHERE {key}", (block, term)) or b"", _OFFSET)
        if kept := held[~np.isin(held, np.frombuffer(gone, _OFFSET))].tobytes():
            db.run(f"UPDATE postings SET offsets = ? WHERE {key}", (kept, block, term))
        else:
            db.run(f"DELETE FROM postings WHERE {key}", (block, term))


def find(db: Database, terms: Iterable[str], row_count: int) -> dict[str, Rows]:
    """Return each term's rows, in order. All are below `row_count`, or the index is damaged."""
    wanted = list(dict.fromkeys(terms))
    # One result row: Python gives up its lock for each, and waits long to get it back while an import runs.
    sql = f"""SELECT json_group_array(key), json_group_array(block), json_group_array(length(offsets) / 2),
              group_concat(hex(offsets), '') FROM json_each(?) CROSS JOIN postings ON term = value AND block {AMONG}"""
    *listed, offsets = db.rows(sql, (among(map(term_digest, wanted)), among(_blocks(db))))[0]
    places, blocks, sizes = (np.array(json.loads(each), np.intp) for each in listed)
    rows = (blocks * _BLOCK).repeat(sizes)
    if len(offsets or "") != 2 * _OFFSET.itemsize * len(rows):
        raise DamagedIndexError("postings")
    rows += np.frombuffer(unhexlify(offsets or ""), _OFFSET)
    if rows.max(initial=0) >= row_count:
        raise DamagedIndexError("postings")
    ends = np.bincount(places, sizes, len(wanted)).cumsum().astype(np.intp).tolist()
    return {term: rows[start:end] for term, start, end in zip(wanted, [0, *ends], ends, strict=False)}


def _blocks(db: Database) -> list[int]:
    """In order. Each reaches as far as the next."""
    blocks: list[int] = json.loads(
        db.value(
            """WITH RECURSIVE found (number) AS (
                   SELECT min(block) FROM postings UNION ALL
                   SELECT (SELECT min(block) FROM postings WHERE block > number) FROM found WHERE number IS NOT NULL
               ) SELECT json_group_array(number) FROM found WHERE number IS NOT NULL"""
        )
    )
    return blocks


def _append(db: Database, lists: Iterable[tuple[int, int, bytes]]) -> None:
    db.run_many(
        """INSERT INTO postings VALUES (?, ?, ?)
           ON CONFLICT DO UPDATE SET offsets = CAST(offsets || excluded.offsets AS BLOB)""",
        lists,
    )


def _moved(offsets: bytes, by: int) -> bytes:
    return (np.frombuffer(offsets, _OFFSET) + by).tobytes()


def _grouped(
    digests_by_row: Mapping[int, Collection[int]], block_of: Callable[[int], int]
) -> list[tuple[int, int, bytes]]:
    blocks: dict[int, dict[int, list[bytes]]] = defaultdict(lambda: defaultdict(list))
    for row, digests in digests_by_row.items():
        if not digests:
            continue
        block = block_of(row)
        lists, offset = blocks[block], (row - block * _BLOCK).to_bytes(_OFFSET.itemsize, "little")
        for term in digests:
            lists[term].append(offset)
    return [(block, term, b"".join(lists[term])) for block, lists in blocks.items() for term in sorted(lists)]
