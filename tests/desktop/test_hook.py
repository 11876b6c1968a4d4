import json
import os
import socket
import subprocess
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

import pytest

from tests.support import wait_until

FACT = "Remember that the staging database is called 青岚 and runs PostgreSQL."


def hook(program, name, session="new", environ=None, **fields):
    event = {"hook_event_name": name, "session_id": session, "cwd": "/src/kiln"} | fields
    printed = program.run(
        "hook", "claude-code", "--home", program.home, stdin=json.dumps(event), MEMTRAY_HOME="", **environ or {}
    ).stdout
    if not printed:
        return ""
    (output,) = json.loads(printed).values()
    assert output.pop("hookEventName") == name
    (text,) = output.values()
    return text


def write_transcript(environ, session, text, cwd="/src/kiln"):
    path = Path(environ["HOME"]) / ".claude" / "projects" / "p" / f"{session}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    row = {"type": "user", "uuid": session, "sessionId": session, "cwd": cwd, "message": {"content": text}}
    path.write_text(json.dumps(row | {"timestamp": datetime.now(UTC).isoformat()}) + "\n")
    return str(path)


def answer(call, name, session="new", **fields):
    return call(
        "hook", host="claude-code", event={"hook_event_name": name, "session_id": session, "cwd": "/src/kiln"} | fields
    )["text"]


@pytest.fixture
def connected(call, clock):
    clock.set(datetime.now(UTC).isoformat())
    call("connect", host="claude-code", read_only=True)


def test_a_fact_is_saved_before_compaction_and_comes_back(connected, call, environ):
    question = "which staging database do we run?"
    transcript = write_transcript(environ, "old", FACT)
    assert answer(call, "UserPromptSubmit", "old", prompt=question, transcript_path=transcript) == ""
    answer(call, "PreCompact", "old", transcript_path=transcript)
    assert call("events", kinds=["saved"])["events"][0]["reason"] == "compaction"
    assert "青岚" in answer(call, "UserPromptSubmit", "old", prompt=question)
    assert "青岚" in answer(call, "SessionStart", source="startup")
    assert answer(call, "SessionStart", cwd="/src/other") == answer(call, "SessionStart", agent_id="a") == ""


def test_a_turn_that_no_person_typed_gets_no_memory(connected, call, environ):
    write_transcript(environ, "old", FACT)
    call("save")
    question = "which staging database do we run?"
    for source in ("system", "loop_wakeup", "schedule_wakeup", "a_new_kind"):
        assert answer(call, "UserPromptSubmit", prompt=question, source=source) == ""
    assert answer(call, "UserPromptSubmit", "shared", prompt=f'<channel source="sms">{question}</channel>') == ""
    assert answer(call, "UserPromptSubmit", "shared", prompt=question, source="user") == ""
    answer(call, "Stop", wake_ups=[question])
    assert answer(call, "UserPromptSubmit", prompt=question) == ""
    assert answer(call, "SessionStart", source="fork") == ""
    assert "青岚" in answer(call, "UserPromptSubmit", prompt=question, source="user")
    assert "青岚" in answer(call, "UserPromptSubmit", "another", prompt=question, source="sdk")


def test_the_window_that_a_hook_reports_is_used(connected, call, environ):
    transcript = write_transcript(environ, "new", "hello")
    answer(call, "Stop", transcript_path=transcript, window=1_000_000)
    usage = {"content": "hi", "usage": {"input_tokens": 180_000}}
    row = {"type": "assistant", "uuid": "2", "sessionId": "new", "timestamp": datetime.now(UTC).isoformat()}
    with Path(transcript).open("a") as file:
        print(json.dumps(row | {"message": usage}), file=file)
    assert call("check")["saves"] == []
    assert call("status")["threads"][0]["fill"] == 0.18


def test_the_current_project_ranks_first(connected, call, environ):
    write_transcript(environ, "a", "Remember that the package manager here is pnpm.", "/src/kiln")
    write_transcript(environ, "b", "Remember that the package manager here is yarn.", "/src/glaze")
    call("save")
    for folder, tool in (("/src/kiln", "pnpm"), ("/src/glaze", "yarn")):
        lines = answer(call, "UserPromptSubmit", tool, prompt="which package manager?", cwd=folder).splitlines()
        assert tool in next(line for line in lines if line.startswith("- "))


def test_injected_context_is_never_captured_again(connected, call, environ):
    write_transcript(environ, "old", FACT)
    call("save")
    write_transcript(environ, "new", answer(call, "SessionStart") + "\nhello")
    call("check")
    assert [message["text"] for message in call("messages")["messages"]] == [FACT, "hello"]


def test_the_program_prints_what_the_host_expects(program):
    program.start().api("record", messages=[{"text": FACT, "thread": "t", "project": "/src/kiln"}])
    program.api("save")
    program.api("search", query="青岚")
    # On a busy machine a hook may rightly give up.
    wait_until(lambda: "青岚" in hook(program, "SessionStart"))
    assert hook(program, "Stop") == ""
    after_a_paste = "lorem ipsum\n" * 100_000 + "\nWhich staging database do we run?"
    wait_until(lambda: "青岚" in hook(program, "UserPromptSubmit", uuid4().hex, prompt=after_a_paste))
    question = {"prompt": "which staging database do we run?"}
    for name, fields in (("SessionStart", {}), ("UserPromptSubmit", question)):
        assert hook(program, name, "claws", {"OPENCLAW_CLI": "1"}, **fields) == ""
        assert hook(program, name, "cursors", cursor_version="2.0", **fields) == ""


@pytest.mark.parametrize("stdin", ["", "{", "[]", '{"hook_event_name": 3}'])
def test_bad_input_exits_0_and_prints_nothing(program, stdin):
    assert program.run("hook", "codex", stdin=stdin).stdout == ""


def test_a_running_app_is_reached_without_slow_imports(program):
    program.start().run("connect", "claude-code", "--read-only", "--yes")
    program.api("memory_fragment_add", content="The heron nests by the weir")
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Where is the heron?"})
    done = program.run("hook", "claude-code", "--home", program.home, stdin=event, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "by the weir" in done.stdout
    assert "desktop.link" in imported
    assert imported.isdisjoint({"core", "desktop.client", "socket"})


def test_a_hung_app_does_not_hold_the_hook(program):
    with socket.create_server(("127.0.0.1", 0)) as never_answers:
        program.home.mkdir()
        (program.home / "app.json").write_text(
            json.dumps({"port": never_answers.getsockname()[1], "token": "t", "pid": os.getpid()})
        )
        assert hook(program, "UserPromptSubmit", prompt="anything") == ""


def test_input_that_never_ends_does_not_hold_the_hook(program):
    with subprocess.Popen([program.path, "hook", "codex"], env=program.environ, stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0
