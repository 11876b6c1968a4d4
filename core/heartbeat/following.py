"""Keep hot memory in step with the fragments that its entries repeat."""

from msgspec.structs import replace

from core.fragments.records import Fragment, attributed, get_fragment
from core.heartbeat.entries import Entry, Kind, Place, new_entry, select_entries
from core.heartbeat.hot import Hot, changing
from core.library import Library
from core.problems import watched
from core.scopes import OWNER

PROBLEM = "hot_memory"
_MAJOR_IMPORTANCE = 0.75


def follow_fragments(library: Library) -> None:
    """Reword or withdraw the entries whose fragments changed. Call this after the change is committed."""
    if any_stale(library):
        with watched(library, PROBLEM), changing(library) as hot:
            follow(hot)


def any_stale(library: Library) -> bool:
    return library.db.row("SELECT 1 FROM hot_entries WHERE stale = 1") is not None


def follow(hot: Hot) -> None:
    library = hot.library
    for entry in select_entries(library, "WHERE stale = 1 AND place IN ('block', 'archive', 'withdrawn')"):
        fragment = get_fragment(library, entry.fragment or "")
        place = _place(entry, fragment)
        now = entry_for(library, fragment) if fragment and place != "withdrawn" else entry
        if now.id != entry.id:
            hot.put(entry, "removed")
            hot.put(replace(now, kind=entry.kind, importance=entry.importance, held=entry.held), place)
        elif place != entry.place:
            hot.put(entry, place)
    library.db.run("UPDATE hot_entries SET stale = 0 WHERE stale = 1")


def entry_for(library: Library, fragment: Fragment) -> Entry:
    day, text = library.clock.day(fragment.time), attributed(library, fragment)
    return new_entry(_kind(fragment), day, text, importance=fragment.importance, fragment=fragment.id)


def is_current(library: Library, entry: Entry) -> bool:
    """Whether an entry may return to the block: it was not forgotten, nor its fragment reworded or superseded."""
    if fragment := get_fragment(library, entry.fragment or ""):
        return fragment.state in ("active", "archived") and entry_for(library, fragment).id == entry.id
    return entry.place not in ("erased", "withdrawn")


def _kind(fragment: Fragment) -> Kind:
    if fragment.category == "lesson":
        return "learning"
    is_major = fragment.category == "decision" or fragment.layer == "deep" or fragment.importance >= _MAJOR_IMPORTANCE
    return "major" if is_major else "daily"


def _place(entry: Entry, fragment: Fragment | None) -> Place:
    if fragment is None or fragment.scope != OWNER or fragment.state == "trashed":
        return "withdrawn"
    # An archive is a record of its month, so what was true then may stay in it.
    if entry.place == "archive":
        return "archive"
    return "withdrawn" if fragment.state == "outdated" else "block"
