"""Connect and disconnect a host: plan the changes, then make them if asked to."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from core.errors import UserError
from core.events import add_event
from core.hosts.connections import Connection, connections, drop_connection, drop_cursors, store_connection
from core.hosts.following import problem_key, read_host, reading_problem
from core.hosts.host import Change, Host
from core.library import Library
from core.problems import clear_problem, list_problems
from core.store.state import get_state, set_state


def connection_to(library: Library, host: Host) -> Connection:
    """The stored connection, or a new one that is not stored yet; with the notes of a connecting that was cut short."""
    stored, unfinished = connections(library).get(host.name), get_state(library.db, _unfinished_key(host))
    connection = stored or Connection(
        host.name, host.locate(library.environ).absolute(), since=get_state(library.db, _declined_key(host), 0)
    )
    if unfinished:
        connection.folder, connection.details = Path(unfinished["folder"]), connection.details | unfinished["details"]
    return connection


def is_unfinished(library: Library, host: Host) -> bool:
    """Whether a connecting was cut short, and could not undo its steps."""
    return get_state(library.db, _unfinished_key(host)) is not None


def _unfinished_key(host: Host) -> str:
    return f"connecting:{host.name}"


def _declined_key(host: Host) -> str:
    return f"past_declined:{host.name}"


def connect_host(
    library: Library,
    host: Host,
    tools: list[dict[str, Any]],
    *,
    read_only: bool,
    past: bool | None,
    owner_ids: Sequence[str] | None,
    preview: bool,
) -> dict[str, Any]:
    _ = library.translate
    if read_only and not host.patterns:
        raise UserError(
            "memtray cannot read {title}'s conversations.", "Connect it without --read-only.", title=host.title
        )
    with library.lock("connect"):
        connection = connection_to(library, host)
        _follow_move(library, host, connection)
        suggested = host.suggest_owner_ids(library, connection)
        if suggested is not None:
            connection.owner_ids = list((connection.owner_ids or suggested) if owner_ids is None else owner_ids)
        connection.details.update(host.other_paths(connection, library.environ), tools=tools)
        changes = (host.uninstall if read_only else host.install)(library, connection)
        past_unread = not connection.connected or connection.since > 0
        following = _("Follow {title}'s conversations in this folder, without changing them.", title=host.title)
        is_new = host.patterns and not connection.connected
        shown = [Change(connection.folder, following), *changes] if is_new else changes
        result = _describe(host, shown, preview) | {
            "read_only": read_only,
            "found": connection.folder.is_dir(),
            "owner_ids": None if suggested is None else connection.owner_ids,
            "past_transcripts": sum(1 for _path in host.transcripts(connection.folder)) if past_unread else 0,
            "past_declined": connection.since > 0,
            "advice": [] if read_only else host.advice(library, connection),
        }
        if preview:
            return result
        _apply(library, host, changes, None if read_only else connection)
        connection.read_only = read_only
        _start_following(library, host, connection, past)
        host.tend(library, connection)
        if shown:
            add_event(library, "connected", host=host.name, read_only=read_only)
    imported = read_host(library, host.name)
    problem = reading_problem(library, host)
    return result | {"imported": imported, "problem": problem and problem.describe(_)}


def _follow_move(library: Library, host: Host, connection: Connection) -> None:
    """The host may have moved since it was connected, but what was installed in the old folder must be undone first."""
    folder = host.locate(library.environ).absolute()
    if folder == connection.folder or not folder.is_dir():
        return
    if (not connection.read_only or is_unfinished(library, host)) and connection.folder.is_dir():
        raise UserError(
            "{title} is connected at {folder} already.",
            "Run `memtray disconnect {name}` first.",
            title=host.title,
            folder=connection.folder,
            name=host.name,
        )
    connection.folder, connection.connected, connection.details = folder, 0, {}


def _start_following(library: Library, host: Host, connection: Connection, past: bool | None) -> None:
    with library.lock("hosts"), library.db.write():
        if not connection.connected or (past and connection.since):
            connection.connected, connection.caught_up = library.clock.now(), False
            if past is not None:
                connection.since = 0 if past else connection.connected
            drop_cursors(library, connection.name)
        store_connection(library, connection)
        set_state(library.db, _unfinished_key(host), None)


def disconnect_host(library: Library, host: Host, *, preview: bool) -> dict[str, Any]:
    _ = library.translate
    with library.lock("connect"):
        connection = connection_to(library, host)
        if not connection.connected and not is_unfinished(library, host):
            return _describe(host, [], preview)
        stopping = _("Stop following {title}'s conversations. What was remembered is kept.", title=host.title)
        changes = host.uninstall(library, connection)
        if host.patterns or not changes:
            changes.append(Change(connection.folder, stopping))
        if not preview:
            read_host(library, host.name)
            _apply(library, host, changes, None)
            with library.lock("hosts"), library.db.write():
                drop_connection(library, host.name)
                set_state(library.db, _unfinished_key(host), None)
                set_state(library.db, _declined_key(host), connection.since or None)
                for problem in list_problems(library):
                    if problem["key"].startswith(problem_key(host.name)):
                        clear_problem(library, problem["key"])
                add_event(library, "disconnected", host=host.name)
    return _describe(host, changes, preview)


def _apply(library: Library, host: Host, changes: Sequence[Change], installing: Connection | None) -> None:
    """Make every change, or undo those begun. Until then, a note lets `doctor` and `disconnect` find what was left."""
    key, begun = _unfinished_key(host), []
    earlier = get_state(library.db, key)
    if installing and changes:
        set_state(library.db, key, {"folder": str(installing.folder), "details": installing.details})
    try:
        for change in changes:
            begun.append(change)
            change.apply()
    except BaseException:
        for change in reversed(begun):
            change.undo()
        set_state(library.db, key, earlier)
        raise


def _describe(host: Host, changes: Sequence[Change], preview: bool) -> dict[str, Any]:
    listed = [{"path": str(change.path), "text": change.text} for change in changes]
    return {"host": host.name, "title": host.title, "changes": listed, "applied": not preview}
