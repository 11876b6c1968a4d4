"""Which of the workspace's files memtray has changed, as only those are committed."""

from collections.abc import Callable
from pathlib import Path

from core.library import Library
from core.store.files import edit_text


def note_change(library: Library, path: Path) -> None:
    """Call this before the write, so that a kill cannot leave a change unnoted. Hold the "files" lock."""
    if path.is_relative_to(workspace := library.workspace):
        library.db.run("INSERT INTO uncommitted (path) VALUES (?)", (path.relative_to(workspace).as_posix(),))


def edit_own_file(library: Library, path: Path, change: Callable[[str], str]) -> bool:
    def noted(text: str) -> str:
        if (changed := change(text)) != text:
            note_change(library, path)
        return changed

    return edit_text(path, noted)
