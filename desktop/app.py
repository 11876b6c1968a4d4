"""The resident process: the web server, the scheduler, and the one copy of the model and the index."""

import json
import os
import threading
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Self

from filelock import Timeout

from core.errors import UserError
from core.hosts.follower import Follower
from core.jobs.backups.recovery import open_library
from core.language import later
from core.places import Places, home_folder
from core.problems import as_user_errors
from core.recall.engine import Recall
from core.store.files import make_private_folder, write_bytes
from core.store.locks import APP_LOCK, process_lock
from desktop.autostart import Autostart
from desktop.logs import start_logging
from desktop.requirements import require_sqlite
from desktop.scheduler import scheduled_work
from desktop.temporary_files import keep_temporary_files_in
from desktop.web_server import listen
from webui.app import create_app
from webui.guard import Guard


class AlreadyRunningError(UserError):
    """Another memtray serves this home."""


class App:
    """Running while inside `with`. Whoever holds the main thread leaves once `stopping` is set."""

    def __init__(self, environ: Mapping[str, str], port: int | None, autostart: Autostart | None) -> None:
        self._environ, self._wanted_port, self._autostart = environ, port, autostart
        self._guard = Guard()
        self.stopping = threading.Event()

    def __enter__(self) -> Self:
        with as_user_errors(), ExitStack() as running:
            places = Places(make_private_folder(home_folder(self._environ)))
            try:
                running.enter_context(process_lock(places, APP_LOCK, seconds=0))
            except Timeout:
                raise AlreadyRunningError(
                    later("memtray is already running."),
                    later("Run `memtray open` to see it, or `memtray quit` to stop it."),
                ) from None
            start_logging(places.logs)
            keep_temporary_files_in(places)
            require_sqlite()
            self.library = open_library(self._environ, resident=True)
            running.callback(self.library.stop_background_work)
            # First, as it limits the allocator's arenas, which works only before other threads exist.
            self.library.part(Recall).start()
            self.port = self._listen()
            self.library.part(Follower).start()
            running.enter_context(scheduled_work(self.library))
            info = {"port": self.port, "token": self._guard.token, "pid": os.getpid()}
            write_bytes(places.app_info, json.dumps(info).encode())
            running.callback(places.app_info.unlink, missing_ok=True)
            self._running = running.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._running.close()

    def link(self) -> str:
        """A one-time link that signs a browser in."""
        return self._guard.new_link(self.port)

    def _listen(self) -> int:
        # A moment's delay lets the request that asked to quit be answered.
        site = create_app(
            self.library, self._guard, lambda: threading.Timer(0.1, self.stopping.set).start(), self._autostart
        )
        server = listen(self.library, site, self._wanted_port)
        threading.Thread(target=server.run, name="web", daemon=True).start()
        return int(server.effective_port)
