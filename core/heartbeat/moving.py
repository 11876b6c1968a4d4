"""Move what memtray wrote from one workspace to another, and leave the rest."""

from contextlib import suppress
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from core.capture.daily_notes import MARK, append_to_note, note_path, own_lines
from core.documents.dating import day_in
from core.documents.listing import memory_file, note_paths
from core.errors import UserError
from core.heartbeat import archives
from core.heartbeat.block import find_block, without_block
from core.heartbeat.changes import note_change
from core.heartbeat.entries import Kind, get_entry
from core.heartbeat.following import follow
from core.heartbeat.hot import Hot, changing, memory_text
from core.library import Library
from core.store.files import edit_text, read_text


def move_writing(library: Library, old: Path, new: Path) -> None:
    """Call this once `library.workspace` is `new`. Each thing is written there first, so it is safe to repeat."""
    if old.resolve() == new.resolve():
        return
    with library.lock("files"):
        if find_block(text := memory_text(old)):
            with library.db.write():
                Hot(library, text).take_edits(old)
        for kind, path in archives.archive_files(old):
            _move_archive(library, kind, path)
        with changing(library) as hot:
            follow(hot)
        if edit_text(memory_file(old), without_block):
            _delete_if_bare(memory_file(old))
        for path in note_paths(old):
            if (day := day_in(path.name)) and own_lines(library, day):
                with suppress(UserError):
                    _move_note(library, path, day)


def _move_archive(library: Library, kind: Kind, path: Path) -> None:
    is_ours = archives.MARK in read_text(path)
    entries = [each for each in archives.read_archive(library, kind, path) if is_ours or get_entry(library, each.id)]
    archives.file_entries(library, [replace(entry, kind=kind) for entry in entries if entry.place == "archive"])
    ids = {entry.id for entry in entries}
    archives.remove_lines(library, path, lambda line: line.id in ids)
    if is_ours:
        _delete_if_bare(path, archives.MARK)


def _move_note(library: Library, path: Path, day: date) -> None:
    if MARK not in (text := read_text(path)):
        return
    written, present = own_lines(library, day), {line.rstrip() for line in text.split("\n")}
    # A new note gets all of the day's lines, so those that the user removed are let go first.
    gone = [(str(day), line) for line in written if line not in present]
    library.db.run_many("DELETE FROM note_lines WHERE day = ? AND line = ?", gone)
    note_change(library, note_path(library, day))
    append_to_note(library, day, own_lines(library, day))
    edit_text(path, lambda text: _without_saved(text, set(written)))
    _delete_if_bare(path, f"# {day}")


def _without_saved(text: str, saved: set[str]) -> str:
    kept: list[str] = []
    for line in text.split("\n"):
        if MARK in line and kept and not kept[-1].strip():
            kept.pop()
        elif MARK not in line and line.rstrip() not in saved:
            kept.append(line)
    return "\n".join(kept)


def _delete_if_bare(path: Path, title_end: str | None = None) -> None:
    """Delete a file that holds nothing but the title that memtray gave it."""
    rest = read_text(path).strip()
    if not path.is_symlink() and (not rest or (title_end and "\n" not in rest and rest.endswith(title_end))):
        path.unlink()
