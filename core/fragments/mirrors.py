"""Daily notes, hot memory and chat files repeat fragments, so they follow when one changes."""

from collections.abc import Sequence

from core.capture.daily_notes import note_path, remove_from_notes, write_notes
from core.chats.routing import follow_fragment
from core.fragments.records import Fragment
from core.heartbeat.following import follow_fragments
from core.library import Library
from core.scopes import OWNER
from core.store.files import read_text


def follow_in_files(library: Library, changed: Sequence[tuple[Fragment, Fragment]]) -> None:
    """`changed` pairs each fragment as it was with what it is now."""
    for before, after in changed:
        if _wording(before) == _wording(after):
            continue
        if after.scope == OWNER:
            _follow_in_notes(library, before, after)
        else:
            follow_fragment(library, before, after)
    follow_fragments(library)


def _wording(fragment: Fragment) -> str | None:
    """An outdated or archived fragment was still said on its day, so only the trash takes it out of the record."""
    return None if fragment.state == "trashed" else fragment.content


def _follow_in_notes(library: Library, before: Fragment, after: Fragment) -> None:
    """A line that someone took out of its note stays out, and a fragment that no save made never had one."""
    note = note_path(library, library.clock.day(after.time))
    lines = library.db.column("SELECT line FROM note_lines WHERE fragment = ?", (after.id,))
    returning = before.state == "trashed" and after.message is not None and note.exists()
    wanted = after.state != "trashed" and (returning or any(line in read_text(note) for line in lines))
    if lines:
        remove_from_notes(library, after.id)
    if wanted:
        write_notes(library, [after])
