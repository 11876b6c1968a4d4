"""Each page on the demo's data, and with 100,000 messages and 20,000 fragments more: is it within three times?

python -m tests.benchmarks.pages [FOLDER]

Medians of the server's CPU time, and of the time until Chromium has loaded the page. FOLDER keeps the stores for
the next run. Search by meaning is off.
"""

import statistics
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from core.capture.daily_notes import write_notes
from core.events import add_event
from core.facts.records import Fact, insert_fact, new_fragment_id
from core.journal import messages as journal
from core.library import Library
from core.recall.engine import Recall
from desktop.demo import fill_demo
from tests.benchmarks.corpus import Corpus
from tests.support import Calls, scratch_environ
from tests.webui.site import GROUP, PAGES, Site, chromium

MESSAGES, MESSAGES_A_FRAGMENT, THREAD_LENGTH, OTHER_CHATS = 100_000, 5, 200, 30
SERVER_RUNS, BROWSER_RUNS = 9, 5


def grow(library):
    """Six threads in ten are the owner's, two are in one large group, and two are spread over other chats."""
    said, call, notes = Corpus(0).messages(MESSAGES), Calls(library), defaultdict(list)
    for number in range(MESSAGES // THREAD_LENGTH):
        scope = (*["owner"] * 3, GROUP, f"whatsapp:+155502000{number // 5 % OTHER_CHATS:02}")[number % 5]
        thread = [
            journal.Incoming(each["text"], each["thread"], each["id"], time=library.clock.parse(each["time"]))
            for each in islice(said, THREAD_LENGTH)
        ]
        with library.db.write():
            journal.record(library, scope, thread, "api")
            kept = [keep(library, scope, message) for message in thread[::MESSAGES_A_FRAGMENT]]
            add_event(library, "saved", scope, reason="messages", messages=len(thread), fragments=len(kept))
        notes[scope] += kept
    with library.lock("files"), library.db.write():
        write_notes(library, notes["owner"])
    call("clear")
    call("heartbeat", force=True)


def keep(library, scope, message):
    times = {"time": message.time, "created": message.time}
    return insert_fact(library, Fact(id=new_fragment_id(), scope=scope, content=message.text, **times))


@contextmanager
def serving(folder, *fillers):
    is_new = not folder.exists()
    with closing(Library(scratch_environ(folder) | {"MEMTRAY_SEMANTIC": "0"}, resident=True)) as library:
        for fill in fillers if is_new else ():
            fill(library)
        library.part(Recall).settle()
        library.part(Recall).start()
        with Site(library) as site:
            yield site


def compare(loaders, address, clock, runs):
    """The two stores take turns, so that a busy machine slows both alike. The first round warms up."""
    times = ([], [])
    for _ in range(runs + 1):
        for load, taken in zip(loaders, times, strict=True):
            start = clock()
            load(address)
            taken.append((clock() - start) * 1000)
    demo, large = (statistics.median(taken[1:]) for taken in times)
    return f"{demo:8.1f}{large:8.1f}{large / demo:6.1f}x"


def main(kept=None):
    with (
        tempfile.TemporaryDirectory() as scratch,
        serving(Path(kept or scratch, "demo"), fill_demo) as demo,
        serving(Path(kept or scratch, "large"), fill_demo, grow) as large,
        chromium() as browser,
    ):
        tabs = [site.sign_in(browser).new_page() for site in (demo, large)]
        print(f"{'ms: demo, large, ratio':22}{'server':>23}{'browser':>23}")
        for name, address in PAGES.items():
            server = compare([demo.get, large.get], address, time.thread_time, SERVER_RUNS)
            print(f"{name:22}{server}{compare([tab.goto for tab in tabs], address, time.perf_counter, BROWSER_RUNS)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
