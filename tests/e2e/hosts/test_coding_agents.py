"""memtray with the real coding agents. On a busy machine a hook may rightly give up, so recall is waited for."""

import json
import sys

import pytest

from core.text.speech import as_handed_over
from tests.e2e.hosts.running import MODEL, SCRIPT

FACT, QUESTION = "Remember that my salary is 91000 crowns.", "What is my salary?"
CODEX = f"""\
model = "gpt-5.5"
sandbox_mode = "danger-full-access"
tools.update_plan.enabled = true
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features = {{ plugins = false, apps = false }}

[model_providers.mock]
name = "mock"
base_url = "{MODEL}/v1"
wire_api = "responses"
"""

IN_A_TERMINAL = "import os, pty, sys; os.environ['TERM'] = 'xterm'; pty.spawn(sys.argv[1:])"

pytestmark = pytest.mark.timeout(900)


def codex(client, *steps):
    return sys.executable, SCRIPT.with_name("drive_codex.py"), client, *steps


def prompts(rig):
    rig.call("check")
    return [message["text"] for message in rig.call("messages", limit=1000)["messages"] if message["role"] == "user"]


def findings(rig):
    return [finding["error"] for finding in rig.memtray("doctor")["findings"] if finding["host"] != "openclaw"]


def hands_over(rig, command, calls):
    """`calls` gives the host's own tool calls that write a file, run a command and list a to-do."""

    def in_folder(name):
        return "env", "-C", rig.home / name, f"PWD={rig.home / name}", *command

    for name, step in (("kiln", "Round the cone temperatures"), ("shop", "Refund the Okafor order")):
        rig.write(f"{name}/tests/test_{name}.py", "raise SystemExit('TOOL' + 'OUTPUT: 1 failed')")
        # Through a pipe, only the output tells that it failed.
        check = f"python3 tests/test_{name}.py{' 2>&1 | tail -3' * (name == 'shop')}"
        rig.run("git", "init", "-q", "-b", f"mend-{name}", name)
        work = calls(str(rig.home / name / f"{name}_table.py"), check, step)
        rig.run(*in_folder(name), f"Mend the {name}'s totals. {rig.play(name, *work, 'I have stopped for today.')}")

    def opening():
        requests = rig.ask(*in_folder("kiln"), "Good morning")
        return "tests/test_kiln.py" in requests and requests

    requests = rig.wait(opening)
    assert "Round the cone temperatures" in requests and "kiln_table.py" in requests
    assert not any(word in requests for word in ("Okafor", "test_shop", "shop_table", "shop's", "TOOLOUTPUT"))
    other = rig.call("handoff", project=str(rig.home / "shop"))["text"]
    assert "mend-shop" in other and "still failing): `python3 tests/test_shop.py`" in other
    assert not any(b"TOOLOUTPUT" in file.read_bytes() for file in (rig.folder / "memtray").glob("*.db*"))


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
    hands_over(
        rig,
        ("env", "CLAUDE_CODE_ENABLE_TODO_TOOLS=1", "claude", "--allowedTools=Write,Bash(python3:*),Bash(tail:*)", "-p"),
        lambda file, check, step: [
            ["Write", {"file_path": file, "content": "x = 1"}],
            ["Bash", {"command": check}],
            ["TaskCreate", {"subject": step, "description": "Next"}],
        ],
    )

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

    hands_over(
        rig,
        codex("editor"),
        lambda file, check, step: [
            ["apply_patch", f"*** Begin Patch\n*** Add File: {file}\n+x = 1\n*** End Patch\n"],
            ["exec_command", {"cmd": check}],
            ["update_plan", {"plan": [{"step": step, "status": "pending"}]}],
        ],
    )
    # Stop in Codex, go on in Claude Code; and the server that Codex starts in a project belongs to it.
    rig.memtray("connect", "claude-code", "--no-past", "--yes")
    rig.wait(lambda: "Okafor" in rig.ask("env", "-C", "shop", "claude", "-p", "Where did we leave off?"))
    write = 'CALL:mcp__memtray__handoff_write {"text": "Ask the bank"}'
    rig.run("env", "-C", "shop", "codex", "exec", write)
    assert "Ask the bank" in rig.call("handoff", project=str(rig.home / "shop"))["text"]

    # With `homeScope: "user"`, OpenClaw's harness runs a stranger's turn with the user's hooks and MCP servers.
    search = 'CALL:mcp__memtray__search {"query": "salary"}'
    for marker in ("OPENCLAW_CLI=1", "OPENCLAW_CLI="):
        assert "91000" not in rig.ask("env", marker, *codex("openclaw", f"{QUESTION} I keep bees.", search))
    assert "bees" not in "".join(prompts(rig))

    rig.memtray("disconnect", "codex", "--yes")
    assert json.loads(rig.run(*codex("editor", "/hooks"))) == [["true", "trusted"]]


