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
from contextlib import closing
from itertools import islice
from pathlib import Path

from core.capture import journal
from core.capture.daily_notes import write_notes
from core.events import add_event
from core.fragments.records import Fragment, insert_fragment, new_fragment_id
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
    return insert_fragment(library, Fragment(id=new_fragment_id(), scope=scope, content=message.text, **times))


def median_milliseconds(act, address, clock, runs):
    times = []
    for _ in range(runs + 1):
        start = clock()
        act(address)
        times.append(clock() - start)
    return statistics.median(times[1:]) * 1000


def measure(folder, browser, large):
    is_new = not folder.exists()
    with closing(Library(scratch_environ(folder) | {"MEMTRAY_SEMANTIC": "0"}, resident=True)) as library:
        if is_new:
            fill_demo(library)
            if large:
                grow(library)
        library.part(Recall).settle()
        library.part(Recall).start()
        with Site(library) as site:
            tab = site.sign_in(browser).new_page()
            return {
                name: (
                    median_milliseconds(site.get, address, time.thread_time, SERVER_RUNS),
                    median_milliseconds(tab.goto, address, time.perf_counter, BROWSER_RUNS),
                )
                for name, address in PAGES.items()
            }


def main(kept=None):
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        demo, large = (measure(Path(kept or scratch, name), browser, name == "large") for name in ("demo", "large"))
    print(f"{'ms: demo, large, ratio':22}{'server':>22}{'browser':>22}")
    for name in PAGES:
        pairs = zip(demo[name], large[name], strict=True)
        print(f"{name:22}" + "".join(f"{small:8.1f}{big:8.1f}{big / small:5.1f}x" for small, big in pairs))


if __name__ == "__main__":
    main(*sys.argv[1:])
