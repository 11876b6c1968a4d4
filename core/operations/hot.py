"""Hot memory and its archives."""

from typing import Annotated, Literal

from msgspec import Meta

from core.errors import UserError
from core.facts.finding import facts_in_block
from core.facts.records import Section, update_fact
from core.facts.revisions import revise
from core.jobs import night_schedule, removals
from core.jobs import slim as slimming
from core.library import Library
from core.operations.arguments import Count, Limit, Name, Share, Words
from core.operations.registry import OWNER_AND_AGENT, Result, operation
from core.scopes import OWNER, View
from core.text.secrets import mask_secrets
from core.views import entries, overflow
from core.views.block import Block, parse_block, without_block
from core.views.entries import describe_entry
from core.views.sync import refresh, sync, updating
from core.views.workspace import MONTH, memory_file

EntryText = Annotated[str, Meta(max_length=10_000)]
Kind = Literal["major", "learning", "daily"]
Month = Annotated[str, Meta(pattern=rf"^{MONTH}$")]


@operation(OWNER_AND_AGENT)
def hot_add(
    library: Library, view: View, *, kind: Kind, text: EntryText, date: str | None = None, importance: Share = 0.5
) -> Result:
    """Add one line to MEMORY.md: a major event, a lesson (`learning`) or a daily entry. `date` is YYYY-MM-DD.

    The night's job archives what no longer fits, least important first. `added` is false if the block had it.
    """
    if view.scope != OWNER:
        raise UserError("Hot memory is the owner's alone.", "For a chat, use `chat_log`.")
    day = library.clock.day(library.clock.parse(date, "date")) if date else library.clock.today()
    night_schedule.start_counting(library)
    with updating(library, strict=True), library.db.write():
        fact, added = entries.add_entry(library, kind, day, text, importance, by_agent=not view.in_person)
    entry = describe_entry(library, fact)
    return {"id": entry["id"], "entry": entry, "added": added}


@operation()
def hot_view(library: Library) -> Result:
    """Show memtray's block in MEMORY.md: its entries, and its size against the budget."""
    with library.lock("files"):
        sync(library)
        text, facts = overflow.memory_text(library), facts_in_block(library)
        block = parse_block(text) or (overflow.planned_block(library, text) if facts else None)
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


@operation()
def hot_pin(library: Library, *, id: Name, pinned: bool = True) -> Result:
    """Keep an entry in the block whatever its age and the room, or stop doing so."""
    with updating(library, strict=True), library.db.write():
        fact = revise(library, entries.entry_in_block(library, id, None), "edited", pinned=pinned)
    return {"entry": describe_entry(library, fact)}


@operation(destroys=True)
def hot_remove(library: Library, *, id: Name, version: Name | None = None) -> Result:
    """Take an entry out of the block. The fragment or note that it came from stays. `hot_restore` undoes this."""
    with updating(library, strict=True), library.db.write():
        fact = entries.remove_entry(library, entries.entry_in_block(library, id, version))
        removal = removals.note_entry(library, id)
    return {"entry": describe_entry(library, fact), "removal": removal}


@operation()
def hot_restore(library: Library, *, id: Name) -> Result:
    """Put back an entry that was removed from the block."""
    with updating(library, strict=True), library.db.write():
        fact = entries.undo_removal(library, id)
    return {"entry": describe_entry(library, fact)}


@operation()
def hot_archive(library: Library, *, id: Name, version: Name | None = None) -> Result:
    """Move an entry from the block to its archive now."""
    with updating(library, strict=True), library.db.write():
        fact = entries.entry_in_block(library, id, version)
        fact = update_fact(library, fact, hot="archive", held=library.clock.today())
    return {"entry": describe_entry(library, fact)}


@operation(reads_only=True)
def archive_list(library: Library) -> Result:
    """List the archive files, newest month first."""
    return {"archives": entries.describe_archives(library)}


@operation(reads_only=True)
def archive_view(library: Library, *, kind: Kind, month: Month, limit: Limit = 100, offset: Count = 0) -> Result:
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


@operation(reads_only=True)
def memory_size(library: Library) -> Result:
    """Say whether MEMORY.md, with memtray's block, is longer than the host reads.

    `block_in_file` is false while the block is handed over instead. `moved` lists the topic files that `slim` made.
    """
    refresh(library)
    try:
        text = overflow.memory_text(library)
        block = overflow.planned_block(library, text)
    except (OSError, UserError):
        # `status` says what is wrong with the file.
        text, block = "", Block.empty(library.translate, "\n")
    size = overflow.size_of(library, text, block)
    return size._asdict() | {"block_in_file": without_block(text) != text, "moved": slimming.moved_files(text)}


@operation()
def slim(library: Library, *, dry_run: bool = False, keep: Words = ()) -> Result:
    """Shorten MEMORY.md: move its longest sections word for word to memory/topics/, link to them, and commit.

    `keep` names headings that stay. `before` and `after` are the file's size in bytes.
    """
    return slimming.slim(library, keep, dry_run=dry_run)


@operation()
def slim_undo(library: Library, *, dry_run: bool = False, files: Words = ()) -> Result:
    """Move the sections that `slim` moved back into MEMORY.md: those in `files`, or all of them."""
    return slimming.undo(library, files, dry_run=dry_run)
