"""Read transcripts as they are written, in the resident process."""

import logging
import threading
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from core.hosts.connections import connections
from core.hosts.following import read_host, read_hosts, tend_hosts
from core.hosts.host import hosts
from core.library import Library
from core.problems import watched

_log = logging.getLogger(__name__)
# Opening and closing are left out, or reading a file would wake the reader.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
]
_BURST_SECONDS = 0.2
_NEW_HOSTS_SECONDS = 3
_SETTINGS_SECONDS = 30
# For changes that the system does not report, as on a network drive.
_EVERYTHING_SECONDS = 600
_STOP_SECONDS = 5


class Follower(events.FileSystemEventHandler):
    def __init__(self, library: Library) -> None:
        self._library = library
        self._observer = Observer()
        self._watches: dict[tuple[Path, int, bool], ObservedWatch | None] = {}
        self._changed: SimpleQueue[Path | None] = SimpleQueue()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="follower", daemon=True)
        self._read_everything_at = self._tend_at = 0.0

    def start(self) -> None:
        self._observer.start()
        self._thread.start()

    def close(self) -> None:
        self._stopping.set()
        self._changed.put(None)
        if self._thread.is_alive():
            self._thread.join(_STOP_SECONDS)
            self._observer.stop()
            self._observer.join(_STOP_SECONDS)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self._changed.put(Path(str(event.dest_path or event.src_path)))

    def _run(self) -> None:
        changed, earlier = set[Path](), set[Path]()
        while not self._stopping.is_set():
            try:
                with watched(self._library, "hosts"):
                    # Each file gets a second look: a database's write is reported before it is committed.
                    self._read(changed | earlier)
            except Exception:
                _log.exception("Reading the hosts failed")
            earlier, changed = changed, self._wait_for_changes()

    def _read(self, changed: set[Path]) -> None:
        now = time.monotonic()
        if now >= self._tend_at:
            self._tend_at = now + _SETTINGS_SECONDS
            tend_hosts(self._library)
        # Where the system has run out of watches, looking is the only way.
        if self._update_watches() or now >= self._read_everything_at:
            self._read_everything_at = now + (_EVERYTHING_SECONDS if all(self._watches.values()) else _SETTINGS_SECONDS)
            read_hosts(self._library)
        elif changed:
            for name in connections(self._library):
                read_host(self._library, name, sorted(changed))

    def _wait_for_changes(self) -> set[Path]:
        changed = set()
        with suppress(Empty):
            changed.add(self._changed.get(timeout=_NEW_HOSTS_SECONDS))
            self._stopping.wait(_BURST_SECONDS)
            for _ in range(self._changed.qsize()):
                changed.add(self._changed.get_nowait())
        return {path for path in changed if path}

    def _update_watches(self) -> bool:
        """Watch the connected hosts' folders as they are now, and say whether any is new. One may be made anew."""
        wanted = {
            # Below a host's own folder lies much that is no transcript.
            (folder, folder.stat().st_ino, folder != connection.folder)
            for name, connection in connections(self._library).items()
            for folder in hosts()[name].watched_folders(connection.folder)
            if folder.is_dir()
        }
        for key in self._watches.keys() - wanted:
            if watch := self._watches.pop(key):
                self._observer.unschedule(watch)
        new = wanted - self._watches.keys()
        for key in new:
            self._watches[key] = None
            with suppress(OSError):
                self._watches[key] = self._observer.schedule(self, str(key[0]), recursive=key[2], event_filter=_CHANGES)
        return bool(new)
