"""Find the encoder and the judge, or have them prepared."""

import logging
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from core.errors import UserError
from core.library import Library
from core.models import model_files as files
from core.problems import clear_problem, watched
from core.store.files import named_path

if TYPE_CHECKING:
    from core.models.encoder import Encoder
    from core.models.judge import Judge

State = Literal["ready", "preparing", "off"]

_log = logging.getLogger(__name__)
_PROBLEM = "encoder"
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 15, 3600
_PREPARE = "import sys; from core.models.preparing import run; run(sys.argv[1])"


class Model:
    def __init__(self, library: Library) -> None:
        self._library = library
        self.folder = _folder(library.environ.get("MEMTRAY_MODEL_DIR"))
        self._encoder: Encoder | None = None
        self._judge: Judge | None = None
        self._loading = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._closed = threading.Event()
        self._damaged = self._failed = False

    @property
    def wanted(self) -> bool:
        return self._library.environ.get("MEMTRAY_SEMANTIC") != "0" and self._library.settings.recall.semantic

    @property
    def state(self) -> State:
        """Off too while a failed download waits for its next try, and where no app runs that would make one."""
        if not self.wanted:
            return "off"
        if self._encoder or self._usable():
            return "ready"
        return "preparing" if self._library.resident and not self._failed else "off"

    @property
    def missing(self) -> bool:
        """Wanted, and not loaded yet."""
        return self._encoder is None and self.wanted

    @property
    def encoder(self) -> "Encoder | None":
        """None when search by meaning is off or not ready. Never downloads."""
        if not self.wanted:
            return None
        if self._encoder is None and self._usable():
            self._load()
        return self._encoder

    @property
    def judge(self) -> "Judge | None":
        """None whenever the encoder is, since it reads through the encoder's lower layers."""
        if (encoder := self.encoder) is None:
            return None
        if self._judge is None:
            from core.models.judge import Judge

            with self._loading:
                self._judge = self._judge or Judge(encoder)
        return self._judge

    def _usable(self) -> bool:
        return not self._damaged and files.is_prepared(self.folder)

    def _load(self) -> None:
        with self._loading:
            try:
                from core.models.encoder import Encoder

                self._encoder = self._encoder or Encoder(self.folder)
            # onnxruntime's errors share no narrower base.
            except Exception:
                _log.exception("The encoder could not be loaded")
                self._damaged = True

    def progress(self) -> dict[str, int] | None:
        """The bytes fetched so far, while the encoder is being prepared."""
        if self.state != "preparing":
            return None
        done = 0
        with suppress(OSError):
            done = sum(path.stat().st_size for path in (self.folder / files.DOWNLOADS).rglob("*") if path.is_file())
        return {"done": min(done, files.DOWNLOAD_BYTES), "total": files.DOWNLOAD_BYTES}

    def prepare(self, *, replace_outdated: bool = False) -> None:
        """Fetch and convert the encoder unless that is done, and wait for it.

        An earlier version's model is replaced unasked only in memtray's own folder.
        """
        if self._usable():
            return
        if files.is_outdated(self.folder) and not replace_outdated and self.folder != _cache_folder():
            raise UserError(
                "{folder} holds the model of an earlier memtray, which this version cannot use.",
                "Run `memtray model` on that folder, on a machine that is online. Keyword search works meanwhile.",
                folder=self.folder,
            )
        program = ["model"] if getattr(sys, "frozen", False) else ["-P", "-c", _PREPARE]
        with subprocess.Popen(
            [sys.executable, *program, str(self.folder)],
            env={
                **self._library.environ,
                "HF_HUB_DISABLE_PROGRESS_BARS": "1",
                "HF_HOME": str(self.folder / files.DOWNLOADS),
            },
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ) as self._child:
            if self._closed.is_set():
                self._child.terminate()
            complaint = self._child.communicate()[1].decode(errors="replace").strip()
        if self._child.returncode and not self._closed.is_set():
            raise UserError(
                "Search by meaning could not be set up in {folder}: {reason}",
                "Keyword search works meanwhile, and memtray tries again. Check the connection and the free space. "
                "If huggingface.co is out of reach, set HF_ENDPOINT to a mirror, "
                "or ALL_PROXY to an HTTP or SOCKS proxy.",
                folder=self.folder,
                reason=complaint.rpartition("\n")[2][:200],
            )
        self._damaged = False

    def prepare_patiently(self) -> None:
        """Try until the encoder loads, ever more rarely. A failure is shown in `status` meanwhile."""
        wait = _FIRST_RETRY_SECONDS
        while self.encoder is None and self.missing and not self._closed.is_set():
            with watched(self._library, _PROBLEM):
                self.prepare()
            self._failed = self.encoder is None
            if self._failed:
                self._closed.wait(wait)
                wait = min(wait * 2, _LONGEST_RETRY_SECONDS)
        # Another process, or the user, may have supplied the files since the last failure.
        if not self.missing:
            clear_problem(self._library, _PROBLEM)

    def close(self) -> None:
        self._closed.set()
        if self._child:
            self._child.terminate()


def _folder(named: str | None) -> Path:
    if named:
        return named_path(named)
    return files.BUNDLED if files.is_prepared(files.BUNDLED) else _cache_folder()


def _cache_folder() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("memtray", appauthor=False) / "model"
