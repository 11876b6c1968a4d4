"""Real processes write while the night runs, and are then killed wherever they are."""

import re
import subprocess
import sys
from collections import Counter

from tests.support import ROOT

WRITER = """
import itertools, sys, time
from core.library import Library
from tests.support import Calls, FakeClock

call = Calls(Library(clock=FakeClock()))
for number in itertools.count():
    text = f"line-{sys.argv[1]}-{number}"
    call("hot_add", kind="daily", text=text, date=f"2026-03-0{number % 4 + 1}")
    print(text, flush=True)
    call("archive")
    time.sleep(0.1)
"""


def test_every_acknowledged_line_exists_once(call, space, environ):
    command = {"env": environ, "cwd": ROOT, "stdout": subprocess.PIPE, "text": True}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, str(name)], **command) for name in range(3)]
    acknowledged = []
    try:
        for _ in range(6):
            acknowledged += [writer.stdout.readline().strip() for writer in writers]
            call("heartbeat", force=True)
    finally:
        for writer in writers:
            writer.kill()
            with writer:
                acknowledged += writer.stdout.read().split()
    call("heartbeat", force=True)
    written = Counter(re.findall(r"line-\d-\d+", space.block + space.archived))
    assert set(written.values()) == {1}
    assert set(written) >= set(acknowledged)
