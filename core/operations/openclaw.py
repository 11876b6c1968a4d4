"""What only OpenClaw needs."""

from core.hosts.connecting import connection_to
from core.hosts.connections import note_hook
from core.hosts.following import read_host
from core.hosts.openclaw import HOST
from core.hosts.openclaw.transcript_database import DATABASES
from core.hosts.openclaw.workspace import host_workspace
from core.jobs import save as saving
from core.library import Library
from core.operations.arguments import Name
from core.operations.registry import Result, operation
from core.scopes import EVERY_SCOPE, View
from core.text.speech import CONTEXT_TAG
from core.views.overflow import block_to_hand_over
from core.views.sync import refresh


@operation()
def openclaw_hook(library: Library, *, hook: Name, ending: Name | None = None) -> Result:
    """For the OpenClaw plugin: read the newest messages, and save the thread `ending`, if one is named."""
    note_hook(library, HOST.name, hook)
    # The versions that run the plugin write only to their databases; old files may be thousands.
    read_host(library, HOST.name, connection_to(library, HOST).folder.glob(DATABASES))
    return {"saves": saving.save_ended(library, View(EVERY_SCOPE), ending) if ending else []}


@operation(reads_only=True)
def openclaw_block(library: Library) -> Result:
    """For the OpenClaw plugin: memtray's block as `text`, while MEMORY.md is too long to hold it."""
    refresh(library)
    block = block_to_hand_over(library)
    return {
        "text": block and f"<{CONTEXT_TAG}>\nPart of MEMORY.md, which has no room for it.\n{block}\n</{CONTEXT_TAG}>"
    }


@operation()
def openclaw_move_chats(library: Library) -> Result:
    """Import the chat folders under `memory/whatsapp/` in OpenClaw's workspace, and take them out of it."""
    from core.importers.strays import move_strays

    return {"moved": move_strays(library, host_workspace(library, connection_to(library, HOST)))}
