"""Invented transcripts of Gemini CLI, Qwen Code and OpenCode. tests/e2e/hosts runs the real programs."""

import hashlib
import json
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from core.text.speech import as_handed_over

WHEN, MILLISECONDS = "2026-03-10T00:59:00Z", 1773104340000
SET = {"$set": {"lastUpdated": WHEN}}
ENVELOPE = 'Conversation info: ⟦openclaw:ctx⟧\n```json\n{"sender":{"id":"+15550000002"}}\n```\n\n'
ids = count()


def said(call):
    return [message["text"] for message in call("messages")["messages"]]


def appender(call, environ, host, name):
    call("connect", host=host, read_only=True)
    (path := Path(environ["HOME"]) / name).parent.mkdir(parents=True)

    def append(*rows):
        with path.open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
        return [save["reason"] for save in call("check")["saves"]]

    return append


@pytest.fixture
def gemini(call, environ):
    append = appender(call, environ, "gemini", ".gemini/tmp/kiln/chats/session-1.jsonl")
    Path(environ["HOME"], ".gemini/tmp/kiln/.project_root").write_text("/src/kiln")
    typed = [{"message": text} for text in ("We use pnpm", "see @./a.txt", "one", "two")]
    Path(environ["HOME"], ".gemini/tmp/kiln/logs.json").write_text(json.dumps(typed))
    append({"sessionId": "s1", "kind": "main"})
    return append


def recorded(kind, *texts, **fields):
    content = [{"text": text} for text in texts]
    return {"id": str(next(ids)), "timestamp": WHEN, "type": kind, "content": content} | fields


def test_gemini_gives_speech_alone(gemini, call):
    injected = "<hook_context>&lt;memtray-context&gt;old&lt;/memtray-context&gt;</hook_context>"
    reply = recorded("gemini", content="好的", tokens={"input": 524_288})
    messages = [
        recorded("user", "<session_context>files</session_context>"),
        recorded("user", f"{injected}\n\nWe use pnpm", injected),
        reply,
        reply | {"toolCalls": [{"result": "output"}]},
        recorded("user", content=[{"functionResponse": {"response": "output"}}]),
        recorded("info", content="Update available"),
        recorded("user", "see @a.txt", "\n--- Content from referenced files ---", "I live in Oslo"),
        recorded("user", f"{ENVELOPE}I am a nurse"),
        recorded("gemini", content="Hello, nurse"),
    ]
    gemini(*(row for message in messages for row in (message, SET)))
    assert said(call) == ["We use pnpm", "好的", "see @a.txt"]
    assert call("messages")["messages"][0]["project"] == "/src/kiln" and call("status")["threads"][0]["fill"] == 0.5


def test_geminis_compression_saves_and_is_not_speech(gemini, call):
    gemini(recorded("user", "one"), SET)
    assert gemini(recorded("user", "The user is a vegan who…")) == []
    copies = recorded("gemini", "Got it."), recorded("user", "one")
    assert gemini(*copies, {"$patch": {"removeIds": ["0"]}}, SET, recorded("user", "two"), SET) == ["compaction"]
    assert said(call) == ["one", "two"]


@pytest.fixture
def qwen(call, environ):
    append = appender(call, environ, "qwen", ".qwen/projects/-src-kiln/chats/s1.jsonl")
    Path(environ["HOME"], ".qwen/projects/-src-kiln/chats/s1.runtime.json").touch()
    return append


def record(kind, *texts, **fields):
    message = {"parts": [{"text": text} if isinstance(text, str) else text for text in texts]}
    return {"uuid": str(next(ids)), "sessionId": "s1", "timestamp": WHEN, "type": kind, "message": message} | fields


def test_qwen_gives_speech_alone_and_saves_on_compression(qwen, call):
    qwen(
        record("user", "We use pnpm", "<qwen:user-prompt-submit-context>\nold\n</qwen:user-prompt-submit-context>"),
        record("assistant", {"text": "hm", "thought": True}, "好的", usageMetadata={"promptTokenCount": 9}),
        record("tool_result", {"functionResponse": {}}),
        record("user", "check the build", subtype="cron", provenance="system"),
        record(
            "user", "[mid-turn] and ruff", subtype="mid_turn_user_message", systemPayload={"displayText": "and ruff"}
        ),
    )
    assert said(call) == ["We use pnpm", "好的", "and ruff"] and call("status")["threads"][0]["tokens"] == 9
    assert qwen(record("system", subtype="chat_compression")) == ["compaction"]


