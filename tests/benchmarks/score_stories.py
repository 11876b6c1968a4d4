"""The share of each kind of check that passes on invented lives, with the shipped weights.

python -m tests.benchmarks.score_stories [FILE...]

With no file, it scores the unseen lives in tests/data/stories, whose README gives the format.
"""

import json
import sys
from collections import defaultdict
from itertools import groupby
from pathlib import Path

from core.recall.engine import Recall
from tests.benchmarks import recall_cases as cases
from tests.benchmarks.measuring import scratch_memory
from tests.support import DATA, FakeClock


def passes(check, text):
    """`text` is what the check's prompt is handed or, if it has none, all that is believed."""
    text = text.casefold()
    if check["kind"] == "silent":
        return not text
    if "order" in check:
        newest, *older = (text.find(each.casefold()) for each in check["order"])
        return newest >= 0 and all(place < 0 or place > newest for place in older)
    unwanted = [*check.get("lacks", ()), *check.get("not_believed", ())]
    holds, lacks = ([each.casefold() in text for each in texts] for texts in (check.get("holds", ()), unwanted))
    return all(holds) and not any(lacks)


def checked(path):
    lives = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    for life, case in zip(lives, cases.published(path), strict=True):
        with scratch_memory(semantic=True, clock=FakeClock(cases.TODAY)) as call:
            for _, day in groupby(case.messages, lambda message: message["time"][:10]):
                call("record", messages=list(day))
                call("save")
            call("heartbeat", force=True)
            call.library.part(Recall).settle()
            believed = " ".join(each["content"] for each in call("fragment_list", limit=5000)["fragments"])
            for check in life["checks"]:
                text = call("context", prompt=check["prompt"])["text"] if "prompt" in check else believed
                yield check["kind"], passes(check, text)


def main():
    figures = defaultdict(list)
    for path in list(map(Path, sys.argv[1:])) or sorted((DATA / "stories").glob("unseen*.jsonl")):
        for kind, passed in checked(path):
            figures[kind].append(passed)
            figures["all"].append(passed)
    for kind, values in sorted(figures.items()):
        print(f"{kind:14}{sum(values) / len(values):6.2f} {sum(values):4} of {len(values)}")


if __name__ == "__main__":
    main()
