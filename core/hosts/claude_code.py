"""Claude Code: its transcripts, and where its settings are."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from core.hosts.coding.agent import CodingAgent
from core.hosts.coding.config_files import Config
from core.hosts.coding.hook_events import HookEvent
from core.hosts.coding.origins import is_wake_up
from core.hosts.coding.projects import project_of
from core.hosts.coding.turns import heard
from core.hosts.intake import Intake
from core.hosts.jsonl import follow_lines
from core.hosts.transcripts import Dropped, Entry, Fill, Row, Skipped, State
from core.journal.messages import Incoming, Speaker
from core.library import Library
from core.places import user_home

_BOOKKEEPING = {"summary", "queue-operation", "file-history-snapshot", "progress", "last-prompt", "permission-mode"}
_NOT_SPEECH = ("isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage", "toolUseResult")
_WRITTEN_BY_THE_HOST = re.compile(
    r"\s*(?:<(?:command-|local-command-|bash-|ide_|task-notification|user-prompt-submit-hook|persisted-output)"
    r"|\[Request interrupted)"
)
# How the host frames what a channel, another session or a background task sends.
_FROM_ELSEWHERE = re.compile(r"^[ \t]*<(?:channel|[a-z-]+-message|task-notification)[ >]", re.MULTILINE)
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
        # Some versions give no `source`.
        return event.source not in _OWNERS_SOURCES or (
            event.source != "user"
            and bool(
                _FROM_ELSEWHERE.search(event.prompt) or is_wake_up(library, self.thread(event.session_id), event.prompt)
            )
        )

    def read(self, intake: Intake, path: Path) -> None:
        follow_lines(intake, path, partial(self._parse, intake.library, path.stem))

    def _parse(self, library: Library, session: str, row: Row, state: State) -> list[Entry] | None:
        if row.get("type") not in ("user", "assistant", "system", "attachment"):
            return [] if row.get("type") in _BOOKKEEPING or "sessionId" in row else None
        if row.get("isSidechain"):
            return [Skipped()] if "message" in row else []
        thread, time = self.thread(row.get("sessionId") or session), library.clock.parse(row["timestamp"])
        if row.get("cwd") and "project" not in state:
            state["project"] = project_of(row["cwd"])
        entries = list(_speech(library, row, thread, time, state))
        # Compaction can append old rows again, and their figures are stale.
        if time >= state.get("latest", 0):
            state["latest"] = time
            entries += _context_changes(row, thread)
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
    from_elsewhere = role == "user" and (origin != "human" if origin else _FROM_ELSEWHERE.match(text))
    if not text or from_elsewhere or any(map(row.get, _NOT_SPEECH)) or _is_synthetic(row):
        yield Skipped()
    else:
        # A fork copies its parent's rows into a new session, keeping their uuids.
        message = Incoming(text, thread, row["uuid"], role, time=time, id_spans_threads=True)
        yield heard(library, message, state, row.get("cwd"), scripted=origin != "human" and _is_scripted(row))


def _is_scripted(row: Row) -> bool:
    by_the_host = row.get("hostSaysNotTyped") or row.get("promptSource") == "system" or row.get("scheduledTaskId")
    return bool(by_the_host or str(row.get("entrypoint")).startswith("sdk"))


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
