"""Four writers, killed at random points 200 times: nothing acknowledged is lost or doubled."""

import random
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from core.library import Library
from tests.support import ROOT, Calls

WRITERS, KILLS_EACH = 4, 50


def kill_repeatedly(writer, environ):
    """Return what the writer acknowledged. It forks for each life, as starting Python 200 times would be slow."""
    chance, acknowledged = random.Random(writer), []
    command = [sys.executable, ROOT / "tests" / "e2e" / "doomed_writer.py", str(writer)]
    with subprocess.Popen(command, env=environ, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as parent:
        for _ in range(KILLS_EACH):
            print("live", file=parent.stdin, flush=True)
            acknowledged.append(parent.stdout.readline())
            time.sleep(chance.expovariate(25))
            print("die", file=parent.stdin, flush=True)
            acknowledged += iter(parent.stdout.readline, "killed\n")
    assert parent.returncode == 0
    return [line.split() for line in acknowledged]


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_kills_lose_and_repeat_nothing(environ):
    with ThreadPoolExecutor(WRITERS) as pool:
        acknowledged = [
            line for lines in pool.map(kill_repeatedly, range(WRITERS), [environ] * WRITERS) for line in lines
        ]
    assert {kind for kind, _ in acknowledged} == {"message", "hot", "heartbeat"}
    with closing(Library(environ)) as library:
        call = Calls(library)
        call("save")
        assert library.db.value("PRAGMA integrity_check") == "ok"
        assert not any(thread["unsaved"] for thread in call("status")["threads"])

        def marks(*texts):
            return Counter(re.findall(r"mark\d+x\d+x\d+", "\n".join(texts)))

        journal = marks(*(message["text"] for message in call("messages", limit=10**6)["messages"]))
        assert set(journal.values()) == {1}
        assert {mark for kind, mark in acknowledged if kind == "message"} <= set(journal)
        assert marks(*(each["content"] for each in call("fragment_list", limit=10**6)["fragments"])) == journal
        notes = (library.workspace / "memory").glob("*.md")
        assert marks(*(note.read_text(encoding="utf-8") for note in notes)) == journal

        call("heartbeat", force=True)
        files = [library.workspace / "MEMORY.md", *library.workspace.glob("memory/archive-*/*.md")]
        hot = marks(*(path.read_text(encoding="utf-8") for path in files))
        assert set(hot.values()) == {1}
        assert {mark for kind, mark in acknowledged if kind == "hot"} <= set(hot)
        for mark in random.Random(0).sample(sorted(journal), 20):
            assert sum(mark in marks(result["text"]) for result in call("search", query=mark)["results"]) == 1
