"""What memtray needs to know about an agent host. A module of this package that defines `HOST` adds one."""

import importlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import NamedTuple

from core.errors import UserError
from core.hosts.connections import Connection
from core.hosts.intake import Intake
from core.library import Library


class Change(NamedTuple):
    """One step of connecting or disconnecting, which the user sees before it runs. `text` is already translated."""

    path: Path
    text: str
    apply: Callable[[], object] = lambda: None


class Host(ABC):
    name: str
    title: str
    # Globs, from the host's folder. Their first parts are the folders that are watched.
    patterns: tuple[str, ...]
    # The operations that it offers as tools. `install` finds them described in `connection.details["tools"]`.
    tools: tuple[str, ...] = ()

    @abstractmethod
    def locate(self, environ: Mapping[str, str]) -> Path:
        """Return the host's folder for a user with this environment, whether or not it exists."""

    @abstractmethod
    def read(self, intake: Intake, path: Path) -> None:
        """Take in what is new in one file that matches `patterns`."""

    @abstractmethod
    def install(self, library: Library, connection: Connection) -> list[Change]:
        """Plan what a full connection still lacks, changing nothing.

        What a step puts in `connection.details` is stored, even if it then fails.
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
        return {folder / pattern.partition("/")[0] for pattern in self.patterns}


@cache
def hosts() -> Mapping[str, Host]:
    """Every host, by name."""
    package = importlib.import_module("core.hosts")
    modules = (importlib.import_module(found.name) for found in pkgutil.iter_modules(package.__path__, "core.hosts."))
    return {module.HOST.name: module.HOST for module in modules if hasattr(module, "HOST")}


def find_host(name: str) -> Host:
    if found := hosts().get(name):
        return found
    raise UserError(
        "There is no host called `{name}`.", "The hosts are: {names}.", name=name[:80], names=", ".join(hosts())
    )
