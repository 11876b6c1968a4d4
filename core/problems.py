"""Standing problems that need the user's attention. `status` lists them until they are cleared."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from core.errors import UserError, file_error
from core.events import add_event
from core.library import Library
from core.store.state import get_state, set_state

_STATE_KEY, _SETTINGS = "problems", "settings"


def report_problem(library: Library, key: str, error: UserError) -> None:
    """Note a problem under `key`. Only a new or changed one makes an event, and so a notification."""
    problem = [error.cause, error.remedy, {name: str(value) for name, value in error.values.items()}]
    if get_state(library.db, _STATE_KEY, {}).get(key) == problem:
        return
    with library.db.write():
        set_state(library.db, _STATE_KEY, get_state(library.db, _STATE_KEY, {}) | {key: problem})
        add_event(library, "problem", key=key, **error.describe(library.translate))


def clear_problem(library: Library, key: str) -> None:
    if key in get_state(library.db, _STATE_KEY, {}):
        with library.db.write():
            rest = {other: problem for other, problem in get_state(library.db, _STATE_KEY).items() if other != key}
            set_state(library.db, _STATE_KEY, rest)


def list_problems(library: Library) -> list[dict[str, str]]:
    """The settings file's faults as they are now, then the problems that were reported."""
    faults = [(_SETTINGS, fault) for fault in library.settings_file.faults.values()]
    stored = get_state(library.db, _STATE_KEY, {}).items()
    others = [(key, UserError(cause, remedy, **values)) for key, (cause, remedy, values) in stored if key != _SETTINGS]
    return [{"key": key} | error.describe(library.translate) for key, error in faults + others]


def announce_settings_fault(library: Library) -> None:
    """Make the event, and so the notification, for a fault that has appeared in the settings file."""
    if fault := next(iter(library.settings_file.faults.values()), None):
        report_problem(library, _SETTINGS, fault)
    else:
        clear_problem(library, _SETTINGS)


@contextmanager
def as_user_errors() -> Iterator[None]:
    """Explain failures of the disk and the database, which are not bugs."""
    try:
        yield
    except OSError as error:
        raise file_error(error) from error
    except sqlite3.DatabaseError as error:
        raise UserError(
            "The database could not be used: {reason}.",
            "Check the free space and the permissions of memtray's folder, then run `memtray doctor`.",
            reason=error,
        ) from error


@contextmanager
def reported(library: Library, key: str) -> Iterator[None]:
    """A failure is raised, and also becomes the problem `key`. Success clears it."""
    try:
        with as_user_errors():
            yield
    except UserError as error:
        report_problem(library, key, error)
        raise
    clear_problem(library, key)


@contextmanager
def watched(library: Library, key: str) -> Iterator[None]:
    """`reported`, for unattended work: the failure is not raised."""
    with suppress(UserError), reported(library, key):
        yield
