"""Claude Code: its transcripts, and where its settings are."""

import glob
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from core.hosts.coding import origins, tool_calls
from core.hosts.coding.agent import CodingAgent
from core.hosts.coding.config_files import Config
from core.hosts.coding.hook_events import HookEvent
from core.hosts.coding.tool_calls import Outcome
from core.hosts.coding.turns import enter_folder, entry_for
from core.hosts.connections import connections
from core.hosts.following import read_host
from core.hosts.intake import Intake
from core.hosts.jsonl import follow_lines
from core.hosts.transcripts import Dropped, Entry, Fill, Row, Said, Skipped, State
from core.journal.messages import Incoming, Speaker
from core.library import Library
from core.places import user_home
from core.store.files import read_bytes
from core.text.strings import json_object

_BOOKKEEPING = {"summary", "queue-operation", "file-history-snapshot", "progress", "last-prompt", "permission-mode"}
_NOT_SPEECH = ("isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage", "toolUseResult")
_WRITTEN_BY_THE_HOST = re.compile(
    r"\s*(?:<(?:command-|local-command-|bash-|ide_|task-notification|user-prompt-submit-hook|persisted-output)"
    r"|\[Request interrupted)"
)
# How the host frames what a channel, another session or a background task sends.
_FROM_ELSEWHERE = re.compile(r"^[ \t]*<(?:channel|[a-z-]+-message|task-notification)[ >]", re.MULTILINE)
_FROM_A_CHANNEL = re.compile(r"^[ \t]*<channel source=", re.MULTILINE)
_EXIT_CODE = re.compile(r"Exit code (\d+)")
# The rows of tool calls that run side by side are not written in the order of their times.
_OUT_OF_ORDER_SECONDS = 60
_OWNERS_SOURCES = ("", "user", "sdk")
_PROMPT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
# Transcripts do not give the window, but a prompt that outgrew the small one must be in the large one.
_SMALL_WINDOW, _LARGE_WINDOW = 200_000, 1_000_000


class ClaudeCode(CodingAgent):
    name, title, home_folder, folder_variable = "claude-code", "Claude Code", ".claude", "CLAUDE_CONFIG_DIR"
    # Sub-agents' transcripts lie deeper.
    patterns = ("projects/*/*.jsonl",)

    def hook_entry(self, event: str, words: Sequence[str], windows: bool) -> Config:
        # On Windows the shell may be bash or PowerShell, so the form that needs neither is used.
        without_a_shell = {"command": words[0], "args": list(words[1:])} if windows else {}
        return super().hook_entry(event, words, windows) | without_a_shell

    def servers_file(self, library: Library, folder: Path) -> Path:
        beside = folder == user_home(library.environ) / ".claude" and not library.environ.get(self.folder_variable)
        return (folder.parent if beside else folder) / ".claude.json"

    def is_unattended(self, library: Library, event: HookEvent) -> bool:
        if event.agent_id or event.hook_event_name != "UserPromptSubmit":
            return bool(event.agent_id)
        thread = self.thread(event.session_id)
        # Some versions give no `source`.
        if event.source == "user":
            return False
        if _FROM_A_CHANNEL.search(event.prompt):
            origins.note_shared(library, thread)
        from_elsewhere = _FROM_ELSEWHERE.search(event.prompt) or origins.is_wake_up(library, thread, event.prompt)
        return bool(from_elsewhere) or event.source not in _OWNERS_SOURCES

    def serves_others(self, library: Library, session: str) -> bool:
        latest = origins.thread_after(library, first := self.thread(session))
        # A message that arrives in the middle of a turn may have run no hook.
        if connection := connections(library).get(self.name):
            name = glob.escape(Path(latest.partition(":")[2]).name)
            read_host(library, self.name, connection.folder.glob(f"projects/*/{name}.jsonl"))
        return origins.is_shared(library, first) or origins.is_shared(library, latest)

    def read(self, intake: Intake, path: Path) -> None:
        follow_lines(intake, path, partial(self._parse, intake.library, path))

    def _parse(self, library: Library, path: Path, row: Row, state: State) -> list[Entry] | None:
        thread = self.thread(row.get("sessionId") or path.stem)
        if row.get("type") in ("custom-title", "ai-title"):
            return list(_title(library, row, thread, state))
        if row.get("type") not in ("user", "assistant", "system", "attachment"):
            return [] if row.get("type") in _BOOKKEEPING or "sessionId" in row else None
        if row.get("isSidechain"):
            return [Skipped()] if "message" in row else []
        time = library.clock.parse(row["timestamp"])
        enter_folder(library, state, row.get("cwd"))
        entries = list(_speech(library, row, thread, time, state))
        # Compaction can append old rows again, and their figures are stale.
        if time >= state.get("latest", 0):
            state["latest"] = time
            entries += _context_changes(row, thread)
        if time >= state["latest"] - _OUT_OF_ORDER_SECONDS:
            if any(isinstance(entry, Said) for entry in entries):
                entries += tool_calls.labelled(library, thread, state["latest"], state, row.get("gitBranch"))
            entries += _work(path, row, thread, state["latest"], state)
        return entries


