"""Ways in which OpenClaw could show one person's memory to another, for `doctor`."""

import json
from collections.abc import Iterator
from pathlib import Path

from core.errors import UserError
from core.hosts.connections import Connection
from core.hosts.following import problem_key
from core.hosts.openclaw import plugin
from core.hosts.openclaw.config import Config, channels, config_path, marked_owners, read_config, setting
from core.hosts.openclaw.workspace import host_workspace, occupied_workspace, stray_chats, use_workspace
from core.library import Library
from core.problems import clear_problem, report_problem


def withdraw_if_unguarded(library: Library, connection: Connection) -> None:
    """The user may remove or switch off the plugin in OpenClaw, and memtray's writing must not stay behind."""
    key = f"{problem_key(connection.name)}:guards"
    # A connection that was cut short is still read-only, though memtray may have moved in already.
    is_occupied = occupied_workspace(library) is not None
    config = read_config(config_path(connection, library.environ))
    if (connection.read_only and not is_occupied) or plugin.is_guarding(connection, config):
        clear_problem(library, key)
    elif is_occupied:
        use_workspace(library, None)
        report_problem(library, key, _unguarded())


def exposures(library: Library, connection: Connection) -> Iterator[UserError]:
    config = read_config(config_path(connection, library.environ))
    workspace = host_workspace(library, connection)
    guarding, reachable = plugin.is_guarding(connection, config), any(channels(config))
    if not connection.read_only:
        yield from _plugin_faults(library, connection, config, workspace)
    if not guarding and library.workspace.resolve() == workspace.resolve():
        yield UserError(
            "memtray writes in OpenClaw's workspace {folder} without its guards, so other people may be shown it.",
            "Run `memtray connect openclaw`, or name another workspace.",
            folder=workspace,
        )
    if strays := stray_chats(library, workspace):
        yield UserError(
            "Chats under {folder} can be handed to any group by OpenClaw's own search: {count}.",
            "Run `memtray doctor --move-chats` to import them and take them out of the workspace.",
            folder=strays[0].parent.parent,
            count=len(strays),
        )
    if reachable:
        yield from _channel_exposures(connection, config)
    if connection.connected:
        yield from _unheard_groups(config)


def _unheard_groups(config: Config) -> Iterator[UserError]:
    if deaf := [name for name in channels(config) if _needs_mentions(config["channels"][name])]:
        yield UserError(
            "On {channels}, OpenClaw drops a group's messages that do not mention the assistant, so they are not "
            "remembered.",
            "To remember them, set `requireMention: false` under the channel's `groups`. The assistant then sees, and "
            "may answer, every message.",
            channels=", ".join(deaf),
        )


def _needs_mentions(channel: Config) -> bool:
    """Whether a channel admits groups, and none of them is heard without a mention."""
    return channel.get("groupPolicy") != "disabled" and '"requireMention": false' not in json.dumps(channel)


def _unguarded() -> UserError:
    return UserError(
        "memtray's privacy guards are not active in OpenClaw, so memtray keeps its files in its own workspace.",
        "Run `memtray connect openclaw` to put them back, or `memtray disconnect openclaw`.",
    )


def _plugin_faults(library: Library, connection: Connection, config: Config, workspace: Path) -> Iterator[UserError]:
    hooks = setting(config, f"{plugin.ENTRY}.hooks") or {}
    if not plugin.is_guarding(connection, config):
        yield _unguarded()
    elif plugin.stale_files(library, connection, workspace):
        yield UserError("The plugin in OpenClaw is not this memtray's.", "Run `memtray connect openclaw` again.")
    elif not hooks.get("allowConversationAccess") or hooks.get("allowPromptInjection") is False:
        yield UserError(
            "OpenClaw does not let the plugin add memories to prompts.",
            "Under `{name}`, turn on allowConversationAccess and allowPromptInjection.",
            name=f"{plugin.ENTRY}.hooks",
        )
    if not library.resident:
        yield UserError(
            "memtray is not running, so OpenClaw is given no memories.",
            "Start `memtray`. `memtray autostart on` starts it at each login.",
        )


def _channel_exposures(connection: Connection, config: Config) -> Iterator[UserError]:
    if connection.connected and not connection.owner_ids and not marked_owners(config):
        yield UserError(
            "No sender is known to be you, so your own DMs are kept as someone else's.",
            "Run `memtray connect openclaw --owner NUMBER`.",
        )
    sharing = {"session.dmScope": (None, "main"), "session.groupScope": ("main",), "session.scope": ("global",)}
    for name in (name for name, values in sharing.items() if setting(config, name) in values):
        yield UserError(
            "With `{name}` as it is, other people share one thread with you, and the model sees your earlier messages.",
            "Run `memtray connect openclaw`, which separates DMs, or change that setting in OpenClaw.",
            name=name,
        )
    if not connection.read_only and _has_shell(config):
        yield UserError(
            "On other people's turns, OpenClaw's shell and file tools can still reach your memory on disk.",
            "If people whom you do not trust can write to the agent, sandbox it (`agents.defaults.sandbox.mode`), "
            "or deny them `group:runtime` and `group:fs` in `tools.toolsBySender`.",
        )


def _has_shell(config: Config) -> bool:
    denied = [*(setting(config, "tools.deny") or ()), *(setting(config, "tools.toolsBySender.*.deny") or ())]
    return (
        setting(config, "agents.defaults.sandbox.mode") in (None, "off")
        and setting(config, "tools.profile") not in ("minimal", "messaging")
        and not {"exec", "group:runtime"}.intersection(denied)
    )
