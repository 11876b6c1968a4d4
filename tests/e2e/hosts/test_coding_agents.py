"""memtray with the real coding agents. On a busy machine a hook may rightly give up, so recall is waited for."""

import json
import sys

import pytest

from core.text.speech import as_handed_over
from tests.e2e.hosts.running import MODEL, SCRIPT

FACT, QUESTION = "Remember that my salary is 91000 crowns.", "What is my salary?"
CODEX = f"""\
model = "m1"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features = {{ plugins = false, apps = false }}

[model_providers.mock]
name = "mock"
base_url = "{MODEL}/v1"
wire_api = "responses"
"""

pytestmark = pytest.mark.timeout(900)


def codex(client, *steps):
    return sys.executable, SCRIPT.with_name("drive_codex.py"), client, *steps


def prompts(rig):
    rig.call("check")
    return [message["text"] for message in rig.call("messages", limit=1000)["messages"] if message["role"] == "user"]


def findings(rig):
    return [finding["error"] for finding in rig.memtray("doctor")["findings"] if finding["host"] != "openclaw"]


def test_claude_code(rig):
    rig.set_up_claude()
    rig.memtray("connect", "claude-code", "--yes")
    rig.start_memtray()
    typed = {"type": "user", "message": {"role": "user", "content": FACT}, "origin": {"kind": "human"}}
    streaming = ("claude", "-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json")
    rig.run(*streaming, stdin=json.dumps(typed) + "\n")
    rig.run("claude", "-p", "Sum this up", stdin="I am a nurse. TOKENS:180000")
    assert prompts(rig) == [FACT, as_handed_over("Sum this up\nI am a nurse. TOKENS:180000")]

    rig.wait(lambda: "91000" in rig.ask("claude", "-p", QUESTION))
    search = 'CALL:mcp__memtray__search {"query": "nurse"}'
    rig.wait(lambda: r"\"results\":[{" in rig.ask("claude", "-p", search, "--allowedTools", "mcp__memtray__search"))
    assert findings(rig) == []

    rig.memtray("disconnect", "claude-code", "--yes")
    assert "91000" not in rig.ask("claude", "-p", QUESTION)


def test_codex(rig):
    rig.write(".codex/config.toml", CODEX)
    rig.memtray("connect", "codex", "--yes")
    rig.start_memtray()
    rig.run(*codex("editor", "/trust"))
    rig.run(*codex("editor", FACT, "/review"))
    rig.run("codex", "exec", "--skip-git-repo-check", "Sum this up", stdin="I am a nurse.")
    rig.set_up_claude()
    rig.run("claude", "-p", "Said to Claude Code")
    rig.run(*codex("editor", "/import"))
    assert any("Said to Claude" in path.read_text() for path in rig.home.glob(".codex/sessions/**/*.jsonl"))
    assert prompts(rig) == [FACT, as_handed_over("Sum this up\n\n<stdin>\nI am a nurse.\n</stdin>")]

    rig.wait(lambda: "91000" in rig.ask(*codex("editor", QUESTION)))
    add = 'CALL:mcp__memtray__memory_fragment_add {"content": "The kiln is gas-fired"}'
    rig.wait(lambda: r"\"fragment\":" in rig.ask("codex", "exec", "--skip-git-repo-check", add))
    assert findings(rig) == []

    # With `homeScope: "user"`, OpenClaw's harness runs a stranger's turn with the user's hooks and MCP servers.
    search = 'CALL:mcp__memtray__search {"query": "salary"}'
    for marker in ("OPENCLAW_CLI=1", "OPENCLAW_CLI="):
        assert "91000" not in rig.ask("env", marker, *codex("openclaw", f"{QUESTION} I keep bees.", search))
    assert "bees" not in "".join(prompts(rig))
