"""What people and agents do to single entries."""

from datetime import date

from core.errors import UserError
from core.heartbeat import archives
from core.heartbeat.entries import Entry, Kind, Place, entries_saying, get_entry, new_entry, one_line
from core.heartbeat.following import is_current
from core.heartbeat.hot import Hot, changing
from core.library import Library


def add_entry(library: Library, kind: Kind, day: date, text: str, importance: float) -> tuple[Entry, bool]:
    """Return the entry, and whether it is new. Adding it again changes nothing."""
    entry = new_entry(kind, day, _words(text), importance=importance)
    with changing(library) as hot:
        if hot.offer(entry):
            return entry, True
        same = get_entry(library, entry.id)
        if same is None:
            return next(each for each in entries_saying(library, entry.text) if each.place == "block"), False
        if same.kind == kind and same.place in ("block", "archive"):
            return same, False
        return hot.set_free(same, "block", kind=kind, text=entry.text, importance=importance), True


def update_entry(
    library: Library, id: str, version: str | None, kind: Kind | None, text: str | None, importance: float | None
) -> Entry:
    with changing(library) as hot:
        entry = _in_block(library, id, version)
        kind, importance = kind or entry.kind, entry.importance if importance is None else importance
        if text is None or one_line(text) == entry.text:
            return hot.put(entry, kind=kind, importance=importance)
        hot.put(entry, "removed")
        reworded = new_entry(kind, entry.day, _words(text), importance=importance, held=library.clock.today())
        return hot.put(reworded)


def move_entry(library: Library, id: str, version: str | None, place: Place) -> Entry:
    with changing(library) as hot:
        return hot.put(_in_block(library, id, version), place)


def restore_entry(library: Library, id: str) -> Entry:
    """Move an entry from its archive back to the block."""
    with changing(library) as hot:
        for kind, path in ((kind, path) for kind, path in archives.archive_files(library.workspace) if path.stem in id):
            for entry in archives.read_archive(library, kind, path):
                if entry.id == id:
                    if not is_current(library, entry):
                        raise UserError(
                            "That entry has since been replaced by a newer fact.", "Add it anew if it holds."
                        )
                    return bring_back(hot, entry, filed=True)
    raise UserError("No archive has an entry {id}.", "`memtray archive --show KIND MONTH` lists them.", id=id[:80])


def bring_back(hot: Hot, entry: Entry, *, filed: bool) -> Entry:
    """Put an old entry in the block, where it ages from today."""
    return hot.put(entry, held=hot.library.clock.today(), filed=filed)


def _in_block(library: Library, id: str, version: str | None) -> Entry:
    entry = get_entry(library, id)
    if entry is None or entry.place != "block" or version not in (None, entry.version):
        raise UserError("That entry has changed meanwhile, or has left hot memory.", "Look at it again, then retry.")
    return entry


def _words(text: str) -> str:
    if not one_line(text):
        raise UserError("An entry needs some text.", "Say what happened, or what was learnt.")
    return text
