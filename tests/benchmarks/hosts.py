"""What following a host costs: the first import, one more message, and idling.

Usage: python -m tests.benchmarks.hosts [FILES]
"""

import json
import sys
import time

from core.hosts.follower import Follower
from core.hosts.following import read_hosts
from tests.benchmarks.corpus import Corpus
from tests.benchmarks.measuring import cpu_seconds, scratch_memory
from tests.core.hosts.openclaw.stores import Stores, assistant, connect, user

TURNS = 10
# Long enough to hold one look at every file.
IDLE_SECONDS = 610


def measure(call, files):
    library, corpus = call.library, Corpus(1)
    host = Stores(library.environ)
    for file in range(files):
        host.append(*(said(corpus.text()) for said in (user, assistant) * TURNS), session=f"s{file}")
    host.index(totalTokens=5000, contextTokens=200_000)
    figures = {"messages": files * TURNS * 2, "import_cpu_seconds": cpu_seconds(connect, call)}
    host.insert(user("one more"), session="live")
    figures["hook_cpu_seconds"] = cpu_seconds(lambda: call("openclaw_hook", hook="before_prompt_build"))
    figures["check_cpu_seconds"] = cpu_seconds(read_hosts, library)
    library.part(Follower).start()
    time.sleep(10)
    figures["idle_percent_of_a_core"] = 100 * cpu_seconds(time.sleep, IDLE_SECONDS) / IDLE_SECONDS
    return {name: round(figure, 4) for name, figure in figures.items()}


if __name__ == "__main__":
    with scratch_memory() as calls:
        print(json.dumps(measure(calls, int(sys.argv[1]) if sys.argv[1:] else 2000), indent=2))
