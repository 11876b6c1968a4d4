"""Make, list and rotate the copies of the database in `backups/`."""

import itertools
import os
from datetime import date
from pathlib import Path
from typing import Literal

from core.jobs.backups.barred import keep_barred
from core.library import Library
from core.places import Places
from core.store.backups import check_sound, copy_database
from core.store.state import get_state, set_state

# A job that is retried, or run by hand and again at night, need not copy the database each time.
_FRESH_SECONDS = 6 * 3600
# Copies that the user asked for are theirs to delete.
_ROTATED = ("nightly-", "before-")
_OUTSIDE = "outside_copies"


def backups(places: Places) -> list[Path]:
    """Newest first."""
    return sorted(places.backups.glob("[!.]*.db"), key=lambda path: (path.stat().st_mtime, path.name), reverse=True)


def back_up(library: Library, target: Path) -> Path:
    """Copy the database while it is in use. A copy that is damaged is not kept, and raises as SQLite does."""
    with library.lock("backup"):
        copy_database(library.db.connection, target, lambda copy: check_sound(copy, indexes=False))
        os.utime(target, (library.clock.now(),) * 2)
        keep_barred(library)
        if target not in backups(library.places):
            note_outside_copy(library, target, "backup")
    return target


def back_up_night(library: Library, day: date) -> None:
    target = library.places.backups / f"nightly-{day}.db"
    if not (target.exists() and 0 <= library.clock.now() - target.stat().st_mtime < _FRESH_SECONDS):
        back_up(library, target)
        # Each kind has a rotation of its own, so that restoring never costs a night's copy.
        for kind in _ROTATED:
            same = [path for path in backups(library.places) if path.name.startswith(kind)]
            for path in sorted(same, key=lambda path: path != target)[library.settings.heartbeat.backups :]:
                path.unlink()


def note_outside_copy(library: Library, path: Path, kind: Literal["backup", "export"]) -> None:
    """Remember a copy that the user put elsewhere, so that forgetting can name it."""
    set_state(library.db, _OUTSIDE, get_state(library.db, _OUTSIDE, {}) | {str(path): kind})


def outside_copies(library: Library) -> dict[Path, str]:
    """Those that are still there, each with its kind."""
    return {Path(path): kind for path, kind in get_state(library.db, _OUTSIDE, {}).items() if os.path.exists(path)}  # noqa: PTH110


def unused_name(folder: Path, stem: str, moment: str) -> Path:
    """A new file's path, such as `manual-2026-03-10T220000.db`. `moment` is an ISO time."""
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = (folder / f"{stem}-{moment[:19].replace(':', '')}{ending}.db" for ending in endings)
    return next(path for path in paths if not path.exists())