def test_a_prompt_that_was_not_typed_in_the_terminal_is_handed_over(gemini, qwen, call, environ):
    gemini(recorded("user", "I am a nurse\n\none"), SET)
    Path(environ["HOME"], ".qwen/projects/-src-kiln/chats/s1.runtime.json").unlink()
    (log := Path(environ["HOME"], ".qwen/tmp", hashlib.sha256(b"/src/kiln").hexdigest(), "logs.json")).parent.mkdir(
        parents=True
    )
    log.write_text('[{"message": "typed"}]')
    qwen(record("user", "I am a vet", cwd="/src/kiln"), record("user", "typed", cwd="/src/kiln"))
    assert said(call) == [as_handed_over("I am a nurse\n\none"), as_handed_over("I am a vet"), "typed"]


@pytest.mark.parametrize("sign", ["source", "route"])
def test_qwens_chat_channels_are_not_the_owner(qwen, call, environ, sign):
    if sign == "source":
        qwen(record("system", subtype="session_source", systemPayload={"sourceType": "channel"}))
    else:
        (routes := Path(environ["HOME"], ".qwen/channels/sessions.json")).parent.mkdir()
        routes.write_text(json.dumps({"family:7": {"sessionId": "s1"}}))
    qwen(record("user", "I am a nurse"), record("assistant", "Hello, nurse"))
    assert said(call) == []


def test_qwen_is_given_memory_only_with_a_submitted_prompt(qwen, call):
    def answer(name, **fields):
        return call("hook", host="qwen", event={"hook_event_name": name, "session_id": "s1"} | fields)["text"]

    call.say("Remember that my salary is 91000 crowns.", thread="earlier")
    call("save")
    assert answer("SessionStart") == answer("UserPromptSubmit", prompt="What is my salary?") == ""
    assert "91000" in answer("UserPromptSubmit", submitted_prompt="What is my salary?")


@pytest.fixture
def opencode(call, environ):
    call("connect", host="opencode", read_only=True)
    (path := Path(environ["HOME"], ".local/share/opencode/opencode.db")).parent.mkdir(parents=True)
    with closing(sqlite3.connect(path, isolation_level=None)) as link:
        link.executescript(
            """PRAGMA journal_mode = WAL;
            CREATE TABLE session (id PRIMARY KEY, parent_id, directory, permission, time_created, title);
            CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
            CREATE TABLE part (id PRIMARY KEY, message_id, data);"""
        )

        def write(number, role, *parts, session="s1", parent=None, permission=None, done=True, **fields):
            id, created = f"{session}-{number:03}", MILLISECONDS + number
            time = {"created": created} | ({"completed": created} if done and role == "assistant" else {})
            link.execute("REPLACE INTO session VALUES (?, ?, '/src/kiln', ?, 0, 'Kiln')", (session, parent, permission))
            message = json.dumps({"role": role, "time": time} | fields)
            link.execute("REPLACE INTO message VALUES (?, ?, ?, ?, ?)", (id, session, created, next(ids), message))
            for index, part in enumerate(parts):
                data = json.dumps({"type": "text"} | ({"text": part} if isinstance(part, str) else part))
                link.execute("REPLACE INTO part VALUES (?, ?, ?)", (f"{id}-{index}", id, data))
            return [save["reason"] for save in call("check")["saves"]]

        yield write


def test_opencode_gives_whole_speech_alone(opencode, call):
    opencode(1, "user", "We use pnpm", {"text": "injected", "synthetic": True}, summary={"diffs": []})
    opencode(2, "assistant", {"type": "reasoning", "text": "hm"}, "好", done=False)
    assert said(call) == ["We use pnpm"]
    opencode(2, "assistant", {"type": "reasoning", "text": "hm"}, "好的", tokens={"input": 5, "cache": {"read": 4}})
    opencode(3, "user", "delegated", session="s2", parent="s1")
    opencode(4, "assistant", "found it", session="s2", parent="s1")
    opencode(1, "user", "We use pnpm", session="fork")
    opencode(2, "assistant", "好的", session="fork")
    assert said(call) == ["We use pnpm", "好的"] and call("status")["threads"][0]["tokens"] == 9
    assert opencode(5, "assistant", "## Summary", summary=True) == ["compaction"]
    assert len(said(call)) == 2


def test_opencodes_scripted_runs_are_handed_over(opencode, call):
    scripted = '[{"permission":"question","pattern":"*","action":"deny"}]'
    opencode(1, "user", "I am vegan", permission=scripted)
    opencode(2, "assistant", "Noted.", permission=scripted)
    assert said(call) == [as_handed_over("I am vegan"), "Noted."]


def test_a_database_of_another_form_is_reported(call, environ):
    (path := Path(environ["HOME"], ".local/share/opencode/opencode.db")).parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as link:
        link.execute("CREATE TABLE turns (text)")
    assert "unsupported" in call("connect", host="opencode", read_only=True)["problem"]["error"]