def _speech(library: Library, row: Row, thread: str, time: float, state: State) -> Iterator[Entry]:
    role: Speaker = "assistant" if row["type"] == "assistant" else "user"
    attachment = row.get("attachment", {})
    if row["type"] in ("user", "assistant"):
        holder, content = row, row["message"]["content"]
    elif attachment.get("type") == "queued_command" and attachment.get("commandMode") == "prompt":
        holder, content = attachment, attachment["prompt"]
    else:
        return
    blocks = [content] if isinstance(content, str) else [block["text"] for block in content if block["type"] == "text"]
    text = "\n\n".join(block for block in blocks if not _WRITTEN_BY_THE_HOST.match(block))
    origin = (holder.get("origin") or {}).get("kind")
    if role == "user" and (origin == "channel" or (not origin and _FROM_A_CHANNEL.match(text))):
        origins.note_shared(library, thread)
    from_elsewhere = role == "user" and (origin != "human" if origin else _FROM_ELSEWHERE.match(text))
    if not text or from_elsewhere or any(map(row.get, _NOT_SPEECH)) or _is_synthetic(row):
        yield Skipped()
    else:
        # A fork copies its parent's rows into a new session, keeping their uuids.
        message = Incoming(text, thread, row["uuid"], role, time=time, id_spans_threads=True)
        yield entry_for(library, message, state, scripted=origin != "human" and _is_scripted(row))


def _is_scripted(row: Row) -> bool:
    by_the_host = row.get("hostSaysNotTyped") or row.get("promptSource") == "system" or row.get("scheduledTaskId")
    return bool(by_the_host or str(row.get("entrypoint")).startswith("sdk"))


def _title(library: Library, row: Row, thread: str, state: State) -> Iterator[Entry]:
    """A name that the user gave outranks the model's."""
    state["named"] = state.get("named") or "customTitle" in row
    if title := row.get("customTitle" if state["named"] else "aiTitle"):
        yield from tool_calls.labelled(library, thread, state.get("latest", 0.0), state, title=title)


def _work(path: Path, row: Row, thread: str, time: float, state: State) -> Iterator[Entry]:
    content = row.get("message", {}).get("content")
    for block in content if isinstance(content, list) else ():
        if block["type"] == "tool_use":
            tool_calls.await_result(state, block.get("id"), block.get("name"), block.get("input") or {})
        elif block["type"] == "tool_result":
            intent, ok = tool_calls.awaited(state, block.get("tool_use_id")), not block.get("is_error")
            details = result if isinstance(result := row.get("toolUseResult"), dict) else {}
            if "taskId" in details or "task" in details:
                intent = _tasks(path.parents[2] / "tasks" / path.stem)
            failure = _EXIT_CODE.match(str(block.get("content")))
            has_ended = not (details.get("interrupted") or details.get("backgroundTaskId"))
            exit_code = (0 if has_ended else None) if ok else failure and int(failure[1])
            yield from tool_calls.finished(thread, time, state, intent, Outcome(ok, exit_code, block.get("content")))


def _tasks(folder: Path) -> Row:
    """Each call changes one task, and the whole list is in a folder of the host's."""
    files = sorted(folder.glob("*.json"), key=lambda file: (len(file.name), file.name))
    tasks = filter(None, (json_object(read_bytes(file)) for file in files))
    return {"todos": tool_calls.todos_in(tasks)} if folder.is_dir() else {}


def _context_changes(row: Row, thread: str) -> Iterator[Entry]:
    if row.get("subtype") == "compact_boundary":
        yield Dropped(thread)
    elif row["type"] == "assistant" and not _is_synthetic(row):
        usage = row["message"].get("usage") or {}
        if tokens := sum(usage.get(name) or 0 for name in _PROMPT_TOKENS):
            yield Fill(thread, tokens, _LARGE_WINDOW if tokens > _SMALL_WINDOW else None)


def _is_synthetic(row: Row) -> bool:
    return bool(row.get("message", {}).get("model") == "<synthetic>")


HOST = ClaudeCode()
