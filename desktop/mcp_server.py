"""The stdio MCP server: the owner's agent tools, as the registry declares them."""

import asyncio
import json
from typing import Any

from mcp import types
from mcp.server import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from core import __version__
from core.errors import UserError, not_available
from core.hosts.tools import FRAGMENT_AND_SYNONYM_TOOLS
from core.operations import registry
from core.scopes import OWNER
from desktop.client import Client

# Every schema takes room in every prompt, so this is less than an agent may call.
TOOLS = ("search", "context", "save", "status", "hot_add", *FRAGMENT_AND_SYNONYM_TOOLS)


def serve(client: Client) -> None:
    """Serve until standard input closes."""

    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool(registry.find(name)) for name in TOOLS])

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            if params.name not in TOOLS:
                raise not_available(params.name)
            result, failed = await asyncio.to_thread(client.call, params.name, params.arguments, OWNER), False
        except UserError as error:
            result, failed = error.describe(client.translate), True
        text = json.dumps(result, ensure_ascii=False, separators=(",", ":"))
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    async def run() -> None:
        server = Server("memtray", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    try:
        asyncio.run(run())
    finally:
        client.close()


def _tool(operation: registry.Operation) -> types.Tool:
    hints = {"read_only_hint": True} if operation.reads_only else {"destructive_hint": operation.destroys}
    return types.Tool(
        name=operation.name,
        description=operation.summary,
        input_schema=operation.tool_schema,
        annotations=types.ToolAnnotations.model_validate(hints),
    )
