"""Two years of nights, with git: does the last cost at most twice the thirtieth?

python -m tests.benchmarks.heartbeat [DAYS]
"""

import random
import resource
import statistics
import sys
import time

from core.jobs.backups.copies import back_up_night
from tests.benchmarks.corpus import Corpus
from tests.benchmarks.measuring import scratch_memory
from tests.support import FakeClock

NIGHTS_AVERAGED = 9


def cpu_time_with_children():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def live_a_day(call, corpus, chance):
    def line():
        return " ".join(corpus.text().split())[:120]

    library = call.library
    for kind in ("daily", "daily", chance.choice(["major", "learning"])):
        call("hot_add", kind=kind, text=line(), importance=chance.random())
    (library.workspace / "memory").mkdir(exist_ok=True)
    note = library.workspace / "memory" / f"{library.clock.today()}.md"
    note.write_text("".join(f"- {line()}\n" for _ in range(4)), encoding="utf-8")
    call.say(*(corpus.text() for _ in range(6)))
    with (library.workspace / "MEMORY.md").open("a", encoding="utf-8") as memory:
        memory.write(f"- {line()}\n" * (chance.random() < 0.2))


def main(days=730):
    clock, corpus, chance, nights = FakeClock("2026-03-10T22:00"), Corpus(0), random.Random(0), []
    with scratch_memory(clock=clock) as call:
        for _ in range(days):
            live_a_day(call, corpus, chance)
            start = cpu_time_with_children()
            # The heartbeat then finds the night's backup made, so the two are timed apart.
            back_up_night(call.library, clock.today())
            backed_up = cpu_time_with_children()
            assert call("heartbeat")["commit"]
            end = cpu_time_with_children()
            nights.append((end - start, end - backed_up))
            clock.advance(days=1)
    for name, costs in zip(("CPU, whole night", "CPU, without the backup"), zip(*nights, strict=True), strict=True):
        early, late = (statistics.median(costs[end - NIGHTS_AVERAGED : end]) * 1000 for end in (34, days))
        print(f"{name}: thirtieth night {early:.0f} ms, last {late:.0f} ms, ratio {late / early:.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
