"""Which files are memory: MEMORY.md, the Markdown under `memory/`, and the chats' files."""

import os
from collections.abc import Iterator
from pathlib import Path

from core.chats.documents import chat_documents, note_scope
from core.chats.owners import owner_scopes
from core.documents.noise import is_transcript
from core.documents.records import Document
from core.errors import UserError
from core.library import Library
from core.scopes import OWNER

ARCHIVE_FOLDERS = {"daily": "archive-daily", "major": "archive-major", "learning": "archive-learning"}
# The host's dreams repeat real notes, and `whatsapp` holds other people's chats.
_SKIPPED_NAMES = frozenset({"dreaming", "dreams.md", "whatsapp", "node_modules", "site-packages", "__pycache__"})
_SIGNS_OF_SOFTWARE = frozenset({"pyvenv.cfg", "conda-meta"})
_DEEPEST = 6


def memory_file(workspace: Path) -> Path:
    return workspace / "MEMORY.md"


def documents(library: Library) -> Iterator[Document]:
    """Every file to search, each with the scope that may see it."""
    yield from workspace_documents(library)
    yield from chat_documents(library)


def workspace_documents(library: Library) -> Iterator[Document]:
    workspace, scopes = library.workspace, library.part(_Scopes)
    if memory_file(workspace).is_file():
        yield Document(memory_file(workspace), OWNER, "memory")
    scopes.refresh()
    for folder, paths in _walk(workspace / "memory"):
        for path in paths:
            if folder.name in ARCHIVE_FOLDERS.values():
                yield Document(path, OWNER, "archive")
            elif scope := scopes.of(path):
                yield Document(path, scope, "note")


def note_paths(workspace: Path) -> list[Path]:
    """The notes, whoever they are about."""
    folders = _walk(workspace / "memory")
    return [path for folder, paths in folders if folder.name not in ARCHIVE_FOLDERS.values() for path in paths]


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


class _Scopes:
    """Remembers each note's scope until the note changes, so that a listing need not read them all."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._owners: object = None
        self._known: dict[Path, tuple[tuple[int, int], str | None]] = {}

    def refresh(self) -> None:
        if (owners := owner_scopes(self._library)) != self._owners:
            self._owners, self._known = owners, {}

    def of(self, path: Path) -> str | None:
        try:
            status = path.stat()
            known = self._known.get(path)
            if not known or known[0] != (status.st_mtime_ns, status.st_size):
                known = self._known[path] = (status.st_mtime_ns, status.st_size), note_owner(self._library, path)
        except OSError:
            return None
        return known[1]


def _walk(folder: Path, depth: int = 0) -> Iterator[tuple[Path, list[Path]]]:
    """Each folder with its Markdown. Links are not followed: one could lead to a chat, or round in a circle."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return
    if depth and any(entry.name in _SIGNS_OF_SOFTWARE for entry in entries):
        return
    entries = [entry for entry in entries if entry.name[0] != "." and entry.name.lower() not in _SKIPPED_NAMES]
    files = [entry for entry in entries if entry.name.lower().endswith(".md") and entry.is_file(follow_symlinks=False)]
    yield folder, [folder / entry.name for entry in files]
    for entry in entries if depth < _DEEPEST else ():
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(folder / entry.name, depth + 1)
