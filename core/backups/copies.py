"""Make, list and rotate the copies of the database in `backups/`."""

import itertools
import os
from datetime import date
from pathlib import Path

from core.backups.barred import keep_barred
from core.library import Library
from core.places import Places
from core.store.backups import check_sound, copy_database

# A job that is retried, or run by hand and again at night, need not copy the database each time.
_FRESH_SECONDS = 6 * 3600


def backups(places: Places) -> list[Path]:
    """Newest first."""
    return sorted(places.backups.glob("[!.]*.db"), key=lambda path: (path.stat().st_mtime, path.name), reverse=True)


def back_up(library: Library, target: Path) -> Path:
    """Copy the database while it is in use. A copy that is damaged is not kept, and raises as SQLite does."""
    with library.lock("backup"):
        copy_database(library.db.connection, target, lambda copy: check_sound(copy, indexes=False))
        os.utime(target, (library.clock.now(),) * 2)
        keep_barred(library)
    return target


def back_up_night(library: Library, day: date) -> None:
    target = library.places.backups / f"nightly-{day}.db"
    if not (target.exists() and 0 <= library.clock.now() - target.stat().st_mtime < _FRESH_SECONDS):
        back_up(library, target)
        # Copies that the user asked for are theirs to delete.
        automatic = [path for path in backups(library.places) if path != target and not path.name.startswith("manual")]
        for path in automatic[library.settings.heartbeat.backups - 1 :]:
            path.unlink()


def unused_name(folder: Path, stem: str, moment: str) -> Path:
    """A new file's path, such as `manual-2026-03-10T220000.db`. `moment` is an ISO time."""
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = (folder / f"{stem}-{moment[:19].replace(':', '')}{ending}.db" for ending in endings)
    return next(path for path in paths if not path.exists())
