"""CPU time of the fragment tools, forget, export and import. Usage: python -m tests.benchmarks.fragments [FRAGMENTS]

The store gets five messages for each fragment.
"""

import json
import random
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.corpus import Corpus
from tests.benchmarks.measuring import scratch_memory


def write_inputs(folder, count):
    chance, corpus = random.Random(0), Corpus(0)
    fragments = [
        {"content": corpus.text(), "weight": chance.random(), "created_at": 1.7e9 + number * 600}
        for number in range(count)
    ]
    (folder / "fragments.json").write_text(json.dumps({"fragments": fragments}))
    said = [{"sender": "human", "text": corpus.text()} for _ in range(5 * count)]
    conversations = [
        {"uuid": str(start), "chat_messages": said[start : start + 50]} for start in range(0, len(said), 50)
    ]
    (folder / "conversations.json").write_text(json.dumps(conversations))


def timed(call, operation, repeats=1, **arguments):
    start = time.process_time()
    for _ in range(repeats):
        result = call(operation, **arguments)
    shown = " ".join(
        f"{name}={len(value) if name == 'ids' else Path(str(value)).name[:20]}" for name, value in arguments.items()
    )
    print(f"{(time.process_time() - start) / repeats * 1000:10.1f} ms  {operation} {shown}")
    return result


def measure(folder, call, elsewhere):
    for name in ("fragments.json", "conversations.json"):
        timed(call, "import", path=str(folder / name))
    timed(call, "search", query="warm up")
    for sort in ("time", "weight", "uses"):
        page = timed(call, "fragment_list", 10, sort=sort)["fragments"]
    timed(call, "fragment_list", 10, text="供应商")
    timed(call, "memory_fragment_stats", 10)
    timed(call, "fragment_charts", 10)
    timed(call, "synonym_matches", 10, words=["供应商", "invoice"])
    timed(call, "memory_fragment_search", 10, query="供应商开会")
    for content in ("I live in Fife", "I work at the mill"):
        timed(call, "memory_fragment_add", content=content)
    timed(call, "memory_fragment_update", id=page[0]["id"], content="reworded")
    for count in (60, 600):
        ids = [each["id"] for each in call("fragment_list", limit=count)["fragments"]]
        timed(call, "fragment_trash", ids=ids)
    timed(call, "memory_fragment_compact", unused_days=3000, dry_run=True)
    timed(call, "memory_fragment_compact")
    timed(call, "fragment_uncompact")
    timed(call, "forget", id=call("messages", limit=1)["messages"][0]["id"])
    timed(call, "export", path=str(folder / "export"))
    timed(elsewhere, "import", path=str(folder / "export"))


def main(count):
    with tempfile.TemporaryDirectory() as folder, scratch_memory() as call, scratch_memory() as elsewhere:
        write_inputs(Path(folder), count)
        measure(Path(folder), call, elsewhere)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000)
