"""Hot memory and its archives."""

from typing import Annotated

from msgspec import Meta

from core.facts.finding import facts_in_block
from core.facts.records import Section, update_fact
from core.jobs import night_schedule
from core.library import Library
from core.operations.arguments import Count, Limit, Name, Share
from core.operations.registry import OWNER_AND_AGENT, Result, operation
from core.text.secrets import mask_secrets
from core.views import entries
from core.views.block import read_block
from core.views.entries import describe_entry
from core.views.sync import sync, updating
from core.views.workspace import MONTH, memory_file

EntryText = Annotated[str, Meta(max_length=10_000)]
Month = Annotated[str, Meta(pattern=rf"^{MONTH}$")]


@operation(OWNER_AND_AGENT)
def hot_add(
    library: Library, *, kind: Section, text: EntryText, date: str | None = None, importance: Share = 0.5
) -> Result:
    """Add one line to MEMORY.md: a major event, a lesson (`learning`) or a daily entry. `date` is YYYY-MM-DD.

    The night's job archives what no longer fits, least important first.
    """
    day = library.clock.day(library.clock.parse(date, "date")) if date else library.clock.today()
    night_schedule.start_counting(library)
    with updating(library, strict=True), library.db.write():
        fact, added = entries.add_entry(library, kind, day, text, importance)
    entry = describe_entry(library, fact)
    return {"id": entry["id"], "entry": entry, "added": added}


@operation()
def hot_view(library: Library) -> Result:
    """Show memtray's block in MEMORY.md: its entries, and its size against the budget."""
    with library.lock("files"):
        sync(library)
        block, facts = read_block(library.workspace), facts_in_block(library)
    return {
        "entries": [describe_entry(library, fact) for fact in facts],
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
    kind: Section | None = None,
    importance: Share | None = None,
    version: Name | None = None,
) -> Result:
    """Change an entry of the block. New text corrects the fragment that it shows, and gives the entry a new id."""
    with updating(library, strict=True), library.db.write():
        fact = entries.update_entry(library, entries.entry_in_block(library, id, version), kind, text, importance)
    return {"entry": describe_entry(library, fact)}


@operation(destroys=True)
def hot_remove(library: Library, *, id: Name, version: Name | None = None) -> Result:
    """Take an entry out of the block. The fragment or note that it came from stays."""
    with updating(library, strict=True), library.db.write():
        fact = entries.remove_entry(library, entries.entry_in_block(library, id, version))
    return {"entry": describe_entry(library, fact)}


@operation()
def hot_archive(library: Library, *, id: Name, version: Name | None = None) -> Result:
    """Move an entry from the block to its archive now."""
    with updating(library, strict=True), library.db.write():
        fact = update_fact(library, entries.entry_in_block(library, id, version), hot="archive")
    return {"entry": describe_entry(library, fact)}


@operation(reads_only=True)
def archive_list(library: Library) -> Result:
    """List the archive files, newest month first."""
    return {"archives": entries.describe_archives(library)}


@operation(reads_only=True)
def archive_view(library: Library, *, kind: Section, month: Month, limit: Limit = 100, offset: Count = 0) -> Result:
    """List the entries of one archive. `month` is YYYY-MM."""
    sync(library)
    page, total = entries.describe_archive(library, kind, month, slice(offset, offset + limit))
    return {"entries": page, "total": total}


@operation()
def archive_restore(library: Library, *, id: Name) -> Result:
    """Move an entry from its archive back to the block."""
    with updating(library, strict=True), library.db.write():
        fact = entries.restore_entry(library, id)
    return {"entry": describe_entry(library, fact)}
