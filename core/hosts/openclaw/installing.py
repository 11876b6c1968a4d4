"""Plan a full connection to OpenClaw, and its undoing."""

import json
import os
import re
import shutil
import tempfile
from functools import partial
from pathlib import Path

from core.errors import UserError
from core.hosts.connections import Connection
from core.hosts.host import Change, file_change
from core.hosts.openclaw import patches, plugin
from core.hosts.openclaw.config import Config, config_path, read_config, workspace_of
from core.hosts.openclaw.workspace import is_settled_in, occupied_workspace, stray_chats, use_workspace
from core.hosts.program import run_command
from core.library import Library

# Older versions lack hooks that the guards rest on, and reject the settings.
_OLDEST = (2026, 7, 2)


def install(library: Library, connection: Connection) -> list[Change]:
    _ = library.translate
    path = config_path(connection, library.environ)
    config = read_config(path)
    workspace = workspace_of(config, connection.folder, library.environ)
    connection.details.update(workspace=str(workspace), search_path=_search_path(library, connection))
    connection.details.setdefault("undo", {})
    _refuse_unfit(library, connection, config)
    folder, changes = plugin.plugin_folder(connection), []
    if files := plugin.stale_files(library, connection, workspace):
        text = _("Install memtray's plugin and skill.")
        changes.append(file_change(folder, text, partial(plugin.write_files, files), files))
    if wanted := patches.wishes(config, folder):
        lines = (f"{_(wish.why)}: {wish.name} {'+=' if wish.joins else '='} {_shown(wish.value)}" for wish in wanted)
        text = "\n".join((_("Change these settings with `openclaw config patch`:"), *lines))
        records = patches.undo_records(config, wanted)
        connection.details["undo"] |= records
        grant = partial(_patch, library, connection, patches.patch_for(config, wanted))
        changes.append(Change(path, text, grant, partial(_take_back, library, connection, wanted, records)))
    if not is_settled_in(library, workspace) and not library.named_workspace:
        text = _("Keep memtray's block of MEMORY.md, its daily notes and its archives in OpenClaw's workspace.")
        move_back = partial(use_workspace, library, occupied_workspace(library))
        changes.append(Change(workspace, text, partial(use_workspace, library, workspace), move_back))
    if not connection.details.get("chats_imported") and (strays := stray_chats(library, workspace)):
        text = _("Import the WhatsApp chats kept here, each into its own scope.")
        changes.append(Change(strays[0].parent.parent, text, partial(_import_chats, library, connection, strays)))
    return changes


def uninstall(library: Library, connection: Connection) -> list[Change]:
    """What memtray wrote leaves the workspace before the guards do."""
    _ = library.translate
    changes = []
    if workspace := occupied_workspace(library):
        text = _("Move what memtray wrote in OpenClaw's workspace back to its own.")
        changes.append(Change(workspace, text, partial(use_workspace, library, None)))
    path, records = config_path(connection, library.environ), connection.details.get("undo")
    if records is None:
        return changes
    folder = plugin.plugin_folder(connection)
    if patch := patches.undoing_patch(read_config(path), folder, records):
        if not _program(library, connection):
            # Settings that name a missing plugin would stop a reinstalled OpenClaw from starting.
            text = _("Leave the plugin and its settings in place, as the `openclaw` command is gone.")
            return [*changes, Change(path, text)]
        text = _("Put back the settings that memtray changed: {patch}", patch=_shown(patch))
        changes.append(Change(path, text, partial(_revoke, library, connection, patch)))
    if folder.is_dir():
        changes.append(Change(folder, _("Remove memtray's plugin and skill."), partial(shutil.rmtree, folder)))
    return changes


def _import_chats(library: Library, connection: Connection, folders: list[Path]) -> None:
    from core.importers.running import Imports

    for folder in folders:
        library.part(Imports).run(folder, None, None, dry_run=False)
    connection.details["chats_imported"] = True


def _refuse_unfit(library: Library, connection: Connection, config: Config) -> None:
    printed = _run(library, connection, "--version")
    version = re.search(r"(\d{4})\.(\d+)\.(\d+)", printed)
    if not version or tuple(map(int, version.groups())) < _OLDEST:
        raise UserError(
            "memtray's plugin needs OpenClaw {oldest} or later, and this is: {version}",
            "Update OpenClaw, or run `memtray connect openclaw --read-only`.",
            oldest=".".join(map(str, _OLDEST)),
            version=printed.strip()[:80],
        )
    if name := plugin.switched_off(config):
        raise UserError(
            "OpenClaw's setting `{name}` would keep memtray's privacy guards from running.",
            "Change that setting, or run `memtray connect openclaw --read-only`.",
            name=name,
        )


def _search_path(library: Library, connection: Connection) -> str:
    """The app may have been started without the shell's PATH, which OpenClaw and its Node are on."""
    folders = os.pathsep.join((library.environ.get("PATH", ""), connection.details.get("search_path", "")))
    return os.pathsep.join(dict.fromkeys(filter(None, folders.split(os.pathsep))))


def _program(library: Library, connection: Connection) -> str | None:
    return shutil.which("openclaw", path=_search_path(library, connection))


def _run(library: Library, connection: Connection, *arguments: str) -> str:
    if not (program := _program(library, connection)):
        raise UserError(
            "The `openclaw` command was not found.",
            "Run this in a terminal where `openclaw` works. Connecting with --read-only does not need it.",
        )
    places = {"OPENCLAW_STATE_DIR": str(connection.folder), "OPENCLAW_CONFIG_PATH": connection.details["config"]}
    return run_command([program, *arguments], {**library.environ, **places, "PATH": _search_path(library, connection)})


def _take_back(library: Library, connection: Connection, wanted: list[patches.Wish], records: Config) -> None:
    config = read_config(config_path(connection, library.environ))
    if any(wish.holds(config) for wish in wanted):
        _patch(library, connection, patches.restoring_patch(config, records))


def _revoke(library: Library, connection: Connection, patch: Config) -> None:
    _patch(library, connection, patch)
    connection.details["undo"] = {}


def _patch(library: Library, connection: Connection, patch: Config) -> None:
    """The host checks the whole patch, and applies all of it or none."""
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "patch.json"
        file.write_bytes(json.dumps(patch).encode())
        _run(library, connection, "config", "patch", "--file", str(file))


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
