"""Read a host's SQLite database while the host is using it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from core.hosts.transcripts import UnreadableError


@contextmanager
def open_read_only(path: Path) -> Iterator[sqlite3.Connection]:
    """Any of SQLite's errors inside becomes an `UnreadableError`."""
    # With no log beside it, SQLite would create one in the host's folder even to read.
    mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True, timeout=10)) as link:
            link.row_factory, link.text_factory = sqlite3.Row, lambda data: data.decode(errors="replace")
            yield link
    except sqlite3.Error as error:
        raise UnreadableError(str(error), path) from error
