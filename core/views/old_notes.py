"""Move old daily notes to `memory/archive/`, on request. They stay searchable there."""

from datetime import timedelta
from pathlib import Path

from core.library import Library
from core.text.dates.stamps import day_in
from core.views.committing import note_change
from core.views.workspace import OLD_NOTES, note_files


def archive_notes(library: Library, days: int, *, dry_run: bool) -> tuple[list[str], list[str]]:
    """Move the notes that are more than `days` old. Return their names, and those left as theirs is taken."""
    folder, cutoff = library.workspace / "memory", library.clock.today() - timedelta(days=days)
    moved, left = list[str](), list[str]()
    with library.lock("files"):
        for path in map(Path, note_files(library.workspace)):
            if path.parent not in (folder, folder / "daily") or (day_in(path.name) or cutoff) >= cutoff:
                continue
            target = library.workspace / OLD_NOTES / path.relative_to(folder)
            (left if target.exists() else moved).append(path.relative_to(library.workspace).as_posix())
            if not (dry_run or target.exists()):
                note_change(library, path)
                note_change(library, target)
                target.parent.mkdir(parents=True, exist_ok=True)
                path.rename(target)
    return moved, left
