"""Connect a coding agent: add memtray's hooks and its MCP server, and take them out again."""

import re
import shlex
import shutil
import subprocess
import sys
from abc import abstractmethod
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from core.errors import UserError
from core.hosts.coding.config_files import Config, edit_config, read_config, unreadable
from core.hosts.coding.hook_events import HookEvent, Moment
from core.hosts.connections import Connection
from core.hosts.host import Change, Host
from core.hosts.program import memtray_program, run_command
from core.library import Library

_SERVER = "memtray"
_HOOK_TIMEOUT_SECONDS = 5


class CodingAgent(Host):
    program: str
    folder_variable: str
    hooks_file: str
    hook_events: Mapping[str, Moment]
    servers_key: str
    # What `mcp add` and `mcp remove` need to act for all projects.
    mcp_options: tuple[str, ...] = ()

    @abstractmethod
    def servers_file(self, library: Library, folder: Path) -> Path:
        """Where the host keeps its MCP servers."""

    def thread(self, session: str) -> str:
        return f"{self.name}:{session}"

    def is_unattended(self, library: Library, event: HookEvent) -> bool:
        """Whether the host marks a hook's turn as one that neither the owner nor their script began."""
        return bool(event.agent_id)

    def install(self, library: Library, connection: Connection) -> list[Change]:
        _ = library.translate
        hooks, servers = connection.folder / self.hooks_file, self.servers_file(library, connection.folder)
        command, changes = self._hook_command(library), []
        if self._own_hooks(hooks) != [(event, command) for event in sorted(self.hook_events)]:
            text = _("Add memtray's hooks: {events}.", events=", ".join(self.hook_events))
            changes.append(
                _creating(connection, hooks, text, partial(edit_config, hooks, partial(self._set_hooks, command)))
            )
        if self._own_server(servers) != _server_command(library):
            text = _("Register memtray as an MCP server.")
            changes.append(_creating(connection, servers, text, partial(self._register, library, connection, servers)))
        return changes

    def uninstall(self, library: Library, connection: Connection) -> list[Change]:
        _ = library.translate
        hooks, servers = connection.folder / self.hooks_file, self.servers_file(library, connection.folder)
        changes = []
        # A read-only connection leaves alone a server that the user registered by hand.
        if str(hooks) in connection.details and self._own_hooks(hooks):
            remove = partial(edit_config, hooks, self._remove_hooks)
            changes.append(_undoing(connection, hooks, _("Remove memtray's hooks."), remove))
        if str(servers) in connection.details and self._own_server(servers):
            remove = partial(self._unregister, library, connection, servers)
            changes.append(_undoing(connection, servers, _("Remove memtray's MCP server."), remove))
        return changes

    def inspect(self, library: Library, connection: Connection) -> list[UserError]:
        if connection.read_only or not (missing := self.install(library, connection)):
            return []
        return [
            UserError(
                "{title}'s settings in {path} no longer call this memtray.",
                "Run `memtray connect {name}` again.",
                title=self.title,
                path=missing[0].path,
                name=self.name,
            )
        ]

    def _hook_command(self, library: Library) -> str:
        words = [memtray_program().as_posix(), "hook", self.name, "--home", library.places.home.as_posix()]
        return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)

    def _is_own(self, hook: dict[str, Any]) -> bool:
        return bool(re.search(rf"""memtray(?:\.exe)?['"]? hook {self.name}\b""", str(hook.get("command")), re.I))

    def _own_hooks(self, path: Path) -> list[tuple[str, str]]:
        try:
            events = read_config(path).get("hooks", {})
            hooks = [(event, hook) for event in events for group in events[event] for hook in group.get("hooks", ())]
            return sorted((event, hook["command"]) for event, hook in hooks if self._is_own(hook))
        except (AttributeError, TypeError):
            raise unreadable(path, "hooks") from None

    def _set_hooks(self, command: str, config: Config) -> None:
        self._remove_hooks(config)
        for event in self.hook_events:
            hook = {"type": "command", "command": command, "timeout": _HOOK_TIMEOUT_SECONDS}
            config.setdefault("hooks", {}).setdefault(event, []).append({"hooks": [hook]})

    def _remove_hooks(self, config: Config) -> None:
        """Take out memtray's hooks, and each level that this leaves empty."""
        for event, groups in list(config.get("hooks", {}).items()):
            for group in [group for group in groups if any(map(self._is_own, group.get("hooks", ())))]:
                group["hooks"] = [hook for hook in group["hooks"] if not self._is_own(hook)]
                if not group["hooks"]:
                    groups.remove(group)
                if not groups:
                    _drop(config, "hooks", event)

    def _own_server(self, path: Path) -> list[str] | None:
        try:
            server = read_config(path).get(self.servers_key, {}).get(_SERVER)
            return [server.get("command"), *server.get("args", ())] if server else None
        except (AttributeError, TypeError):
            raise unreadable(path, self.servers_key) from None

    def _register(self, library: Library, connection: Connection, servers: Path) -> None:
        if self._own_server(servers):
            self._unregister(library, connection, servers)
        program, *arguments = command = _server_command(library)
        if not self._ran_mcp_command(library, connection, "add", "--", *command):
            server = {"command": program, "args": arguments}
            edit_config(servers, lambda config: config.setdefault(self.servers_key, {}).update({_SERVER: server}))

    def _unregister(self, library: Library, connection: Connection, servers: Path) -> None:
        if not self._ran_mcp_command(library, connection, "remove"):
            edit_config(servers, lambda config: _drop(config, self.servers_key, _SERVER))

    def _ran_mcp_command(self, library: Library, connection: Connection, verb: str, *rest: str) -> bool:
        """Use the host's own command, if it is here: editor extensions and desktop apps come without it."""
        if not (program := shutil.which(self.program, path=library.environ.get("PATH"))):
            return False
        environ = dict(library.environ)
        if connection.folder != self.locate(environ):
            environ[self.folder_variable] = str(connection.folder)
        run_command([program, "mcp", verb, *self.mcp_options, _SERVER, *rest], environ)
        return True


def _server_command(library: Library) -> list[str]:
    return [str(memtray_program()), "mcp", "--home", str(library.places.home)]


def _drop(config: Config, table: str, key: str) -> None:
    del config[table][key]
    if not config[table]:
        del config[table]


def _creating(connection: Connection, path: Path, text: str, step: partial[None]) -> Change:
    def apply() -> None:
        connection.details.setdefault(str(path), {"existed": path.exists()})
        step()

    return Change(path, text, apply)


def _undoing(connection: Connection, path: Path, text: str, step: partial[None]) -> Change:
    def apply() -> None:
        step()
        if not connection.details.pop(str(path))["existed"] and not read_config(path):
            path.unlink(missing_ok=True)

    return Change(path, text, apply)
