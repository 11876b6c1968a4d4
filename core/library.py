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
from core.settings import Settings, SettingsFile, read_settings
from core.store.database import Database
from core.store.files import make_private_folder, named_path
from core.store.locks import process_lock
from core.store.schema import migrate
from core.store.stamps import file_stamp
from core.store.state import get_state

Part = TypeVar("Part")
# Keys of the state: a connected host's workspace, and the folder that memtray's lines were last drawn in.
HOST_WORKSPACE, DRAWN_IN = "host_workspace", "views_workspace"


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
        self._settings = (file_stamp(self.places.settings), read_settings(self.places.settings))
        migrate(self.places.database, self.places.backups)
        self.db = Database(self.places.database)
        # Set when there is something for the resident process's scheduler to do now.
        self.wake = threading.Event()
        self._parts: dict[Callable[[Library], Any], Any] = {}
        self._locks: dict[str, tuple[threading.RLock, FileLock]] = {}
        self._building = threading.RLock()

    @property
    def settings_file(self) -> SettingsFile:
        """The settings file as it is now, with its faults."""
        if (stamp := file_stamp(self.places.settings)) != self._settings[0]:
            self._settings = stamp, read_settings(self.places.settings)
        return self._settings[1]

    @property
    def settings(self) -> Settings:
        return self.settings_file.settings

    @property
    def language(self) -> Language:
        return choose_language(self.settings.general.language, self.environ)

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
        if named := self.environ.get("MEMTRAY_WORKSPACE"):
            return named
        if "general.workspace" not in (file := self.settings_file).doubtful:
            return file.settings.general.workspace
        # The lines stay where they are, but not with a host: the user may have meant to take them out of there.
        drawn_in = get_state(self.db, DRAWN_IN)
        return str(
            drawn_in if drawn_in and drawn_in != get_state(self.db, HOST_WORKSPACE) else self.places.own_workspace
        )

    def part(self, build: Callable[["Library"], Part]) -> Part:
        """Return this library's one `build(library)`: for what is costly to make, such as the index or the model."""
        if build not in self._parts:
            with self._building:
                if build not in self._parts:
                    self._parts[build] = build(self)
        part: Part = self._parts[build]
        return part

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[None]:
        """Keep out other threads and processes. Re-entrant. Take locks before `db.write`, and "files" last.

        Without `wait`, a lock that is taken raises TimeoutError.
        """
        if name not in self._locks:
            self._locks.setdefault(name, (threading.RLock(), process_lock(self.places, name)))
        threads, processes = self._locks[name]
        if not threads.acquire(blocking=wait):
            raise TimeoutError(name)
        try:
            with processes.acquire(blocking=wait):
                yield
        finally:
            threads.release()

    def stop_background_work(self) -> None:
        """Leaves the database open, as closing a connection that a request is still using would crash the process."""
        for part in reversed(list(self._parts.values())):
            if isinstance(part, Closable):
                part.close()

    def close(self) -> None:
        self.stop_background_work()
        self.db.close()
