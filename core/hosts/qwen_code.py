"""Qwen Code: its chat recordings, and where its settings are."""

import hashlib
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from core.hosts.coding import tool_calls
from core.hosts.coding.agent import CodingAgent
from core.hosts.coding.config_files import Config, read_config
from core.hosts.coding.hook_events import HookEvent
from core.hosts.coding.mcp_client import McpClient
from core.hosts.coding.tool_calls import Outcome
from core.hosts.coding.turns import enter_folder, entry_for, text_of_parts, without_attached_files
from core.hosts.coding.typed_prompts import was_typed
from core.hosts.connections import Connection, connections
from core.hosts.host import Change
from core.hosts.intake import Intake
from core.hosts.jsonl import follow_lines
from core.hosts.transcripts import Dropped, Entry, Fill, Row, Skipped, State
from core.journal.messages import Incoming
from core.library import Library
from core.store.files import read_bytes

_WRITTEN_BY_THE_HOST = ("<qwen:", "<system-reminder>")


class QwenCode(CodingAgent):
    name, title, home_folder, folder_variable = "qwen", "Qwen Code", ".qwen", "QWEN_HOME"
    patterns = ("projects/*/chats/*.jsonl",)
    # A session may serve a chat channel, and only its prompts show that.
    opens_with_prompt = True

    def hook_entry(self, event: str, words: Sequence[str], windows: bool) -> Config:
        return super().hook_entry(event, words, windows) | ({"shell": "powershell"} if windows else {})

    def is_unattended(self, library: Library, event: HookEvent) -> bool:
        """The prompt's hook also fires for tool results, scheduled prompts and channel messages."""
        return bool(event.agent_id) or (event.hook_event_name == "UserPromptSubmit" and not event.submitted_prompt)

    def install_server(self, library: Library, connection: Connection) -> list[Change]:
        if self._has_channels(connection.folder):
            return McpClient.uninstall(self, library, connection)
        return super().install_server(library, connection)

    def serves_others(self, library: Library, session: str) -> bool:
        """Channels may have been set up since the server was registered."""
        connection = connections(library).get(self.name)
        return self._has_channels(connection.folder if connection else self.locate(library.environ))

    def _has_channels(self, folder: Path) -> bool:
        return bool(read_config(folder / self.servers_name).get("channels"))

    def read(self, intake: Intake, path: Path) -> None:
        routes = read_bytes(intake.connection.folder / "channels" / "sessions.json")
        follow_lines(intake, path, partial(self._parse, intake.library, path, path.stem.encode() in routes))

    def _parse(self, library: Library, path: Path, in_a_channel: bool, row: Row, state: State) -> list[Entry] | None:
        if "sessionId" not in row or "type" not in row:
            return None
        thread, details, kind = self.thread(row["sessionId"]), row.get("systemPayload") or {}, row.get("subtype")
        if (
            in_a_channel
            or kind == "parent_session"
            or (kind == "session_source" and details["sourceType"] == "channel")
        ):
            state["not_the_owners"] = True
        if kind == "chat_compression":
            return [Dropped(thread)]
        if state.get("not_the_owners") or row.get("isSidechain"):
            return [Skipped()] if row["type"] in ("user", "assistant") else []
        time = library.clock.parse(row["timestamp"])
        enter_folder(library, state, row.get("cwd"))
        if kind == "custom_title":
            return list(tool_calls.labelled(library, thread, time, state, title=details["customTitle"]))
        if row["type"] not in ("user", "assistant"):
            return list(_results(row, thread, time, state))
        entries: list[Entry] = [Skipped()]
        if text := _speech(row, details):
            said = Incoming(text, thread, row["uuid"], row["type"], time=time, id_spans_threads=True)
            scripted = said.role == "user" and not _was_typed(path, row.get("cwd") or "", text)
            entries = [entry_for(library, said, state, scripted)]
            entries += tool_calls.labelled(library, thread, time, state, row.get("gitBranch"))
        for call in filter(None, (part.get("functionCall") for part in row["message"]["parts"])):
            tool_calls.await_result(state, call.get("id"), call["name"], call.get("args") or {})
        if tokens := (row.get("usageMetadata") or {}).get("promptTokenCount"):
            entries.append(Fill(thread, tokens, row.get("contextWindowSize")))
        return entries


def _was_typed(recording: Path, folder: str, prompt: str) -> bool:
    """Only a session in the terminal has a status file, which `/clear` removes."""
    project = hashlib.sha256((folder.lower() if sys.platform == "win32" else folder).encode()).hexdigest()
    log = recording.parents[3] / "tmp" / project / "logs.json"
    return recording.with_suffix(".runtime.json").exists() or was_typed(log, prompt)


def _results(row: Row, thread: str, time: float, state: State) -> Iterator[Entry]:
    if result := row.get("toolCallResult"):
        shown, intent = result.get("resultDisplay"), tool_calls.awaited(state, result.get("callId"))
        details = shown if isinstance(shown, dict) else {}
        outcome = Outcome(result.get("status") == "success", details.get("exitCode"), details.get("output"))
        yield from tool_calls.finished(thread, time, state, intent, outcome)


def _speech(row: Row, details: Row) -> str:
    parts = [part for part in row["message"]["parts"] if not part.get("text", "").startswith(_WRITTEN_BY_THE_HOST)]
    if row["type"] == "assistant":
        return text_of_parts(parts)
    if row.get("provenance", "real_user") != "real_user" or row.get("subtype") not in (None, "mid_turn_user_message"):
        return ""
    # `displayText` is the prompt as it was typed, without what the host or a hook added.
    text: str = details.get("displayText") or text_of_parts(parts)
    return without_attached_files(text)


HOST = QwenCode()
