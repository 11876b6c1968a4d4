"""Bring the index up to date with the journal, the fragments and the files, a batch at a time."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from core.changes import Change, changes_after, last_change
from core.documents.hiding import documents_revision
from core.documents.listing import documents
from core.documents.passages import passages
from core.documents.records import Document, Passage
from core.errors import UserError
from core.facts.records import PLACED, facts_with_ids
from core.facts.spans import spans_in
from core.journal.finding import last_seq, messages_from
from core.journal.messages import messages_with_ids
from core.library import Library
from core.recall.entries import Entry, fact_entries, is_searched, message_entries, passage_entries
from core.recall.index import Index, unpacked
from core.recall.paged import DamagedIndexError
from core.recall.sources import stored_passages, texts_of
from core.store.stamps import file_stamp

if TYPE_CHECKING:
    from core.models.encoder import Encoder

# Each file with its stamp, or None for one that is gone.
ChangedFiles = dict[str, tuple[Document, str] | None]
MapTexts = Callable[[Callable[[str], Any], Iterable[str]], Iterable[Any]]

_log = logging.getLogger(__name__)
_BATCH_ITEMS, _BATCH_CHARACTERS = 500, 200_000


def newest(library: Library) -> dict[str, int]:
    """The marks of an index that is up to date."""
    return {"messages": last_seq(library), "changes": last_change(library)}


def has_reached(index: Index, goal: dict[str, int]) -> bool:
    marks = index.marks()
    return all(marks[name] >= seq for name, seq in goal.items())


def backlog(library: Library, index: Index) -> int:
    """About how many messages and changes the index has yet to take in."""
    marks = index.marks()
    behind = [seq - marks[name] for name, seq in newest(library).items()]
    if min(behind) < 0:
        raise DamagedIndexError("the store was put back to an earlier state")
    return sum(behind)


def follow_store(library: Library, index: Index) -> None:
    """Take in one batch. Changes wait for the messages, which fragments refer to."""
    with index.db.write():
        marks = index.marks()
        newest_message, newest_change = newest(library).values()
        if marks["messages"] < newest_message:
            messages = messages_from(library, marks["messages"], newest_message, _BATCH_ITEMS, _BATCH_CHARACTERS)
            index.add([entry for message in messages for entry in message_entries(library.clock, message)])
            marks["messages"] = messages[-1].seq if messages else newest_message
            index.mark("messages", marks["messages"])
        if marks["messages"] == newest_message and marks["changes"] < newest_change:
            changes = changes_after(library, marks["changes"], _BATCH_ITEMS)
            changes = [change for change in changes if change.seq <= newest_change]
            items = _to_index_anew(library, changes)
            index.remove(items)
            index.add(list(_entries_now(library, items, newest_message)))
            index.mark("changes", changes[-1].seq if changes else newest_change)


def _to_index_anew(library: Library, changes: Sequence[Change]) -> list[str]:
    """A fact's rows depend on its message too. Where it is shown matters only for an entry of hot memory."""
    items = [change.item for change in changes if change.why not in (PLACED, "linked") and not _is_reading(change)]
    placed = facts_with_ids(library, [change.item for change in changes if change.why == PLACED])
    said = spans_in(library, [change.item for change in changes if change.why == "cut"])
    return list(dict.fromkeys([*items, *(fact.id for fact in placed if fact.is_entry), *(span.fact for span in said)]))


def _is_reading(change: Change) -> bool:
    return change.why == "judged" and change.item.startswith("msg_")


def _entries_now(library: Library, items: Sequence[str], newest_message: int) -> Iterator[Entry]:
    for message in messages_with_ids(library, items).values():
        if message.seq <= newest_message:
            yield from message_entries(library.clock, message)
    facts = [each for each in facts_with_ids(library, items) if is_searched(each)]
    sources = messages_with_ids(library, [fact.message for fact in facts if fact.message])
    for fact in facts:
        yield from fact_entries(library.clock, fact, sources.get(fact.message or ""))


def list_files(library: Library, index: Index) -> tuple[int, ChangedFiles]:
    """How many files there are, and those that differ from the index."""
    indexed = json.loads(index.db.value("SELECT json_group_object(path, stamp) FROM documents"))
    present = dict(_stamped(documents(library), documents_revision(library)))
    gone: ChangedFiles = dict.fromkeys(indexed.keys() - present.keys())
    return len(present), gone | {path: now for path, now in present.items() if indexed.get(path) != now[1]}


def _stamped(found: Iterable[Document], revision: int) -> Iterator[tuple[str, tuple[Document, str]]]:
    for document in found:
        try:
            stamp = file_stamp(document.path)
        except OSError:
            continue
        if stamp:
            yield _key(document.path), (document, f"{stamp} {revision} {document.scope}")


@lru_cache(maxsize=256)
def _key(path: Path) -> str:
    """A URI, since a file's name need not be valid text."""
    return path.as_uri()


def follow_file(library: Library, index: Index, path: str, now: tuple[Document, str] | None) -> None:
    """Index what is new in a file and drop what is gone. A passage that stayed keeps its row and its vector."""
    with index.db.write():
        if now and now[1] == index.db.value("SELECT stamp FROM documents WHERE path = ?", (path,)):
            return
        held = stored_passages(index, index.db.column("SELECT id FROM passages WHERE path = ?", (path,)))
        found = {passage.id: passage for passage in _read(library, now[0])} if now else {}
        kept = {id for id in held.keys() & found.keys() if now and held[id].scope == now[0].scope}
        index.remove(held.keys() - kept)
        index.set_times({id: found[id].time or 0 for id in kept if found[id].time != held[id].passage.time})
        index.db.run("DELETE FROM passages WHERE path = ?", (path,))
        index.db.run("DELETE FROM documents WHERE path = ?", (path,))
        if now:
            document, stamp = now
            new = [passage for passage in found.values() if passage.id not in kept]
            index.remove(passage.id for passage in new)
            index.add([entry for passage in new for entry in passage_entries(library.clock, document, passage)])
            about = (_shown(document.path), document.scope, document.kind)
            records = ((id, path, msgspec.json.encode((*about, passage)).decode()) for id, passage in found.items())
            index.db.run_many("REPLACE INTO passages VALUES (?, ?, ?)", records)
            index.db.run("INSERT INTO documents VALUES (?, ?)", (path, stamp))


def _shown(path: Path) -> str:
    return str(path).encode(errors="replace").decode()


def _read(library: Library, document: Document) -> list[Passage]:
    try:
        return passages(library, document)
    except (UserError, OSError) as error:
        _log.warning("A file was left out of the search: %s", error)
        return []


def next_vectors(
    library: Library, index: Index, encoder: "Encoder", map_texts: MapTexts, most: int
) -> tuple[dict[int, Any], int]:
    """Vectors for the next rows that lack them, and the row that follows those."""
    marks = index.marks()
    upto = min(marks["rows"], marks["encoded"] + most)
    sql = """SELECT row, item, start, stop, (
                 SELECT vector FROM entries AS source JOIN vectors USING (row)
                 WHERE source.item = entries.same_meaning_as
             ) AS borrowed FROM entries WHERE row >= ? AND row < ?"""
    entries = index.db.rows(sql, (marks["encoded"], upto))
    vectors = {row: unpacked(borrowed).astype(np.float32) for row, *_, borrowed in entries if borrowed}
    texts = texts_of(library, index, [entry["item"] for entry in entries if not entry["borrowed"]])
    wanted = {row: texts[item][start:stop] for row, item, start, stop, _ in entries if item in texts}
    return vectors | dict(zip(wanted, map_texts(encoder.vector, wanted.values()), strict=True)), upto
