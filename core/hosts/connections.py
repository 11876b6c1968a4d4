"""Which hosts are connected, and how."""

import json
from pathlib import Path
from typing import Any

from msgspec import Struct

from core.library import Library

_HOOK_NOTED_EVERY_SECONDS = 60


class Connection(Struct):
    """`folder` is fixed on connecting, as the app may run with another environment than the user's shell.

    What was said before `since` is not read. `caught_up` is false until the past has been read once.
    """

    name: str
    folder: Path
    read_only: bool = True
    connected: float = 0
    since: float = 0
    owner_ids: list[str] = []
    details: dict[str, Any] = {}
    caught_up: bool = False


def connections(library: Library) -> dict[str, Connection]:
    rows = library.db.rows("SELECT name, folder, read_only, connected, since, owner_ids, details, caught_up FROM hosts")
    return {
        name: Connection(name, Path(folder), bool(only), at, since, json.loads(ids), json.loads(details), bool(done))
        for name, folder, only, at, since, ids, details, done in rows
    }


def store_connection(library: Library, connection: Connection) -> None:
    library.db.run(
        """INSERT INTO hosts (name, folder, read_only, connected, since, owner_ids, details, caught_up)
           VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE
           SET folder = ?2, read_only = ?3, connected = ?4, since = ?5, owner_ids = ?6, details = ?7, caught_up = ?8""",
        (
            connection.name,
            str(connection.folder),
            connection.read_only,
            connection.connected,
            connection.since,
            json.dumps(connection.owner_ids),
            json.dumps(connection.details),
            connection.caught_up,
        ),
    )


def drop_cursors(library: Library, name: str) -> None:
    library.db.run("DELETE FROM transcripts WHERE host = ?", (name,))


def drop_connection(library: Library, name: str) -> None:
    with library.db.write():
        library.db.run("DELETE FROM hosts WHERE name = ?", (name,))
        drop_cursors(library, name)


def note_reading(library: Library, name: str, newest_message: float, kept: int, skipped: int, broken: int) -> None:
    library.db.run(
        """UPDATE hosts SET last_read = ?, last_message = nullif(max(coalesce(last_message, 0), ?), 0),
               kept = kept + ?, skipped = skipped + ?, broken = broken + ? WHERE name = ?""",
        (library.clock.now(), newest_message, kept, skipped, broken, name),
    )


def note_hook(library: Library, name: str, hook: str) -> None:
    """Note that one of a host's hooks reached memtray. Most calls write nothing, so that hooks stay quick."""
    now = library.clock.now()
    stale = "name = ? AND (last_hook IS NULL OR abs(? - last_hook) >= ?)"
    if library.db.row(f"SELECT 1 FROM hosts WHERE {stale}", (name, now, _HOOK_NOTED_EVERY_SECONDS)):
        library.db.run("UPDATE hosts SET last_hook = ?, last_hook_name = ? WHERE name = ?", (now, hook, name))
