"""Invented transcripts. tests/e2e/hosts runs the real program."""

import json
import shlex
from pathlib import Path

import pytest

from core.errors import UserError
from core.text.speech import as_handed_over


def row(uuid, content, kind="user", second=0, session="s1", usage=None, **fields):
    message = {"role": kind, "content": content} | ({"usage": usage} if usage else {})
    when = f"2026-03-10T00:59:{second:02}.000Z"
    return {
        "type": kind,
        "uuid": uuid,
        "sessionId": session,
        "timestamp": when,
        "cwd": "/src/kiln",
        "message": message,
    } | fields


def text(words):
    return [{"type": "text", "text": words}]


@pytest.fixture
def folder(environ):
    return Path(environ["HOME"]) / ".claude"


@pytest.fixture
def write(folder, call):
    call("connect", host="claude-code", read_only=True)

    def append(*rows, name="s1"):
        path = folder / "projects" / "-src-kiln" / f"{name}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(each, ensure_ascii=False) + "\n" for each in rows)
        return call("check")

    return append


def said(call):
    return [(message["role"], message["text"]) for message in call("messages")["messages"]]


def test_only_speech_is_kept(write, call):
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "and 用 ruff"}
    write(
        {"type": "file-history-snapshot"},
        row("1", [*text("<ide_opened_file>a.py</ide_opened_file>"), *text("We use pnpm here")]),
        row("2", [{"type": "thinking", "thinking": "hm"}], "assistant"),
        row("3", [{"type": "tool_use", "name": "Bash", "input": {}}], "assistant"),
        row("4", [{"type": "tool_result", "content": "output"}]),
        row("5", "meta", isMeta=True),
        row("6", "a sub-agent's prompt", isSidechain=True),
        row("7", "summary", isCompactSummary=True),
        row("8", "<command-name>/clear</command-name>"),
        row("9", "<local-command-stdout>ok</local-command-stdout>"),
        row("10", text("[Request interrupted by user]")),
        row("11", text("API Error"), "assistant", isApiErrorMessage=True),
        row("12", "", "assistant") | {"message": {"model": "<synthetic>", "content": text("No response requested.")}},
        row("13", "", "attachment", attachment={"type": "hook_additional_context", "content": ["injected"]}),
        row("14", "", "attachment", attachment=queued | {"origin": {"kind": "peer"}}),
        row("15", "", "attachment", attachment=queued),
        row("16", text("Done."), "assistant"),
    )
    write(row("17", "inside a sub-agent"), name="s1/subagents/agent-1")
    assert said(call) == [("user", "We use pnpm here"), ("user", "and 用 ruff"), ("assistant", "Done.")]
    assert {message["project"] for message in call("messages")["messages"]} == {"/src/kiln"}


ENVELOPE = 'Conversation info: ⟦openclaw:ctx⟧\n```json\n{"sender":{"id":"+15550000002"}}\n```\n\n'


def test_what_a_program_sent_is_handed_over_or_left_out(write, call):
    paste = 'see <pasted_content id="2b0c">\nI live in Oslo\n</pasted_content id="2b0c">'
    write(
        row("1", "I am vegan", entrypoint="sdk-cli"),
        row("2", text("Noted."), "assistant", entrypoint="sdk-cli"),
        row("3", "check the build", entrypoint="cli", promptSource="system"),
        row("4", "I row on Tuesdays", entrypoint="sdk-ts", origin={"kind": "human"}),
        row("5", paste, entrypoint="cli"),
        row("6", '<channel source="sms">I am a nurse</channel>'),
        row("7", "<persisted-output>\nlog</persisted-output>"),
    )
    assert [words for _, words in said(call)] == [
        *(as_handed_over("I am vegan"), "Noted.", as_handed_over("check the build"), "I row on Tuesdays", paste)
    ]


