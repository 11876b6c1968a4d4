"""Score the distiller and `context` from outside, on model-labelled cases written without sight of either.

    python -m tests.benchmarks.unseen [messages] [pairs] [context] [--half open|sealed] [--encoder on|off]

Odd rows of each file in tests/data/unseen are the open half, whose errors are printed. Even rows are the sealed half:
it gives figures only, and nothing may be tuned or fitted on it.
"""

import argparse
import csv
import re
import tempfile
from collections import defaultdict
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from core.library import Library
from core.models.model import Model
from tests.support import DATA, Calls, FakeClock, scratch_environ

HALVES = ("open", "sealed")
TARGETS = {
    "facts kept": (0.90, 1),
    "junk kept": (0, 0.08),
    "newer fact first": (0.85, 1),
    "compatible superseded": (0, 0.05),
    "context has the memory": (0.85, 1),
    "context empty": (0.90, 1),
}
TODAY = datetime(2026, 3, 10, 9)


def read(name):
    with (DATA / "unseen" / f"{name}.tsv").open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def half_of(name, half):
    return read(name)[HALVES.index(half) :: 2]


def language(text):
    return "zh" if re.search("[一-鿿]", text) else "en"


@contextmanager
def fresh_memory(encoder):
    with tempfile.TemporaryDirectory() as folder:
        environ = scratch_environ(Path(folder)) | {"MEMTRAY_SEMANTIC": "1" if encoder == "on" else "0"}
        with closing(Library(environ, clock=FakeClock(TODAY.isoformat()))) as library:
            if encoder == "on":
                library.part(Model).prepare()
            yield Calls(library)


def tell(call, scope, name, text, days_ago=0, role="user"):
    """Say one thing in a thread of its own, and save it."""
    time = (TODAY - timedelta(days=days_ago)).isoformat()
    call.say(text, thread=name, scope=scope, id=name, role=role, time=time)
    return call("save", scope=scope, thread=name)


def score_messages(call, half):
    for number, row in enumerate(half_of("messages", half)):
        tell(call, "owner", f"m{number}", row["text"], role=row["role"])
        fragments = call("memory_fragment_view")["fragments"]
        # Each message meets an empty store, so that none is taken for a repeat of another.
        for fragment in fragments:
            call("memory_fragment_delete", id=fragment["id"])
        measure = "facts kept" if row["label"] == "keep" else "junk kept"
        yield measure, bool(fragments), f"{row['role']}: {row['text']}"


def tell_pair(call, scope, row):
    tell(call, scope, "older", row["older"], days_ago=30)
    tell(call, scope, "newer", row["newer"], days_ago=1)


def score_pairs(call, half):
    """Each pair has a scope to itself, as the pairs contradict one another."""
    for number, row in enumerate(half_of("changed", half)):
        scope = f"cases:changed{number}"
        tell_pair(call, scope, row)
        found = [each["message_id"] for each in call("search", query=row["question"], scope=scope)["results"]]
        first = next(filter(None, found), None)
        shown = f"{row['older']} | {row['newer']}"
        yield "newer fact first", first == "newer", f"{shown} | {row['question']} {found}"
        yield "older fact superseded", superseded(call, scope, row), shown
    for number, row in enumerate(half_of("compatible", half)):
        scope = f"cases:compatible{number}"
        tell_pair(call, scope, row)
        yield "compatible superseded", superseded(call, scope, row), f"{row['older']} | {row['newer']}"


def superseded(call, scope, row):
    results = call("search", query=row["older"], scope=scope)["results"]
    return any(each["message_id"] == "older" and each.get("outdated") for each in results)


def score_context(call, half, tongue):
    """The English memories are one person's, and the Chinese another's."""
    memories = [row["memory"] for row in read("memories") if language(row["memory"]) == tongue]
    for number, memory in enumerate(memories):
        tell(call, "owner", f"m{number}", memory, days_ago=1 + number * 7 % 60)
    for row in half_of("memories", half):
        if row["prompt"] != "-" and row["memory"] in memories:
            items = call("context", prompt=row["prompt"])["items"]
            held = f"m{memories.index(row['memory'])}" in [item["message_id"] for item in items]
            yield "context has the memory", held, f"{row['prompt']} | {row['memory']} ({len(items)} shown)"
    for row in half_of("needless", half):
        if language(row["prompt"]) == tongue:
            items = call("context", prompt=row["prompt"])["items"]
            yield "context empty", not items, f"{row['prompt']} | {[item['text'] for item in items]}"


def report(outcomes, half, encoder):
    measures = defaultdict(list)
    for measure, happened, case in outcomes:
        measures[measure].append((happened, case))
    for measure, cases in measures.items():
        least, most = TARGETS.get(measure, (0, 1))
        count = sum(happened for happened, _ in cases)
        share = count / len(cases)
        verdict = "" if least <= share <= most else "  MISSES ITS TARGET"
        print(f"{half}, encoder {encoder}: {measure} {count}/{len(cases)} = {share:.1%}{verdict}")
        for happened, case in cases:
            if half == "open" and happened != (most == 1):
                print(f"    {case}")


def main():
    people = [partial(score_context, tongue=tongue) for tongue in ("en", "zh")]
    sets = {"messages": [score_messages], "pairs": [score_pairs], "context": people}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*", metavar="|".join(sets))
    parser.add_argument("--half", choices=HALVES, default="open")
    parser.add_argument("--encoder", choices=("on", "off"))
    options = parser.parse_args()
    for encoder in [options.encoder] if options.encoder else ["on", "off"]:
        for name in options.sets or sets:
            outcomes = []
            for score in sets[name]:
                with fresh_memory(encoder) as call:
                    outcomes += score(call, options.half)
            report(outcomes, options.half, encoder)


if __name__ == "__main__":
    main()
