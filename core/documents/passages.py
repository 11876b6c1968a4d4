"""A document as the passages that search returns."""

import re

from core.capture.daily_notes import MARK, own_lines
from core.chats.documents import repeated_lines
from core.documents.dating import day_in, written_at
from core.documents.hiding import hidden_among
from core.documents.listing import documents
from core.documents.markdown import Piece, pieces
from core.documents.noise import without_noise
from core.documents.records import PASSAGE_PREFIX, Document, Passage
from core.heartbeat.repeats import repeating_lines
from core.library import Library
from core.scopes import View
from core.text.secrets import mask_secrets
from core.text.speech import spoken
from core.text.strings import hex_digest

_PLEASANTRY = re.compile(r"(?i)(?:thanks?(?: you)?|ok(?:ay)?|noted|got it|sure|hi|hello|好的?|谢谢|收到|你好|嗯+)\W*+")
_ITEM_START = re.compile(r"(?<=\n)(?=#|- )")


def passages(library: Library, document: Document) -> list[Passage]:
    """Return what the file says, masked, less what was forgotten and memtray's lines that only repeat a fragment.

    A file that is gone has none. One that is too large, or not text, raises UserError.
    """
    if not document.path.is_file():
        return []
    changed, file_day = document.path.stat().st_mtime, day_in(document.path.name)
    found: dict[str, Passage] = {}
    for piece in said_pieces(_without_repeats(library, document, document.read())):
        heading = piece.headings[-1] if piece.headings else ""
        time = written_at(library.clock, piece.text, piece.headings, file_day) or changed
        id = document.id_prefix + hex_digest(f"{heading}\n{piece.text}", 6)
        found.setdefault(id, Passage(id, piece.text, time, piece.line, heading, piece.role, piece.is_code))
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


def _without_repeats(library: Library, document: Document, text: str) -> str:
    if document.kind == "chat":
        own = repeated_lines(library, document)
    else:
        own = set(own_lines(library, day)) if (day := day_in(document.path.name)) else set()
    hot = repeating_lines(library, document, text)
    return "\n".join(
        "" if at in hot or MARK in line or line.rstrip() in own else line for at, line in enumerate(text.split("\n"))
    )