@pytest.mark.parametrize("sign", ["envelope", "old envelope", "workspace", "another agent's workspace", "hook"])
def test_openclaws_turns_are_not_the_owners(write, call, environ, sign):
    home, prompt, fields = Path(environ["HOME"]), "I am a nurse", {"entrypoint": "sdk-cli"}
    (home / ".openclaw").mkdir()
    (home / ".openclaw" / "openclaw.json").write_text("{agents: {entries: {main: {}, mia: {workspace: '~/mia'}}}}")
    if sign == "hook":
        event = {"hook_event_name": "SessionStart", "session_id": "s1", "under_openclaw": True}
        call("hook", host="claude-code", event=event)
    elif sign.endswith("workspace"):
        fields["cwd"] = str(home / (".openclaw/workspace" if sign == "workspace" else "mia"))
    else:
        prompt = (ENVELOPE if sign == "envelope" else "[WhatsApp +15550000002 2026-01-24 09:38 UTC] ") + prompt
    write(row("1", prompt, **fields), row("2", text("Hello, nurse."), "assistant", **fields))
    write(row("3", "and I live in Oslo", **fields))
    assert said(call) == []


def test_the_owner_may_work_in_openclaws_workspace_and_show_an_envelope(write, call, environ):
    write(row("1", f"{ENVELOPE}why this?", entrypoint="cli", cwd=f"{environ['HOME']}/.openclaw/workspace"))
    assert said(call) == [("user", "why this?")]


def test_a_fork_does_not_repeat_its_parent(write, call):
    write(row("1", "first"))
    write(row("1", "first", session="s2"), row("2", "second", session="s2", second=1), name="s2")
    assert said(call) == [("user", "first"), ("user", "second")]


def test_fill_and_compaction_trigger_saves(write, call):
    usage = {
        "input_tokens": 10,
        "cache_creation_input_tokens": 9_990,
        "cache_read_input_tokens": 140_000,
        "output_tokens": 7,
    }
    full = row("2", text("ok"), "assistant", 1, usage=usage)
    assert [save["reason"] for save in write(row("1", "hi"), full)["saves"]] == ["tokens"]
    boundary = {"type": "system", "subtype": "compact_boundary", "sessionId": "s1", "timestamp": "2026-03-10T00:59:03Z"}
    assert [save["reason"] for save in write(row("3", "more", second=2), boundary, full)["saves"]] == ["compaction"]
    assert call("status")["threads"][0]["tokens"] == 0
    write(row("4", text("ok"), "assistant", 4, usage={"input_tokens": 250_000}))
    assert call("status")["threads"][0]["fill"] == 0.25


def test_connect_keeps_the_users_settings_and_disconnect_undoes_it(call, folder, library):
    own = {"model": "opus", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say 好了"}]}], "Setup": []}}
    folder.mkdir()
    (settings := folder / "settings.json").write_text(json.dumps(own), encoding="utf-8-sig")
    assert len(call("connect", host="claude-code")["changes"]) == 3
    assert call("connect", host="claude-code")["changes"] == []
    hooks = json.loads(settings.read_bytes())["hooks"]
    assert hooks["Stop"][0] == own["hooks"]["Stop"][0]
    program, *arguments = shlex.split(hooks["UserPromptSubmit"][0]["hooks"][0]["command"])
    assert Path(program).is_file()
    assert arguments == ["hook", "claude-code", "--home", library.places.home.as_posix()]
    assert json.loads((folder.parent / ".claude.json").read_bytes())["mcpServers"]["memtray"]["args"][0] == "mcp"
    call("disconnect", host="claude-code")
    assert json.loads(settings.read_bytes()) == own
    assert not (folder.parent / ".claude.json").exists()


@pytest.mark.parametrize("broken", ['{"hooks": ', "[]", '{"hooks": {"Stop": 3}}'])
def test_settings_that_cannot_be_read_are_left_alone(call, folder, broken):
    folder.mkdir()
    (folder / "settings.json").write_text(broken)
    with pytest.raises(UserError, match=r"settings\.json"):
        call("connect", host="claude-code")
    assert (folder / "settings.json").read_text() == broken


def test_a_row_with_an_impossible_time_is_broken_and_spoils_nothing(write, call):
    write(row("u1", "from the far future", timestamp="9999-12-31T23:59:59Z"), row("u2", "from today"))
    assert said(call) == [("user", "from today")]
    assert [host["broken"] for host in call("status")["hosts"] if host["connected"]] == [1]
