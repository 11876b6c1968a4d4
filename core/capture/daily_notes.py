"""memtray's lines in `memory/YYYY-MM-DD.md`, a file that the host and the user write too."""

import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from core.fragments.records import Fragment, attributed
from core.heartbeat.changes import edit_own_file
from core.library import Library
from core.store.files import append_lines
from core.text.strings import markdown_line

# A note without this mark has been overwritten. In one that has it, a missing line was removed on purpose.
MARK = "<!-- memtray:saved -->"
_DAYS_WATCHED = 8


def note_path(library: Library, day: date) -> Path:
    return library.workspace / "memory" / f"{day}.md"


def write_notes(library: Library, fragments: Sequence[Fragment]) -> None:
    """Append each fragment to the note of the local day on which it was said."""
    by_day: dict[date, list[str]] = {}
    with library.lock("files"), library.db.write():
        for fragment in fragments:
            day, line = library.clock.day(fragment.time), _line(library, fragment)
            sql = "INSERT OR IGNORE INTO note_lines (day, fragment, line) VALUES (?, ?, ?)"
            library.db.run(sql, (str(day), fragment.id, line))
            by_day.setdefault(day, []).append(line)
        for day, lines in by_day.items():
            append_to_note(library, day, lines)


def touch_notes(library: Library, fragments: Sequence[Fragment]) -> None:
    """Call this once `write_notes` is committed: a reader that came sooner took the new lines for the user's own."""
    for day in {library.clock.day(fragment.time) for fragment in fragments}:
        with suppress(OSError):
            os.utime(note_path(library, day))


def repair_notes(library: Library) -> None:
    """Put memtray's lines back in those of the last week's notes that were overwritten."""
    today = library.clock.today()
    for day in (today - timedelta(days=back) for back in range(_DAYS_WATCHED)):
        # A note that is gone was deleted or archived on purpose.
        if note_path(library, day).exists() and own_lines(library, day):
            with library.lock("files"):
                append_to_note(library, day, [])


def own_lines(library: Library, day: date) -> list[str]:
    """The lines that memtray wrote for a day. Each repeats a fragment, so readers of the note skip them."""
    return library.db.column("SELECT line FROM note_lines WHERE day = ? ORDER BY seq", (str(day),))


def remove_from_notes(library: Library, fragment_id: str) -> None:
    sql = "DELETE FROM note_lines WHERE fragment = ? RETURNING day, line"
    with library.lock("files"), library.db.write():
        for day, line in library.db.rows(sql, (fragment_id,)):
            note = note_path(library, date.fromisoformat(day))
            for path in (note, note.parent / "archive" / note.name):
                edit_own_file(library, path, partial(_without, line))


def _without(line: str, text: str) -> str:
    return "".join(kept for kept in text.splitlines(keepends=True) if kept.rstrip() != line)


def _line(library: Library, fragment: Fragment) -> str:
    return f"- {library.clock.local(fragment.time):%H:%M} {markdown_line(attributed(library, fragment))}"


def append_to_note(library: Library, day: date, new: list[str]) -> None:
    """Add these lines or, to a note that was overwritten, all of the day's. Hold the "files" lock."""

    def compose(text: str) -> list[str]:
        present = {line.rstrip() for line in text.split("\n")}
        wanted = new if MARK in text else own_lines(library, day)
        if not (lines := [line for line in dict.fromkeys(wanted) if line not in present]):
            return []
        last_heading = text.rpartition("\n#")[2].partition("\n")[0]
        if MARK in last_heading:
            return lines
        heading = f"## {library.translate('Saved by memtray')} {MARK}"
        return [*([] if text.strip() else [f"# {day}"]), "", heading, *lines]

    append_lines(note_path(library, day), compose)
