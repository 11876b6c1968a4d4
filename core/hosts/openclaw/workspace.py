"""memtray writes in OpenClaw's workspace only while its guards are there."""

from pathlib import Path

from core.hosts.connections import Connection
from core.hosts.openclaw.config import config_path, read_config, workspace_of
from core.library import HOST_WORKSPACE, Library
from core.store.state import get_state, set_state
from core.views.moving import workspaces_being_left
from core.views.sync import sync


def host_workspace(library: Library, connection: Connection) -> Path:
    config = read_config(config_path(connection, library.environ))
    return Path(connection.details.get("workspace") or workspace_of(config, connection.folder, library.environ))


def occupied_workspace(library: Library) -> Path | None:
    """The host's workspace, if memtray writes there or has not finished moving out."""
    folder = get_state(library.db, HOST_WORKSPACE)
    return Path(folder) if folder else next(iter(workspaces_being_left(library)), None)


def is_settled_in(library: Library, folder: Path) -> bool:
    return get_state(library.db, HOST_WORKSPACE) == str(folder) and not workspaces_being_left(library)


def use_workspace(library: Library, folder: Path | None) -> None:
    """Switch to the host's workspace or, with None, to memtray's own. A move that was cut short is finished too."""
    with library.lock("files"):
        sync(library)
        set_state(library.db, HOST_WORKSPACE, folder and str(folder))
        sync(library, strict=True)


def stray_chats(library: Library, workspace: Path) -> list[Path]:
    """The chat folders that the WhatsApp skill keeps in a workspace."""
    from core.importers.strays import stray_folders

    return stray_folders(library, workspace)
