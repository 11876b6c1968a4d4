"""CPU time of the profile, people and plans. Usage: python -m tests.benchmarks.person [FRAGMENTS]

The store gets five messages for each fragment, by direct inserts. A tenth of the fragments are plans, a third speak
of one of 300 people, and a tenth begin with "he" or "she".
"""

import random
import statistics
import sys
import time
import tracemalloc

from core.facts.records import Fact, fact_id, insert_fact
from core.journal.messages import COLUMNS
from core.person.answers import answer, opening_profile
from core.recall.background import tune_process
from core.scopes import View
from core.text.dates.pinning import with_dates, without_dates
from tests.benchmarks.corpus import Corpus
from tests.benchmarks.measuring import scratch_memory

RELATIONS = ["sister", "brother", "son", "boss", *["friend", "colleague"] * 73]
DAYS = ["on Friday", "next month", "in three weeks", "下周三", "月底", "", ""]


def statements(count):
    chance, corpus = random.Random(0), Corpus(0)
    english = [
        f"{a}{b}{c}"
        for a in ("Ma", "To", "Li", "Re", "Ka", "Zo")
        for b in "bdlnv"
        for c in ("ia", "on", "ek", "us", "ar")
    ]
    chinese = [a + b + c for a in "王林周陈何" for b in "晓志雅文俊" for c in "雯强琳杰芳豪"]
    people = [(name, f"My {relation} {name}") for name, relation in zip(english, RELATIONS, strict=True)]
    people += [(name, f"我同事{name}") for name in chinese]
    for number in range(count):
        text, share = corpus.text()[:120], chance.random()
        name, introduced = people[number] if number < len(people) else people[int(chance.random() ** 3 * len(people))]
        if number < len(people):
            yield f"{introduced} {text}", "fact"
        elif share < 0.1:
            yield f"{text} {chance.choice(DAYS)}", "task"
        else:
            yield (
                f"{name} {text}"
                if share < 0.43
                else f"{chance.choice(['She ', '他'])}{text}"
                if share < 0.53
                else text,
                "fact",
            )


def invented_facts(library, count):
    """Said over the last two years."""
    start = library.clock.now() - 730 * 86_400
    for number, (text, category) in enumerate(statements(count)):
        said = start + number * 730 * 86_400 / count
        layer, importance = ("deep", 0.8) if number % 40 == 0 else ("surface", 0.5)
        yield Fact(
            id=fact_id(str(number)),
            scope="owner",
            content=with_dates(text, library.clock.day(said), upcoming=category == "task"),
            category=category,
            associations=["none"],
            origin="talk",
            message=f"msg_{number}_4",
            time=said,
            created=said,
            layer=layer,
            importance=importance,
            compared=True,
            confidence=1.0,
        )


def fill(library, count):
    sql = f"INSERT INTO messages ({COLUMNS}) VALUES (NULL{', ?' * 10})"
    with library.db.write():
        for number, fact in enumerate(invented_facts(library, count)):
            for turn in range(5):
                where = (f"msg_{number}_{turn}", "owner", f"t{number // 10}", None)
                said = ("assistant" if turn % 2 else "user", None, fact.time + turn, without_dates(fact.content))
                library.db.run(sql, (*where, *said, "api", None))
            insert_fact(library, fact)


def milliseconds(work):
    started = time.process_time()
    work()
    return (time.process_time() - started) * 1000


def after_a_new_fact(call, work, number):
    call("memory_fragment_add", content=f"My friend Odile {number} is coming next week", category="task")
    return milliseconds(work)


def main(count):
    tune_process()
    with scratch_memory() as call:
        library = call.library
        fill(library, count)
        call("memory_size")
        tracemalloc.start() if "--memory" in sys.argv else None
        works = {
            "profile": lambda: call("profile"),
            "person, the most spoken of": lambda: call("person", name="my sister"),
            "person, seldom spoken of": lambda: call("person", name="何俊豪"),
            "person, unknown": lambda: call("person", name="Quillon"),
            "people": lambda: call("people"),
            "plans": lambda: call("plans"),
            "plans, past": lambda: call("plans", state="past"),
            "a thread's opening profile": lambda: opening_profile(library, View()),
            "the answer on plans": lambda: answer(library, View(), "plans", "what is coming up?"),
            "memory_size": lambda: call("memory_size"),
            "slim, dry run": lambda: call("slim", dry_run=True),
        }
        print(f"{'first':>8}{'median':>8}{'slowest of 5 after a new fact':>32}  ms")
        for number, (name, work) in enumerate(works.items()):
            first, later = milliseconds(work), statistics.median(milliseconds(work) for _ in range(9))
            slowest = max(after_a_new_fact(call, work, 10 * number + turn) for turn in range(5))
            print(f"{first:8.1f}{later:8.1f}{slowest:32.1f}  {name}")
        print(f"{tracemalloc.get_traced_memory()[0] / 1e6:.0f} MB held") if tracemalloc.is_tracing() else None


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000)
