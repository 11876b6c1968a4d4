"""Change hot memory: first take in the user's edits, then decide in one transaction, then bring the files into line.

Each change gives the block a new revision, which MEMORY.md carries. So whether the file is behind because of a kill,
a full disk or a host that wrote back an old copy, the same step catches it up; any other difference is the user's.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from core.documents.hiding import raise_documents_revision
from core.documents.listing import memory_file
from core.heartbeat import archives
from core.heartbeat.block import Block, Line, Section, parse_block, with_block
from core.heartbeat.changes import edit_own_file
from core.heartbeat.entries import (
    Entry,
    Place,
    entries_in_block,
    entries_saying,
    get_entry,
    latest_revision,
    select_entries,
    store_entry,
)
from core.library import Library
from core.store.encodings import decode, newline_of
from core.store.files import read_bytes
from core.store.state import get_state, set_state

_WORKSPACE = "hot_workspace"
# Stands in for the revision of a block that was rewritten without it.
_PUBLISHED = "hot_published"
_WRITTEN_BY_THE_USER = 0.9


class Hot:
    """One change to hot memory, given the text of MEMORY.md. Use it inside a transaction."""

    def __init__(self, library: Library, text: str = "") -> None:
        self.library, self._text = library, text
        self._block = _dated_block(library, text)
        self._seen = self._block.revision or 0
        self._revision = max(latest_revision(library), self._seen) + 1

    def put(self, entry: Entry, place: Place = "block", **changes: Any) -> Entry:
        store_entry(self.library, entry := replace(entry, place=place, moved=self._revision, **changes))
        return entry

    def offer(self, entry: Entry) -> bool:
        """Add an entry, unless it has been here before or the block already has that event or lesson."""
        for other in entries_saying(self.library, entry.text):
            if other.id == entry.id and other.place == "withdrawn":
                entry = replace(entry, filed=other.filed)
            elif other.id == entry.id or (other.place == "block" and other.kind == entry.kind != "daily"):
                return False
        self.put(entry)
        return True

    def set_free(self, entry: Entry, place: Place, **changes: Any) -> Entry:
        """Make an entry a memory of its own, which search finds, where it only repeated a fragment or a note."""
        if entry.fragment or entry.from_note:
            raise_documents_revision(self.library)
        return self.put(entry, place, fragment=None, from_note=False, **changes)

    def planned(self) -> Block:
        """The block as it would be written now."""
        return caught_up(self.library, self._text)

    def take_edits(self, workspace: Path) -> None:
        """Accept the lines that the user added, moved or removed. An edit is a removal and an addition."""
        if get_state(self.library.db, _WORKSPACE) != str(workspace):
            # Another folder's block never had these entries, so their absence is no removal.
            self.library.db.run("UPDATE hot_entries SET moved = ? WHERE place = 'block'", (self._revision,))
            set_state(self.library.db, _WORKSPACE, str(workspace))
        missing = {entry.id: entry for entry in entries_in_block(self.library)}
        for section, line in self._block.entries():
            entry = missing.pop(line.id, None) or get_entry(self.library, line.id)
            if entry is None or entry.moved <= self._seen:
                self._adopt(section, line, entry)
        for entry in missing.values():
            if entry.moved <= self._seen:
                store_entry(self.library, replace(entry, place="removed"))

    def _adopt(self, section: Section, line: Line, entry: Entry | None) -> None:
        today = self.library.clock.today()
        if entry is None or entry.place != "block":
            new = Entry(line.id, section.usual_kind, line.day or today, line.text, _WRITTEN_BY_THE_USER, held=today)
            store_entry(self.library, replace(new, moved=self._seen, filed=bool(entry and entry.filed)))
        elif section.kind not in (None, entry.kind):
            store_entry(self.library, replace(entry, kind=section.kind))


@contextmanager
def changing(library: Library) -> Iterator[Hot]:
    """Damaged markers raise UserError before anything is changed."""
    with library.lock("files"):
        text = memory_text(library.workspace)
        with library.db.write():
            hot = Hot(library, text)
            hot.take_edits(library.workspace)
            yield hot
        publish(library)


def memory_text(workspace: Path) -> str:
    return decode(read_bytes(path := memory_file(workspace)), path).text


def publish(library: Library) -> None:
    """Write the files. An entry is in its new place before it leaves the old one. Hold the "files" lock."""
    misfiled = select_entries(library, "WHERE filed != (place = 'archive')")
    leaving = [entry for entry in misfiled if not entry.filed]
    returning = [entry for entry in misfiled if entry.filed]
    archives.file_entries(library, leaving)
    _mark_filed(library, leaving, True)
    edit_own_file(library, memory_file(library.workspace), lambda text: _published(library, text))
    set_state(library.db, _PUBLISHED, latest_revision(library))
    archives.unfile_entries(library, returning)
    _mark_filed(library, returning, False)


def caught_up(library: Library, text: str) -> Block:
    """The file's block, with every change that is newer than its revision."""
    block = _dated_block(library, text)
    seen = block.revision or 0
    # A missing block needs only what belongs in it, not the whole past.
    newer = entries_in_block(library) if seen < 0 else select_entries(library, "WHERE moved > ?", (seen,))
    changed, in_place = {entry.id: entry for entry in newer}, set[str]()
    for section in block.sections:
        section.lines = [line for line in section.lines if _stays(section, changed.get(line.id))]
        in_place.update(line.id for line in section.lines)
    for entry in sorted(newer, key=lambda entry: entry.day):
        if entry.place == "block" and entry.id not in in_place:
            block.add(entry, library.translate)
    if newer:
        block.tidy(library.translate)
    block.revision = max(seen, latest_revision(library))
    return block


def _stays(section: Section, changed: Entry | None) -> bool:
    return changed is None or (changed.place == "block" and section.kind in (None, changed.kind))


def _published(library: Library, text: str) -> str:
    old = parse_block(text)
    if old and old.revision is not None and old.revision >= latest_revision(library):
        return text
    block = caught_up(library, text)
    return with_block(text, block) if old or any(block.entries()) else text


def _dated_block(library: Library, text: str) -> Block:
    """The file's block, or an empty one, with a revision and with a day for each line that the user left undated."""
    block = parse_block(text) or Block.empty(library.translate, newline_of(text))
    if block.revision is None:
        block.revision = int(get_state(library.db, _PUBLISHED, 0))
    for _, line in block.entries():
        if line.day is None:
            known = [
                each
                for each in entries_saying(library, line.text)
                if each.place == "block" or each.moved > block.revision
            ]
            line.day = known[-1].day if known else library.clock.today()
    return block


def _mark_filed(library: Library, entries: list[Entry], filed: bool) -> None:
    if entries:
        library.db.run_many("UPDATE hot_entries SET filed = ? WHERE id = ?", ((filed, each.id) for each in entries))
