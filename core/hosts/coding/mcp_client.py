"""Connect a host by registering memtray's MCP server in its settings."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from core.errors import UserError
from core.hosts.coding.config_files import Config, drop_member, planned_edit, read_config
from core.hosts.connections import Connection
from core.hosts.host import Change, Host
from core.hosts.program import memtray_program
from core.library import Library
from core.places import user_home

SERVER = "memtray"


class McpClient(Host):
    """An entry called `memtray` that the user made is theirs, and is neither changed nor removed."""

    # The host's folder, from the user's home, and the variable that moves it.
    home_folder: str
    folder_variable = ""
    servers_name = "settings.json"
    servers_key = "mcpServers"

    def locate(self, environ: Mapping[str, str]) -> Path:
        return Path(environ.get(self.folder_variable) or user_home(environ) / self.home_folder).expanduser()

    def servers_file(self, library: Library, folder: Path) -> Path:
        return folder / self.servers_name

    def install(self, library: Library, connection: Connection) -> list[Change]:
        path, made = self.servers_file(library, connection.folder), self._commands_made(library, connection)
        program, *arguments = command = server_command(library)

        def register(config: Config) -> None:
            servers = config.get(self.servers_key, {})
            if SERVER not in servers:
                config.setdefault(self.servers_key, {})[SERVER] = {"command": program, "args": arguments}
            elif (present := _command_of(servers[SERVER])) in made and present != command:
                servers[SERVER].update(command=program, args=arguments)

        changes = planned_edit(connection, path, library.translate("Register memtray as an MCP server."), register)
        connection.details["servers"] = [*made, command] if changes and command not in made else made
        return changes

    def uninstall(self, library: Library, connection: Connection) -> list[Change]:
        made, connection.details["servers"] = self._commands_made(library, connection), []
        if not made:
            return []
        path, text = self.servers_file(library, connection.folder), library.translate("Remove memtray's MCP server.")
        return planned_edit(connection, path, text, partial(self._unregister, made))

    def inspect(self, library: Library, connection: Connection) -> list[UserError]:
        if not (due := (self.uninstall if connection.read_only else self.install)(library, connection)):
            return []
        return [
            UserError(
                "{title}'s settings in {path} are not as its connection needs them.",
                "Run `memtray connect {name}` again, or `memtray disconnect {name}`.",
                title=self.title,
                path=due[0].path,
                name=self.name,
            )
        ]

    def _unregister(self, made: list[list[str]], config: Config) -> None:
        if _command_of(config.get(self.servers_key, {}).get(SERVER, {})) in made:
            drop_member(config, self.servers_key, SERVER)

    def _commands_made(self, library: Library, connection: Connection) -> list[list[str]]:
        """The server commands that this connection has written."""
        path = self.servers_file(library, connection.folder)
        if "servers" not in connection.details and str(path) in connection.details:
            # Version 0.1.0 noted only that it had written in the file.
            command = _command_of((read_config(path).get(self.servers_key) or {}).get(SERVER) or {})
            return [command] if command[1:] == server_command(library)[1:] else []
        return list(connection.details.get("servers", ()))


def server_command(library: Library) -> list[str]:
    return [str(memtray_program()), "mcp", "--home", str(library.places.home)]


def _command_of(server: Config) -> list[str]:
    return list(map(str, (server.get("command"), *server.get("args", ()))))
