"""The stdio MCP server: the owner's agent tools, as the registry declares them.

It speaks JSON-RPC itself, as the official SDK takes a second to import and Codex waits no longer for a server's tools.
"""

import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, BinaryIO

from core import __version__, limits
from core.errors import UserError, not_available
from core.hosts.tools import INSTRUCTIONS, MCP_TOOLS, PROJECT_TOOLS, SESSION_VARIABLES, operation_of
from core.scopes import OWNER
from desktop import resident
from desktop.client import Client, is_under_openclaw

Message = dict[str, Any]
# The newest first. They do not differ in what a server of tools needs.
_PROTOCOLS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
_PARSE_ERROR, _INVALID_REQUEST, _UNKNOWN_METHOD, _INVALID_PARAMS, _INTERNAL_ERROR = (
    -32700,
    -32600,
    -32601,
    -32602,
    -32603,
)
_LISTING_SECONDS = 0.5


def serve(client: Client) -> None:
    """Serve until standard input closes, and every request has its answer."""
    writing = threading.Lock()

    def handle(line: bytes) -> None:
        if reply := _reply(client, line):
            with writing:
                sys.stdout.buffer.write(json.dumps({"jsonrpc": "2.0"} | reply).encode() + b"\n")
                sys.stdout.buffer.flush()

    with _take_standard_input() as requests, ThreadPoolExecutor(4) as workers:
        for line in filter(bytes.strip, requests):
            workers.submit(handle, line)


def _take_standard_input() -> BinaryIO:
    """On Windows, a library that is being loaded looks at standard input, and would wait for our read of it to end."""
    requests = os.fdopen(os.dup(0), "rb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return requests


def _reply(client: Client, line: bytes) -> Message | None:
    """Return the response to one line; a notification gets none."""
    if len(line) > limits.REQUEST_BYTES:
        return _error(None, _INVALID_REQUEST, "The request is too large.")
    try:
        request = json.loads(line)
    except (ValueError, RecursionError) as error:
        return _error(None, _PARSE_ERROR, str(error))
    if not isinstance(request, dict):
        return _error(None, _INVALID_REQUEST, "A request is one JSON object.")
    if "id" not in request or "method" not in request:
        return None
    id, params = request["id"], request.get("params") or {}
    if not isinstance(params, dict) or not isinstance(params.get("arguments") or {}, dict):
        return _error(id, _INVALID_PARAMS, "Parameters and arguments are JSON objects.")
    try:
        result = _result(client, request["method"], params)
    except Exception as error:
        return _error(id, _INTERNAL_ERROR, str(error))
    return _error(id, _UNKNOWN_METHOD, "Method not found") if result is None else {"id": id, "result": result}


def _error(id: object, code: int, message: str) -> Message:
    return {"id": id, "error": {"code": code, "message": message}}


def _result(client: Client, method: object, params: Message) -> Message | None:
    offered = not _may_be_a_strangers(client, params)
    match method:
        case "initialize":
            asked = params.get("protocolVersion")
            return {
                "protocolVersion": asked if asked in _PROTOCOLS else _PROTOCOLS[0],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "memtray", "version": __version__},
                "instructions": INSTRUCTIONS if offered else "",
            }
        case "ping":
            return {}
        case "tools/list":
            return _list_tools(client) if offered else {"tools": []}
        case "tools/call":
            return _call_tool(client, str(params.get("name")), params.get("arguments"), offered)
    return None


def _may_be_a_strangers(client: Client, params: Message) -> bool:
    """Whether OpenClaw drives the agent. Codex passes on no environment, but says with each call whose thread it is."""
    turn = (params.get("_meta") or {}).get("x-codex-turn-metadata")
    return is_under_openclaw(client.environ) or (isinstance(turn, dict) and turn.get("thread_source") == "openclaw")


def _list_tools(client: Client) -> Message:
    try:
        return resident.post(client.home, "mcp_tools", {}, timeout=_LISTING_SECONDS)
    except (resident.NotRunningError, UserError):
        from core.operations.agent_tools import describe_mcp_tools

        return {"tools": describe_mcp_tools()}


def _call_tool(client: Client, name: str, arguments: Message | None, offered: bool) -> Message:
    try:
        if not offered or name not in MCP_TOOLS:
            raise not_available(name)
        for host, variable in SESSION_VARIABLES.items():
            if session := client.environ.get(variable):
                client.call("mcp_admit", {"host": host, "session": session})
        result, failed = client.call(operation_of(name), _in_project(client, name, arguments or {}), OWNER), False
    except UserError as error:
        result, failed = error.describe(client.translate), True
    text = json.dumps(result, ensure_ascii=False, separators=(",", ":"))
    return {"content": [{"type": "text", "text": text}], "isError": failed}


def _in_project(client: Client, tool: str, arguments: Message) -> Message:
    if tool not in PROJECT_TOOLS or arguments.get("project"):
        return arguments
    try:
        folder = str(Path.cwd())
    except OSError:
        return arguments
    return arguments | client.call("mcp_project", {"folder": folder})
