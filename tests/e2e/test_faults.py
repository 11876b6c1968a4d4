"""The real program on a bad day: a full disk, a read-only workspace, a damaged database, input past the limits."""

import json
import os
import shlex
import socket
import sys
from pathlib import Path

import pytest

from core import limits
from core.store.files import read_bytes
from tests.support import DATA, require, wait_until

only_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def attempt(program, operation, /, **arguments):
    """Return whether the call worked. If not, it must have been refused with a cause and a remedy."""
    headers = {"Authorization": f"Bearer {program.info['token']}"}
    status, body, _ = program.request("POST", f"/api/{operation}", json.dumps(arguments), headers)
    assert status == 200 or (status == 400 and all(json.loads(body)[part] for part in ("error", "hint"))), operation
    return status == 200


def said(*texts):
    return [{"text": text, "thread": "main", "id": text} for text in texts]


def found(program, word, scope="owner"):
    return [each for each in program.api("search", query=word, scope=scope)["results"] if word in each["text"]]


@only_linux
def test_a_full_disk_refuses_clearly_and_loses_nothing(program, tmp_path):
    """No file may grow past a size, which is chosen so that the failure falls on different steps."""
    import resource

    program.start()
    chat = {"path": str(DATA / "whatsapp" / "android_en_us.txt"), "date_order": "mdy"}
    workspace, refused = Path(program.api("status")["workspace"]), set()
    for number, room in enumerate([None, 0, 20_000, 60_000, 120_000, 200_000, 300_000, 450_000]):
        program.api("record", messages=said(f"Remember that the shed holds doomed{number}x"))
        program.api("save")
        steps = {
            "record": {"messages": said(f"Remember that locker {number} holds kept{number}x")},
            "save": {},
            "hot_add": {"kind": "major", "text": f"Opened shop{number}x"},
            "import": chat | {"scope": f"whatsapp:+1555000000{number}"},
            "export": {"path": str(tmp_path / f"export{number}.zip")},
            "heartbeat": {"force": True},
            "forget": {"id": found(program, f"doomed{number}x")[0]["id"]},
        }
        size = 0 if room is None else Path(f"{program.home}/memory.db-wal").stat().st_size + room
        resource.prlimit(program.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
        failed = [name for name, arguments in steps.items() if not attempt(program, name, **arguments)]
        assert attempt(program, "status")
        asked = {
            "prompt": "what is in the shed?",
            "session_id": f"s{number}",
            "hook_event_name": "UserPromptSubmit",
        }
        assert "forget" not in failed or "doomed" in program.api("hook", host="codex", event=asked)["text"]
        resource.prlimit(program.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        refused.update(failed)
        for name in failed:
            program.api(name, **steps[name])
        program.api("save")
        program.api("heartbeat", force=True)
        assert len(found(program, f"kept{number}x")) == 1
        assert program.api("import", **steps["import"])["imported"] == 0
        notes = "".join(note.read_text(encoding="utf-8") for note in workspace.glob("memory/*.md"))
        assert notes.count(f"kept{number}x") == 1
        assert (workspace / "MEMORY.md").read_text(encoding="utf-8").count(f"shop{number}x") == 1
        stored = [path for path in program.home.rglob("*") if path.is_file() and path.parent.name != "backups"]
        assert not [path for path in stored if f"doomed{number}x".encode() in read_bytes(path)]
    assert refused >= {"record", "hot_add", "import", "export", "heartbeat", "forget"}
    wait_until(lambda: not program.api("status")["problems"])


@only_linux
def test_a_read_only_workspace_is_reported_and_caught_up(program, tmp_path):
    if os.geteuid() == 0:
        # Root writes anywhere, unless it gives up that right.
        require("setpriv")
        bound = tmp_path / "bound"
        bound.write_text(f'#!/bin/sh\nexec setpriv --bounding-set=-dac_override {shlex.quote(program.path)} "$@"\n')
        bound.chmod(0o700)
        program.path = str(bound)
    workspace = tmp_path / "workspace"
    workspace.mkdir(mode=0o500)
    program.environ["MEMTRAY_WORKSPACE"] = str(workspace)
    program.start()
    assert program.api("record", messages=said("Remember that I live in Lisbon", "save memory"))["recorded"] == 2
    assert attempt(program, "save")
    assert not attempt(program, "hot_add", kind="major", text="Bought a boat")
    attempt(program, "heartbeat", force=True)
    assert found(program, "Lisbon")
    assert any(str(workspace) in problem["error"] for problem in program.api("status")["problems"])

    workspace.chmod(0)
    assert found(program, "Lisbon")
    assert program.api("status")["problems"]

    workspace.chmod(0o700)
    program.api("save")
    program.api("heartbeat", force=True)
    wait_until(lambda: not program.api("status")["problems"])
    assert (workspace / "MEMORY.md").read_text(encoding="utf-8").count("Lisbon") == 1


def test_the_app_starts_on_a_damaged_database_and_index(program):
    program.call("record", messages=said("I live in Lisbon"))
    assert program.call("search", query="Lisbon")["results"]
    program.call("backup")
    for path in program.home.glob("*.db"):
        path.write_bytes(b"damaged" * 1000)
    program.start()
    assert found(program, "Lisbon")
    (aside,) = program.home.glob("damaged-*.db")
    assert aside.read_bytes() == b"damaged" * 1000
    assert aside.name in program.run("status").stdout.replace("\n", "")


@only_linux
def test_twenty_starts_and_stops_leave_no_process(program):
    for number in range(20):
        program.start()
        program.api("record", messages=said(f"Remember that locker {number} is mine"))
        if number % 5 == 0:
            program.api("heartbeat", force=True)
        [program.process.terminate, program.process.kill, lambda: program.api("app/quit")][number % 3]()
        program.process.wait(90)
    assert len(program.call("messages")["messages"]) == 20
    wait_until(lambda: not [each for each in Path("/proc").glob("[0-9]*") if started_for(each, program.home)])


def started_for(process, home):
    try:
        return (
            process.name != str(os.getpid()) and f"MEMTRAY_HOME={home}\0".encode() in (process / "environ").read_bytes()
        )
    except OSError:
        return False


def test_an_oversized_request_is_refused_before_its_body_is_sent(program):
    port, token = program.start().info["port"], program.info["token"]
    head = f"POST /api/record HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nAuthorization: Bearer {token}\r\n"
    for size in (limits.REQUEST_BYTES + 1, 10**12):
        with socket.create_connection(("127.0.0.1", port), timeout=90) as link:
            link.sendall(f"{head}Content-Length: {size}\r\n\r\n".encode())
            assert link.recv(4096).startswith(b"HTTP/1.1 413")
    too_much = json.dumps({"messages": said("x" * limits.REQUEST_BYTES)[:1]})
    status, body, _ = program.request("POST", "/api/record", too_much, {"Authorization": f"Bearer {token}"})
    assert (status, set(json.loads(body))) == (413, {"error", "hint"})
    assert "32 MB" in program.run("call", "record", "-", stdin=too_much, check=False).stdout
    assert program.api("messages")["messages"] == []


@pytest.mark.parametrize("unit", [".", " ", "茶", "password:", "- a\n"])
def test_the_longest_message_is_taken_whatever_it_holds(call, unit):
    """With a pattern that is quadratic on any of these, this would never end."""
    text = "Quillwort " + unit * (limits.MESSAGE_CHARACTERS // len(unit) - 20) + "x"
    assert call.say(text)["recorded"] == call("save")["messages"] == 1
    assert call("search", query=text)["results"]
    assert call("context", prompt=text)["tokens"] <= 800


def test_a_clock_that_jumps_loses_and_repeats_nothing(call, clock, library):
    times = ["2026-03-10T23:00", "2031-01-01T23:00", "2026-03-11T23:00", "2001-01-02T23:00", "2026-03-12T23:00"]
    for number, time in enumerate(times):
        clock.set(time)
        call("pause")
        call("pause", paused=False)
        clock.advance(seconds=-5)
        assert call.say(f"Remember that locker {number} holds mark{number}x")["recorded"] == 1
        call("save")
        assert call("heartbeat")["problems"] == []
    for number in range(len(times)):
        results = call("search", query=f"mark{number}x")["results"]
        assert sum(f"mark{number}x" in each["text"] for each in results) == 1
    assert "mark4x" in (library.workspace / "MEMORY.md").read_text(encoding="utf-8")
