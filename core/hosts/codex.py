"""Codex CLI: its rollouts, in both message formats, and where its settings are."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from core import limits
from core.errors import UserError
from core.hosts.coding import codex_trust, tool_calls
from core.hosts.coding.agent import CodingAgent
from core.hosts.coding.config_files import Config, planned_edit, read_config
from core.hosts.coding.hook_events import HookEvent
from core.hosts.coding.hook_settings import set_hooks
from core.hosts.coding.tool_calls import Outcome
from core.hosts.coding.turns import enter_folder, entry_for
from core.hosts.connections import Connection
from core.hosts.host import Change
from core.hosts.intake import Intake
from core.hosts.jsonl import follow_lines
from core.hosts.transcripts import Dropped, Entry, Fill, Row, Said, Skipped, State
from core.journal.messages import Incoming, Speaker
from core.library import Library
from core.store.files import read_bytes
from core.text.strings import json_object

_ROLES: dict[str, Speaker] = {
    "user_message": "user",
    "agent_message": "assistant",
    "UserMessage": "user",
    "AgentMessage": "assistant",
}
_WRITTEN_BY_THE_HOST = ("<environment_context>", "<user_instructions>", "<turn_aborted>", "<user_shell_command>")
# The editor extension puts the open files first.
_EDITOR_CONTEXT, _REQUEST_HEADING = "#", "## My request for Codex:"
_REVIEWING = {"enteredreviewmode": True, "exitedreviewmode": False, "turnaborted": False}
_EXIT_CODE = re.compile(r'(?:^Exit code: |^Process exited with code |"metadata":\{"exit_code":)(-?\d+)', re.MULTILINE)
_UUID_7 = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7")
_REPLAY_GAP_SECONDS = 0.5
# The longest that Codex allows this hook.
_SESSION_END_SECONDS = 3


class Codex(CodingAgent):
    name, title, home_folder, folder_variable = "codex", "Codex", ".codex", "CODEX_HOME"
    hooks_name, servers_name, servers_key = "hooks.json", "config.toml", "mcp_servers"
    patterns = tuple(
        f"{folder}/**/rollout-*.jsonl{packed}"
        for folder in ("sessions", "archived_sessions")
        for packed in ("", ".zst")
    )

    def hook_entry(self, event: str, words: Sequence[str], windows: bool) -> Config:
        shorter = {"timeout": _SESSION_END_SECONDS} if event == "SessionEnd" else {}
        return super().hook_entry(event, words, windows) | shorter

    def plan_hooks(
        self, library: Library, connection: Connection, hooks: Mapping[str, Config], text: str
    ) -> list[Change]:
        if not (changes := super().plan_hooks(library, connection, hooks, text)):
            return []
        path = connection.folder / self.hooks_name
        moves = codex_trust.moves_made_by(partial(set_hooks, self.name, hooks), path)
        text = library.translate("Keep Codex's trust in your other hooks, and drop its trust in memtray's old ones.")
        move = partial(codex_trust.move_trust, path, moves)
        return changes + planned_edit(connection, connection.folder / self.servers_name, text, move)

    def hook_faults(self, connection: Connection) -> Iterator[UserError]:
        config = read_config(path := connection.folder / self.servers_name)
        records = codex_trust.own_records(config, connection.folder / self.hooks_name)
        for feature in ("hooks", "codex_hooks"):
            if config.get("features", {}).get(feature) is False:
                yield self.switched_off(path, f"features.{feature}")
        if not all(record.get("trusted_hash") and record.get("enabled", True) for record in records):
            yield UserError(
                "Codex has not been told to trust memtray's hooks, or has them switched off, so it is given no memory.",
                "Start Codex, and approve them under `/hooks`.",
            )

    def advice(self, library: Library, connection: Connection) -> list[str]:
        return [library.translate("Codex runs a hook only once you trust it: start Codex and approve memtray's hooks.")]

    def is_unattended(self, library: Library, event: HookEvent) -> bool:
        """Only the rollout's header tells: a hook's input is the same for a sub-agent and for OpenClaw's harness."""
        with suppress(OSError, ValueError), Path(event.transcript_path).open("rb") as file:
            header = (json_object(file.readline(limits.REQUEST_BYTES)) or {}).get("payload")
            if isinstance(header, dict) and _is_a_programs(header):
                return True
        return super().is_unattended(library, event)

    def read(self, intake: Intake, path: Path) -> None:
        titles = cache(partial(_titles, intake.connection.folder / "session_index.jsonl"))
        follow_lines(intake, path, partial(self._parse, intake.library, path.name.partition(".")[0], titles))

    def _parse(
        self, library: Library, file_name: str, titles: Callable[[], Row], row: Row, state: State
    ) -> list[Entry] | None:
        if "payload" not in row:
            return None
        payload, time = row["payload"], library.clock.parse(row["timestamp"])
        # A fork's file goes on with its parent's header.
        if row["type"] == "session_meta" and "session" not in state:
            state.update(_read_header(payload, time))
            enter_folder(library, state, payload.get("cwd"))
        _note_turn(payload, state)
        if state.get("sub_agent") or _is_replayed(payload, time, state) or state.get("imported"):
            return [Skipped()] if row["type"] == "event_msg" and _message(payload) else []
        thread = self.thread(state.get("session", file_name))
        if row["type"] == "compacted":
            return [Dropped(thread)]
        # `response_item` rows repeat the turns, with injected context.
        entries = list(_event(library, payload, thread, time, state)) if row["type"] == "event_msg" else []
        if any(isinstance(entry, Said) for entry in entries):
            branch, title = state.pop("branch", None), titles().get(state.get("session", ""))
            entries += tool_calls.labelled(library, thread, time, state, branch, title)
        return [*entries, *_work(payload, thread, time, state)]


