"""OpenCode: its database of sessions, and the plugin that stands in for hooks and an MCP entry."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from assets import FOLDER
from core.errors import UserError
from core.hosts.coding import tool_calls
from core.hosts.coding.agent import CodingAgent
from core.hosts.coding.mcp_client import server_command
from core.hosts.coding.tool_calls import Outcome
from core.hosts.coding.turns import enter_folder, entry_for
from core.hosts.connections import Connection
from core.hosts.databases import open_read_only
from core.hosts.host import Change, file_change
from core.hosts.intake import Intake
from core.hosts.transcripts import UNKNOWN_FORMAT, Cursor, Dropped, Entry, Fill, Row, Skipped, State, UnreadableError
from core.journal.checks import OUTPUT_READ
from core.journal.messages import Incoming
from core.library import Library
from core.places import user_home
from core.store.files import read_bytes, write_bytes
from core.text.strings import json_object

_DATABASE = "opencode.db"
_UNTITLED = "New session - "
_TABLES = {"session", "message", "part"}
# `opencode run` starts its sessions with this, as nobody is there to answer.
_SCRIPTED = '{"permission":"question","pattern":"*","action":"deny"}'


class OpenCode(CodingAgent):
    name, title = "opencode", "OpenCode"
    patterns = (_DATABASE, f"{_DATABASE}-wal")
    opens_with_prompt = True

    def locate(self, environ: Mapping[str, str]) -> Path:
        return Path(environ.get("XDG_DATA_HOME") or user_home(environ) / ".local" / "share") / "opencode"

    def other_paths(self, connection: Connection, environ: Mapping[str, str]) -> dict[str, str]:
        settings = Path(environ.get("XDG_CONFIG_HOME") or user_home(environ) / ".config") / "opencode"
        return {"plugin": connection.details.get("plugin") or str(settings / "plugins" / "memtray.js")}

    def install(self, library: Library, connection: Connection) -> list[Change]:
        commands = json.dumps({"hook": self.hook_words(library), "mcp": server_command(library)})
        content = (FOLDER / "opencode" / "memtray.js").read_bytes().replace(b"/* commands */ {}", commands.encode())
        path, text = Path(connection.details["plugin"]), library.translate("Install memtray's plugin.")
        return [] if read_bytes(path) == content else [file_change(path, text, partial(write_bytes, path, content))]

    def uninstall(self, library: Library, connection: Connection) -> list[Change]:
        path = Path(self.other_paths(connection, library.environ)["plugin"])
        return [file_change(path, library.translate("Remove memtray's plugin."), path.unlink)] if path.exists() else []

    def hook_faults(self, connection: Connection) -> Iterator[UserError]:
        yield from ()

    def read(self, intake: Intake, path: Path) -> None:
        path = path.with_name(_DATABASE)
        with open_read_only(path) as link:
            tables = {name for (name,) in link.execute("SELECT name FROM sqlite_master")}
            if not tables >= _TABLES:
                # The host is still creating the database, or it has another format.
                if tables - {"migration"}:
                    raise UnreadableError(UNKNOWN_FORMAT, path)
                return
            stamps = intake.stamps(path)
            for session in link.execute(_SESSIONS).fetchall():
                if session["stamp"] != stamps.get(session["id"]):
                    cursor = intake.cursor(path, session["id"]) or Cursor()
                    parse = partial(self._parse, intake.library, session)
                    intake.take(_new_messages(link, session, cursor), parse, cursor, path, session["id"])
        intake.mark(path, "", Cursor(), None)

    def _parse(self, library: Library, session: sqlite3.Row, row: Row, state: State) -> list[Entry] | None:
        thread, folder = self.thread(session["id"]), session["directory"]
        if row["role"] not in ("user", "assistant"):
            return None
        # A user's `summary` is a list of changed files; the assistant's marks a compaction.
        if row.get("summary") is True:
            return [Skipped(), Dropped(thread)]
        enter_folder(library, state, folder)
        spoken = (part for part in row["parts"] if part["type"] == "text")
        text = "\n\n".join(part["text"] for part in spoken if not (part.get("synthetic") or part.get("ignored")))
        time, entries = row["time"]["created"] / 1000, list[Entry]((Skipped(),))
        if text:
            # A fork copies its parent's messages under new ids, keeping their times.
            id = f"opencode:{time}:{len(text)}"
            said = Incoming(text, thread, id, row["role"], time=time, id_spans_threads=True)
            entries = [entry_for(library, said, state, scripted=_SCRIPTED in (session["permission"] or "") or None)]
            title = None if session["title"].startswith(_UNTITLED) else session["title"]
            entries += tool_calls.labelled(library, thread, time, state, title=title)
        for call in (part for part in row["parts"] if part["type"] == "tool"):
            intent, ok = tool_calls.intent_of(call["tool"], call["input"] or {}), call["status"] == "completed"
            entries += tool_calls.finished(thread, time, state, intent, Outcome(ok, call["exit"], call["output"]))
        if (tokens := row.get("tokens")) and (used := tokens["input"] + sum(tokens["cache"].values())):
            entries.append(Fill(thread, used))
        return entries


# A sub-agent's session has a parent. The stamp changes with a session's newest message, and with that message's parts.
_SESSIONS = """
    SELECT session.id, directory, title, permission, newest.id || ' ' || newest.time_updated || ' '
        || (SELECT count(*) FROM part WHERE message_id = newest.id) AS stamp
    FROM session JOIN message AS newest ON newest.id =
        (SELECT id FROM message WHERE session_id = session.id ORDER BY time_created DESC, id DESC LIMIT 1)
    WHERE parent_id IS NULL ORDER BY session.time_created"""
# Texts, and tool calls with only the end of their output.
_PARTS = f"""
    SELECT iif(json_extract(data, '$.type') = 'text', data, json_object(
        'type', 'tool', 'tool', json_extract(data, '$.tool'), 'input', json_extract(data, '$.state.input'),
        'status', json_extract(data, '$.state.status'), 'exit', json_extract(data, '$.state.metadata.exit'),
        'output', substr(json_extract(data, '$.state.output'), -{OUTPUT_READ})))
    FROM part WHERE message_id = ? AND json_extract(data, '$.type') IN ('text', 'tool') ORDER BY id"""


def _new_messages(link: sqlite3.Connection, session: sqlite3.Row, cursor: Cursor) -> Iterator[Row | None]:
    """Yield the finished messages after the cursor, each with its `parts`. `check` is the last one's id."""
    newer = (
        "SELECT time_created, id, data FROM message WHERE session_id = ? AND (time_created, id) > (?, ?) ORDER BY 1, 2"
    )
    messages = link.execute(newer, (session["id"], cursor.position, cursor.check)).fetchall()
    rows = [json_object(data) for _, _, data in messages]
    # Each is whole once the host has begun a later reply, even if it was cut short; the last reply, once it says so.
    last_reply = max((index for index, row in enumerate(rows) if row and row.get("role") == "assistant"), default=0)
    is_over = bool(rows) and "completed" in ((rows[last_reply] or {}).get("time") or {})
    for (created, id, _), row in zip(messages[: last_reply + is_over], rows, strict=False):
        cursor.position, cursor.check = created, id
        yield row and row | {"parts": [json_object(data) for (data,) in link.execute(_PARTS, (id,))]}
    cursor.stamp = session["stamp"]


HOST = OpenCode()
