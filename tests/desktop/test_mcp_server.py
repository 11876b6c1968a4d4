import asyncio
import json
import subprocess

from mcp import Client, StdioServerParameters

from desktop.mcp_server import TOOLS

CHAT = "whatsapp:+15550000002"


def connect(program, **environ):
    arguments = ["mcp", "--home", str(program.home)]
    kept = {name: program.environ[name] for name in ("HOME", "MEMTRAY_SEMANTIC")}
    return Client(StdioServerParameters(command=program.path, args=arguments, env=kept | environ))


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
    assert tuple(tools) == TOOLS
    assert len(json.dumps(list(tools.values()))) < 6000
    assert tools["search"]["annotations"]["readOnlyHint"]
    assert tools["memory_fragment_delete"]["annotations"]["destructiveHint"]
    assert tools["memory_fragment_search"]["inputSchema"]["properties"]["temperature"]["default"] == 0.5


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
