"""Bring the index up to date with the Markdown files."""

import json
import logging
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import msgspec

from core.documents.chunks import Chunk
from core.documents.hiding import documents_revision
from core.documents.listing import documents
from core.documents.passages import chunks_of, passages_in
from core.documents.records import Document
from core.errors import UserError
from core.library import Library
from core.recall.entries import passage_entries
from core.recall.index import Index
from core.recall.sources import stored_passages
from core.store.database import AMONG, among
from core.store.stamps import file_stamp
from core.text.strings import hex_digest, well_formed

# Each file with its stamp, or None for one that is gone.
ChangedFiles = dict[str, tuple[Document, str] | None]

_log = logging.getLogger(__name__)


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
    """Index what is new in a file and drop what is gone.

    Only the chunks that changed are parsed, and a passage that stayed keeps its row and its vector.
    """
    db = index.db
    with db.write():
        if now and now[1] == db.value("SELECT stamp FROM documents WHERE path = ?", (path,)):
            return
        present = _read(library, path, now[0]) if now else {}
        indexed = set(db.column("SELECT digest FROM chunks WHERE path = ?", (path,)))
        gone = among(indexed - present.keys())
        doubtful = db.column(f"SELECT id FROM passages WHERE chunk {AMONG}", (gone,))
        if now:
            _add(library, index, now[0], {digest: each for digest, each in present.items() if digest not in indexed})
        db.run(f"DELETE FROM passages WHERE chunk {AMONG}", (gone,))
        index.remove({*doubtful}.difference(db.column(f"SELECT id FROM passages WHERE id {AMONG}", (among(doubtful),))))
        for table in ("chunks", "documents"):
            db.run(f"DELETE FROM {table} WHERE path = ?", (path,))
        db.run_many("INSERT INTO chunks VALUES (?, ?, ?)", ((key, path, each.offset) for key, each in present.items()))
        if now:
            db.run("INSERT INTO documents VALUES (?, ?)", (path, now[1]))


def _add(library: Library, index: Index, document: Document, chunks: dict[str, Chunk]) -> None:
    parsed = [(digest, each) for digest, chunk in chunks.items() for each in passages_in(library, document, chunk)]
    found = {passage.id: passage for _, passage in parsed}
    held = {id: each for id, each in stored_passages(index, list(found)).items() if each.scope == document.scope}
    index.set_times({id: found[id].time or 0 for id, each in held.items() if found[id].time != each.passage.time})
    new = [passage for passage in found.values() if passage.id not in held]
    index.remove(passage.id for passage in new)
    index.add([entry for passage in new for entry in passage_entries(library.clock, document, passage)])
    about = (well_formed(str(document.path)), document.scope, document.kind)
    records = ((each.id, digest, msgspec.json.encode((*about, each)).decode()) for digest, each in parsed)
    index.db.run_many("INSERT INTO passages VALUES (?, ?, ?)", records)


def _read(library: Library, path: str, document: Document) -> dict[str, Chunk]:
    """The file's chunks, each under a digest of all that its passages depend on."""
    about = f"{path} {document.scope} {documents_revision(library)}"
    try:
        found = chunks_of(library, document)
    except (UserError, OSError) as error:
        _log.warning("A file was left out of the search: %s", error)
        return {}
    read: dict[str, Chunk] = {}
    for chunk in found:
        read.setdefault(hex_digest(f"{about} {chunk.preamble} {chunk.text}", 12), chunk)
    return read
