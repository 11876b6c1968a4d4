"""A damaged database is set aside, never deleted, and replaced by the newest good backup and whatever can be salvaged.

Start-up reads only the first pages. Damage elsewhere is found when it is first read, or by the night's backup.
"""

import sqlite3
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TypeVar

from filelock import Timeout

from core.clock import DAY, Clock
from core.errors import UserError
from core.jobs.backups.copies import backups, unused_name
from core.jobs.backups.scratch import scratch_library
from core.library import Library
from core.places import Places, home_folder
from core.problems import clear_problem, report_problem
from core.store.backups import check_sound, copy_database, is_damage
from core.store.database import connect
from core.store.locks import APP_LOCK, process_lock
from core.store.state import get_state, set_state

Outcome = TypeVar("Outcome")
_PROBLEM = "database"
_RECOVERED = "database_recovered"
_NOTICE_SECONDS = 7 * DAY


def open_library(environ: Mapping[str, str], *, resident: bool = False, clock: Clock | None = None) -> Library:
    """Open the library, first replacing a database that cannot be opened. The resident process holds the app lock."""
    places, clock = Places(home_folder(environ)), clock or Clock()
    if library := _opened(environ, places, resident, clock):
        return library
    with process_lock(places, "recovery"), ExitStack() as held:
        if library := _opened(environ, places, resident, clock):
            return library
        if not resident:
            try:
                held.enter_context(process_lock(places, APP_LOCK, seconds=0))
            except Timeout:
                raise _needs_restart() from None
        aside, backup = _replace_files(places, clock)
        library = Library(environ, resident=resident, clock=clock)
        _tell(library, aside, backup)
        return library


def with_recovery(library: Library, work: Callable[[], Outcome]) -> Outcome:
    """Do the work and, if it meets damage in the database, recover and do it again. Hold no lock around this."""
    try:
        return work()
    except (sqlite3.DatabaseError, UserError) as error:
        if not is_damage(error):
            raise
    _recover(library)
    return work()


def expire_notice(library: Library) -> None:
    """The notice of a recovery stays in `status` for a week."""
    if library.clock.now() - get_state(library.db, _RECOVERED, 0) > _NOTICE_SECONDS:
        clear_problem(library, _PROBLEM)


def _opened(environ: Mapping[str, str], places: Places, resident: bool, clock: Clock) -> Library | None:
    if not (places.database.exists() and places.database.stat().st_size) and backups(places):
        return None
    with ExitStack() as unless_sound:
        try:
            library = unless_sound.enter_context(closing(Library(environ, resident=resident, clock=clock)))
            get_state(library.db, "store_id")
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                return None
            raise
        unless_sound.pop_all()
    return library


def _replace_files(places: Places, clock: Clock) -> tuple[Path, Path | None]:
    from core.jobs.backups.staging import MEMORY_TABLES, bring_up_to_date

    aside, backup = unused_name(places.home, "damaged", clock.iso(clock.now())), _newest_good(places)
    with scratch_library(places, clock, backup) as stage:
        bring_up_to_date(stage, places, MEMORY_TABLES)
        stage.db.close()
        places.database.touch(0o600)
        for ending in ("", "-wal", "-shm"):
            if (path := Path(f"{places.database}{ending}")).exists():
                path.rename(f"{aside}{ending}")
        stage.places.database.rename(places.database)
    return aside, backup


def _recover(library: Library) -> None:
    """Other threads and processes have the file open, so its content is replaced and the file stays."""
    from core.jobs.backups.restoring import put_in_place
    from core.jobs.backups.staging import MEMORY_TABLES

    places, clock = library.places, library.clock
    with library.lock("save"), library.lock("backup"), library.lock("files"):
        # A new connection has no cached pages to hide the damage behind.
        with closing(connect(places.database)) as fresh:
            if _passes(lambda: check_sound(fresh)):
                return
            aside, backup = unused_name(places.home, "damaged", clock.iso(clock.now())), _newest_good(places)
            if not _passes(lambda: copy_database(fresh, aside)):
                raise _needs_restart()
        with scratch_library(places, clock, backup) as stage:
            put_in_place(library, stage, MEMORY_TABLES)
        _tell(library, aside, backup)


def _passes(step: Callable[[], None]) -> bool:
    try:
        step()
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        return False
    return True


def _newest_good(places: Places) -> Path | None:
    from core.jobs.backups.staging import is_good_backup

    return next(filter(is_good_backup, backups(places)), None)


def _needs_restart() -> UserError:
    return UserError(
        "The database is damaged, and cannot be replaced while memtray is running.",
        "Quit memtray and start it again. It then restores the newest good backup.",
    )


def _tell(library: Library, aside: Path, backup: Path | None) -> None:
    if backup:
        notice = UserError(
            "The database was damaged. It was rebuilt from the backup of {time} and all that could still be read.",
            "Check your latest memories. The damaged file is kept as {path}.",
            time=library.clock.iso(backup.stat().st_mtime),
            path=aside,
        )
    else:
        notice = UserError(
            "The database was damaged, and there was no good backup. It was rebuilt from all that could still be read.",
            "Your Markdown files are unharmed. The damaged file is kept as {path}.",
            path=aside,
        )
    set_state(library.db, _RECOVERED, library.clock.now())
    report_problem(library, _PROBLEM, notice)
