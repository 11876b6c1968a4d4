"""A loopback model server with OpenAI's two interfaces, Anthropic's and Google's. Usage: mock_model.py PORT FOLDER

The end of the newest user text steers it: SAY:word, TOKENS:number, LONG, or CALL:tool followed by JSON arguments.
PLAY:name takes the turn's steps from the list in FOLDER/name.json: tool calls, as [name, arguments], then the reply.
"""

import json
import os
import re
import sys
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FOLDER = Path(sys.argv[2])
RECALLED = re.compile("(?s)(?:<|&lt;)memtray-context.*/memtray-context")
SECTIONS = ("Decisions", "Open TODOs", "Constraints/Rules", "Pending user asks", "Exact identifiers")


def text_of(content):
    return content if isinstance(content, str) else " ".join(part.get("text", "") for part in content or ())


def answer(messages, tools):
    """Return the reply's text or a tool call's name and arguments, and the prompt's size to report.

    Each message is a role and a text; the role of a tool call or its result is `tool`.
    """
    replies = [index for index, (role, _) in enumerate(messages) if role == "assistant"]
    turn = messages[max(replies, default=-1) + 1 :]
    # Recalled messages hold steering words too.
    said = " ".join(RECALLED.sub("", text) for r, text in turn if r == "user")
    tokens = int(found[1]) if (found := re.search(r"TOKENS:(\d+)", said)) else 10_000 + 100 * len(messages)
    if not tools:
        return "\n".join(f"## {section}\nNone." for section in SECTIONS), tokens
    if found := re.search(r"PLAY:(\w+)", said):
        step = json.loads((FOLDER / f"{found[1]}.json").read_text())[sum(role == "tool" for role, _ in turn) // 2]
        return step if isinstance(step, str) else tuple(step), tokens
    if (found := re.search(r"CALL:(\w+) (\{.*\})", said)) and not any(role == "tool" for role, _ in turn):
        name, arguments = found[1], json.loads(found[2])
        hidden = name not in tools and "tool_call" in tools
        return ("tool_call", {"id": name, "args": arguments}) if hidden else (name, arguments), tokens
    if found := re.search(r"SAY:(\w+)", said):
        return found[1], tokens
    # Each reply is new, or the duplicate rule would hold it back.
    return "这是一段很长的回答。" * 200 if "LONG" in said else f"mock {uuid.uuid4().int}", tokens


def chat_completions(request):
    messages = [("tool" if m.get("tool_calls") else m["role"], text_of(m.get("content"))) for m in request["messages"]]
    reply, tokens = answer(messages, [tool["function"]["name"] for tool in request.get("tools", [])])
    delta = {"content": reply}
    if isinstance(reply, tuple):
        function = {"name": reply[0], "arguments": json.dumps(reply[1])}
        delta = {"tool_calls": [{"index": 0, "id": f"call_{len(messages)}", "type": "function", "function": function}]}
    usage = {"prompt_tokens": tokens, "completion_tokens": 50, "prompt_tokens_details": {"cached_tokens": 4000}}
    for chunk in (
        {"choices": [{"index": 0, "delta": {"role": "assistant"} | delta}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop" if "content" in delta else "tool_calls"}]},
        {"choices": [], "usage": usage | {"total_tokens": tokens + 50}},
    ):
        yield {"id": "c1", "object": "chat.completion.chunk", "model": request["model"]} | chunk
    yield "[DONE]"


def responses(request):
    messages = [
        (item.get("role", "tool"), text_of(item.get("content")))
        for item in request["input"]
        if "role" in item or "call_id" in item
    ]
    reply, tokens = answer(messages, ["any"])
    id = uuid.uuid4().hex
    item = {"type": "message", "role": "assistant", "id": id, "content": [{"type": "output_text", "text": reply}]}
    if isinstance(reply, tuple):
        namespace, _, name = reply[0].rpartition("__")
        item = {"type": "function_call", "call_id": id, "name": name, "arguments": json.dumps(reply[1])}
        item |= {"namespace": namespace} if namespace else {}
        if isinstance(reply[1], str):
            item = {"type": "custom_tool_call", "call_id": id, "name": name, "input": reply[1]}
    usage = {"input_tokens": tokens, "output_tokens": 50, "total_tokens": tokens + 50}
    yield {"type": "response.created", "response": {"id": id}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": id, "usage": usage}}


def anthropic(request):
    messages = [
        ("tool" if '"type": "tool_' in json.dumps(each["content"]) else each["role"], text_of(each["content"]))
        for each in request["messages"]
    ]
    reply, tokens = answer(messages, [tool["name"] for tool in request.get("tools", [])])
    id, stop = uuid.uuid4().hex, "end_turn"
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    if isinstance(reply, tuple):
        block, stop = {"type": "tool_use", "id": f"toolu_{id}", "name": reply[0], "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply[1])}
    message = {"id": f"msg_{id}", "type": "message", "role": "assistant", "model": request["model"], "content": []}
    yield {"type": "message_start", "message": message | {"usage": {"input_tokens": tokens, "output_tokens": 1}}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 50}}
    yield {"type": "message_stop"}


def google(request):
    messages = [
        (
            "tool" if '{"function' in json.dumps(each["parts"]) else each["role"].replace("model", "assistant"),
            text_of(each["parts"]),
        )
        for each in request["contents"]
    ]
    reply, tokens = answer(messages, request.get("tools"))
    part = {"functionCall": {"name": reply[0], "args": reply[1]}} if isinstance(reply, tuple) else {"text": reply}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": tokens, "candidatesTokenCount": 50, "totalTokenCount": tokens + 50}
    yield {"candidates": [candidate], "usageMetadata": usage}


INTERFACES = {
    "/chat/completions": chat_completions,
    "/responses": responses,
    "/messages": anthropic,
    ":streamGenerateContent": google,
    ":generateContent": google,
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, path = self.rfile.read(int(self.headers["content-length"])), self.path.partition("?")[0]
        if not (interface := next((each for end, each in INTERFACES.items() if path.endswith(end)), None)):
            self.send_error(404)
            return
        request = json.loads(body)
        with (FOLDER / "model.jsonl").open("ab", buffering=0) as log:
            log.write(json.dumps(request, ensure_ascii=False).encode() + b"\n")
        self.send_response(200)
        is_whole = path.endswith(":generateContent")
        self.send_header("content-type", "application/json" if is_whole else "text/event-stream")
        self.end_headers()
        if is_whole:
            self.wfile.write(json.dumps(next(interface(request))).encode())
            return
        for event in interface(request):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode())


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
(FOLDER / "model.pid").write_text(f"{os.getpid()}\n")
server.serve_forever()