def _is_a_programs(header: Row) -> bool:
    source = header.get("source")
    spawned = isinstance(source, dict) and "subagent" in source
    return spawned or header.get("thread_source") not in (None, "user") or header.get("originator") == "openclaw"


def _note_turn(payload: Row, state: State) -> None:
    """Keep track of turns that were copied from Claude Code, sent by `codex exec`, or written by `/review`."""
    kind = payload["item"]["type"] if payload.get("type") == "item_completed" else payload.get("type") or ""
    if kind == "task_started":
        state["imported"] = str(payload.get("turn_id")).startswith("external-import-")
        state["exec_turn"] = (payload.get("turn_attribution") or {}).get("turn_trigger") == "exec"
    state["reviewing"] = _REVIEWING.get(kind.replace("_", "").lower(), state.get("reviewing"))


def _read_header(header: Row, time: float) -> State:
    state = {"session": header["id"], "branch": (header.get("git") or {}).get("branch")}
    state |= {"sub_agent": _is_a_programs(header), "exec": header.get("source") == "exec"}
    if header.get("forked_from_id"):
        state |= {"forked": _minted(header["id"]) or time, "replayed_until": time}
    return state


def _is_replayed(payload: Row, time: float, state: State) -> bool:
    """A fork starts with its parent's rows, stamped anew in one burst. Turn ids, if given, tell when a turn began."""
    if "forked" not in state:
        return False
    if turn_began := _minted(payload.get("turn_id")):
        replayed: bool = turn_began < state["forked"]
    else:
        replayed = time <= state["replayed_until"] + _REPLAY_GAP_SECONDS
    state["replayed_until"] = max(time, state["replayed_until"])
    if not replayed:
        del state["forked"]
    return replayed


def _minted(uuid: str | None) -> float | None:
    found = _UUID_7.match(uuid or "")
    return int(found[1] + found[2], 16) / 1000 if found else None


def _event(library: Library, payload: Row, thread: str, time: float, state: State) -> Iterator[Entry]:
    if payload["type"] == "token_count" and (info := payload.get("info")):
        yield Fill(thread, info["last_token_usage"]["total_tokens"], info.get("model_context_window"))
    if not (message := _message(payload)):
        return
    role, text = message
    # Some versions write each message in both formats.
    previous, state["previous"] = state.get("previous"), [role, len(text), payload["type"] == "item_completed"]
    if previous == [role, len(text), payload["type"] != "item_completed"]:
        state["previous"] = None
    elif text.lstrip().startswith(_WRITTEN_BY_THE_HOST) or (role == "user" and state.get("reviewing")):
        yield Skipped()
    else:
        scripted = state.get("exec") or state.get("exec_turn") or None
        from_an_editor = role == "user" and text.lstrip().startswith(_EDITOR_CONTEXT)
        request = text.partition(_REQUEST_HEADING)[2].strip() if from_an_editor else ""
        said = Incoming(request or text, thread, role=role, time=time)
        yield entry_for(library, said, state, scripted)


def _work(payload: Row, thread: str, time: float, state: State) -> Iterator[Entry]:
    """Newer rollouts have an item for each finished command and patch. Older ones have only the calls and results."""
    match payload:
        case {"item": {"type": "CommandExecution", "status": "completed" | "failed"} as item}:
            intent = tool_calls.intent_of("shell", item)
            yield from tool_calls.finished(
                thread, time, state, intent, Outcome(True, item.get("exit_code"), item.get("aggregated_output"))
            )
        case {"item": {"type": "FileChange", "status": "completed", "changes": changes}}:
            yield from tool_calls.finished(thread, time, state, {"files": list(changes)}, Outcome(True))
        case {"type": "function_call" | "custom_tool_call", "call_id": id, "name": name}:
            arguments = json_object(payload["arguments"]) if "arguments" in payload else payload
            tool_calls.await_result(state, id, name, arguments or {})
        case {"type": "function_call_output" | "custom_tool_call_output", "call_id": id, "output": str(output)}:
            found = _EXIT_CODE.search(output.partition("\nOutput:")[0])
            exit_code = found and int(found[1])
            ok = exit_code == 0 or output.startswith(("Plan updated", "Success."))
            yield from tool_calls.finished(
                thread, time, state, tool_calls.awaited(state, id), Outcome(ok, exit_code, output)
            )


def _titles(index: Path) -> Row:
    """The name of each thread that has one. A later line renames it."""
    rows = filter(None, map(json_object, read_bytes(index).splitlines()))
    return {str(row.get("id")): row.get("thread_name") for row in rows}


def _message(payload: Row) -> tuple[Speaker, str] | None:
    item = payload["item"] if payload["type"] == "item_completed" else payload
    if not (role := _ROLES.get(item["type"])):
        return None
    if item is payload:
        return role, item["message"]
    return role, "\n\n".join(block["text"] for block in item["content"] if block["type"].lower() == "text")


HOST = Codex()
