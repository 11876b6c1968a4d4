"""Put a backup in the database's place while memtray runs."""

from collections.abc import Sequence
from pathlib import Path

from core.changes import latest_times
from core.errors import UserError
from core.events import add_event
from core.facts import editing, merging
from core.facts.finding import facts_worded, written_entries
from core.facts.records import delete_facts, facts_with_ids, get_fact
from core.facts.retired import add_retired, every_retired
from core.facts.revisions import CORRECTED, revise, versions
from core.facts.spans import add_spans, delete_spans, spans_of
from core.jobs.backups.copies import back_up, unused_name
from core.jobs.backups.scratch import scratch_library
from core.jobs.backups.staging import bring_up_to_date, is_good_backup
from core.library import Library
from core.views.sync import updating


def restore_backup(library: Library, backup: Path) -> Path:
    """Return the copy of the database as it was just before, which undoes this."""
    if not is_good_backup(backup):
        raise UserError(
            "{path} is not a memtray backup, or is damaged. Nothing was changed.",
            "`memtray backup --list` shows the others.",
            path=backup,
        )
    with library.lock("save"), library.lock("backup"), updating(library):
        moment = library.clock.iso(library.clock.now())
        undo = back_up(library, unused_name(library.places.backups, "before-restore", moment))
        with scratch_library(library.places, library.clock, backup) as stage:
            with stage.db.write():
                _carry_corrections(library, stage)
                _carry_entries(library, stage)
            put_in_place(library, stage)
        add_event(library, "restored", name=backup.name)
    return undo


def put_in_place(library: Library, stage: Library, salvaged: Sequence[str] = ()) -> None:
    """SQLite writes the new pages in one transaction, so every other process simply sees them."""
    bring_up_to_date(stage, library.places, salvaged)
    stage.db.connection.backup(library.db.connection)
    library.db.run("PRAGMA wal_checkpoint(TRUNCATE)")


def _carry_corrections(present: Library, stage: Library) -> None:
    """What was corrected or deleted since the backup stays so. Its history still leads back."""
    add_retired(stage, list(every_retired(present)))
    changed = latest_times(present, (CORRECTED, "trashed", "undone", "reverted"))
    for fact in facts_with_ids(stage, changed):
        if fact.deleted or (fact.revision > 1 and changed[fact.id] < versions(stage, fact)[0].time):
            continue
        if now := get_fact(present, fact.id):
            revise(stage, fact, "edited", content=now.content)
            if now.deleted:
                editing.trash(stage, fact)
        else:
            # An earlier restore took the fact away, and its correction with it.
            editing.trash_if_retired(stage, present, fact)


def _carry_entries(present: Library, stage: Library) -> None:
    """Entries of hot memory are in no journal, so they stay as they are now."""
    entries = {fact.id: fact for fact in written_entries(present)}
    withdrawn = [fact.id for fact in written_entries(stage) if fact.origin == "note" and fact.id not in entries]
    delete_facts(stage, withdrawn, "withdrawn")
    delete_spans(stage, facts=withdrawn)
    for fact in entries.values():
        # A new home takes the lines that it finds in MEMORY.md for entries.
        if not any(not each.is_entry and each.hot for each in facts_worded(stage, fact.scope, [fact.wording])):
            merging.merge(stage, [versions(present, fact)], get_fact(stage, fact.id))
            add_spans(stage, [span for span in spans_of(present, [fact.id]) if span.source.startswith("passage:")])
            if get_fact(present, fact.superseded_by) and not get_fact(stage, fact.superseded_by):
                revise(stage, fact, "uncovered", truth="current", superseded_by=None)
