"""The plugin's files, and whether OpenClaw is set to run its guards."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from assets import FOLDER
from core.hosts.connections import Connection
from core.hosts.openclaw.config import Config, setting
from core.hosts.tools import FRAGMENT_AND_SYNONYM_TOOLS
from core.library import Library
from core.store.files import read_bytes, write_bytes
from core.wire import AGENT_HEADER

ID = "memtray"
ENTRY = f"plugins.entries.{ID}"
TOOLS = (
    *("search", "open", "read", "forget", "save", "hot_add", "profile", "person", "plans", "timeline"),
    *FRAGMENT_AND_SYNONYM_TOOLS,
    *(f"chat_{verb}" for verb in ("init", "log", "context", "search", "list", "digest")),
)
_SOURCE = FOLDER / "openclaw"
_OWN_FILE = re.compile(rb'"\./([a-z]+\.js(?:on)?)"')
_MANIFEST = "openclaw.plugin.json"


def plugin_folder(connection: Connection) -> Path:
    """In the host's folder, so that the guards outlast memtray's removal."""
    return connection.folder / "memtray-plugin"


def stale_files(library: Library, connection: Connection, workspace: Path) -> dict[Path, bytes]:
    """The plugin's files that are missing or not as they should be, with their right content."""
    tools = [_tool(described) for described in connection.details["tools"]]
    files = {path.relative_to(_SOURCE): path.read_bytes() for path in _SOURCE.rglob("*") if path.is_file()}
    manifest = json.loads(files[Path(_MANIFEST)]) | {"contracts": {"tools": [tool["name"] for tool in tools]}}
    link = {"home": str(library.places.home), "workspace": str(workspace), "ownerIds": connection.owner_ids}
    link["stateFolder"] = str(connection.folder)
    for name, content in ((_MANIFEST, manifest), ("link.json", link | {"agentHeader": AGENT_HEADER, "tools": tools})):
        files[Path(name)] = json.dumps(content, ensure_ascii=False, indent=2).encode()
    wanted = {plugin_folder(connection) / name: content for name, content in files.items()}
    return {path: content for path, content in wanted.items() if read_bytes(path) != content}


def write_files(files: Mapping[Path, bytes]) -> None:
    for path, content in files.items():
        write_bytes(path, content)


def switched_off(config: Config) -> str | None:
    """The user's setting that keeps any plugin's guards, or this one's, from running."""
    if ID in (setting(config, "plugins.deny") or ()):
        return "plugins.deny"
    return next(
        (name for name in ("plugins.enabled", "hooks.internal.enabled") if setting(config, name) is False), None
    )


def is_guarding(connection: Connection, config: Config) -> bool:
    folder, allowed = plugin_folder(connection), setting(config, "plugins.allow")
    return (
        _is_whole(folder)
        and str(folder) in (setting(config, "plugins.load.paths") or ())
        and setting(config, f"{ENTRY}.enabled") is True
        and (not allowed or ID in allowed)
        and not switched_off(config)
        # The host would put the latest daily notes into any chat's first turn.
        and setting(config, "agents.defaults.startupContext.enabled") is False
    )


def _is_whole(folder: Path) -> bool:
    """Whether the plugin has every file that it loads. An earlier version's, which has fewer, still guards."""
    imported = (name for script in folder.glob("*.js") for name in _OWN_FILE.findall(read_bytes(script)))
    return all(
        (folder / name).exists() for name in ("package.json", _MANIFEST, "index.js", *map(bytes.decode, imported))
    )


def _tool(described: Mapping[str, Any]) -> dict[str, Any]:
    """The host's tools share one namespace, in which `search` would be anybody's."""
    name = described.get("name", described["operation"])
    is_distinct = name.startswith(("memory_fragment_", "synonym_map_", "chat_"))
    return {**described, "name": name if is_distinct else f"{ID}_{name}"}
