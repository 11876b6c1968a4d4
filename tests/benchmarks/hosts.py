"""What following a host costs: the first import, one more message, and idling.

Usage: python -m tests.benchmarks.hosts [FILES]
"""

import json
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from core.hosts.follower import Follower
from core.hosts.following import read_hosts
from core.library import Library
from tests.benchmarks.corpus import Corpus
from tests.core.hosts.openclaw.stores import Stores, assistant, connect, user
from tests.support import Calls, scratch_environ

TURNS = 10
# Long enough to hold one look at every file.
IDLE_SECONDS = 610


def cpu_seconds(work):
    started = time.process_time()
    work()
    return round(time.process_time() - started, 4)


def measure(files, home):
    environ, corpus = scratch_environ(Path(home)), Corpus(1)
    host = Stores(environ)
    for file in range(files):
        host.append(*(said(corpus.text()) for said in (user, assistant) * TURNS), session=f"s{file}")
    host.index(totalTokens=5000, contextTokens=200_000)
    with closing(Library(environ)) as library:
        figures = {"messages": files * TURNS * 2, "import_cpu_seconds": cpu_seconds(lambda: connect(Calls(library)))}
        host.insert(user("one more"), session="live")
        figures["hook_cpu_seconds"] = cpu_seconds(lambda: Calls(library)("openclaw_hook", hook="before_prompt_build"))
        figures["check_cpu_seconds"] = cpu_seconds(lambda: read_hosts(library))
        library.part(Follower).start()
        time.sleep(10)
        figures["idle_percent_of_a_core"] = 100 * cpu_seconds(lambda: time.sleep(IDLE_SECONDS)) / IDLE_SECONDS
    return figures


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure(int(sys.argv[1]) if sys.argv[1:] else 2000, scratch), indent=2))
