"""Build the database that will replace the present one, out of sight, so that it goes in whole or not at all."""

import sqlite3
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from core.changes import log_changes
from core.facts.records import every_fact
from core.jobs.backups.barred import bar_again
from core.jobs.forget.records import erase_barred
from core.library import Library
from core.places import Places
from core.projects.merging import follow_merges
from core.store.backups import check_sound, open_to_read
from core.store.schema import MIGRATIONS
from core.store.state import set_state
from core.views.ledger import facts_with_lines

# These describe what a restore does not turn back: the files, what happened, the hosts, and what must not be stored.
_PRESENT = ("state", "events", "changes", "gaps", "hosts", "sheets", "lines", "hot_days", "uncommitted")
# Of these, the present rows are added to the backup's.
_ADDED = ("forgotten", "projects", "checkouts")
MEMORY_TABLES = (
    *("messages", "threads", "sessions", "unjudged"),
    *("facts", "revisions", "spans", "retired_wordings", "fact_vectors"),
)


def is_good_backup(path: Path) -> bool:
    with suppress(sqlite3.DatabaseError), closing(open_to_read(path, unused=True)) as backup:
        check_sound(backup)
        return backup.execute("SELECT 1 FROM state WHERE key = 'store_id'").fetchone() is not None
    return False


def bring_up_to_date(stage: Library, places: Places, salvaged: Sequence[str] = ()) -> None:
    """Give a backup what can be read of the present database, and erase from it all that was forgotten since."""
    with stage.db.write():
        if places.database.exists():
            _carry_over(places.database, stage, salvaged)
        bar_again(stage, places)
        follow_merges(stage)
        # The search index sees this, and starts afresh.
        set_state(stage.db, "store_id", uuid.uuid4().hex)
    if erase_barred(stage):
        stage.db.run("VACUUM")
    # The files may show facts that this database does not have, or has in another state.
    log_changes(stage, {*facts_with_lines(stage), *(fact.id for fact in every_fact(stage))}, "turned back")


def _carry_over(present: Path, stage: Library, salvaged: Sequence[str]) -> None:
    with closing(open_to_read(present)) as source:
        with suppress(sqlite3.DatabaseError):
            # Lets SQLite read what is left of a file that was cut short.
            source.execute("PRAGMA writable_schema = ON")
        for table in (*salvaged, *_ADDED, *_PRESENT):
            if table in _PRESENT and _is_readable(source, table) and _is_up_to_date(source):
                stage.db.run(f"DELETE FROM {table}")
            for row in _readable_rows(source, table):
                with suppress(sqlite3.IntegrityError):
                    stage.db.insert(table, row, "REPLACE")


def _is_up_to_date(source: sqlite3.Connection) -> bool:
    """A database that was found damaged while it was being migrated lacks some of the present state."""
    return bool(source.execute("PRAGMA user_version").fetchone()[0] == len(MIGRATIONS))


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
