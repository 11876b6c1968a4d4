"""Invented rollouts. tests/e2e/hosts runs the real program."""

import json
import tomllib
from datetime import UTC, datetime
from pathlib import Path

import pytest
import zstandard

from core.text.speech import as_handed_over

START = datetime(2026, 3, 10, 0, 59, tzinfo=UTC).timestamp()


def row(kind, at=0.0, **payload):
    return {"timestamp": datetime.fromtimestamp(START + at, UTC).isoformat(), "type": kind, "payload": payload}


def event(kind, at=0.0, **payload):
    return row("event_msg", at, type=kind, **payload)


def item(kind, words, at=0.0, block="text", **payload):
    return event(
        "item_completed", at, item={"type": kind, "id": "i", "content": [{"type": block, "text": words}]}, **payload
    )


def uuid7(at):
    digits = f"{int((START + at) * 1000):012x}"
    return f"{digits[:8]}-{digits[8:]}-7000-8000-000000000000"


def header(at=0.0, **fields):
    return row("session_meta", at, id=uuid7(at), cwd="/src/kiln", **fields)


@pytest.fixture
def folder(environ):
    return Path(environ["HOME"]) / ".codex"


@pytest.fixture
def write(folder, call):
    call("connect", host="codex", read_only=True)

    def create(*rows, name="sessions/2026/03/10/rollout-a.jsonl"):
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = "".join(json.dumps(each) + "\n" for each in rows).encode()
        path.write_bytes(zstandard.compress(data) if name.endswith(".zst") else data)
        return call("check")

    return create


def said(call):
    return [message["text"] for message in call("messages")["messages"]]


def test_both_formats_give_speech_alone(write, call):
    write(
        header(),
        row("response_item", type="message", role="user", content=[{"type": "input_text", "text": "legacy"}]),
        event("user_message", 1, message="# Context from my IDE setup:\n## My request for Codex:\nlegacy"),
        event("agent_message", 2, message="旧格式"),
        item("UserMessage", "new", 3),
        event("item_completed", 4, item={"type": "CommandExecution", "stdout": "output"}),
        item("AgentMessage", "新格式", 5, "Text"),
        event("agent_message", 5, message="新格式"),
    )
    assert said(call) == ["legacy", "旧格式", "new", "新格式"]


def test_a_scripted_run_is_handed_over(write, call):
    piped = "sum up\n\n<stdin>\n</stdin>\n## My request for Codex:\nI am vegan\n</stdin>"
    write(header(source="exec"), item("UserMessage", piped, 1), item("AgentMessage", "Done.", 2))
    assert said(call) == [as_handed_over(piped), "Done."]


def test_imported_turns_and_the_prompt_of_a_review_are_skipped(write, call):
    write(
        header(),
        event("task_started", 1, turn_id="external-import-turn-1"),
        event("user_message", 1, message="from Claude Code"),
        event("agent_message", 1, message="[external_agent_tool_result]"),
        event("task_started", 2, turn_id=uuid7(2)),
        event("item_completed", 3, item={"type": "EnteredReviewMode"}),
        item("UserMessage", "Review the current changes", 4),
        event("item_completed", 5, item={"type": "ExitedReviewMode"}),
        item("AgentMessage", "No findings.", 6),
        item("UserMessage", "good", 7),
    )
    assert said(call) == ["No findings.", "good"]


def test_a_packed_archive_is_not_read_twice(write, call):
    rows = header(), event("user_message", 1, message="once")
    write(*rows)
    write(*rows, event("user_message", 2, message="more"), name="archived_sessions/rollout-a.jsonl.zst")
    assert said(call) == ["once", "more"]


@pytest.mark.parametrize(
    "mark", [{"source": {"subagent": "review"}}, {"thread_source": "subagent"}, {"originator": "openclaw"}]
)
def test_sub_agents_and_openclaws_threads_are_skipped(write, call, mark):
    write(header(**mark), header(-9), event("user_message", 1, message="delegated"))
    assert said(call) == []
    assert call("status")["problems"] == []


def test_a_forks_replay_ends_with_its_burst(write, call):
    replay = header(0.01), event("user_message", 0.02, message="old"), event("agent_message", 0.03, message="old")
    write(header(forked_from_id="p"), *replay, event("user_message", 5, message="new"))
    assert said(call) == ["new"]


def test_a_forks_replay_ends_with_its_own_first_turn(write, call):
    old, new = item("UserMessage", "old", 3, turn_id=uuid7(-60)), item("UserMessage", "new", 3.1, turn_id=uuid7(3))
    write(header(forked_from_id="p"), old, new)
    assert said(call) == ["new"]


def test_fill_is_the_last_calls_and_compaction_saves(write):
    info = {
        "last_token_usage": {"total_tokens": 10},
        "total_token_usage": {"total_tokens": 900},
        "model_context_window": 100,
    }
    rows = [
        header(),
        event("user_message", 1, message="a"),
        event("token_count", 2, info=None),
        event("token_count", 2, info=info),
    ]
    assert write(*rows)["saves"] == []
    rows.append(event("token_count", 3, info=info | {"last_token_usage": {"total_tokens": 75}}))
    assert write(*rows)["saves"][0]["reason"] == "tokens"
    assert (
        write(*rows, event("user_message", 4, message="b"), row("compacted", 5))["saves"][0]["reason"] == "compaction"
    )


def test_disconnect_gives_back_the_config_as_it_was(call, folder):
    folder.mkdir()
    own = b'# mine\r\nmodel = "m"\r\n\r\n[mcp_servers.other]\r\ncommand = "x"\r\n'
    (config := folder / "config.toml").write_bytes(own)
    assert "trust" in call("connect", host="codex")["advice"][0]
    assert set(tomllib.loads(config.read_text())["mcp_servers"]) == {"other", "memtray"}
    assert "UserPromptSubmit" in json.loads((folder / "hooks.json").read_text())["hooks"]
    call("disconnect", host="codex")
    assert config.read_bytes().strip() == own.strip()
    assert not (folder / "hooks.json").exists()


def test_trust_follows_the_users_hooks_when_memtrays_are_removed(call, folder):
    def trust(*positions):
        records = (f'[hooks.state."{hooks}:{position}"]\ntrusted_hash = "{name}"\n' for position, name in positions)
        return "".join(records)

    def findings():
        return " ".join(finding["error"] for finding in call("doctor")["findings"])

    call("connect", host="codex")
    hooks, config = folder / "hooks.json", folder / "config.toml"
    settings = json.loads(hooks.read_text())
    settings["hooks"]["Stop"].append({"hooks": [{"command": "later"}]})
    settings["hooks"]["PreCompact"][0]["hooks"].append({"command": "beside"})
    hooks.write_text(json.dumps(settings))
    assert "trust" in findings()

    events = ("session_start", "user_prompt_submit", "stop", "pre_compact", "session_end")
    users = (("stop:1:0", "later"), ("pre_compact:0:1", "beside"))
    config.write_text(config.read_text() + trust(*((f"{event}:0:0", "ours") for event in events), *users))
    assert findings() == "" and call("connect", host="codex")["changes"] == []
    config.write_text(f"features.hooks = false\n{config.read_text()}")
    assert "features.hooks" in findings()

    call("disconnect", host="codex")
    kept = tomllib.loads(trust(("stop:0:0", "later"), ("pre_compact:0:0", "beside")))
    assert tomllib.loads(config.read_text()) == kept | {"features": {"hooks": False}}
