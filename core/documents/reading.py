"""Read one of the owner's files at a layer. Only files that search may show the owner can be named."""

from datetime import date
from functools import lru_cache
from pathlib import Path

from core.documents.hiding import documents_revision, hidden_among
from core.documents.layers import Layer, abstract, overview
from core.documents.listing import workspace_documents
from core.documents.passages import said_pieces
from core.documents.records import Document
from core.errors import UserError
from core.library import Library
from core.scopes import OWNER
from core.store.stamps import file_stamp
from core.text.dates.stamps import day_in
from core.text.secrets import mask_secrets
from core.text.tokens import count_tokens
from core.views.ownership import without_stale_lines

_ABSTRACTS_KEPT = 256


def owner_documents(library: Library) -> list[Document]:
    return [document for document in workspace_documents(library) if document.scope == OWNER]


def daily_notes(library: Library) -> list[tuple[date, Document]]:
    """Newest first."""
    notes = ((day_in(each.path.name), each) for each in owner_documents(library) if each.kind == "note")
    return sorted(((day, note) for day, note in notes if day), reverse=True)


def find_document(library: Library, name: str) -> Document:
    """Find a file by its path, in the workspace or in `memory/`, or by its name; or a daily note by its date."""
    workspace, known = library.workspace, owner_documents(library)
    given = Path(name.replace("\\", "/"))
    matches = [each for each in known if each.path in (workspace / given, workspace / "memory" / given)]
    matches += [each for each in known if name in (each.path.name, each.path.stem)]
    matches += [each for each in known if str(day_in(each.path.name)) == name]
    if not matches:
        raise UserError(
            "There is no memory file called {name}.",
            "Give MEMORY.md, a date such as 2026-03-10, or the path of a Markdown file under memory/.",
            name=name[:200],
        )
    return matches[0]


def read_layer(library: Library, document: Document, layer: Layer) -> str:
    """The text with secrets masked, and without what was forgotten."""
    text = without_stale_lines(library, document.path, document.read())
    pieces = said_pieces(text)
    hidden = hidden_among(library, document.scope, [piece.text for piece in pieces])
    if layer != "l2":
        return (abstract if layer == "l0" else overview)([piece for piece in pieces if piece.text not in hidden])
    left_out = {number for piece in pieces if piece.text in hidden for number in range(piece.line, piece.last_line + 1)}
    return mask_secrets("\n".join(line for number, line in enumerate(text.split("\n"), 1) if number not in left_out))


class Abstracts:
    """Remembers the abstracts that were last listed, each until its file changes or something is forgotten."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._remembered = lru_cache(_ABSTRACTS_KEPT)(self._make)

    def of(self, document: Document) -> tuple[str, int]:
        """The file's L0, and the tokens of its full text."""
        return self._remembered(document, (file_stamp(document.path), documents_revision(self._library)))

    def _make(self, document: Document, state: object) -> tuple[str, int]:
        return read_layer(self._library, document, "l0"), count_tokens(document.read())
