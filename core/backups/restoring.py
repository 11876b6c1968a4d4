"""Put a backup in the database's place while memtray runs."""

from collections.abc import Sequence
from pathlib import Path

from core.backups.copies import back_up, unused_name
from core.backups.staging import is_good_backup, staged
from core.errors import UserError
from core.events import add_event
from core.heartbeat.following import follow_fragments
from core.library import Library


def restore_backup(library: Library, backup: Path) -> Path:
    """Return the copy of the database as it was just before, which undoes this."""
    if not is_good_backup(backup):
        raise UserError(
            "{path} is not a memtray backup, or is damaged. Nothing was changed.",
            "`memtray backup --list` shows the others.",
            path=backup,
        )
    with library.lock("save"), library.lock("backup"), library.lock("files"):
        moment = library.clock.iso(library.clock.now())
        undo = back_up(library, unused_name(library.places.backups, "before-restore", moment))
        replace_database(library, backup)
        add_event(library, "restored", name=backup.name)
    return undo


def replace_database(library: Library, backup: Path | None, salvaged: Sequence[str] = ()) -> None:
    """SQLite writes the new pages in one transaction, so every other process simply sees them."""
    with staged(library.places, library.clock, backup, salvaged) as stage:
        stage.db.connection.backup(library.db.connection)
    library.db.run("PRAGMA wal_checkpoint(TRUNCATE)")
    follow_fragments(library)
