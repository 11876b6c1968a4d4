"""Hosts that get memtray's tools and nothing else: their conversations are not read."""

import sys
from collections.abc import Mapping
from pathlib import Path

from core.hosts.coding.mcp_client import McpClient
from core.hosts.connections import Connection
from core.library import Library
from core.places import user_home


class _McpOnly(McpClient):
    tested = False

    def advice(self, library: Library, connection: Connection) -> list[str]:
        _ = library.translate
        return [_("Restart {title}. It remembers only what its model saves with memtray's tools.", title=self.title)]


class Cursor(_McpOnly):
    name, title, home_folder, servers_name = "cursor", "Cursor", ".cursor", "mcp.json"


class ClaudeDesktop(_McpOnly):
    name, title, servers_name = "claude-desktop", "Claude Desktop", "claude_desktop_config.json"

    def locate(self, environ: Mapping[str, str]) -> Path:
        home = user_home(environ)
        if sys.platform == "darwin":
            return home / "Library" / "Application Support" / "Claude"
        # An MSIX install has its own copy of the roaming folder.
        packages = Path(environ.get("LOCALAPPDATA") or home / "AppData" / "Local") / "Packages"
        usual = Path(environ.get("APPDATA") or environ.get("XDG_CONFIG_HOME") or home / ".config") / "Claude"
        return min(packages.glob("Claude_*/LocalCache/Roaming/Claude"), default=usual)


HOSTS = (Cursor(), ClaudeDesktop())
