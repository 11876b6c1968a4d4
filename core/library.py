"""The one object that every front end is handed."""

import os
import random
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol, TypeVar, runtime_checkable

from filelock import FileLock

from core.clock import Clock
from core.language import Language, Translate, choose_language, translator
from core.places import Places, home_folder
from core.settings import Settings, read_settings
from core.store.database import Database
from core.store.files import make_private_folder, named_path
from core.store.schema import migrate
from core.store.state import get_state

Part = TypeVar("Part")
HOST_WORKSPACE = "host_workspace"


@runtime_checkable
class Closable(Protocol):
    def close(self) -> None: ...


class Library:
    """A person's memory: its store, settings, clock and environment.

    `resident` is true in the one long-lived process, which does slow work in the background.
    """

    def __init__(
        self,
        environ: Mapping[str, str] = os.environ,
        *,
        resident: bool = False,
        clock: Clock | None = None,
        chance: random.Random | None = None,
    ) -> None:
        self.environ, self.resident = environ, resident
        self.clock, self.chance = clock or Clock(), chance or random.Random()
        self.places = Places(make_private_folder(home_folder(environ)))
        self._settings = (self._settings_stamp(), read_settings(self.places.settings))
        migrate(self.places.database, self.places.backups)
        self.db = Database(self.places.database)
        # Set when there is something for the resident process's scheduler to do now.
        self.wake = threading.Event()
        self._parts: dict[Callable[[Library], Any], Any] = {}
        self._locks: dict[str, tuple[threading.RLock, FileLock]] = {}
        self._building = threading.RLock()

    @property
    def settings(self) -> Settings:
        """The settings as the file has them now."""
        if (stamp := self._settings_stamp()) != self._settings[0]:
            self._settings = (stamp, read_settings(self.places.settings))
        return self._settings[1]

    def _settings_stamp(self) -> tuple[int, ...]:
        try:
            status = self.places.settings.stat()
        except FileNotFoundError:
            return ()
        return status.st_mtime_ns, status.st_size, status.st_ino

    @property
    def language(self) -> Language:
        """By the last good settings, so that an error in them can itself be reported."""
        return choose_language(self._settings[1].general.language, self.environ)

    @property
    def translate(self) -> Translate:
        return translator(self.language)

    @property
    def workspace(self) -> Path:
        """The folder of MEMORY.md and `memory/`."""
        named = self.named_workspace or get_state(self.db, HOST_WORKSPACE)
        return named_path(named) if named else self.places.own_workspace

    @property
    def named_workspace(self) -> str:
        """The workspace that the user chose, if any."""
        return self.environ.get("MEMTRAY_WORKSPACE") or self.settings.general.workspace

    def part(self, build: Callable[["Library"], Part]) -> Part:
        """Return this library's one `build(library)`: for what is costly to make, such as the index or the model."""
        if build not in self._parts:
            with self._building:
                if build not in self._parts:
                    self._parts[build] = build(self)
        part: Part = self._parts[build]
        return part

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Keep out other threads and processes. Re-entrant. Take locks before `db.write`, and "files" last."""
        if name not in self._locks:
            path = make_private_folder(self.places.locks) / name
            self._locks.setdefault(name, (threading.RLock(), FileLock(path, mode=0o600)))
        threads, processes = self._locks[name]
        with threads, processes:
            yield

    def stop_background_work(self) -> None:
        """Leaves the database open, as closing a connection that a request is still using would crash the process."""
        for part in reversed(list(self._parts.values())):
            if isinstance(part, Closable):
                part.close()

    def close(self) -> None:
        self.stop_background_work()
        self.db.close()
