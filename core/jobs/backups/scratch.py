"""A library in a temporary folder, in which a backup or an export is worked on out of sight."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from core.clock import Clock
from core.library import Library
from core.places import Places
from core.store.backups import copy_database, open_to_read


@contextmanager
def scratch_folder(places: Places) -> Iterator[Places]:
    with tempfile.TemporaryDirectory(prefix=".scratch-", dir=places.home) as folder:
        yield Places(Path(folder))


def open_scratch(places: Places, clock: Clock) -> Library:
    """It has no model and a workspace of its own. A database of an earlier format is migrated."""
    return Library({"MEMTRAY_HOME": str(places.home), "MEMTRAY_SEMANTIC": "0"}, clock=clock)


@contextmanager
def scratch_library(places: Places, clock: Clock, backup: Path | None) -> Iterator[Library]:
    """Made from a copy of the backup, or empty."""
    with scratch_folder(places) as scratch:
        if backup:
            with closing(open_to_read(backup, unused=True)) as source:
                copy_database(source, scratch.database)
        with closing(open_scratch(scratch, clock)) as library:
            yield library
