"""Locks between the processes that share one home."""

from filelock import FileLock

from core.places import Places
from core.store.files import make_private_folder

# The resident process holds this for as long as it runs.
APP_LOCK = "app"


def process_lock(places: Places, name: str, seconds: float = -1) -> FileLock:
    """Entering it waits for ever or, given `seconds`, then raises `filelock.Timeout`."""
    return FileLock(make_private_folder(places.locks) / name, timeout=seconds, mode=0o600)
