"""Connecting any host that is not OpenClaw."""

import json
from pathlib import Path

import pytest

from core.errors import UserError
from core.hosts.host import hosts

SERVER_FILES = {
    "claude-code": ".claude.json",
    "gemini": ".gemini/settings.json",
    "qwen": ".qwen/settings.json",
    "cursor": ".cursor/mcp.json",
}


@pytest.fixture
def home(environ):
    return Path(environ["HOME"])


def files(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def findings(call):
    return " ".join(finding["error"] for finding in call("doctor")["findings"])


@pytest.mark.parametrize("name", [name for name in hosts() if name != "openclaw"])
def test_connecting_is_previewed_repeatable_watched_and_undone(call, home, environ, name):
    hosts()[name].locate(environ).mkdir(parents=True)
    assert call("connect", host=name, preview=True)["changes"] and files(home) == {}
    call("connect", host=name)
    installed = files(home)
    assert installed and call("connect", host=name)["changes"] == [] and "not as" not in findings(call)
    for path in installed:
        path.unlink()
        assert str(path) in findings(call)
        call("connect", host=name)
        assert files(home) == installed
    call("disconnect", host=name)
    assert files(home) == {} and findings(call) == ""


@pytest.mark.parametrize(("name", "file"), SERVER_FILES.items())
@pytest.mark.parametrize("made", ["before connecting", "after connecting"])
def test_a_server_entry_that_the_user_made_is_left_alone(call, home, name, file, made):
    own = {"mcpServers": {"memtray": {"command": "memtray", "args": ["mcp"], "env": {"MEMTRAY_SEMANTIC": "0"}}}}
    if made == "after connecting":
        call("connect", host=name)
    path = write(home / file, own)
    for operation in ("connect", "disconnect"):
        call(operation, host=name)
        assert json.loads(path.read_text())["mcpServers"] == own["mcpServers"]


def test_a_connection_of_the_first_release_is_undone(call, home, library):
    call("connect", host="claude-code")
    library.db.run("UPDATE hosts SET details = json_remove(details, '$.servers')")
    call("disconnect", host="claude-code")
    assert files(home) == {}


@pytest.mark.parametrize("read_only_before", [False, True])
def test_a_connection_that_fails_midway_leaves_nothing(call, home, read_only_before):
    settings = write(home / ".claude" / "settings.json", {"model": "opus"})
    if read_only_before:
        call("connect", host="claude-code", read_only=True)
    # This reads as a missing file, and cannot be written.
    (home / ".claude.json").symlink_to("/proc/no/such/file")
    with pytest.raises(UserError):
        call("connect", host="claude-code")
    assert files(home) == {settings: b'{"model": "opus"}'} and findings(call) == ""
    (status,) = (host for host in call("hosts")["hosts"] if host["name"] == "claude-code")
    assert status["connected"] == status["read_only"] == read_only_before


@pytest.mark.parametrize(
    ("name", "file", "switch"),
    [
        ("claude-code", ".claude/settings.json", {"disableAllHooks": True}),
        ("qwen", ".qwen/settings.json", {"disableAllHooks": True}),
        ("gemini", ".gemini/settings.json", {"hooksConfig": {"enabled": False}}),
        ("gemini", ".gemini/settings.json", {"hooksConfig": {"disabled": ["/bin/memtray hook gemini"]}}),
    ],
)
def test_hooks_that_are_switched_off_are_named(call, home, name, file, switch):
    write(home / file, switch)
    (advice,) = call("connect", host=name)["advice"]
    assert next(iter(switch)) in advice and next(iter(switch)) in findings(call)


def test_qwen_code_with_chat_channels_gets_no_server(call, home):
    call("connect", host="qwen")
    path = home / ".qwen" / "settings.json"
    write(path, json.loads(path.read_text()) | {"channels": {"family": {"type": "telegram"}}})
    assert "not as" in findings(call)
    call("connect", host="qwen")
    assert set(json.loads(path.read_text())) == {"hooks", "channels"} and findings(call) == ""


def test_a_host_that_only_gets_tools_cannot_be_followed(call):
    with pytest.raises(UserError, match="cannot read Cursor's conversations"):
        call("connect", host="cursor", read_only=True)


def test_the_setup_is_not_in_order_while_capture_is_paused(call):
    call("pause")
    assert "paused" in findings(call)
    call("pause", paused=False)
    assert findings(call) == ""
