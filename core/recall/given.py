"""Which sentences of memory each thread has been given. The table holds digests, and empties when a thread compacts."""

import sqlite3
from collections.abc import Iterable
from contextlib import suppress

from core.clock import DAY
from core.library import Library

# A host may never say that it has compacted or ended a thread.
_KEPT_SECONDS = 7 * DAY


def given_to(library: Library, scope: str, thread: str) -> set[int]:
    sql = "SELECT digest FROM given_lines WHERE thread = ? AND scope = ? AND time > ?"
    return set(library.db.column(sql, (thread, scope, library.clock.now() - _KEPT_SECONDS)))


def note_given(library: Library, scope: str, thread: str, digests: Iterable[int]) -> None:
    """On a full disk nothing is noted, and the lines come again."""
    now = library.clock.now()
    with suppress(sqlite3.OperationalError), library.db.write():
        library.db.run("DELETE FROM given_lines WHERE time <= ?", (now - _KEPT_SECONDS,))
        library.db.run_many("REPLACE INTO given_lines VALUES (?, ?, ?, ?)", ((scope, thread, x, now) for x in digests))


def clear_given(library: Library, scope: str) -> None:
    library.db.run("DELETE FROM given_lines WHERE scope = ?", (scope,))
