"""For test_crashes: on "live", fork a child that writes and prints what was acknowledged; on "die", kill it."""

import itertools
import os
import random
import signal
import sys
import traceback

from core.library import Library
from core.operations import registry


def write_until_killed(name):
    library, chance = Library(), random.Random(name)
    for number in itertools.count():
        mark, roll = f"mark{name}x{number}", chance.random()
        if roll < 0.05:
            kind, operation, arguments = "heartbeat", "heartbeat", {"force": True}
        elif roll < 0.25:
            kind, operation, arguments = "hot", "hot_add", {"kind": "daily", "text": f"Fired batch {mark}"}
        else:
            message = {"text": f"Remember that we own crate {mark}.", "thread": f"t{number % 2}", "id": mark}
            kind, operation, arguments = "message", "record", {"messages": [message]}
        registry.call(library, operation, arguments)
        os.write(1, f"{kind} {mark}\n".encode())
        if roll > 0.8:
            registry.call(library, "save")


registry.operations()
for life in itertools.count():
    if not sys.stdin.readline():
        break
    if not (child := os.fork()):
        try:
            write_until_killed(f"{sys.argv[1]}x{life}")
        except BaseException:
            traceback.print_exc()
            os.write(1, b"failed -\n")
        os._exit(1)
    sys.stdin.readline()
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    os.write(1, b"killed\n")
