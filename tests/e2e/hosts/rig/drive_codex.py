"""Run one Codex thread as an editor does. Usage: drive_codex.py CLIENT STEP...

A step is a prompt, `/review`, `/trust` (approve every hook), `/import` (Claude Code's sessions), or `/hooks`, which
prints each hook's command and trust. The client `openclaw` starts its thread as OpenClaw's harness does.
"""

import json
import subprocess
import sys
from itertools import count

client, *steps = sys.argv[1:]
server = subprocess.Popen(["codex", "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
ids, thread = count(), None


def ask(method, until=None, **params):
    """Return a request's result, once the notification `until` has come too."""
    id, result = next(ids), None
    print(json.dumps({"id": id, "method": method, "params": params}), file=server.stdin, flush=True)
    for message in map(json.loads, server.stdout):
        assert "error" not in message and not {"id", "method"} <= message.keys(), message
        result = message["result"] if message.get("id") == id else result
        until = None if message.get("method") == until else until
        if result is not None and until is None:
            return result
    raise EOFError


ask("initialize", clientInfo={"name": client, "version": "1"}, capabilities={"experimentalApi": True})
for step in steps:
    if step == "/trust":
        hashes = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in ask("hooks/list")["data"][0]["hooks"]}
        ask("config/batchWrite", edits=[{"keyPath": "hooks.state", "value": hashes, "mergeStrategy": "upsert"}])
    elif step == "/hooks":
        print(json.dumps([[hook["command"], hook["trustStatus"]] for hook in ask("hooks/list")["data"][0]["hooks"]]))
    elif step == "/import":
        found = ask("externalAgentConfig/detect", includeHome=True)["items"]
        sessions = [item for item in found if item["itemType"] == "SESSIONS"]
        ask("externalAgentConfig/import", "externalAgentConfig/import/completed", migrationItems=sessions)
    else:
        source = "openclaw" if client == "openclaw" else "user"
        thread = thread or ask("thread/start", threadSource=source)["thread"]["id"]
        if step == "/review":
            ask("review/start", "turn/completed", threadId=thread, target={"type": "uncommittedChanges"})
        else:
            ask("turn/start", "turn/completed", threadId=thread, input=[{"type": "text", "text": step}])
server.stdin.close()
server.stdout.read()
server.wait()
