"""Connecting any host that is not OpenClaw."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from core.errors import UserError
from core.hosts.coding.hook_settings import is_own
from core.hosts.host import hosts
from tests.support import cache_folder

SERVER_FILES = {
    "claude-code": ".claude.json",
    "gemini": ".gemini/settings.json",
    "qwen": ".qwen/settings.json",
    "cursor": ".cursor/mcp.json",
}
AWKWARD = ["/opt/Jo O'Brien’s $HOME `x` (1)/memtray", "hook", "codex", "--home", "/d/记忆 & 'more'"]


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


@pytest.mark.parametrize(
    ("name", "shell"), [("codex", "bash"), ("codex", "pwsh"), ("claude-code", "bash"), ("claude-code", None)]
)
def test_a_hook_runs_whatever_its_paths_hold(tmp_path, environ, name, shell):
    """On Windows, Claude Code's hook runs with no shell, and the others' in PowerShell."""
    program = tmp_path / AWKWARD[0].lstrip("/")
    program.parent.mkdir(parents=True)
    program.write_text('#!/bin/sh\nprintf "%s\\n" "$@"; cat')
    program.chmod(0o755)
    arguments = ["hook", name, *AWKWARD[3:]]
    hook = hosts()[name].hook_entry("Stop", [str(program), *arguments], windows=shell != "bash")
    assert is_own(hook, name)
    command = [hook["command"], *hook.get("args", ())]
    if shell == "bash":
        command = ["bash", "-c", *command]
    elif shell:
        if not (found := shutil.which(shell, path=cache_folder() / "powershell" / "bin") or shutil.which(shell)):
            pytest.skip("needs PowerShell")
        command = [found, "-NoProfile", "-NonInteractive", "-Command", *command]
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    quiet |= {
        "DOTNET_ROOT": str(cache_folder() / "powershell/lib/dotnet"),
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    }
    done = subprocess.run(command, input="{}", env=environ | quiet, capture_output=True, encoding="utf-8")
    assert done.stdout.splitlines() == [*arguments, "{}"], done.stderr
