"""A session's work, from transcripts that tests/e2e/hosts does not get from the real programs."""

import json
from itertools import count
from pathlib import Path

import pytest

from core.journal.work import Todo, progress_of
from tests.core.hosts.coding.test_readers import ENVELOPE, appender

KEY = "sk-ant-api03-" + "Zq7Lm2Xv9Rt4Bn8Kc3Wd6Hy1Fs5Gj0Pa" * 2
seconds = count()


def stamp():
    return "2026-03-10T00:{:02}:{:02}Z".format(*divmod(next(seconds), 60))


def claude_row(kind, content, **fields):
    row = {"type": kind, "uuid": (time := stamp()), "timestamp": time, "sessionId": "s1", "cwd": "/src/kiln"}
    return row | {"gitBranch": "glaze", "message": {"content": content}} | fields


def claude_call(name, arguments, output="fine", failed=False, **details):
    use = {"type": "tool_use", "id": (id := stamp()), "name": name, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}
    return claude_row("assistant", [use]), claude_row("user", [result], toolUseResult=details or output)


@pytest.fixture
def claude(call, environ):
    append = appender(call, environ, "claude-code", ".claude/projects/-src-kiln/s1.jsonl")
    append(claude_row("user", "Fix the glaze"))
    return append


@pytest.fixture
def progress(library):
    return lambda host="claude-code": progress_of(library, f"{host}:s1")


def stored(library):
    return "\n".join(
        str(tuple(row)) for table in ("sessions", "transcripts") for row in library.db.rows(f"SELECT * FROM {table}")
    )


def test_only_what_a_call_really_did_counts(claude, progress, library):
    todos = [{"content": "Fire it", "status": "in_progress"}, {"content": "Sell it", "status": "cancelled"}]
    claude(
        *claude_call("Write", {"file_path": "/src/kiln/src/glaze.py", "content": "OUTPUT"}),
        *claude_call("Write", {"file_path": "/tmp/scratch.py"}),
        *claude_call("Edit", {"file_path": "/src/kiln/missing.py"}, failed=True),
        *claude_call("TodoWrite", {"todos": todos}),
        *claude_call("TodoWrite", {"todos": "not a list"}),
        *claude_call("Bash", {"command": "pytest tests/test_glaze.py"}, "Exit code 1\nOUTPUT", failed=True),
        *claude_call("Bash", {"command": "mypy"}, "The user does not want to proceed", failed=True),
        *claude_call("Bash", {"command": "pytest", "run_in_background": True}),
        *claude_call("Bash", {"command": "pytest"}, interrupted=True),
    )
    work = progress()
    assert (work.branch, work.files, work.todos) == ("glaze", ["src/glaze.py"], [Todo("Fire it", "doing")])
    assert work.failing == ["pytest tests/test_glaze.py"] and "OUTPUT" not in stored(library)
    claude(*claude_call("Bash", {"command": "pytest"}))
    assert progress().failing == []


def test_a_call_waits_for_its_result_with_no_secret(claude, progress, library):
    use, result = claude_call("Bash", {"command": f"API_KEY={KEY} pytest"}, "Exit code 1", failed=True)
    claude(use)
    assert "] pytest" in stored(library) and KEY not in stored(library)
    claude(result)
    assert len(progress().failing) == 1 and stored(library).count("] pytest") == 1


def test_the_users_title_outranks_the_models(claude, progress):
    claude({"type": "ai-title", "aiTitle": "Glaze repair", "sessionId": "s1"})
    assert progress().title == "Glaze repair"
    claude({"type": "custom-title", "customTitle": "釉"}, {"type": "ai-title", "aiTitle": "Later"})
    assert progress().title == "釉"


def test_work_in_a_turn_that_openclaw_sent_is_not_the_owners(claude, progress):
    claude(
        claude_row("user", f"{ENVELOPE}Write this down", entrypoint="sdk-cli"),
        *claude_call("TodoWrite", {"todos": [{"content": "Pay Bob", "status": "pending"}]}),
    )
    assert progress().todos == []


def test_work_in_a_past_that_was_declined_is_not_kept(call, environ, progress, clock):
    (path := Path(environ["HOME"], ".claude/projects/p/s1.jsonl")).parent.mkdir(parents=True)
    call("connect", host="claude-code", read_only=True, past=False)
    rows = [
        *claude_call("Write", {"file_path": "old.py"}),
        claude_row("user", "Go on", timestamp="2026-03-11T00:00:00Z"),
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    call("check")
    assert (progress().branch, progress().files) == ("glaze", [])


def test_an_older_codex_has_only_calls_and_results(call, environ, progress):
    def row(kind, **payload):
        return {"timestamp": stamp(), "type": kind, "payload": payload}

    def ran(name, arguments, output):
        given = {"input": arguments} if isinstance(arguments, str) else {"arguments": json.dumps(arguments)}
        yield row("response_item", type="function_call", call_id="c", name=name, **given)
        yield row("response_item", type="function_call_output", call_id="c", output=output)

    append = appender(call, environ, "codex", ".codex/sessions/2026/rollout-1.jsonl")
    Path(environ["HOME"], ".codex/session_index.jsonl").write_text('{"id": "s1", "thread_name": "Glaze"}\n')
    append(
        row("session_meta", id="s1", cwd="/src/kiln", git={"branch": "glaze"}),
        row("event_msg", type="user_message", message="Fix the glaze"),
        *ran("apply_patch", "*** Begin Patch\n*** Update File: a.py\n", "Exit code: 0\nOutput:\nSuccess."),
        *ran("shell", {"command": ["bash", "-lc", "cargo test"]}, '{"output":"","metadata":{"exit_code":101}}'),
        *ran("exec_command", {"cmd": "npm test"}, "Process exited with code 1\nOutput:\n"),
        *ran("exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\nExit code: 1"),
    )
    work = progress("codex")
    assert (work.title, work.branch, work.files, work.failing) == (
        "Glaze",
        "glaze",
        ["a.py"],
        ["cargo test", "npm test"],
    )
