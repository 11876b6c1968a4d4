"""Run operations in the app when it is running, and otherwise in this process."""

import json
import os
import re
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from core.language import Translate, choose_language, translator
from core.places import Places, home_folder
from core.wire import read_arguments
from desktop import resident
from desktop.link import is_under_openclaw

if TYPE_CHECKING:
    from core.library import Library

__all__ = ["Client", "is_under_openclaw"]

_LANGUAGE_SETTING = rb"""(?m)^(?:\xef\xbb\xbf)?[ \t]*(?:general\.)?language\s*=\s*["'](\w+)"""


class Client:
    def __init__(self, environ: Mapping[str, str] = os.environ) -> None:
        self.environ, self.home = environ, home_folder(environ)

    def at(self, home: str | None) -> "Client":
        return Client({**self.environ, "MEMTRAY_HOME": home}) if home else self

    def call(
        self,
        name: str,
        arguments: Mapping[str, Any] | None = None,
        agent_in: str | None = None,
        timeout: float | None = None,
    ) -> dict[str, Any]:
        """Run an operation as the owner or, with `agent_in`, as an agent bound to that scope.

        `timeout` is how many seconds the app may take to answer.
        """
        try:
            return resident.post(self.home, name, arguments or {}, agent_in, timeout)
        except resident.NotRunningError:
            return self.call_here(name, arguments, agent_in)

    def call_here(
        self, name: str, arguments: Mapping[str, Any] | None = None, agent_in: str | None = None
    ) -> dict[str, Any]:
        """Run an operation in this process, as one must that depends on the caller's own environment."""
        import msgspec

        from core.operations import registry

        as_sent = read_arguments(json.dumps(arguments or {}))
        result: dict[str, Any] = msgspec.to_builtins(registry.call(self.library, name, as_sent, agent_in))
        return result

    @cached_property
    def library(self) -> "Library":
        from core.jobs.backups.recovery import open_library
        from core.problems import as_user_errors
        from desktop.logs import start_logging
        from desktop.requirements import require_sqlite
        from desktop.temporary_files import keep_temporary_files_in

        keep_temporary_files_in(Places(self.home))
        require_sqlite()
        with as_user_errors():
            library = open_library(self.environ)
        start_logging(library.places.logs)
        return library

    @cached_property
    def translate(self) -> Translate:
        """Found without loading the settings, which takes longer than a forwarded command and may itself fail."""
        path = Places(self.home).settings
        chosen = re.search(_LANGUAGE_SETTING, path.read_bytes()) if path.is_file() else None
        return translator(choose_language(chosen[1].decode() if chosen else "auto", self.environ))

    def close(self) -> None:
        if "library" in self.__dict__:
            self.library.close()
