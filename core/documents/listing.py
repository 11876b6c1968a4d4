"""Which files are memory: MEMORY.md, the Markdown under `memory/`, and the chats' files."""

import os
from collections.abc import Iterator
from pathlib import Path

from core.chats.owners import owner_scopes
from core.documents.noise import is_transcript
from core.documents.owners import chat_documents, note_scope
from core.documents.records import Document
from core.errors import UserError
from core.library import Library
from core.scopes import OWNER
from core.store.stamps import file_stamp
from core.views.workspace import ARCHIVE_FOLDERS, File, memory_file, walk


def documents(library: Library) -> Iterator[Document]:
    """Every file to search, each with the scope that may see it."""
    yield from workspace_documents(library)
    yield from chat_documents(library)


def workspace_documents(library: Library) -> Iterator[Document]:
    workspace, notes = library.workspace, library.part(_Notes)
    # Unlike `Path.is_file`, this raises nothing: a workspace that cannot be entered must not stop every search.
    if os.path.isfile(memory_file(workspace)):  # noqa: PTH113
        yield Document(memory_file(workspace), OWNER, "memory")
    notes.refresh()
    for folder, files in walk(workspace / "memory"):
        for file in files:
            if folder.name in ARCHIVE_FOLDERS:
                yield Document(folder / file.name, OWNER, "archive")
            elif document := notes.document(file):
                yield document


def note_owner(library: Library, path: Path) -> str | None:
    """The scope that may see a note, if any: a host writes notes about other people's chats too."""
    try:
        text = Document(path, OWNER, "note").read()
    except UserError:
        # Nobody can read it, and the owner is told why on trying.
        return OWNER
    scope = note_scope(library, text)
    # A note that only quotes a chat holds the owner's things too, which that chat must not see.
    return scope if scope == OWNER or is_transcript(text) else None


class _Notes:
    """Remembers each note's scope until the note changes, so that a listing need not read them all."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._owners: object = None
        self._known: dict[str, tuple[str, Document | None]] = {}

    def refresh(self) -> None:
        if (owners := owner_scopes(self._library)) != self._owners:
            self._owners, self._known = owners, {}

    def document(self, file: File) -> Document | None:
        try:
            stamp, known = file_stamp(file), self._known.get(file.path)
            if not known or known[0] != stamp:
                scope = note_owner(self._library, Path(file))
                known = self._known[file.path] = stamp, Document(Path(file), scope, "note") if scope else None
        except OSError:
            return None
        return known[1]
