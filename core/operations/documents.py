"""The owner's Markdown at each layer, and how much memory there is."""

from datetime import date

from core.documents.layers import Layer
from core.documents.reading import Abstracts, daily_notes, find_document, read_layer
from core.documents.records import Document
from core.errors import UserError
from core.jobs.totals import totals
from core.library import Library
from core.operations.arguments import Count, Limit, Name
from core.operations.registry import OWNER_AND_AGENT, Result, operation
from core.text.tokens import count_tokens


@operation(OWNER_AND_AGENT, reads_only=True)
def read(library: Library, *, file: Name = "MEMORY.md", layer: Layer = "l2") -> Result:
    """Read MEMORY.md, a day's note (YYYY-MM-DD) or a file under memory/: l0 abstract, l1 overview, l2 in full."""
    document = find_document(library, file)
    text = read_layer(library, document, layer)
    return {"file": _name(library, document), "layer": layer, "text": text, "tokens": count_tokens(text)}


@operation(reads_only=True)
def notes(library: Library, *, limit: Limit = 30, offset: Count = 0) -> Result:
    """List the daily notes, newest first, each with its abstract and the tokens of its full text."""
    found = daily_notes(library)
    page = [_describe_note(library, day, note) for day, note in found[offset : offset + limit]]
    return {"notes": page, "total": len(found)}


@operation(reads_only=True)
def stats(library: Library) -> Result:
    """Count the messages, fragments, hot entries, archives and notes, and MEMORY.md's tokens at each layer."""
    return totals(library)


def _describe_note(library: Library, day: date, note: Document) -> Result:
    try:
        abstract, tokens = library.part(Abstracts).of(note)
    except UserError as error:
        abstract, tokens = error.describe(library.translate)["error"], 0
    return {"file": _name(library, note), "date": str(day), "abstract": abstract, "tokens": tokens}


def _name(library: Library, document: Document) -> str:
    return document.path.relative_to(library.workspace).as_posix()
