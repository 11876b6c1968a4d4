"""Gemini CLI: its chat recordings, and where its settings are."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Any

from core.errors import UserError
from core.hosts.coding import tool_calls
from core.hosts.coding.agent import CodingAgent
from core.hosts.coding.config_files import read_config
from core.hosts.coding.hook_events import Moment
from core.hosts.coding.hook_settings import is_own
from core.hosts.coding.tool_calls import Outcome
from core.hosts.coding.turns import enter_folder, entry_for, text_of_parts, without_attached_files
from core.hosts.coding.typed_prompts import was_typed
from core.hosts.connections import Connection
from core.hosts.intake import Intake
from core.hosts.jsonl import follow_lines
from core.hosts.transcripts import Dropped, Entry, Fill, Row, Skipped, State
from core.journal.messages import Incoming
from core.library import Library
from core.places import user_home
from core.store.files import read_text

_HOOK_CONTEXT = re.compile(r"<hook_context>[^<]*+</hook_context>\s*+")
_WRITTEN_BY_THE_HOST = re.compile(
    r"<session_context>|<state_snapshot>|System: |Please continue\.$|I ran the following shell command:"
    r"|/[\w:-]+(?:\s|$)"
)
_EXIT_CODE = re.compile(r"^Exit Code: (-?\d+)$", re.MULTILINE)
# Recordings do not give it, and every Gemini model has the same.
_WINDOW = 1_048_576


class GeminiCli(CodingAgent):
    name, title = "gemini", "Gemini CLI"
    # Sub-agents' recordings lie deeper.
    patterns = ("tmp/*/chats/session-*.jsonl",)
    # `PreCompress` is left out, as it fires at every turn.
    hook_events = MappingProxyType(
        {
            "SessionStart": Moment.START,
            "BeforeAgent": Moment.PROMPT,
            "AfterAgent": Moment.REPLY,
            "SessionEnd": Moment.END,
        }
    )
    hook_timeout = 5000
    # What `SessionStart` adds is put before a scripted run's prompt, and the host then drops both on resuming.
    opens_with_prompt = True

    def locate(self, environ: Mapping[str, str]) -> Path:
        return Path(environ.get("GEMINI_CLI_HOME") or user_home(environ)) / ".gemini"

    def hook_faults(self, connection: Connection) -> Iterator[UserError]:
        switches = read_config(path := connection.folder / self.hooks_name).get("hooksConfig") or {}
        if switches.get("enabled") is False:
            yield self.switched_off(path, "hooksConfig.enabled")
        elif any(is_own({"command": command}, self.name) for command in switches.get("disabled") or ()):
            yield self.switched_off(path, "hooksConfig.disabled")

    def read(self, intake: Intake, path: Path) -> None:
        folder = read_text(path.parent.with_name(".project_root")).strip() or None
        follow_lines(intake, path, partial(self._parse, intake.library, path, folder), _is_message)

    def _parse(self, library: Library, path: Path, folder: str | None, row: Row, state: State) -> list[Entry] | None:
        """A message that was said is followed by a `$set` row; the copies that compression writes, by a `$patch`."""
        if "sessionId" in row:
            state.update(session=row["sessionId"], sub_agent=row.get("kind") == "subagent")
            enter_folder(library, state, folder)
        elif not row.keys() & {"$set", "$patch", "$rewindTo"}:
            return None
        thread, messages = self.thread(state.get("session", path.stem)), row.get("before", [])
        if state.get("sub_agent") or "$set" not in row:
            compressed = messages and row.get("$patch", {}).get("removeIds") and not state.get("sub_agent")
            return [*(Skipped() for _ in messages), *([Dropped(thread)] if compressed else [])]
        if not messages:
            title = row["$set"].get("summary")
            return list(tool_calls.labelled(library, thread, state.get("latest", 0.0), state, title=title))
        message = messages[-1]
        state["latest"] = time = library.clock.parse(message["timestamp"])
        entries: list[Entry] = [*_work(messages, thread, time, state)]
        if text := _speech(message):
            said = Incoming(
                text, thread, message["id"], "user" if message["type"] == "user" else "assistant", time=time
            )
            scripted = said.role == "user" and not was_typed(path.parent.with_name("logs.json"), text)
            entries += [entry_for(library, said, state, scripted), *tool_calls.labelled(library, thread, time, state)]
        else:
            entries.append(Skipped())
        if tokens := (message.get("tokens") or {}).get("input"):
            entries.append(Fill(thread, tokens, _WINDOW))
        return entries


def _work(messages: list[Row], thread: str, time: float, state: State) -> Iterator[Entry]:
    """A reply is written again, with no `$set` row, each time that one of its tool calls moves on."""
    calls = {call.get("id"): call for message in messages for call in message.get("toolCalls") or ()}
    for call in calls.values():
        intent, outcome = (
            tool_calls.intent_of(call.get("name"), call.get("args") or {}),
            Outcome(call.get("status") == "success"),
        )
        if outcome.ok and "command" in intent:
            output = call["result"][0]["functionResponse"]["response"].get("output", "")
            # The host adds the code after the output, unless it is 0.
            codes = _EXIT_CODE.findall(output[-200:])
            outcome = Outcome(True, int(codes[-1]) if codes else 0, output)
        yield from tool_calls.finished(thread, time, state, intent, outcome)


def _is_message(row: Row) -> bool:
    return "id" in row and "type" in row


def _speech(message: Row) -> str:
    # `displayContent` is the prompt without the files that it names.
    content: Any = message.get("displayContent") or message["content"]
    if message["type"] == "gemini":
        return content if isinstance(content, str) else ""
    text = content if isinstance(content, str) else text_of_parts(content)
    text = without_attached_files(_HOOK_CONTEXT.sub("", text))
    return text if message["type"] == "user" and not _WRITTEN_BY_THE_HOST.match(text) else ""


HOST = GeminiCli()