def remembers(rig, host, command, calls, quoted=str):
    """`command` takes a prompt as its last argument, and sends it `quoted`."""
    rig.memtray("connect", host, "--yes")
    rig.start_memtray()
    rig.call("memory_fragment_add", content="My boat is called Heron.")
    question = "What is my boat called?"

    def recalls():
        requests = rig.ask(*command, question)
        return "Heron" in requests and "lasting memory" in requests

    rig.wait(recalls)
    assert set(prompts(rig)) == {as_handed_over(quoted(question))} and rig.texts()[1].startswith("mock")
    hands_over(rig, command, calls)
    (status,) = (each for each in rig.memtray("hosts")["hosts"] if each["name"] == host)
    assert status["last_hook"] and not status["broken"] and findings(rig) == []


def types_in_a_terminal(rig, *command):
    rig.start("terminal", "in", "python3", "-c", IN_A_TERMINAL, *command, "-i", FACT)
    rig.wait(lambda: FACT in prompts(rig))
    rig.stop("terminal")


def forgets_on_disconnecting(rig, host, command):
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
    gemini = ("env", "GEMINI_API_KEY=mock", f"GOOGLE_GEMINI_BASE_URL={MODEL}", "gemini", "--yolo")
    remembers(
        rig,
        "gemini",
        (*gemini, "-p"),
        lambda file, check, step: [
            ["write_file", {"file_path": file, "content": "x = 1"}],
            ["run_shell_command", {"command": check}],
            ["write_todos", {"todos": [{"description": step, "status": "pending"}]}],
        ],
    )
    types_in_a_terminal(rig, *gemini)
    forgets_on_disconnecting(rig, "gemini", (*gemini, "-p"))
    assert (rig.home / ".gemini" / "settings.json").read_text() == text


def test_qwen_code(rig):
    settings = {
        "model": {"name": "m1"},
        "security": {"auth": {"selectedType": "openai"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False},
        "tools": {"todoWrite": {"enabled": True}},
        # Its own memory would carry the facts over too.
        "memory": {"enableManagedAutoMemory": False},
    }
    rig.write(".qwen/settings.json", settings)
    qwen = ("env", "OPENAI_API_KEY=mock", f"OPENAI_BASE_URL={MODEL}/v1", "qwen", "--yolo")
    remembers(
        rig,
        "qwen",
        (*qwen, "-p"),
        lambda file, check, step: [
            ["write_file", {"file_path": file, "content": "x = 1"}],
            ["run_shell_command", {"command": check}],
            ["todo_write", {"todos": [{"id": "1", "content": step, "status": "pending"}]}],
        ],
    )
    types_in_a_terminal(rig, *qwen)
    forgets_on_disconnecting(rig, "qwen", (*qwen, "-p"))


def test_opencode(rig):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{MODEL}/v1", "apiKey": "mock"}}
    provider["models"] = {"m1": {"limit": {"context": 123_000, "output": 4096}}}
    rig.write(
        ".config/opencode/opencode.json", {"autoupdate": False, "model": "mock/m1", "provider": {"mock": provider}}
    )
    # memtray's plugin imports no library. Trying to fetch one with no network can stall OpenCode for a minute.
    (rig.home / ".config" / "opencode" / "node_modules").mkdir()
    library = {"dependencies": {"@opencode-ai/plugin": "*"}}
    rig.write(".config/opencode/package-lock.json", {"packages": {"": library}})
    command = ("env", "OPENCODE_DISABLE_MODELS_FETCH=1", "opencode", "run")
    remembers(
        rig,
        "opencode",
        command,
        lambda file, check, step: [
            ["write", {"filePath": file, "content": "x = 1"}],
            ["bash", {"command": check}],
            ["todowrite", {"todos": [{"content": step, "status": "pending", "priority": "high"}]}],
        ],
        quoted=lambda prompt: f'"{prompt}"',
    )
    assert any(thread["window"] == 123_000 and thread["tokens"] for thread in rig.call("status")["threads"])
    forgets_on_disconnecting(rig, "opencode", command)
