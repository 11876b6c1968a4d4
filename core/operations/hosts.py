"""Agent hosts: connecting them, and seeing that they work."""

from core.hosts import connecting
from core.hosts.doctor import examine
from core.hosts.following import host_status
from core.hosts.host import find_host
from core.hosts.tools import operation_of
from core.library import Library
from core.operations.arguments import Name
from core.operations.registry import Result, find, operation
from core.scopes import Role


@operation(reads_only=True)
def hosts(library: Library) -> Result:
    """List the agent hosts: whether each is connected, when it was last read, and what was kept and skipped."""
    return {"hosts": host_status(library)}


@operation()
def connect(
    library: Library,
    *,
    host: Name,
    read_only: bool = False,
    past: bool | None = None,
    owner_ids: list[Name] | None = None,
    preview: bool = False,
) -> Result:
    """Connect an agent host. With `preview`, only list the changes.

    `read_only` follows its transcripts and installs nothing. `past` imports earlier conversations; by default they
    are imported, unless that was declined before.
    `owner_ids` are the senders who are the owner; by default, those that the host's settings name as such.
    """
    found = find_host(host)
    tools = [
        {
            "name": name,
            "operation": tool.name,
            "description": tool.summary,
            "parameters": tool.tool_schema,
            "inChats": Role.CHAT in tool.callers,
        }
        for name, tool in ((name, find(operation_of(name))) for name in (() if read_only else found.tools))
    ]
    return connecting.connect_host(
        library, found, tools, read_only=read_only, past=past, owner_ids=owner_ids, preview=preview
    )


@operation()
def disconnect(library: Library, *, host: Name, preview: bool = False) -> Result:
    """Undo `connect`, keeping what was remembered. With `preview`, only list the changes."""
    return connecting.disconnect_host(library, find_host(host), preview=preview)


@operation(reads_only=True)
def doctor(library: Library) -> Result:
    """Check each host, and list every fault and exposure with its remedy."""
    return examine(library)
