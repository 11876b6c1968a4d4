"""Connect a coding agent: memtray's hooks, besides its MCP server."""

import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from core.errors import UserError
from core.hosts.coding.config_files import Config, planned_edit, read_config
from core.hosts.coding.hook_events import USUAL_EVENTS, HookEvent, Moment
from core.hosts.coding.hook_settings import set_hooks, windows_command
from core.hosts.coding.mcp_client import McpClient
from core.hosts.connections import Connection
from core.hosts.host import Change
from core.hosts.program import memtray_program
from core.library import Library


class CodingAgent(McpClient):
    hooks_name = "settings.json"
    hook_events: Mapping[str, Moment] = USUAL_EVENTS
    # In the host's own unit.
    hook_timeout = 5
    # Whether a thread's opening must wait for the owner's first prompt.
    opens_with_prompt = False

    def thread(self, session: str) -> str:
        return f"{self.name}:{session}"

    def is_unattended(self, library: Library, event: HookEvent) -> bool:
        """Whether the host marks a hook's turn as one that neither the owner nor their script began."""
        return bool(event.agent_id)

    def serves_others(self, library: Library, session: str) -> bool:
        """Whether other people may be writing to the process that began with this session. An MCP call names nobody."""
        return False

    def hook_entry(self, event: str, words: Sequence[str], windows: bool) -> Config:
        """Return the settings of the hook that runs this command."""
        command = windows_command(words) if windows else shlex.join(words)
        return {"type": "command", "command": command, "timeout": self.hook_timeout}

    def hook_words(self, library: Library) -> list[str]:
        return [memtray_program().as_posix(), "hook", self.name, "--home", library.places.home.as_posix()]

    def install(self, library: Library, connection: Connection) -> list[Change]:
        words, windows = self.hook_words(library), sys.platform == "win32"
        hooks = {event: self.hook_entry(event, words, windows) for event in self.hook_events}
        text = library.translate("Add memtray's hooks: {events}.", events=", ".join(hooks))
        server = self.install_server(library, connection)
        return [*self.plan_hooks(library, connection, hooks, text), *server]

    def install_server(self, library: Library, connection: Connection) -> list[Change]:
        return super().install(library, connection)

    def uninstall(self, library: Library, connection: Connection) -> list[Change]:
        server = super().uninstall(library, connection)
        # A connection that was always read-only leaves alone the hooks that the user added by hand.
        if connection.read_only and str(connection.folder / self.hooks_name) not in connection.details:
            return server
        return [*self.plan_hooks(library, connection, {}, library.translate("Remove memtray's hooks.")), *server]

    def plan_hooks(
        self, library: Library, connection: Connection, hooks: Mapping[str, Config], text: str
    ) -> list[Change]:
        """Plan for memtray's hooks to be exactly these."""
        return planned_edit(connection, connection.folder / self.hooks_name, text, partial(set_hooks, self.name, hooks))

    def inspect(self, library: Library, connection: Connection) -> list[UserError]:
        faults = super().inspect(library, connection)
        return faults if connection.read_only else [*faults, *self.hook_faults(connection)]

    def advice(self, library: Library, connection: Connection) -> list[str]:
        return [" ".join(fault.describe(library.translate).values()) for fault in self.hook_faults(connection)]

    def hook_faults(self, connection: Connection) -> Iterator[UserError]:
        """Yield whatever keeps the host from running hooks that are in its settings."""
        if read_config(path := connection.folder / self.hooks_name).get("disableAllHooks"):
            yield self.switched_off(path, "disableAllHooks")

    def switched_off(self, path: Path, setting: str) -> UserError:
        return UserError(
            "`{setting}` in {path} keeps {title} from running memtray's hooks, so it is given no memory.",
            "Change that setting, and restart {title}.",
            setting=setting,
            path=path,
            title=self.title,
        )
