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
    hooks = json.loads((rig.home / ".codex" / "hooks.json").read_text())
    hooks["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": "true"}]})
    rig.write(".codex/hooks.json", hooks)
    assert "trust" in findings(rig)[0]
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

    rig.memtray("disconnect", "codex", "--yes")
    assert json.loads(rig.run(*codex("editor", "/hooks"))) == [["true", "trusted"]]


def remembers_and_forgets_on_disconnecting(rig, host, command, stored=str):
    """`stored` gives what is kept of a prompt that is sent with `command`."""
    rig.memtray("connect", host, "--yes")
    rig.start_memtray()
    rig.run(*command, FACT)
    rig.wait(lambda: prompts(rig))
    assert rig.wait(lambda: rig.texts()[1:])[0].startswith("mock")
    rig.call("memory_fragment_add", content="My boat is called Heron.")

    def recalls():
        requests = rig.ask(*command, "What is my boat called?")
        return "Heron" in requests and "lasting memory" in requests

    rig.wait(recalls)
    assert set(prompts(rig)) == {stored(FACT), stored("What is my boat called?")}
    (status,) = (each for each in rig.memtray("hosts")["hosts"] if each["name"] == host)
    assert status["last_hook"] and not status["broken"] and findings(rig) == []
    assert any(thread["tokens"] for thread in rig.call("status")["threads"])

    rig.memtray("disconnect", host, "--yes")
    assert "Heron" not in rig.ask(*command, "What is my boat called?")


def test_gemini_cli(rig):
    settings = {
        "model": {"name": "gemini-2.5-flash"},
        "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    rig.write(".gemini/settings.json", text := f"// mine\n{json.dumps(settings, indent=4)}\n")
    command = ("env", "GEMINI_API_KEY=mock", f"GOOGLE_GEMINI_BASE_URL={MODEL}", "gemini", "-p")
    remembers_and_forgets_on_disconnecting(rig, "gemini", command)
    assert (rig.home / ".gemini" / "settings.json").read_text() == text


def test_qwen_code(rig):
    settings = {
        "model": {"name": "m1"},
        "security": {"auth": {"selectedType": "openai"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False},
        # Its own memory would carry the facts over too.
        "memory": {"enableManagedAutoMemory": False},
    }
    rig.write(".qwen/settings.json", settings)
    command = ("env", "OPENAI_API_KEY=mock", f"OPENAI_BASE_URL={MODEL}/v1", "qwen", "-p")
    remembers_and_forgets_on_disconnecting(rig, "qwen", command)


def test_opencode(rig):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{MODEL}/v1", "apiKey": "mock"}}
    provider["models"] = {"m1": {"limit": {"context": 123_000, "output": 4096}}}
    rig.write(
        ".config/opencode/opencode.json", {"autoupdate": False, "model": "mock/m1", "provider": {"mock": provider}}
    )
    command = ("env", "OPENCODE_DISABLE_MODELS_FETCH=1", "opencode", "run")
    remembers_and_forgets_on_disconnecting(rig, "opencode", command, lambda prompt: as_handed_over(f'"{prompt}"'))
