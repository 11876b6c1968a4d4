"""Which files are memory: MEMORY.md, the Markdown under `memory/`, and the chats' files."""

import os
from collections.abc import Iterator
from pathlib import Path

from core.documents.records import Document, Kind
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


def workspace_documents(library: Library) -> Iterator[Document]:
    workspace = library.workspace
    if memory_file(workspace).is_file():
        yield Document(memory_file(workspace), OWNER, "memory")
    for _, paths in _walk(workspace / "memory"):
        for path in paths:
            kind: Kind = "archive" if path.parent.name in ARCHIVE_FOLDERS.values() else "note"
            yield Document(path, OWNER, kind)


def watched_folders(library: Library) -> list[Path]:
    """The existing folders that hold documents. Watch each without recursion, and ask again when one changes."""
    workspace = library.workspace
    folders = [workspace, memory_file(workspace).resolve().parent, *(each for each, _ in _walk(workspace / "memory"))]
    return [folder for folder in dict.fromkeys(folders) if folder.is_dir()]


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
