"""What the MCP server and the hosts' plugins need, beyond the operations that they pass on as they are."""

from pathlib import Path

from core.errors import UserError
from core.hosts.coding.agent import CodingAgent
from core.hosts.host import find_host
from core.hosts.tools import MCP_TOOLS, operation_of
from core.journal.projects import get_project
from core.library import Library
from core.operations.arguments import Name
from core.operations.items import forget
from core.operations.registry import OWNER_AND_AGENT, Result, find, operation
from core.places import user_home
from core.projects.identity import project_of
from core.scopes import View
from core.text.strings import hex_digest


@operation(OWNER_AND_AGENT, destroys=True)
def forget_previewed(library: Library, view: View, *, ids: tuple[Name, ...], confirm: Name | None = None) -> Result:
    """Erase search results for good. The first call only previews; if the user agrees, repeat it with its `confirm`.

    This is the `forget` that agents are offered. `confirm` stands for what the preview listed, so nothing else goes.
    """
    preview = forget(library, view, ids=ids, dry_run=True)
    code = hex_digest(repr((sorted(ids), preview["erased"])), 4)
    if confirm is None:
        return preview | {"confirm": code}
    if confirm != code:
        raise UserError("This is not what the preview listed.", "Call again without `confirm`, and ask the user.")
    return forget(library, view, ids=ids)


@operation()
def mcp_project(library: Library, *, folder: Name) -> Result:
    """Give the `project` of an MCP server's working folder: a repository's, or that of a coding agent's sessions."""
    # A chat app starts its servers in the home folder, the root, or a folder of its own.
    if Path(folder) in (user_home(library.environ), Path(Path(folder).anchor)):
        return {"project": None}
    found = get_project(library, project_of(library, folder) or "")
    return {"project": found and found.id}


@operation()
def mcp_admit(library: Library, *, host: Name, session: Name) -> Result:
    """Refuse an MCP server's call if other people can write to the host's session that started that server."""
    if isinstance(agent := find_host(host), CodingAgent) and agent.serves_others(library, session):
        raise UserError(
            "memtray's tools are off here, because other people can write to this session through a channel.",
            "Use a session with no channel.",
        )
    return {"admitted": True}


@operation(reads_only=True)
def mcp_tools(library: Library) -> Result:
    """List the tools that `memtray mcp` offers, in MCP's form."""
    return {"tools": describe_mcp_tools()}


def describe_mcp_tools() -> list[Result]:
    return [
        {
            "name": name,
            "description": tool.summary,
            "inputSchema": _without_empty_defaults(tool.tool_schema),
            # Codex asks before each call of a writing tool that may reach beyond the machine.
            "annotations": {"readOnlyHint": True}
            if tool.reads_only
            else {"destructiveHint": tool.destroys, "openWorldHint": False},
        }
        for name, tool in ((name, find(operation_of(name))) for name in MCP_TOOLS)
    ]


def _without_empty_defaults(schema: Result) -> Result:
    """A default of 0 or false goes without saying."""
    properties = {
        name: {key: value for key, value in each.items() if key != "default" or value}
        for name, each in schema["properties"].items()
    }
    return schema | {"properties": properties}
