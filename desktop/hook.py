"""What a coding agent runs at each hook. It always exits 0, and in time: memory must never block a prompt."""

import json
import os
import sys
import threading

from desktop.link import NotRunningError, exchange, is_under_openclaw

# As in `link`, `typing` takes too long to import.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# Leaves room for the interpreter's start inside two seconds. Work that is cut off is picked up by the next check.
_SECONDS = 1.5
_FIELDS = (
    "hook_event_name",
    "session_id",
    "transcript_path",
    "cwd",
    "prompt",
    "submitted_prompt",
    "source",
    "agent_id",
)
_CHARACTERS_FROM_EACH_END = 8000


def run_hook(host: str, home: str | None) -> "NoReturn":
    answers: list[bytes] = []
    worker = threading.Thread(target=_answer, args=(host, home, answers), daemon=True)
    worker.start()
    worker.join(_SECONDS)
    try:
        sys.stdout.buffer.write(b"".join(answers))
        sys.stdout.buffer.flush()
    finally:
        # A normal exit would wait for a worker that is stuck reading its input.
        os._exit(0)


def _answer(host: str, home: str | None, answers: list[bytes]) -> None:
    try:
        payload = json.loads(sys.stdin.buffer.read())
        event = _event(payload)
        # Cursor runs the hooks that it finds in Claude Code's settings. OpenClaw's threads need noting only once.
        if "cursor_version" in payload or (event["under_openclaw"] and event["hook_event_name"] != "SessionStart"):
            return
        # An app that is older than this hook would answer for OpenClaw too.
        if (text := _call(home, {"host": host, "event": event})["text"]) and not event["under_openclaw"]:
            # Codex rejects any other key.
            output = {"hookEventName": event["hook_event_name"], "additionalContext": text}
            answers.append(json.dumps({"hookSpecificOutput": output}).encode())
    except Exception as error:
        print(f"memtray: {error}", file=sys.stderr, flush=True)


def _call(home: str | None, arguments: dict[str, object]) -> "dict[str, Any]":
    """Hosts name the home, so a running app is reached without loading the client."""
    if home:
        try:
            agreed, answer = exchange(f"{home}/app.json", "/api/hook", arguments, {}, None)
        except NotRunningError:
            pass
        else:
            if not agreed:
                raise RuntimeError(answer["error"])
            return answer
    from desktop.client import Client

    return Client({**os.environ, "MEMTRAY_SEMANTIC": "0"}).at(home).call("hook", arguments)


def _event(payload: "dict[str, Any]") -> "dict[str, Any]":
    event: dict[str, Any] = {name: _ends(str(payload[name])) for name in _FIELDS if payload.get(name)}
    if window := payload.get("context_limit") or (payload.get("context_window") or {}).get("context_window_size"):
        event["window"] = window
    if entry_point := os.environ.get("CLAUDE_CODE_ENTRYPOINT"):
        event["scripted"] = entry_point.startswith("sdk")
    event["wake_ups"] = [str(cron.get("prompt")) for cron in payload.get("session_crons") or ()]
    return event | {"under_openclaw": is_under_openclaw(os.environ), "process": os.environ.get("CLAUDE_PID", "")}


def _ends(text: str) -> str:
    """A question may come before a long paste, or after it."""
    kept = _CHARACTERS_FROM_EACH_END
    return text if len(text) <= 2 * kept else f"{text[:kept]}\n{text[-kept:]}"
