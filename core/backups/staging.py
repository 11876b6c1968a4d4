"""Build the database that will replace the present one, out of sight, so that it goes in whole or not at all."""

import sqlite3
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from core.backups.barred import bar_again
from core.clock import Clock
from core.forgetting.rows import reapply
from core.heartbeat.intake import FRAGMENTS_TAKEN
from core.library import Library
from core.places import Places
from core.store.backups import check_sound, copy_database, open_to_read
from core.store.state import get_state, set_state

# These describe what a restore does not turn back: the files, what happened, the hosts, and what must not be stored.
_PRESENT = ("state", "events", "gaps", "hosts", "hot_entries", "hot_days", "uncommitted")
MEMORY_TABLES = (
    "messages",
    "threads",
    "fragments",
    "fragment_revisions",
    "fragment_repeats",
    "note_lines",
    "chat_lines",
)


def is_good_backup(path: Path) -> bool:
    with suppress(sqlite3.DatabaseError), closing(open_to_read(path, unused=True)) as backup:
        check_sound(backup)
        return backup.execute("SELECT 1 FROM state WHERE key = 'store_id'").fetchone() is not None
    return False


@contextmanager
def staged(places: Places, clock: Clock, backup: Path | None, salvaged: Sequence[str] = ()) -> Iterator[Library]:
    """A library in a folder of its own, made from a backup (or nothing) and what can be read of the present database.

    Nothing that was forgotten since the backup is in it.
    """
    with tempfile.TemporaryDirectory(prefix=".restoring-", dir=places.home) as folder:
        if backup:
            with closing(open_to_read(backup, unused=True)) as source:
                copy_database(source, Places(Path(folder)).database)
        with closing(Library({"MEMTRAY_HOME": folder, "MEMTRAY_SEMANTIC": "0"}, clock=clock)) as stage:
            with stage.db.write():
                taken = get_state(stage.db, FRAGMENTS_TAKEN)
                bar_again(stage, places)
                # For when the present entries cannot be read, and so do not replace the backup's.
                stage.db.run(
                    "UPDATE hot_entries SET text = '', place = 'erased' WHERE id IN (SELECT key FROM forgotten)"
                )
                if places.database.exists():
                    _carry_over(places.database, stage, salvaged)
                set_state(stage.db, FRAGMENTS_TAKEN, taken)
                # The search index sees this, and starts afresh.
                set_state(stage.db, "store_id", uuid.uuid4().hex)
            reapply(stage)
            _mend_links(stage)
            yield stage


def _carry_over(present: Path, stage: Library, salvaged: Sequence[str]) -> None:
    with closing(open_to_read(present)) as source:
        with suppress(sqlite3.DatabaseError):
            # Lets SQLite read what is left of a file that was cut short.
            source.execute("PRAGMA writable_schema = ON")
        for table in (*salvaged, "forgotten", *_PRESENT):
            if table in _PRESENT and _is_readable(source, table):
                stage.db.run(f"DELETE FROM {table}")
            for row in _readable_rows(source, table):
                with suppress(sqlite3.IntegrityError):
                    stage.db.insert(table, row, "REPLACE")


def _is_readable(source: sqlite3.Connection, table: str) -> bool:
    with suppress(sqlite3.DatabaseError):
        source.execute(f"SELECT * FROM {table} ORDER BY 1").fetchall()
        return True
    return False


def _readable_rows(source: sqlite3.Connection, table: str) -> Iterator[dict[str, Any]]:
    """Every row or, in a damaged table, those that lie before the first damage and after the last."""
    for direction in ("ASC", "DESC"):
        with suppress(sqlite3.DatabaseError):
            rows = source.execute(f"SELECT * FROM {table} ORDER BY 1 {direction}")
            names = [column[0] for column in rows.description]
            yield from (dict(zip(names, row, strict=True)) for row in rows)
            return


def _mend_links(stage: Library) -> None:
    """The files may repeat fragments that this database does not have, or has in another state."""
    orphan = "fragment NOT IN (SELECT id FROM fragments)"
    with stage.db.write():
        stage.db.run(f"DELETE FROM note_lines WHERE {orphan}")
        stage.db.run(f"DELETE FROM chat_lines WHERE {orphan}")
        stage.db.run(f"UPDATE hot_entries SET fragment = NULL WHERE {orphan}")
        stage.db.run("UPDATE hot_entries SET stale = 1 WHERE fragment IS NOT NULL")
