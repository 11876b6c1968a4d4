"""What memtray needs to know about an agent host. A module here that defines `HOST`, or `HOSTS`, adds to them."""

import importlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import NamedTuple

from core.errors import UserError
from core.hosts.connections import Connection
from core.hosts.intake import Intake
from core.library import Library
from core.store.files import read_bytes, write_bytes


class Change(NamedTuple):
    """One step of connecting or disconnecting, which the user sees before it runs. `text` is already translated.

    `undo` runs if this step or a later one fails, so it must cope with a step that was only partly made.
    """

    path: Path
    text: str
    apply: Callable[[], object] = lambda: None
    undo: Callable[[], object] = lambda: None


def file_change(path: Path, text: str, apply: Callable[[], object], files: Collection[Path] = ()) -> Change:
    """Return a change whose undoing puts back the file at `path`, or else `files`, as they were just before it."""
    before: dict[Path, bytes | None] = {}
    new_folders: set[Path] = set()

    def remembering() -> None:
        before.update({file: file.read_bytes() if file.exists() else None for file in files or (path,)})
        new_folders.update(folder for file in before for folder in file.parents if not folder.exists())
        apply()

    def undo() -> None:
        for file, content in before.items():
            if content is None and file.exists():
                file.resolve().unlink()
            elif content is not None and content != read_bytes(file):
                write_bytes(file, content)
        for folder in sorted(new_folders, reverse=True):
            with suppress(OSError):
                folder.rmdir()

    return Change(path, text, remembering, undo)


class Host(ABC):
    name: str
    title: str
    # Globs, from the host's folder. Their first parts are the folders that are watched. With none, nothing is read.
    patterns: tuple[str, ...] = ()
    # Whether memtray's tests run the real program.
    tested = True
    # The operations that it offers as tools. `install` finds them described in `connection.details["tools"]`.
    tools: tuple[str, ...] = ()

    @abstractmethod
    def locate(self, environ: Mapping[str, str]) -> Path:
        """Return the host's folder for a user with this environment, whether or not it exists."""

    def read(self, intake: Intake, path: Path) -> None:  # noqa: B027
        """Take in what is new in one file that matches `patterns`."""

    @abstractmethod
    def install(self, library: Library, connection: Connection) -> list[Change]:
        """Plan what a full connection still lacks, changing nothing.

        Note in `connection.details` what `uninstall` will need: it is stored before the first step is made.
        """

    @abstractmethod
    def uninstall(self, library: Library, connection: Connection) -> list[Change]:
        """Plan the undoing of whatever `install` did, changing nothing."""

    def other_paths(self, connection: Connection, environ: Mapping[str, str]) -> dict[str, str]:
        """Return paths besides the folder that depend on the environment. Connecting fixes them in the `details`."""
        return {}

    def inspect(self, library: Library, connection: Connection) -> list[UserError]:
        """Return the faults and exposures that `doctor` should name. The host may be unconnected or read-only."""
        return []

    def suggest_owner_ids(self, library: Library, connection: Connection) -> list[str] | None:
        """Return the senders who seem to be the owner, for the user to confirm; None if only the owner can write."""
        return None

    def advice(self, library: Library, connection: Connection) -> list[str]:
        """Return what the user still has to do after a full connection, translated."""
        return []

    def tend(self, library: Library, connection: Connection) -> None:  # noqa: B027
        """Keep up with changes to the host's own settings. Runs on connecting, and twice a minute."""

    def transcripts(self, folder: Path) -> Iterator[Path]:
        for pattern in self.patterns:
            yield from sorted(folder.glob(pattern))

    def is_transcript(self, folder: Path, path: Path) -> bool:
        if not path.is_relative_to(folder) or ".." in (inner := path.relative_to(folder)).parts:
            return False
        return any(
            fnmatchcase(inner.as_posix(), pattern.replace("**/", "*"))
            and ("**" in pattern or len(inner.parts) == pattern.count("/") + 1)
            for pattern in self.patterns
        )

    def watched_folders(self, folder: Path) -> set[Path]:
        return {folder / pattern.partition("/")[0] if "/" in pattern else folder for pattern in self.patterns}


@cache
def hosts() -> Mapping[str, Host]:
    """Every host, by name."""
    package = importlib.import_module("core.hosts")
    modules = (importlib.import_module(found.name) for found in pkgutil.iter_modules(package.__path__, "core.hosts."))
    listed = ((module.HOST,) if hasattr(module, "HOST") else getattr(module, "HOSTS", ()) for module in modules)
    return {host.name: host for each in listed for host in each}


def find_host(name: str) -> Host:
    if found := hosts().get(name):
        return found
    raise UserError(
        "There is no host called `{name}`.", "The hosts are: {names}.", name=name[:80], names=", ".join(hosts())
    )
