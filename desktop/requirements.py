"""What memtray needs of the Python that runs it, beyond what pip can check."""

import sqlite3

from core.errors import UserError

# For `RETURNING`, and upserts that name no index.
_OLDEST_SQLITE = (3, 35)


def require_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise UserError(
            "memtray needs SQLite {needed} or later, and this Python has {found}.",
            "Use one of memtray's installers, or a Python with a newer SQLite.",
            needed=".".join(map(str, _OLDEST_SQLITE)),
            found=".".join(map(str, sqlite3.sqlite_version_info)),
        )
