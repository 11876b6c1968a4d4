"""The files of a workspace: MEMORY.md, and the notes and archives under `memory/`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from core.facts.records import Section

# Lighter than a Path, which matters when years of notes are listed.
File = os.DirEntry[str]
MEMORY = "MEMORY.md"
IMPORTED = "memory/imported"
OLD_NOTES = "memory/archive"
SECTIONS: tuple[Section, ...] = ("major", "learning", "daily")
ARCHIVE_FOLDERS = {f"archive-{section}": section for section in SECTIONS}
MONTH = r"\d{4}-\d\d"
# The host's dreams repeat real notes, and `whatsapp` holds other people's chats.
_SKIPPED_NAMES = frozenset({"dreaming", "dreams.md", "whatsapp", "node_modules", "site-packages", "__pycache__"})
_SIGNS_OF_SOFTWARE = frozenset({"pyvenv.cfg", "conda-meta"})
_DEEPEST = 6


def memory_file(workspace: Path) -> Path:
    return workspace / MEMORY


def archive_name(section: Section, month: str) -> str:
    return f"memory/archive-{'major' if section == 'profile' else section}/{month}.md"


def archive_files(workspace: Path) -> list[tuple[Section, Path]]:
    """Newest month first."""
    found = [
        (section, path) for name, section in ARCHIVE_FOLDERS.items() for path in workspace.glob(f"memory/{name}/*.md")
    ]
    monthly = [(section, path) for section, path in found if re.fullmatch(MONTH, path.stem) and path.is_file()]
    return sorted(monthly, key=lambda each: each[1].stem, reverse=True)


def note_files(workspace: Path) -> list[File]:
    """The notes, whoever they are about."""
    return [
        file for folder, files in walk(workspace / "memory") if folder.name not in ARCHIVE_FOLDERS for file in files
    ]


def is_skipped(name: str) -> bool:
    """Whether a file or folder of this name is never read as a note."""
    return name[0] == "." or name.lower() in _SKIPPED_NAMES


def walk(folder: Path, depth: int = 0) -> Iterator[tuple[Path, list[File]]]:
    """Each folder with its Markdown. Links are not followed: one could lead to a chat, or round in a circle."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError:
        return
    if depth and any(entry.name in _SIGNS_OF_SOFTWARE for entry in entries):
        return
    entries = [entry for entry in entries if not is_skipped(entry.name)]
    files = [entry for entry in entries if entry.name.lower().endswith(".md") and entry.is_file(follow_symlinks=False)]
    yield folder, files
    for entry in entries if depth < _DEEPEST else ():
        if entry.is_dir(follow_symlinks=False):
            yield from walk(folder / entry.name, depth + 1)
