"""A day's use of the installed memtray, with its default folders. The one argument is the program's path."""

import json
import os
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

from tests.installers.checks import check_import, check_mcp, check_pages, check_search_by_meaning
from tests.support import Program, wait_until

# Uploaders wait before their first try: onnxruntime's, about 10 seconds.
SECONDS_UP = 30


def hook(program, name, **fields):
    event = {"hook_event_name": name, "session_id": "today", "cwd": "/src/kiln"} | fields
    return program.run("hook", "claude-code", stdin=json.dumps(event)).stdout


def talk_to_a_coding_agent(program):
    transcript = Path.home() / ".claude/projects/kiln/earlier.jsonl"
    transcript.parent.mkdir(parents=True)
    said = {"content": "Remember that the staging database is called Heron and runs PostgreSQL."}
    row = {"type": "user", "uuid": "1", "sessionId": "earlier", "cwd": "/src/kiln", "message": said}
    transcript.write_text(json.dumps(row | {"timestamp": datetime.now(UTC).isoformat()}) + "\n")
    program.run("connect", "claude-code", "--yes")
    hook(program, "PreCompact", session_id="earlier", transcript_path=str(transcript))
    wait_until(lambda: "Heron" in hook(program, "UserPromptSubmit", prompt="which staging database do we run?"))


def upload_a_large_export(program):
    """It is larger than the web server keeps in memory."""
    said = {"uuid": "m2", "sender": "human", "text": "I keep bees.", "created_at": "2026-03-02T08:00:00Z"}
    export = json.dumps([{"uuid": "c2", "name": "Bees", "chat_messages": [said]}]) + " " * 2**21
    parts = {'name="confirmed"': "true", 'name="previewed"': "conversations.json\t"}
    parts['name="file"; filename="conversations.json"'] = export
    body = "".join(f"--X\r\nContent-Disposition: form-data; {name}\r\n\r\n{part}\r\n" for name, part in parts.items())
    headers = {"Authorization": f"Bearer {program.info['token']}", "Content-Type": "multipart/form-data; boundary=X"}
    assert program.request("POST", "/import", f"{body}--X--\r\n", headers)[0] < 400
    assert "bees" in program.call("search", query="bees")["results"][0]["text"]


def keep_house(program):
    program.call("hot_add", kind="major", text="Signed the lease for the workshop.")
    program.call("heartbeat", force=True)
    assert program.call("history")["commits"]
    program.call("backup")
    program.call("export", path=str(Path.home() / "export" / "memory"))
    program.call("forget", id=program.call("search", query="stamps")["results"][0]["id"])
    assert "stamps" not in str(program.call("messages"))
    program.call("restore", name=program.call("backup_list")["backups"][0]["name"])


def main():
    program = Program({"MEMTRAY_HOME": Path.home() / ".local/share/memtray"}, Path.cwd(), sys.argv[1])
    program.environ = dict(os.environ)
    with program:
        program.start()
        wait_until(lambda: program.api("status")["semantic"] == "ready")
        ready = time.monotonic()
        check_search_by_meaning(program)
        assert "花生" in program.run("context", "我对什么过敏？").stdout
        talk_to_a_coding_agent(program)
        check_mcp(program)
        check_import(program, Path.cwd(), Path.cwd())
        upload_a_large_export(program)
        keep_house(program)
        check_pages(program)
        time.sleep(max(0, ready + SECONDS_UP - time.monotonic()))
    # With the app down, each of these does the work in its own process.
    assert "Biscuit" in program.run("search", "我的小狗叫什么名字？").stdout
    assert "Heron" in hook(program, "SessionStart", source="startup")
    check_mcp(program)
