"""Each page on the demo's data, and with 100,000 messages and 20,000 fragments more: is it within three times?

python -m tests.benchmarks.pages [FOLDER] [--browser]

Medians of the server's CPU time and, with --browser, of the time until Chromium has loaded the page. FOLDER keeps the
stores for the next run. Search by meaning is off.
"""

import argparse
import statistics
import tempfile
import time
from contextlib import closing, contextmanager, nullcontext
from itertools import islice
from pathlib import Path

from core.events import add_event
from core.facts.records import Fact, fact_id, insert_fact
from core.library import Library
from core.recall.engine import Recall
from core.views.sync import updating
from desktop.demo import fill_demo
from tests.benchmarks.corpus import Corpus
from tests.support import Calls, scratch_environ
from tests.webui.site import GROUP, PAGES, Site, chromium

MESSAGES, MESSAGES_A_FRAGMENT, THREAD_LENGTH, OTHERS = 100_000, 5, 200, 30
SERVER_RUNS, BROWSER_RUNS = 7, 3


def grow(library):
    """Of five threads, two are private, one is in a project, one in a large group, and one in some other chat."""
    said, call = Corpus(0).messages(MESSAGES), Calls(library)
    call("settings_update", changes={"triggers.auto_save": False})
    for number in range(MESSAGES // THREAD_LENGTH):
        place, other = number % 5, number // 5 % OTHERS
        scope = (*["owner"] * 3, GROUP, f"whatsapp:+155502000{other:02}")[place]
        project = ("willow-shop" if other % 2 else f"project-{other}") if place == 2 else None
        thread = [
            {name: each[name] for name in ("text", "id", "time", "role")}
            | {"thread": f"thread-{number}", "project": project, "speaker": None if place < 3 else f"Guest {n % 12}"}
            for n, each in enumerate(islice(said, THREAD_LENGTH))
        ]
        call("record", scope=scope, messages=thread)
        call("clear")
        with updating(library), library.db.write():
            kept = [keep(library, scope, message) for message in thread[::MESSAGES_A_FRAGMENT]]
            add_event(library, "saved", scope, reason="messages", messages=len(thread), fragments=len(kept))
    call("heartbeat", force=True)


def keep(library, scope, message):
    """Without the judge, which would take most of the time."""
    time = library.clock.parse(message["time"])
    shown_in = f"memory/{message['time'][:10]}.md" if scope == "owner" else "context.md"
    fields = {"time": time, "created": time, "noted_in": shown_in, "compared": True}
    return insert_fact(library, Fact(id=fact_id(), scope=scope, content=message["text"][:200], **fields))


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


def main(kept, with_browser):
    with (
        tempfile.TemporaryDirectory() as scratch,
        serving(Path(kept or scratch, "demo"), fill_demo) as demo,
        serving(Path(kept or scratch, "large"), fill_demo, grow) as large,
        chromium() if with_browser else nullcontext() as browser,
    ):
        tabs = [site.sign_in(browser).new_page() for site in (demo, large) if browser]
        print(f"{'ms: demo, large, ratio':22}{'server':>23}{'browser':>23}")
        for name, address in PAGES.items():
            assert [site.get(address).status_code for site in (demo, large)] == [200, 200], address
            server = compare([demo.get, large.get], address, time.thread_time, SERVER_RUNS)
            loaded = compare([tab.goto for tab in tabs], address, time.perf_counter, BROWSER_RUNS) if tabs else ""
            print(f"{name:22}{server}{loaded}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?")
    parser.add_argument("--browser", action="store_true")
    given = parser.parse_args()
    main(given.folder, given.browser)
