"""A document as the passages that search returns."""

import re

from core.documents.chunks import Chunk, chunks
from core.documents.hiding import hidden_among
from core.documents.listing import documents
from core.documents.noise import without_noise
from core.documents.records import PASSAGE_PREFIX, Document, Passage
from core.library import Library
from core.scopes import View
from core.text.dates.stamps import day_in, written_at
from core.text.markdown import Piece, pieces
from core.text.secrets import mask_secrets
from core.text.speech import spoken
from core.text.strings import hex_digest
from core.views.ownership import own_line_numbers

_PLEASANTRY = re.compile(r"(?i)(?:thanks?(?: you)?|ok(?:ay)?|noted|got it|sure|hi|hello|好的?|谢谢|收到|你好|嗯+)\W*+")
_ITEM_START = re.compile(r"(?<=\n)(?=#|- )")


def passages(library: Library, document: Document) -> list[Passage]:
    """Return what the file says, masked, less what was forgotten and memtray's own lines.

    A file that is gone has none. One that is too large, or not text, raises UserError.
    """
    found: dict[str, Passage] = {}
    for chunk in chunks_of(library, document):
        for passage in passages_in(library, document, chunk):
            found.setdefault(passage.id, passage._replace(line=passage.line + chunk.offset))
    return list(found.values())


def chunks_of(library: Library, document: Document) -> list[Chunk]:
    if not document.path.is_file():
        return []
    return chunks(without_noise(_without_own_lines(library, document, document.read())))


def passages_in(library: Library, document: Document, chunk: Chunk) -> list[Passage]:
    """Their lines are counted from the chunk's offset."""
    file_day = day_in(document.path.name)
    found: dict[str, Passage] = {}
    for piece in said_pieces(chunk.text):
        if (line := piece.line - chunk.preamble) > 0:
            heading = piece.headings[-1] if piece.headings else ""
            time = written_at(library.clock, piece.text, piece.headings, file_day)
            id = document.id_prefix + hex_digest(f"{heading}\n{piece.text}", 6)
            found.setdefault(id, Passage(id, piece.text, time, line, heading, piece.role, piece.is_code))
    hidden = hidden_among(library, document.scope, [passage.text for passage in found.values()])
    return [passage for passage in found.values() if passage.text not in hidden]


def find_passage(library: Library, view: View, id: str) -> tuple[Document, Passage] | None:
    """Return the passage with this id, and its file, if the view may open it."""
    for document in documents(library) if id.startswith(PASSAGE_PREFIX) else ():
        if id.startswith(document.id_prefix) and view.opens(document.scope):
            return next(((document, each) for each in passages(library, document) if each.id == id), None)
    return None


def said_pieces(text: str) -> list[Piece]:
    """The pieces in which someone says something, masked."""
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    said = (piece._replace(text=spoken(piece.text)) for piece in pieces(_masked(without_noise(text))))
    return [piece for piece in said if piece.text and not (piece.role and _PLEASANTRY.fullmatch(piece.text))]


def _masked(text: str) -> str:
    """Mask item by item, and make up for the lines of a private key, so that later lines keep their numbers."""
    if (masked := mask_secrets(text)).count("\n") == text.count("\n"):
        return masked
    return "".join(_padded(mask_secrets(part), part) for part in _ITEM_START.split(text))


def _padded(masked: str, original: str) -> str:
    return masked + "\n" * (original.count("\n") - masked.count("\n"))


def _without_own_lines(library: Library, document: Document, text: str) -> str:
    own = own_line_numbers(library, document.scope, document.path, text)
    return "\n".join("" if number in own else line for number, line in enumerate(text.split("\n"))) if own else text
