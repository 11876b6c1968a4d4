"""Hot memory and its archives."""

from typing import Annotated

from msgspec import Meta

from core.documents.listing import memory_file
from core.heartbeat import archives, editing, nights
from core.heartbeat.block import parse_block
from core.heartbeat.entries import Kind, describe_entry, entries_in_block
from core.heartbeat.following import follow
from core.heartbeat.hot import changing, memory_text
from core.library import Library
from core.operations.arguments import Count, Limit, Name, Share
from core.operations.registry import OWNER_AND_AGENT, Result, operation
from core.text.secrets import mask_secrets

EntryText = Annotated[str, Meta(max_length=10_000)]
Month = Annotated[str, Meta(pattern=rf"^{archives.MONTH}$")]


@operation(OWNER_AND_AGENT)
def hot_add(
    library: Library, *, kind: Kind, text: EntryText, date: str | None = None, importance: Share = 0.5
) -> Result:
    """Add one line to MEMORY.md: a major event, a lesson (`learning`) or a daily entry. `date` is YYYY-MM-DD.

    The night's job archives what no longer fits, least important first.
    """
    day = library.clock.day(library.clock.parse(date, "date")) if date else library.clock.today()
    nights.start_counting(library)
    entry, added = editing.add_entry(library, kind, day, text, importance)
    return {"id": entry.id, "entry": describe_entry(entry), "added": added}


@operation()
def hot_view(library: Library) -> Result:
    """Show memtray's block in MEMORY.md: its entries, and its size against the budget."""
    with library.lock("files"):
        with changing(library) as hot:
            follow(hot)
        block, entries = parse_block(memory_text(library.workspace)), entries_in_block(library)
    return {
        "entries": [describe_entry(entry) for entry in entries],
        "text": mask_secrets(block.render()) if block else "",
        "bytes": block.file_size() if block else 0,
        "budget": library.settings.heartbeat.block_bytes,
        "path": str(memory_file(library.workspace)),
    }


@operation()
def hot_update(
    library: Library,
    *,
    id: Name,
    text: EntryText | None = None,
    kind: Kind | None = None,
    importance: Share | None = None,
    version: Name | None = None,
) -> Result:
    """Change an entry of the block. New text gives it a new id."""
    return {"entry": describe_entry(editing.update_entry(library, id, version, kind, text, importance))}


@operation(destroys=True)
def hot_remove(library: Library, *, id: Name, version: Name | None = None) -> Result:
    """Take an entry out of the block. The fragment or note that it came from stays."""
    return {"entry": describe_entry(editing.move_entry(library, id, version, "removed"))}


@operation()
def hot_archive(library: Library, *, id: Name, version: Name | None = None) -> Result:
    """Move an entry from the block to its archive now."""
    return {"entry": describe_entry(editing.move_entry(library, id, version, "archive"))}


@operation(reads_only=True)
def archive_list(library: Library) -> Result:
    """List the archive files, newest month first."""
    return {"archives": archives.describe_archives(library.workspace)}


@operation(reads_only=True)
def archive_view(library: Library, *, kind: Kind, month: Month, limit: Limit = 100, offset: Count = 0) -> Result:
    """List the entries of one archive. `month` is YYYY-MM."""
    entries = archives.read_archive(library, kind, archives.archive_path(library.workspace, kind, month))
    return {"entries": [describe_entry(entry) for entry in entries[offset : offset + limit]], "total": len(entries)}


@operation()
def archive_restore(library: Library, *, id: Name) -> Result:
    """Move an entry from its archive back to the block."""
    return {"entry": describe_entry(editing.restore_entry(library, id))}
