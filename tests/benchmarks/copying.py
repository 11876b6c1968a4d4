"""Make a large store from a small one in minutes, where recording and encoding its messages would take hours."""

import zlib
from contextlib import closing

import numpy as np

from core.journal.finding import last_seq
from core.library import Library
from core.recall import paged, postings
from core.recall.engine import Recall
from core.recall.entries import KINDS

SPAN = postings._BLOCK * postings._JOINED
FLIPPED_SHARE = 1 / 16


def multiply(environ, times):
    """Add copies of every message, each in a thread of its own and further back in time, with their index rows.

    Facts are not copied. A few bits of each copy's codes are flipped, so that the copies are not equally near a query.
    """
    with closing(Library(environ)) as library:
        index = library.part(Recall).index
        length = library.db.value("SELECT max(time) - min(time) FROM messages")
        for db in (library.db, index.db):
            db.run("PRAGMA cache_size = -500000")
            db.run("PRAGMA secure_delete = OFF")
        messages = last_seq(library)
        for copy in range(1, times):
            with library.db.write():
                _copy_messages(library.db, messages, copy, copy * length)
        marks = index.marks()
        for copy in range(1, times):
            with index.db.write():
                _copy_entries(index.db, marks, copy)
        with index.db.write():
            _copy_postings(index.db, marks["rows"], times)
            _copy_arrays(index, marks, times, length)
            index.mark("messages", last_seq(library))


def _copy_messages(db, count, copy, earlier):
    thread = f"thread || '#{copy}'"
    db.run(
        f"""INSERT INTO messages (id, scope, thread, message_id, role, speaker, time, text, source, project)
            SELECT id || 'x{copy}', scope, {thread}, message_id, role, speaker, time - ?, text, source, project
            FROM messages WHERE seq <= ?""",
        (earlier, count),
    )
    db.run(
        f"""INSERT INTO sessions SELECT scope, {thread}, project, started - ?1, active - ?1, work
            FROM sessions WHERE instr(thread, '#') = 0""",
        (earlier,),
    )
    db.run(
        f"""INSERT INTO threads (scope, thread, source, active, saved_seq)
            SELECT scope, {thread}, source, active - ?, ? FROM threads WHERE instr(thread, '#') = 0""",
        (earlier, db.value("SELECT max(seq) FROM messages")),
    )


def _copy_entries(db, marks, copy):
    moved = (copy * marks["rows"], marks["rows"])
    db.run(
        f"""INSERT INTO entries SELECT row + ?, item || 'x{copy}', start, stop, sentences, NULL, terms
            FROM entries WHERE row < ?""",
        moved,
    )
    sql = f"INSERT INTO vectors SELECT row + ?, first_code + {copy * marks['codes']}, vector FROM vectors WHERE row < ?"
    db.run(sql, moved)


def _copy_postings(db, size, times):
    held = db.rows("SELECT block, term, offsets FROM postings")
    terms = np.repeat([term for _, term, _ in held], [len(offsets) // 2 for *_, offsets in held])
    rows = np.concatenate([np.frombuffer(x, "<u2").astype(int) + block * postings._BLOCK for block, _, x in held])
    db.run("DELETE FROM postings")
    for first in range(0, size * times, SPAN):
        copies = range(first // size, min(times, (first + SPAN) // size + 1))
        offsets = np.concatenate([rows + copy * size - first for copy in copies])
        inside = (offsets >= 0) & (offsets < SPAN)
        offsets, of = offsets[inside], np.tile(terms, len(copies))[inside]
        order = np.argsort(of, kind="stable")
        distinct, starts = np.unique(of[order], return_index=True)
        lists = zip(distinct.tolist(), np.split(offsets[order].astype("<u2"), starts[1:]), strict=True)
        block = first // postings._BLOCK
        db.run_many("INSERT INTO postings VALUES (?, ?, ?)", ((block, term, each.tobytes()) for term, each in lists))


def _copy_arrays(index, marks, times, length):
    size, count, chance = marks["rows"], marks["codes"], np.random.default_rng(0)
    rows, copy = np.tile(_stored(index.facts, size), times), np.arange(times).repeat(size)
    for name in ("before", "after", "episode"):
        rows[name] += copy * size * (rows[name] > 0)
    rows["time"] -= copy * length
    rows["traits"] *= (copy == 0) | (rows["kind"] == KINDS.index("message"))
    code_rows = np.tile(_stored(index.code_rows, count)["row"], times)
    code_rows += np.arange(times).repeat(count) * size * (code_rows > 0)
    codes = np.tile(_stored(index.codes, count), times)
    bits = codes.view(np.uint8)[count * codes.itemsize :]
    bits ^= np.resize(np.packbits(chance.random(8_000_024) < FLIPPED_SHARE), len(bits))
    # New rows must begin a new block of postings.
    padded = -(-len(rows) // postings._BLOCK) * postings._BLOCK
    rows = np.concatenate([rows, np.zeros(padded - len(rows), rows.dtype)])
    index.db.run("DELETE FROM pages")
    for name, values in (("facts", rows), ("codes", codes), ("code_rows", code_rows)):
        for number, start in enumerate(range(0, len(values), paged._PAGE)):
            data = values[start : start + paged._PAGE].tobytes().ljust(paged._PAGE * values.itemsize, b"\0")
            index.db.run("INSERT INTO pages VALUES (?, ?, 1, ?, ?)", (name, number, zlib.crc32(data), data))
    for name, value in (("rows", padded), ("encoded", padded), ("codes", len(codes))):
        index.mark(name, value)


def _stored(array, length):
    return np.concatenate([array.stored_page(number) for number in range(length // paged._PAGE + 1)])[:length]
