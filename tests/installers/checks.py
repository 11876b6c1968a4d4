"""What every installed bundle must be able to do."""

import json
import subprocess

from tests.support import ROOT

PAGES = ("/", "/search?query=tea", "/fragments", "/hot", "/chats", "/activity", "/settings", "/welcome")


def built(pattern):
    found = sorted((ROOT / "dist").glob(pattern), key=lambda path: path.stat().st_mtime)
    assert found, f"There is no dist/{pattern}: run packaging/build first"
    return found[-1]


def check_search_by_meaning(program):
    said = ["我对花生过敏。", "周五和供应商开会，重跑build后再喝茶", "My dog is called Biscuit."]
    assert program.call("record", messages=[{"text": text, "thread": "main"} for text in said])["recorded"] == 3
    assert program.call("save")["fragments"]
    assert program.call("status")["semantic"] == "ready"
    assert "供应商" in program.call("search", query="供应商")["results"][0]["text"]
    # No word in common, so only the encoder can find it.
    assert "Biscuit" in program.call("search", query="我的小狗叫什么名字？")["results"][0]["text"]


def check_pages(program):
    for page in PAGES:
        status, body, _ = program.request("GET", page, headers={"Authorization": f"Bearer {program.info['token']}"})
        assert status == 200, (page, body)
        assert b"<html" in body


def start_mcp(program):
    # Under Wine, Python cannot start with a file as a standard stream.
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([program.path, "mcp"], env=program.environ, **pipes)


def check_mcp(program):
    """After `check_search_by_meaning`."""
    with start_mcp(program) as server:

        def send(method, **message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", "method": method} | message).encode() + b"\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline())["result"] if "id" in message else None

        client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        send("initialize", id=1, params=client)
        send("notifications/initialized")
        assert "memory_fragment_search" in [tool["name"] for tool in send("tools/list", id=2)["tools"]]
        found = send("tools/call", id=3, params={"name": "memory_fragment_search", "arguments": {"query": "花生"}})
        assert "过敏" in found["content"][0]["text"]
        complaint = server.communicate()[1]
    assert server.returncode == 0, complaint


def check_import(program, folder, folder_as_seen):
    """The JSON parser finds its backend by name, which freezing cannot see."""
    said = {"uuid": "m1", "sender": "human", "text": "I collect stamps.", "created_at": "2026-03-01T08:00:00Z"}
    (folder / "conversations.json").write_text(json.dumps([{"uuid": "c1", "name": "Hobbies", "chat_messages": [said]}]))
    assert program.call("import", path=f"{folder_as_seen}/conversations.json")["imported"] == 1
