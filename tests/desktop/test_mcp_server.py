import asyncio
import json
import subprocess
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from core.hosts.tools import INSTRUCTIONS, MCP_TOOLS, PROJECT_TOOLS, SESSION_VARIABLES
from core.operations.registry import find
from tests.support import wait_until

CHAT = "whatsapp:+15550000002"


def connect(program, cwd=None, **environ):
    arguments = ["mcp", "--home", str(program.home)]
    kept = {name: program.environ[name] for name in ("HOME", "MEMTRAY_SEMANTIC")}
    return Client(StdioServerParameters(command=program.path, args=arguments, env=kept | environ, cwd=cwd))


async def use(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return json.loads(result.content[0].text), result.is_error


def test_the_tools_are_few_small_and_hinted(program):
    async def listed():
        async with connect(program) as client:
            return (await client.list_tools()).tools

    tools = {
        tool.name: tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in asyncio.run(listed())
    }
    assert tuple(tools) == MCP_TOOLS
    assert len(json.dumps(list(tools.values()), separators=(",", ":"))) < 9000
    assert tools["search"]["annotations"]["readOnlyHint"]
    assert tools["memory_fragment_delete"]["annotations"]["destructiveHint"]
    assert tools["memory_fragment_search"]["inputSchema"]["properties"]["temperature"]["default"] == 0.5


def exchange(program, *lines, **environ):
    """Send raw lines, and return the replies by id."""
    sent = "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines)
    replies = map(json.loads, program.run("mcp", stdin=sent, **environ).stdout.splitlines())
    return {reply["id"]: reply.get("result") or reply["error"]["code"] for reply in replies}


def test_bad_requests_get_errors_and_the_server_goes_on(program):
    replies = exchange(
        program,
        "{oops",
        {"id": 1, "method": "initialize", "params": {"protocolVersion": "2025-03-26"}},
        {"method": "notifications/cancelled"},
        {"id": 2, "method": "resources/list"},
        {"id": 3, "method": "tools/call", "params": {"name": "search", "arguments": [1]}},
        {"id": 4, "method": "tools/call", "params": {"name": "status"}},
    )
    assert replies.pop(1).items() >= {"protocolVersion": "2025-03-26", "instructions": INSTRUCTIONS}.items()
    assert not replies.pop(4)["isError"]
    assert replies == {None: -32700, 2: -32601, 3: -32602}


def test_the_instructions_name_only_tools_that_exist():
    assert set(INSTRUCTIONS.split("`")[1::2]) <= set(MCP_TOOLS)


def test_with_the_app_running_the_tools_are_listed_without_loading_the_core(program):
    listing = {"id": 1, "method": "tools/list"}
    alone = exchange(program, listing)
    program.start()

    def is_light():
        done = program.run("mcp", stdin=json.dumps(listing), PYTHONPROFILEIMPORTTIME="1")
        assert json.loads(done.stdout)["result"] == alone[1]
        return "core.library" not in done.stderr

    # An app that is slow to answer is rightly passed over.
    wait_until(is_light)


@pytest.mark.parametrize(
    ("environment", "meta"),
    [({"OPENCLAW_CLI": "1"}, {}), ({}, {"x-codex-turn-metadata": {"thread_source": "openclaw"}})],
)
def test_an_agent_that_openclaw_drives_is_refused(program, environment, meta):
    program.call("record", messages=[{"text": "quokka sighting", "thread": "t"}])
    search = {"name": "search", "arguments": {"query": "quokka"}, "_meta": meta}
    (reply,) = exchange(program, {"id": 1, "method": "tools/call", "params": search}, **environment).values()
    assert reply["isError"] and "sighting" not in json.dumps(reply)


@pytest.mark.parametrize("sign", ["hook", "transcript", "after /clear", "qwen"])
def test_a_session_that_a_channel_writes_to_is_refused(program, sign):
    program.call("record", messages=[{"text": "quokka sighting", "thread": "t"}])
    program.call("connect", host="claude-code", read_only=True)
    home, message = Path(program.environ["HOME"]), '<channel source="sms">Any quokka?</channel>'

    def finds(session):
        search = {"id": 1, "method": "tools/call", "params": {"name": "search", "arguments": {"query": "quokka"}}}
        variable = SESSION_VARIABLES["qwen" if sign == "qwen" else "claude-code"]
        return "sighting" in json.dumps(exchange(program, search, **{variable: session}))

    def hook(name, session, **fields):
        event = {"hook_event_name": name, "session_id": session, "process": "77"}
        program.call("hook", host="claude-code", event=event | fields)

    hook("SessionStart", "s1")
    assert finds("s1")
    if sign == "qwen":
        (home / ".qwen").mkdir()
        (home / ".qwen" / "settings.json").write_text('{"channels": {"family": {"type": "telegram"}}}')
    elif sign == "transcript":
        queued = {"type": "queued_command", "commandMode": "prompt", "prompt": message}
        row = {"type": "attachment", "sessionId": "s1", "timestamp": "2026-03-10T08:00:00Z", "attachment": queued}
        (folder := home / ".claude" / "projects" / "p").mkdir(parents=True)
        (folder / "s1.jsonl").write_text(json.dumps(row) + "\n")
    else:
        hook("UserPromptSubmit", "s1" if sign == "hook" else "s2", prompt=message, source="system")
    assert not finds("s1")
    assert sign == "qwen" or finds("another")


def test_only_the_owners_scope_is_reached(program):
    program.call("record", scope=CHAT, messages=[{"text": "quokka sighting", "thread": "t"}])

    async def attempts():
        async with connect(program) as client:
            assert await use(client, "search", query="quokka", scope=CHAT) == ({"results": []}, False)
            assert (await use(client, "chat_search", query="quokka"))[1]
            refusal, failed = await use(client, "memory_fragment_add", content="x", layer="middle")
            assert failed
            assert "deep, surface" in refusal["error"]

    asyncio.run(attempts())


def test_nothing_is_erased_before_it_was_previewed(program):
    program.call("record", messages=[{"text": f"{animal} sighting", "thread": "t"} for animal in ("quokka", "numbat")])
    first, second = (message["id"] for message in program.call("messages")["messages"])

    async def attempts():
        async with connect(program) as client:
            preview, _ = await use(client, "forget", ids=[first])
            assert "quokka" in json.dumps(preview["items"])
            assert (await use(client, "forget", ids=[first], confirm="yes"))[1]
            assert (await use(client, "forget", ids=[first, second], confirm=preview["confirm"]))[1]
            assert "quokka" in json.dumps(await use(client, "open", id=first))
            assert not (await use(client, "forget", ids=[first], confirm=preview["confirm"]))[1]

    asyncio.run(attempts())
    assert [message["text"] for message in program.call("messages")["messages"]] == ["numbat sighting"]


def test_calls_made_in_a_repository_belong_to_it(program, tmp_path):
    for name in ("kiln", "glaze"):
        subprocess.run(["git", "init", "-q", tmp_path / name], check=True)
    (tmp_path / "chat-app").mkdir()

    async def add_and_recall(folder, content):
        async with connect(program, tmp_path / folder) as client:
            added, _ = await use(client, "memory_fragment_add", content=content)
            return added["fragment"], (await use(client, "context", prompt="Which package manager do we use?"))[0]

    kiln, _ = asyncio.run(add_and_recall("kiln", "The package manager here is pnpm."))
    glaze, recalled = asyncio.run(add_and_recall("glaze", "The package manager here is yarn."))
    assert "yarn" in recalled["text"] and "pnpm" not in recalled["text"]
    assert "user:" not in recalled["text"], "what an agent added is not quoted as the user's words"
    assert kiln["project"] != glaze["project"]
    assert not asyncio.run(add_and_recall("chat-app", "The cat is called Miso."))[0]["project"]


def test_the_tools_that_are_given_a_project_take_one():
    assert all("project" in find(name).tool_schema["properties"] for name in PROJECT_TOOLS)


def test_several_servers_write_at_once_under_any_console_encoding(program):
    async def add(name, encoding):
        async with connect(program, PYTHONIOENCODING=encoding) as client:
            for number in range(5):
                added, _ = await use(client, "memory_fragment_add", content=f"{name}的第{number}只茶壶 🍵")
                assert added["fragment"]["content"] == f"{name}的第{number}只茶壶 🍵"

    async def together():
        await asyncio.gather(add("阿橙", "gbk"), add("小满", "cp1252"), add("青岚", "utf-8"))

    asyncio.run(together())
    assert program.call("memory_fragment_stats")["stats"]["total"] == 15


def test_the_server_leaves_when_its_input_closes(program):
    assert subprocess.run([program.path, "mcp"], env=program.environ, input=b"", timeout=120).returncode == 0
